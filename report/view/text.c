#include "view/text.h"

#include "symbol/function_name.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define DEEPEST_FOLD 4

/* Format characters include those that reverse the direction of the text around them. */
static bool is_control(gunichar c)
{
    const GUnicodeType type = g_unichar_type(c);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

/* Nearly all text is, and then needs no look-up in Unicode's tables. */
static size_t printable_ascii_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

char *hotline_text_printable(const char *text)
{
    if (!text[printable_ascii_length(text)])
        return g_strdup(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        if (is_control(c))
            g_string_append_printf(printable, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
        else
            g_string_append_unichar(printable, c);
    }
    return g_string_free(printable, false);
}

static size_t width_at(const char *at)
{
    const gunichar c = g_utf8_get_char(at);
    if (g_unichar_iszerowidth(c))
        return 0;
    return g_unichar_iswide(c) ? 2 : 1;
}

size_t hotline_text_width(const char *text)
{
    size_t width = printable_ascii_length(text);
    for (text += width; *text; text = g_utf8_next_char(text))
        width += width_at(text);
    return width;
}

static char *cut_end(const char *text, size_t width, const char *ellipsis)
{
    const char *end = text;
    for (size_t used = hotline_text_width(ellipsis); *end && (used += width_at(end)) <= width;)
        end = g_utf8_next_char(end);
    return g_strdup_printf("%.*s%s", (int)(end - text), text, ellipsis);
}

static char *cut_start(const char *text, size_t width, const char *ellipsis)
{
    size_t used = hotline_text_width(text) + hotline_text_width(ellipsis);
    for (; *text && (used > width || !width_at(text)); text = g_utf8_next_char(text))
        used -= width_at(text);
    return g_strconcat(ellipsis, text, NULL);
}

static char *cut_function(const char *name, size_t width, const char *ellipsis)
{
    for (unsigned depth = DEEPEST_FOLD; depth; depth--) {
        g_autofree char *folded = hotline_function_name_fold(name, depth, ellipsis);
        if (hotline_text_width(folded) <= width)
            return g_steal_pointer(&folded);
    }
    g_autofree char *bare = hotline_function_name_bare(name);
    const char *lead = "", *rest = *bare ? bare : name;
    for (const char *scope; hotline_text_width(lead) + hotline_text_width(rest) > width &&
                            (scope = strstr(rest, "::"));
         lead = ellipsis)
        rest = scope + 2;
    g_autofree char *unscoped = g_strconcat(lead, rest, NULL);
    return hotline_text_fit(unscoped, width, HOTLINE_CUT_END, ellipsis);
}

char *hotline_text_fit(const char *text, size_t width, enum hotline_cut cut, const char *ellipsis)
{
    if (hotline_text_width(text) <= width)
        return g_strdup(text);
    if (cut == HOTLINE_CUT_FUNCTION)
        return cut_function(text, width, ellipsis);
    return (cut == HOTLINE_CUT_END ? cut_end : cut_start)(text, width, ellipsis);
}

char *hotline_shell_word(const char *word)
{
    return g_regex_match_simple("^[\\w./+,:@%=-]+\\z", word, G_REGEX_RAW, 0) ? g_strdup(word)
                                                                             : g_shell_quote(word);
}
