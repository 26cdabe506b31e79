/* Works inside a handler that blocks every signal, jumps out of it, and works on. */
#include "workload.h"

#include <setjmp.h>

HOT_FUNCTION(hot_handler)
HOT_FUNCTION(hot_after)

static sigjmp_buf way_out;

static void work_and_jump(int number)
{
    (void)number;
    hot_handler(100 * MS);
    siglongjmp(way_out, 1);
}

int main(void)
{
    struct sigaction action = {.sa_handler = work_and_jump}, installed;
    sigfillset(&action.sa_mask);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    if (sigsetjmp(way_out, true) == 0)
        raise(SIGUSR1);
    hot_after(100 * MS);
    CHECK(sigaction(SIGUSR1, NULL, &installed) == 0);
    CHECK(sigismember(&installed.sa_mask, SIGURG));
    return say_ok();
}
