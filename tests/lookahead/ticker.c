#include "ticker.h"

#include "registers.h"

#include <err.h>
#include <stdlib.h>
#include <time.h>

static timer_t timer;

uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

void ticker_handle(int number, signal_handler *handler)
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    if (sigaction(number, &action, NULL) != 0)
        err(EXIT_FAILURE, "sigaction");
}

void ticker_init(signal_handler *tick)
{
    static uint8_t stack[256 * 1024];
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    ticker_handle(SIGPROF, tick);
    if (sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) != 0 ||
        timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        err(EXIT_FAILURE, "cannot make a timer");
    if (!hotline_lookahead.start(&typical_processor))
        errx(EXIT_FAILURE, "look-ahead cannot start");
}

void ticker_arm(uint64_t delay_us)
{
    const struct itimerspec when = {
        .it_value = {(time_t)(delay_us / 1000000), (long)(delay_us % 1000000 * 1000)}};
    timer_settime(timer, 0, &when, NULL);
}
