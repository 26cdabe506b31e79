/* Making foreign text safe to print, and making it fit. The caller frees each result. */
#ifndef HOTLINE_VIEW_TEXT_H
#define HOTLINE_VIEW_TEXT_H

#include <stddef.h>

enum hotline_cut {
    HOTLINE_CUT_END,
    HOTLINE_CUT_START,    /* for paths */
    HOTLINE_CUT_FUNCTION, /* brackets go first, from the inside out, and then the scope */
};

/* Valid UTF-8 in which control characters, a terminal's escapes among them, are spelled out. */
char *hotline_text_printable(const char *text);

/* Quoted only if a shell needs it. Release it with g_free. */
char *hotline_shell_word(const char *word);

/* These take printable text, and count in terminal columns. */
size_t hotline_text_width(const char *text);
char *hotline_text_fit(const char *text, size_t width, enum hotline_cut cut, const char *ellipsis);

#endif
