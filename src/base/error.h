#ifndef HOTLINE_BASE_ERROR_H
#define HOTLINE_BASE_ERROR_H

#include <hotline/error.h>

#include <stdbool.h>

/* These fill `error`, which may be NULL, and return false for the caller to return in turn. */
bool hotline_fail(struct hotline_error *error, enum hotline_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Takes the cause from errno and appends its text. */
bool hotline_fail_errno(struct hotline_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool hotline_fail_memory(struct hotline_error *error);

#endif
