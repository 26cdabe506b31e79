/* One line on the terminal that is drawn over again and again, to show progress. It is on standard
 * error, whose lock makes all of this safe from any thread. */
#ifndef HOTLINE_CMDLINE_STATUS_LINE_H
#define HOTLINE_CMDLINE_STATUS_LINE_H

#include <stdbool.h>

/* Whether standard error is a terminal that may be written to unasked: not from the background, and
 * not into an editor or another program that takes single keys. */
bool hotline_terminal_is_free(void);

/* False where the terminal cannot erase a line. */
bool hotline_status_line_is_possible(void);

/* The text is cut to the terminal's width. */
void hotline_status_line_draw(const char *printable);

/* Takes the line away, if there is one. hotline_say does so by itself. */
void hotline_status_line_clear(void);

#define HOTLINE_STEP_BYTES 256

/* Names the work in hand, such as "reading" and a file, in case it takes long enough to be shown.
 * This prints nothing. A NULL `verb` is for work that shows its own progress. */
void hotline_step_set(const char *verb, const char *object);
/* Empty after a NULL verb. Returns `step`. */
const char *hotline_step_get(char step[HOTLINE_STEP_BYTES]);

#endif
