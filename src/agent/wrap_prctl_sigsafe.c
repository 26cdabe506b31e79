/* Ends look-ahead, the map of allocations and the fine timer before the program forbids itself what
 * they need: some system calls, and the time-stamp counter. Giving up new privileges is the first
 * step to a seccomp filter. */
#include "agent/agent.h"
#include "agent/allocation_labels.h"
#include "agent/bursts.h"
#include "agent/fine_timer.h"
#include "agent/libc.h"
#include "agent/syscall_trap.h"
#include "overflow/arch.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/syscall.h>

static void notice_prctl(int option)
{
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP || option == PR_SET_TSC) {
        hotline_bursts_give_up();
        hotline_labels_give_up();
    }
    if (hotline_prctl_restricts(option))
        hotline_fine_timer_give_up();
    if (option == PR_SET_SECCOMP)
        hotline_agent.has_filter = true;
}

HOTLINE_EXPORT int prctl(int option, ...)
{
    unsigned long arguments[4];
    va_list list;
    va_start(list, option);
    for (size_t i = 0; i < 4; i++)
        arguments[i] = va_arg(list, unsigned long);
    va_end(list);
    notice_prctl(option);
    return hotline_libc()->prctl(option, arguments[0], arguments[1], arguments[2], arguments[3]);
}

#if defined(__x86_64__)
#define LAST_ERRNO 4095

/* The C library has no function for seccomp, so sandboxes use this one. It is declared with fixed
 * arguments, so that it can end in a jump and stay out of the program's stacks. */
HOTLINE_EXPORT long hotline_wrap_syscall(long number, long a, long b, long c, long d, long e,
                                         long f) __asm__("syscall");

long hotline_wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_prctl || number == SYS_seccomp)
        notice_prctl(number == SYS_prctl ? (int)a : PR_SET_SECCOMP);
    if (hotline_libc_is_resolved())
        return hotline_libc()->syscall(number, a, b, c, d, e, f);
    /* An allocator may be starting up, and asking the loader would call it again. */
    const long result = hotline_bare_syscall(number, a, b, c, d, e, f);
    if (result >= 0 || result < -LAST_ERRNO)
        return result;
    errno = (int)-result;
    return -1;
}
#endif
