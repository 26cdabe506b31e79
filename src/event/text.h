/* Cutting up the text of events. */
#ifndef HOTLINE_EVENT_TEXT_H
#define HOTLINE_EVENT_TEXT_H

#include <stddef.h>

#define HOTLINE_BLANKS " \t\r\n"

/* Cuts the blanks off both ends, in place. */
char *hotline_event_trim(char *text);

/* Like strcspn, but blind to what stands between a pair of slashes, as in cpu/event=1,umask=2/. */
size_t hotline_event_span(const char *text, const char *separators);

/* Appends as much as fits. */
void hotline_event_append(char *text, size_t size_bytes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
