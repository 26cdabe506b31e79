/* What the commands say on standard error, and their exit statuses. */
#ifndef HOTLINE_CLI_MESSAGE_H
#define HOTLINE_CLI_MESSAGE_H

#include <glib.h>

#define HOTLINE_EXIT_USAGE 2

/* One line that begins with "hotline: ". Control characters in it are spelled out. */
void hotline_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A line for each string, after a word such as "warning". */
void hotline_say_each(const char *kind, const GPtrArray *texts);

#endif
