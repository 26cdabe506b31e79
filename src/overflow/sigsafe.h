#ifndef HOTLINE_OVERFLOW_SIGSAFE_H
#define HOTLINE_OVERFLOW_SIGSAFE_H

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Marks what a signal handler may call: no allocation, lock, stdio or dynamic loader. Such code
 * lives in *_sigsafe.c files, whose imports a test checks. It may change errno. */
#define HOTLINE_SIGNAL_SAFE

/* Any other TLS model may call into the loader on first use. */
#define HOTLINE_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define HOTLINE_EXPORT __attribute__((visibility("default")))

/* Makes a signal that was taken pending again. The kernel lets a thread pass on another's details
 * only when it names itself, and takes a thread's ID to mean the whole process in the second call.
 */
static inline void hotline_send_again(const siginfo_t *info)
{
    if (info->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), info->si_signo, info);
    else
        syscall(SYS_rt_sigqueueinfo, gettid(), info->si_signo, info);
}

#endif
