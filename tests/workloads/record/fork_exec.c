/* Forks, and the child execs this program again. */
#include "workload.h"

HOT_FUNCTION(hot_parent)
HOT_FUNCTION(hot_child)

int main(int argc, char **argv)
{
    if (argc > 1) {
        hot_child(200 * MS);
        return EXIT_SUCCESS;
    }
    hot_parent(200 * MS);
    pid_t child = fork();
    if (child == 0) {
        execl(argv[0], argv[0], "child", NULL);
        _exit(EXIT_FAILURE);
    }
    await_success(child);
    return say_ok();
}
