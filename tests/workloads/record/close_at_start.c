/* Usage: close_at_start loop|close_range|syscall|dup2
 * Rids itself of all descriptors first thing, as daemons do, then starts a thread and execs. */
#include "../../../src/compat/libc.h"
#include "workload.h"

#include <sys/syscall.h>

#define DESCRIPTORS 1024

HOT_FUNCTION(hot_main)
HOT_FUNCTION(hot_thread)
HOT_FUNCTION(hot_exec)

static void close_all(const char *way)
{
    if (same(way, "close_range")) {
#if __GLIBC_PREREQ(2, 34)
        CHECK(close_range(3, ~0U, 0) == 0);
#else
        closefrom(3);
#endif
    } else if (same(way, "syscall")) {
        CHECK(syscall(SYS_close_range, 3, ~0U, 0) == 0);
    } else {
        for (int fd = 3; fd < DESCRIPTORS; fd++) {
            CHECK(!same(way, "dup2") || dup2(STDIN_FILENO, fd) == fd);
            close(fd);
        }
    }
}

static void *work(void *unused)
{
    hot_thread(60 * MS);
    return unused;
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        hot_exec(60 * MS);
        return say_ok();
    }
    close_all(argv[1]);
    hot_main(60 * MS);
    join_thread(start_thread(work, NULL));
    execl(argv[0], argv[0], NULL);
    return EXIT_FAILURE;
}
