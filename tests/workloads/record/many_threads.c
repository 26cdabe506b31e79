/* 2000 threads, each shorter than a sampling period. No descriptor may leak. */
#include "workload.h"

HOT_FUNCTION(hot_short)
HOT_FUNCTION(hot_main)

static void *work(void *unused)
{
    hot_short(200); /* about 210 with the last lap of its loop */
    return unused;
}

static int lowest_free_descriptor(void)
{
    int fd = dup(STDIN_FILENO);
    CHECK(fd >= 0 && close(fd) == 0);
    return fd;
}

int main(void)
{
    int free_at_start = lowest_free_descriptor();
    for (int round = 0; round < 250; round++) {
        pthread_t threads[8];
        for (size_t i = 0; i < LENGTH(threads); i++)
            threads[i] = start_thread(work, NULL);
        for (size_t i = 0; i < LENGTH(threads); i++)
            join_thread(threads[i]);
    }
    hot_main(100 * MS);
    CHECK(lowest_free_descriptor() == free_at_start);
    return say_ok();
}
