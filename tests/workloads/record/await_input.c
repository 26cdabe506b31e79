/* Works, says "waiting", and works again when its input ends. That gives a test a known moment
 * to send signals at. */
#include "workload.h"

HOT_FUNCTION(hot_before)
HOT_FUNCTION(hot_after)

static void *work(void *unused)
{
    hot_after(50 * MS);
    return unused;
}

int main(void)
{
    hot_before(200 * MS);
    puts("waiting");
    fflush(stdout);
    CHECK(getchar() == EOF && !ferror(stdin));

    /* A new thread and a new process, each of which the agent would tell the recorder about. */
    join_thread(start_thread(work, NULL));
    pid_t child = fork();
    if (child == 0)
        _exit(say_ok());
    await_success(child);
    return EXIT_SUCCESS;
}
