/* Handles the signals that profilers like to use. Each handler must run once, for raise(). */
#include "workload.h"

HOT_FUNCTION(hot_handlers)

static volatile sig_atomic_t calls[NSIG];

static void count_call(int number)
{
    calls[number]++;
}

int main(void)
{
    const int numbers[] = {SIGPROF, SIGIO, SIGTRAP, SIGURG, SIGVTALRM, SIGRTMIN, SIGRTMAX};
    for (size_t i = 0; i < LENGTH(numbers); i++)
        CHECK(signal(numbers[i], count_call) == SIG_DFL);
    hot_handlers(400 * MS);
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        raise(numbers[i]);
        CHECK(calls[numbers[i]] == 1);
    }
    return say_ok();
}
