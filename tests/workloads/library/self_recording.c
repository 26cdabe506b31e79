/* Records its own page faults or CPU time, in threads that start before and after the recorder. */
#include <hotline/hotline.h>

#include "../record/workload.h"

#include <err.h>
#include <sys/mman.h>

HOT_FUNCTION(hot_inside)
HOT_FUNCTION(hot_outside)

static pthread_barrier_t step;

DISTINCT static void fault(int times)
{
    volatile char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < times; i++) {
        *page = 1; /* the faulting line */
        madvise((void *)page, 1, MADV_DONTNEED);
    }
}

static void *early(void *unused)
{
    pthread_barrier_wait(&step);
    fault(300);
    hot_inside(100 * MS);
    return unused;
}

static void *late(void *unused)
{
    fault(20);
    hot_inside(100 * MS);
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    pthread_barrier_init(&step, NULL, 2);
    pthread_t first = start_thread(early, NULL);
    struct hotline_error error;
    struct hotline_recorder *recorder = hotline_recorder_create(argv[1], argv[2], &error);
    if (!recorder)
        errx(1, "%s", error.detail);
    CHECK(!hotline_recorder_end(recorder, &error) && error.status == HOTLINE_ERROR_STATE);
    fault(4000);
    hot_outside(50 * MS);

    CHECK(hotline_recorder_begin(recorder, NULL) && hotline_recorder_begin(recorder, NULL));
    pthread_barrier_wait(&step);
    join_thread(first);
    CHECK(hotline_recorder_end(recorder, NULL));
    join_thread(start_thread(late, NULL));
    fault(1);
    CHECK(hotline_recorder_end(recorder, NULL));

    fault(50000);
    hot_outside(50 * MS);
    CHECK(hotline_recorder_destroy(recorder, NULL));
    return say_ok();
}
