#include "view/terminal.h"

#include "base/quantity.h"
#include "cmdline/pager.h"
#include "view/text.h"

#include <glib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_WIDTH 80
#define FILE_WIDTH 100
#define LEAST_WIDTH 40
#define MOST_WIDTH 10000

static size_t width_of(int fd, bool is_verbose)
{
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return MAX(size.ws_col, LEAST_WIDTH);
    const char *columns = g_getenv("COLUMNS");
    uint64_t width;
    if (columns && hotline_parse_count(columns, NULL, &width) && width)
        return CLAMP(width, LEAST_WIDTH, MOST_WIDTH);
    return isatty(fd) ? USUAL_WIDTH : is_verbose ? 0 : FILE_WIDTH;
}

struct hotline_terminal hotline_terminal_for_view(FILE *stream, bool is_verbose)
{
    const int fd = stream == stdout ? hotline_pager_screen_fd() : fileno(stream);
    const bool is_tty = isatty(fd);
    const bool unicode = g_get_charset(NULL);
    const char *no_colour = g_getenv("NO_COLOR");
    return (struct hotline_terminal){
        .stream = stream,
        .width = width_of(fd, is_verbose),
        .colour = is_tty && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .bars = is_tty,
        .unicode = unicode,
        .is_verbose = is_verbose,
        .ellipsis = unicode ? "…" : "..",
    };
}

const char *hotline_ink_code(enum hotline_ink ink)
{
    static const char *const codes[] = {
        [HOTLINE_INK_PLAIN] = "0", [HOTLINE_INK_BOLD] = "1",  [HOTLINE_INK_FAINT] = "2",
        [HOTLINE_INK_HOT] = "31",  [HOTLINE_INK_WARM] = "33", [HOTLINE_INK_PLACE] = "36",
    };
    return codes[ink];
}

void hotline_terminal_put(const struct hotline_terminal *terminal, enum hotline_ink ink,
                          const char *text)
{
    if (terminal->colour && ink != HOTLINE_INK_PLAIN && *text)
        fprintf(terminal->stream, "\033[%sm%s\033[0m", hotline_ink_code(ink), text);
    else
        fputs(text, terminal->stream);
}

/* With a blank before each word, and the margin before each line but the first. */
static GString *wrap(const struct hotline_terminal *terminal, const char *text, size_t *lines)
{
    g_autofree char *printable = hotline_text_printable(text);
    g_auto(GStrv) words = g_strsplit(printable, " ", -1);
    GString *wrapped = g_string_new("");
    size_t column = HOTLINE_ITEM_MARGIN - 1;
    *lines = 1;
    for (char **word = words; *word; word++) {
        /* What is too long for any line is a path or a name, whose end says most. */
        g_autofree char *fitted = hotline_text_fit(*word,
                                                   terminal->width && !terminal->is_verbose
                                                       ? terminal->width - HOTLINE_ITEM_MARGIN
                                                       : SIZE_MAX,
                                                   HOTLINE_CUT_START, terminal->ellipsis);
        const size_t width = 1 + hotline_text_width(fitted);
        if (terminal->width && word != words && column + width > terminal->width) {
            column = HOTLINE_ITEM_MARGIN - 1;
            g_string_append_printf(wrapped, "\n%*s", (int)column, "");
            ++*lines;
        }
        g_string_append_printf(wrapped, " %s", fitted);
        column += width;
    }
    return wrapped;
}

void hotline_terminal_item(const struct hotline_terminal *terminal, enum hotline_ink ink,
                           const char *label, const char *text)
{
    size_t lines;
    g_autoptr(GString) wrapped = wrap(terminal, text, &lines);
    hotline_terminal_put(terminal, ink, label);
    fprintf(terminal->stream, "%*s%s\n", (int)(HOTLINE_ITEM_MARGIN - 1 - hotline_text_width(label)),
            "", wrapped->str);
}

size_t hotline_terminal_item_lines(const struct hotline_terminal *terminal, const char *text)
{
    size_t lines;
    g_string_free(wrap(terminal, text, &lines), true);
    return lines;
}
