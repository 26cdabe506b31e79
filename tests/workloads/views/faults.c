/* Takes known numbers of page faults on known lines. Tests edit copies of this file. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Aligned so that no page of code begins inside it, where fetching would fault as well. */
#define TOUCHER __attribute__((noinline, aligned(256))) static

static size_t stride;

static volatile char *fresh_pages(size_t count)
{
    void *pages =
        mmap(NULL, count * stride, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, count * stride, MADV_NOHUGEPAGE);
    return pages;
}

static inline __attribute__((always_inline)) void poke(volatile char *byte)
{
    *byte = 3; /* inlined store */
}

TOUCHER void varying(volatile char *pages, size_t count)
{
    for (size_t page = 0; page < count; page++)
        pages[page * stride] = 1; /* as many as asked */
}

TOUCHER void steady(volatile char *first, volatile char *second)
{
    for (size_t page = 0; page < 2000; page++)
        first[page * stride] = 2; /* 2000 faults */
    /* between the loops */
    for (size_t page = 0; page < 1000; page++)
        poke(second + page * stride); /* 1000 faults */
}

int main(int argc, char **argv)
{
    stride = (size_t)sysconf(_SC_PAGESIZE);
    const size_t count = strtoul(argv[argc - 1], NULL, 10);
    varying(fresh_pages(count), count); /* first call */
    steady(fresh_pages(2000), fresh_pages(1000));
    return 0;
}
