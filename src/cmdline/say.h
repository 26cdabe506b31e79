/* What the commands say on standard error. */
#ifndef HOTLINE_CMDLINE_SAY_H
#define HOTLINE_CMDLINE_SAY_H

#include <stdbool.h>

#define HOTLINE_MESSAGE_BYTES 8192

/* Prints one printable line, after "hotline: ". Does not allocate. */
void hotline_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For the pager, which shows the messages in their place in the output. */
void hotline_say_on_stdout(bool is_on_stdout);

/* Spells out, as in \x1b, what a name could use to steer the terminal or to disguise itself.
 * Returns `printable`, which is cut if need be. */
const char *hotline_printable(const char *text, char printable[HOTLINE_MESSAGE_BYTES]);

#endif
