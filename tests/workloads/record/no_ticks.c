/* Blocks every signal behind the C library's back, so that no timer tick gives a sample. */
#include "workload.h"

#include <stdint.h>
#include <sys/syscall.h>

HOT_FUNCTION(hot_unseen)

int main(void)
{
    const uint64_t all = UINT64_MAX;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all) == 0);
    hot_unseen(300 * MS);
    return say_ok();
}
