/* Catches its own stack overflow on its own signal stack, as language runtimes do. Like Rust's,
 * it first asks whether there is such a stack already. */
#include "workload.h"

#include <setjmp.h>

HOT_FUNCTION(hot_before)
HOT_FUNCTION(hot_handler)
HOT_FUNCTION(hot_after)

static char signal_stack[64 * 1024];
static sigjmp_buf way_out;

static void on_overflow(int number)
{
    const char *frame = __builtin_frame_address(0);
    CHECK(number == SIGSEGV && frame > signal_stack && frame < signal_stack + sizeof signal_stack);
    hot_handler(60 * MS);
    siglongjmp(way_out, 1);
}

DISTINCT static int overflow(int depth)
{
    volatile char frame[512] = {0};
    return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

static void *work(void *unused)
{
    stack_t previous;
    stack_t own = {.ss_sp = signal_stack, .ss_size = sizeof signal_stack};
    CHECK(sigaltstack(&own, &previous) == 0 && previous.ss_flags == SS_DISABLE);
    struct sigaction action = {.sa_handler = on_overflow, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0);

    hot_before(60 * MS);
    if (sigsetjmp(way_out, true) == 0)
        overflow(0);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &previous) == 0);
    CHECK(previous.ss_sp == signal_stack);
    hot_after(60 * MS);
    return unused;
}

int main(void)
{
    /* A thread's stack is bounded even where the main one is unlimited. */
    join_thread(start_thread(work, NULL));
    return say_ok();
}
