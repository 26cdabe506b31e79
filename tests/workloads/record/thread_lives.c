/* Threads that start or end in the less usual ways, the main one included. */
#include "workload.h"

#include <threads.h>

#define C11_RESULT 7

HOT_FUNCTION(hot_c11)
HOT_FUNCTION(hot_exiting)
HOT_FUNCTION(hot_cancelled)
HOT_FUNCTION(hot_forked)
HOT_FUNCTION(hot_last)

static pthread_t main_thread;

static int run_c11(void *unused)
{
    (void)unused;
    hot_c11(60 * MS);
    return C11_RESULT;
}

static void *run_and_exit(void *result)
{
    hot_exiting(60 * MS);
    pthread_exit(result);
}

/* The work holds no cancellation point, so an early request must wait for the pause. */
static void *run_until_cancelled(void *unused)
{
    hot_cancelled(60 * MS);
    pause();
    return unused;
}

static void *run_in_fork(void *unused)
{
    pid_t child = fork();
    if (child == 0)
        hot_forked(60 * MS); /* the child ends when this, its only thread, returns */
    else
        await_success(child);
    return unused;
}

static void *outlive_main(void *unused)
{
    join_thread(main_thread);
    hot_last(60 * MS);
    say_ok();
    return unused;
}

int main(void)
{
    thrd_t c11;
    int result;
    CHECK(thrd_create(&c11, run_c11, NULL) == thrd_success);
    CHECK(thrd_join(c11, &result) == thrd_success && result == C11_RESULT);

    CHECK(join_thread(start_thread(run_and_exit, &result)) == &result);

    pthread_t cancelled = start_thread(run_until_cancelled, NULL);
    CHECK(pthread_cancel(cancelled) == 0 && join_thread(cancelled) == PTHREAD_CANCELED);

    join_thread(start_thread(run_in_fork, NULL));

    main_thread = pthread_self();
    start_thread(outlive_main, NULL);
    pthread_exit(NULL);
}
