/* Page faults in an exact number, which sampling every one must find. */
#ifndef HOTLINE_TESTS_TOUCH_H
#define HOTLINE_TESTS_TOUCH_H

#include "workload.h"

#include <sys/mman.h>

DISTINCT void hot_touch(volatile char *memory, size_t size, size_t step)
{
    for (size_t at = 0; at < size; at += step)
        memory[at] = 1;
}

static inline void fault_pages(long count)
{
    const size_t page = (size_t)getpagesize(), size = (size_t)count * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    hot_touch(memory, size, page);
    munmap(memory, size);
}

#endif
