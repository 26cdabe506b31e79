#ifndef HOTLINE_OVERFLOW_SIGSAFE_H
#define HOTLINE_OVERFLOW_SIGSAFE_H

#include <sys/syscall.h>
#include <unistd.h>

/* Marks what a signal handler may call: no allocation, lock, stdio or dynamic loader. Such code
 * lives in *_sigsafe.c files, whose imports a test checks. It may change errno. */
#define HOTLINE_SIGNAL_SAFE

/* Any other TLS model may call into the loader on first use. */
#define HOTLINE_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define HOTLINE_EXPORT __attribute__((visibility("default")))

/* close() is a cancellation point: it would end a thread at a place the program did not choose. */
static inline void hotline_close(int fd)
{
    syscall(SYS_close, fd);
}

#endif
