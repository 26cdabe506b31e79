/* Where text for people goes, and what it may use there. */
#ifndef HOTLINE_VIEW_TERMINAL_H
#define HOTLINE_VIEW_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

enum hotline_ink {
    HOTLINE_INK_PLAIN,
    HOTLINE_INK_BOLD,
    HOTLINE_INK_FAINT,
    HOTLINE_INK_HOT,
    HOTLINE_INK_WARM,
    HOTLINE_INK_PLACE,
};

struct hotline_terminal {
    FILE *stream;
    size_t width; /* 0 if there is no limit */
    bool colour;
    bool bars;
    bool unicode;
    bool is_verbose; /* every remark is wanted */
    bool is_screen;  /* the browser's, where a table's row must be one line */
    const char *ellipsis;
};

/* Goes by whether the stream is a terminal, by the locale, and by COLUMNS, NO_COLOR and TERM.
 * Other output gets 100 columns, or any number if it is verbose. */
struct hotline_terminal hotline_terminal_for_view(FILE *stream, bool is_verbose);

static inline struct hotline_terminal hotline_terminal_of(FILE *stream)
{
    return hotline_terminal_for_view(stream, false);
}

/* The parameter of its SGR escape sequence. */
const char *hotline_ink_code(enum hotline_ink ink);

/* `text` is printable already. */
void hotline_terminal_put(const struct hotline_terminal *terminal, enum hotline_ink ink,
                          const char *text);

/* Prints any text after a label in the margin, wrapped at blanks. */
void hotline_terminal_item(const struct hotline_terminal *terminal, enum hotline_ink ink,
                           const char *label, const char *text);

/* How many lines that takes. */
size_t hotline_terminal_item_lines(const struct hotline_terminal *terminal, const char *text);

#define HOTLINE_ITEM_MARGIN 9

#endif
