/* Splits a list of event names. */
#ifndef HOTLINE_EVENT_LIST_H
#define HOTLINE_EVENT_LIST_H

#include "base/quantity.h"
#include "event/event.h"
#include "event/text.h"

#include <stdio.h>
#include <string.h>

/* Longer than any name that parses, so that one which was cut is still refused as too long. */
#define HOTLINE_EVENT_TEXT_BYTES (2 * (size_t)HOTLINE_EVENT_NAME_BYTES)

/* Copies the next name and moves past it. A comma between slashes, as in cpu/event=1,umask=2/,
 * belongs to the name. */
static inline bool hotline_event_list_next(const char **list, char name[HOTLINE_EVENT_TEXT_BYTES])
{
    *list += hotline_byte_order_mark_bytes(*list);
    const char *start = *list + strspn(*list, "," HOTLINE_BLANKS);
    const char *end = start + hotline_event_span(start, ",\n");
    snprintf(name, HOTLINE_EVENT_TEXT_BYTES, "%.*s", (int)(end - start), start);
    *list = end;
    return end > start;
}

#endif
