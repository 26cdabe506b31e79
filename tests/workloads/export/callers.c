/* Takes 3000 page faults in `touch` through `heavy`, and 1000 through `light`. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES 4000

static volatile char *next_page;
static size_t page_bytes;

/* Aligned so that no page of code begins inside it, where fetching would fault as well. */
static __attribute__((noinline, aligned(256))) void touch(int pages)
{
    for (int i = 0; i < pages; i++, next_page += page_bytes)
        *next_page = 1;
}

static __attribute__((noinline)) void heavy(void)
{
    touch(3000);
}

static __attribute__((noinline)) void light(void)
{
    touch(1000);
}

int main(void)
{
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    void *pages =
        mmap(NULL, PAGES * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return EXIT_FAILURE;
    madvise(pages, PAGES * page_bytes, MADV_NOHUGEPAGE); /* fails only if there are none anyway */
    next_page = pages;
    heavy();
    light();
    return EXIT_SUCCESS;
}
