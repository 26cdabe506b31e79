/* Tests of strings. All are safe in a signal handler. */
#ifndef HOTLINE_BASE_TEXT_H
#define HOTLINE_BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool hotline_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
