/* Forks without exec. The child leaves through exit(), and must not repeat its parent's samples. */
#include "workload.h"

HOT_FUNCTION(hot_before)
HOT_FUNCTION(hot_child)
HOT_FUNCTION(hot_parent)

int main(void)
{
    hot_before(100 * MS);
    pid_t child = fork();
    if (child == 0) {
        hot_child(200 * MS);
        exit(EXIT_SUCCESS);
    }
    await_success(child);
    hot_parent(100 * MS);
    return say_ok();
}
