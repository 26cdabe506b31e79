/* The terminal, through ncurses. There is one, and only one thread uses it. */
#ifndef HOTLINE_VIEW_BROWSER_SCREEN_H
#define HOTLINE_VIEW_BROWSER_SCREEN_H

#include "base/error.h"

#include <stddef.h>

/* Other keys are their Unicode characters. */
enum hotline_key {
    HOTLINE_KEY_NONE = 0,
    HOTLINE_KEY_ESCAPE = 27,
    HOTLINE_KEY_UP = 0x110000,
    HOTLINE_KEY_DOWN,
    HOTLINE_KEY_LEFT,
    HOTLINE_KEY_RIGHT,
    HOTLINE_KEY_PAGE_UP,
    HOTLINE_KEY_PAGE_DOWN,
    HOTLINE_KEY_HOME,
    HOTLINE_KEY_END,
    HOTLINE_KEY_ENTER,
    HOTLINE_KEY_BACKSPACE,
    HOTLINE_KEY_BACK_TAB,
    HOTLINE_KEY_HELP,
    HOTLINE_KEY_REDRAW, /* the size has changed, or the user asked */
    HOTLINE_KEY_CLOSED, /* by a signal or a hang-up */
};

#define HOTLINE_KEY_CONTROL(letter) ((letter)&0x1f)

enum hotline_line_style {
    HOTLINE_LINE_PLAIN,
    HOTLINE_LINE_BAR,
    HOTLINE_LINE_SELECTED,
};

bool hotline_screen_check(struct hotline_error *error);
bool hotline_screen_open(struct hotline_error *error);
void hotline_screen_close(void);
/* Restores the terminal without ncurses, if it is open. Safe in a signal handler. */
void hotline_screen_abandon(void);

size_t hotline_screen_width(void);
size_t hotline_screen_height(void);

/* Replaces a row with a line as in lines.h, after a plain margin. What does not fit is cut. */
void hotline_screen_put(size_t row, enum hotline_line_style style, const char *margin,
                        const char *line);
/* Plain text at the right end of a row that is a bar. */
void hotline_screen_put_right(size_t row, const char *text);
void hotline_screen_show(void);

/* HOTLINE_KEY_NONE if none came in time. */
int hotline_screen_read_key(int timeout_ms);

#endif
