/* Usage: sudden_end kill|fault|_exit
 * Ends with no chance for anyone to clean up. */
#include "workload.h"

#include <sys/mman.h>

HOT_FUNCTION(hot_end)

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    hot_end(400 * MS);
    say_ok();
    if (same(argv[1], "kill"))
        kill(getpid(), SIGKILL);
    if (same(argv[1], "fault"))
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    _exit(3);
}
