/* A worker blocks every signal, and its mask must read back as it was set. */
#include "workload.h"

#define FIRST_RESERVED_SIGNAL 32 /* glibc keeps those from here to SIGRTMIN for itself */

HOT_FUNCTION(hot_blocked)
HOT_FUNCTION(hot_main)

static bool can_be_blocked(int number)
{
    return number != SIGKILL && number != SIGSTOP &&
           (number < FIRST_RESERVED_SIGNAL || number >= SIGRTMIN);
}

static void *work(void *unused)
{
    sigset_t all, current;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    hot_blocked(300 * MS);
    pthread_sigmask(SIG_SETMASK, NULL, &current);
    for (int number = 1; number <= SIGRTMAX; number++)
        CHECK(!can_be_blocked(number) || sigismember(&current, number));
    return unused;
}

int main(void)
{
    hot_main(100 * MS);
    join_thread(start_thread(work, NULL));
    return say_ok();
}
