/* Usage: sandbox [COMMAND...]
 * Has itself killed for a system call that look-ahead makes, and then works or runs the command. */
#include "../record/workload.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#ifdef WITHOUT_CLOCKS
#define FORBIDDEN_CALL SYS_clock_gettime

DISTINCT void hot_confined(long duration_us)
{
    for (volatile long turns = 1000 * duration_us; turns; turns--)
        ;
}
#else
#define FORBIDDEN_CALL SYS_mincore

HOT_FUNCTION(hot_confined)
#endif

int main(int argc, char **argv)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FORBIDDEN_CALL, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {.len = LENGTH(rules), .filter = rules};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
    CHECK(argc == 1 || execvp(argv[1], argv + 1) == 0);
    hot_confined(100 * MS);
    _exit(say_ok()); /* as any recording reads the clock in exit() */
}
