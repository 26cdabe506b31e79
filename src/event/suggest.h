#ifndef HOTLINE_EVENT_SUGGEST_H
#define HOTLINE_EVENT_SUGGEST_H

#include <stddef.h>

/* Writes the few event names nearest to `name`, separated by commas; none if nothing is near.
 * libpfm4 must have been initialised. */
void hotline_event_suggest(const char *name, char *text, size_t size_bytes);

#endif
