/* Usage: server THREADS [growing]. Starts idle threads and says "waiting". If growing, it starts
 * more until its input ends. Then each takes 10 page faults, and it prints their number. */
#include "touch.h"

#include <poll.h>

#define MOST_THREADS 4000

HOT_FUNCTION(hot_serve)

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

static void *work(void *unused)
{
    pthread_rwlock_rdlock(&gate);
    fault_pages(10);
    return unused;
}

static bool input_ends_within(long wait_us)
{
    const struct timespec wait = {wait_us / 1000000, wait_us % 1000000 * 1000};
    const int ready = ppoll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, &wait, NULL);
    CHECK(ready >= 0); /* no signal may interrupt it */
    return ready;
}

int main(int argc, char **argv)
{
    static pthread_t threads[MOST_THREADS];
    long count = 0;
    CHECK(argc >= 2);
    pthread_rwlock_wrlock(&gate);
    while (count < strtol(argv[1], NULL, 10))
        threads[count++] = start_thread(work, NULL);
    puts("waiting");
    fflush(stdout);
    while (!input_ends_within(argc > 2 ? 2 * MS : 1000 * MS))
        if (argc > 2 && count < MOST_THREADS - 1)
            threads[count++] = start_thread(work, NULL);
    threads[count++] = start_thread(work, NULL);
    pthread_rwlock_unlock(&gate);
    for (long i = 0; i < count; i++)
        join_thread(threads[i]);
    hot_serve(200 * MS);
    printf("%ld\n", count);
    fflush(stdout);
    usleep(200 * MS); /* its files can be found only while it lives */
    return EXIT_SUCCESS;
}
