/* Usage: reset_signals libc|raw
 * Resets every signal to its default action, through the C library or behind its back. */
#include "workload.h"

#include <stdint.h>
#include <sys/syscall.h>

HOT_FUNCTION(hot_reset)

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    /* All zeros are SIG_DFL in the kernel's struct sigaction, whatever its layout. */
    static const uint64_t default_action[4];
    for (int number = 1; number <= SIGRTMAX; number++) {
        if (same(argv[1], "raw"))
            syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
        else
            signal(number, SIG_DFL);
    }
    hot_reset(400 * MS);
    return say_ok();
}
