/* The regions and pauses of the calling process. libhotline and libpapi each have a copy. Nothing
 * here changes errno, or is a point of cancellation. */
#ifndef HOTLINE_API_MARKS_H
#define HOTLINE_API_MARKS_H

#include <stdbool.h>

/* As hotline_region_begin and hotline_region_end. */
bool hotline_marks_begin(const char *name);
bool hotline_marks_end(const char *name);

void hotline_marks_set_paused(bool is_paused);

/* For a recorder in this process. -1 until the first mark. */
int hotline_marks_descriptor(void);

#endif
