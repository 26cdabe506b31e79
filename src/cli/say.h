#ifndef HOTLINE_CLI_SAY_H
#define HOTLINE_CLI_SAY_H

/* Prints one line on standard error, after "hotline: ". Control characters in it, which a name
 * could use to steer the terminal, become question marks. */
void hotline_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Replaces control characters in place, and returns `text`. */
char *hotline_printable(char *text);

#endif
