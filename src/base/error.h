#ifndef HOTLINE_BASE_ERROR_H
#define HOTLINE_BASE_ERROR_H

#include <stdbool.h>

enum hotline_status {
    HOTLINE_OK,
    HOTLINE_ERROR_INVALID,     /* a bad argument */
    HOTLINE_ERROR_MEMORY,      /* an allocation failed */
    HOTLINE_ERROR_SYSTEM,      /* a system call failed; see os_errno */
    HOTLINE_ERROR_NOT_FOUND,   /* no such event, file or program */
    HOTLINE_ERROR_DENIED,      /* the kernel or a sandbox forbids it */
    HOTLINE_ERROR_UNSUPPORTED, /* this machine or this release cannot do it */
    HOTLINE_ERROR_FORMAT,      /* a file is not what it should be */
};

/* Owned by the caller, so that failing needs no memory. */
struct hotline_error {
    enum hotline_status status;
    int os_errno;     /* 0 when no system call was involved */
    char detail[512]; /* what failed, on what, and what to try */
};

/* These fill `error`, which may be NULL, and return false for the caller to return in turn. */
bool hotline_fail(struct hotline_error *error, enum hotline_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Takes the cause from errno and appends its text. */
bool hotline_fail_errno(struct hotline_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool hotline_fail_memory(struct hotline_error *error);

#endif
