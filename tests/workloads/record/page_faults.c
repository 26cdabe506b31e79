/* Takes an exact number of page faults on each of four lines, in two threads and a child, and
 * then works for a known time. */
#include "workload.h"

#include <sys/mman.h>

/* Aligned so that no page of code begins inside it, where fetching would fault as well. */
#define TOUCHER DISTINCT __attribute__((aligned(256))) static

HOT_FUNCTION(hot_compute)

static size_t page_bytes;

static volatile char *fresh_pages(size_t count)
{
    void *pages =
        mmap(NULL, count * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise(pages, count * page_bytes, MADV_NOHUGEPAGE); /* fails only if there are none anyway */
    return pages;
}

TOUCHER void touch_in_main(volatile char *first, volatile char *second, size_t stride)
{
    for (size_t page = 0; page < 5000; page++)
        first[page * stride] = 1; /* 5000 faults */
    for (size_t page = 0; page < 70; page++)
        second[page * stride] = 2; /* 70 faults */
}

TOUCHER void touch_in_thread(volatile char *pages, size_t stride)
{
    for (size_t page = 0; page < 1200; page++)
        pages[page * stride] = 3; /* 1200 faults */
}

TOUCHER void touch_in_child(volatile char *pages, size_t stride)
{
    for (size_t page = 0; page < 300; page++)
        pages[page * stride] = 4; /* 300 faults */
}

static void *work(void *unused)
{
    touch_in_thread(fresh_pages(1200), page_bytes);
    return unused;
}

int main(void)
{
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    pid_t child = fork();
    if (child == 0) {
        touch_in_child(fresh_pages(300), page_bytes);
        _exit(EXIT_SUCCESS);
    }
    pthread_t thread = start_thread(work, NULL);
    touch_in_main(fresh_pages(5000), fresh_pages(70), page_bytes);
    join_thread(thread);
    await_success(child);
    hot_compute(200 * MS);
    return say_ok();
}
