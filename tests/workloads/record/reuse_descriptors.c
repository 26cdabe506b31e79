/* Closes every descriptor above 2 and reuses the numbers. Nothing may be written to its file,
 * not even at exit, which a child stays behind to see. */
#include "../../../src/compat/libc.h"
#include "workload.h"

#include <sys/mman.h>
#include <sys/stat.h>

HOT_FUNCTION(hot_before)
HOT_FUNCTION(hot_after)

static int check_empty_after_parent_exits(int file, const int lifeline[2])
{
    char byte;
    struct stat status;
    close(lifeline[1]);
    CHECK(read(lifeline[0], &byte, 1) == 0);
    CHECK(fstat(file, &status) == 0 && status.st_size == 0);
    return say_ok();
}

int main(void)
{
    hot_before(100 * MS);
    closefrom(3);
    int file = memfd_create("mine", 0);
    CHECK(file == 3);
    for (int expected = 4; expected < 32; expected++)
        CHECK(dup(file) == expected);
    hot_after(300 * MS);

    int lifeline[2];
    CHECK(pipe(lifeline) == 0);
    if (fork() == 0)
        _exit(check_empty_after_parent_exits(file, lifeline));
    return EXIT_SUCCESS;
}
