#include "view/browser/lines.h"

#include "view/text.h"

#include <stdlib.h>
#include <string.h>

void hotline_capture_init(struct hotline_capture *capture, size_t width)
{
    *capture = (struct hotline_capture){hotline_terminal_of(stdout), .bytes = NULL};
    struct hotline_terminal *terminal = &capture->terminal;
    terminal->stream = open_memstream(&capture->bytes, &capture->size);
    if (!terminal->stream)
        g_error("failed to allocate a stream");
    terminal->width = width;
    terminal->colour = terminal->bars = terminal->is_screen = true;
}

size_t hotline_capture_line_count(struct hotline_capture *capture)
{
    fflush(capture->terminal.stream);
    for (; capture->counted_bytes < capture->size; capture->counted_bytes++)
        capture->line_count += capture->bytes[capture->counted_bytes] == '\n';
    return capture->line_count;
}

GPtrArray *hotline_capture_finish(struct hotline_capture *capture)
{
    fclose(capture->terminal.stream);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = capture->bytes, *end; at && (end = strchr(at, '\n')); at = end + 1)
        g_ptr_array_add(lines, g_strndup(at, (size_t)(end - at)));
    free(capture->bytes);
    return lines;
}

/* Foreign text has been made printable, so every escape is one of hotline_terminal_put's. */
bool hotline_ink_run_next(struct hotline_ink_run *run)
{
    while (*run->rest == '\033') {
        const char *code = run->rest + strspn(run->rest, "\033[");
        const size_t length = strcspn(code, "m");
        run->ink = HOTLINE_INK_PLAIN;
        for (enum hotline_ink ink = HOTLINE_INK_BOLD; ink <= HOTLINE_INK_PLACE; ink++)
            if (strlen(hotline_ink_code(ink)) == length &&
                strncmp(hotline_ink_code(ink), code, length) == 0)
                run->ink = ink;
        run->rest = code + length + (code[length] != '\0');
    }
    run->text = run->rest;
    run->length = strcspn(run->text, "\033");
    run->rest += run->length;
    return run->length;
}

char *hotline_line_inked(enum hotline_ink ink, const char *text)
{
    g_autofree char *printable = hotline_text_printable(text);
    return g_strdup_printf("\033[%sm%s\033[0m", hotline_ink_code(ink), printable);
}

char *hotline_line_plain(const char *line)
{
    GString *plain = g_string_new("");
    for (struct hotline_ink_run run = {.rest = line}; hotline_ink_run_next(&run);)
        g_string_append_len(plain, run.text, (gssize)run.length);
    return g_string_free(plain, false);
}

bool hotline_line_matches(const char *text, const char *pattern)
{
    for (const char *at = pattern; *at; at++)
        if (g_ascii_isupper(*at))
            return strstr(text, pattern);
    return strcasestr(text, pattern);
}
