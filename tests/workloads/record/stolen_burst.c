/* Makes the agent's CPU clock leap in an early burst, as a guest's can when a hypervisor steals the
 * core. Link it with -rdynamic, so that the agent's system calls come here. */
#include "workload.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <sys/syscall.h>

#define READINGS_BEFORE_LEAP 10
/* A burst reads the clock before and after, so one of two leaps in a row falls inside it. */
#define LEAPS 2
#define LEAP_NS 100000000L
#define NS_PER_SECOND 1000000000L

HOT_FUNCTION(hot_robbed)

static void add_leaps(struct timespec *now)
{
    static long readings, leapt_ns;
    if (++readings > READINGS_BEFORE_LEAP && leapt_ns < LEAPS * LEAP_NS)
        leapt_ns += LEAP_NS;
    const long ns = now->tv_nsec + leapt_ns;
    *now = (struct timespec){now->tv_sec + ns / NS_PER_SECOND, ns % NS_PER_SECOND};
}

long syscall(long number, ...)
{
    static long (*real)(long, ...);
    if (!real)
        real = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    void *words[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = va_arg(arguments, void *);
    va_end(arguments);
    const long result = real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    if (number == SYS_clock_gettime && (clockid_t)(long)words[0] == CLOCK_THREAD_CPUTIME_ID)
        add_leaps(words[1]);
    return result;
}

int main(void)
{
    hot_robbed(700 * MS);
    return say_ok();
}
