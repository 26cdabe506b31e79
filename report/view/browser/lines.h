/* Lines of inked text. The browser shows what the text views print, so that both have the same
 * columns and numbers: it hands them a terminal in memory, and reads the inks back. */
#ifndef HOTLINE_VIEW_BROWSER_LINES_H
#define HOTLINE_VIEW_BROWSER_LINES_H

#include "view/terminal.h"

#include <glib.h>

struct hotline_capture {
    struct hotline_terminal terminal;
    char *bytes;
    size_t size;
    size_t counted_bytes;
    size_t line_count;
};

/* It must stay in place until it is finished. */
void hotline_capture_init(struct hotline_capture *capture, size_t width);
/* Of the whole lines so far. */
size_t hotline_capture_line_count(struct hotline_capture *capture);
/* A string for each line, in an array that the caller frees. */
GPtrArray *hotline_capture_finish(struct hotline_capture *capture);

/* A part of such a line in one ink. Start with `rest` at the line, and zeros. */
struct hotline_ink_run {
    const char *rest;
    const char *text;
    size_t length;
    enum hotline_ink ink;
};

bool hotline_ink_run_next(struct hotline_ink_run *run);

/* The caller frees these. The first makes any text printable. */
char *hotline_line_inked(enum hotline_ink ink, const char *text);
char *hotline_line_plain(const char *line);

/* As in less -i, case matters only if the pattern has a capital. */
bool hotline_line_matches(const char *text, const char *pattern);

#endif
