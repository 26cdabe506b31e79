/* How Hotline's functions report failure. */
#ifndef HOTLINE_ERROR_H
#define HOTLINE_ERROR_H

/** Learn why a call failed
 *
 * Branch on `status`, to which later releases may add values, and show `detail` to the user. */
enum hotline_status {
    HOTLINE_OK,
    HOTLINE_ERROR_INVALID,     /* a bad argument */
    HOTLINE_ERROR_MEMORY,      /* an allocation failed */
    HOTLINE_ERROR_SYSTEM,      /* a system call failed; see os_errno */
    HOTLINE_ERROR_NOT_FOUND,   /* no such event, file, thread or program */
    HOTLINE_ERROR_DENIED,      /* the kernel or a sandbox forbids it */
    HOTLINE_ERROR_UNSUPPORTED, /* this machine or this release cannot do it */
    HOTLINE_ERROR_FORMAT,      /* a file is not what it should be */
    HOTLINE_ERROR_STATE,       /* not now: while running, while stopped, or after a fork */
    HOTLINE_ERROR_CONFLICT     /* the events do not fit on the hardware counters together */
};

/* The caller owns the error, so that failing needs no memory. Only a failure writes to it. */
struct hotline_error {
    enum hotline_status status;
    int os_errno;     /* 0 when no system call was involved */
    char detail[512]; /* what failed, on what, and what to try */
};

#endif
