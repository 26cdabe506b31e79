/* Takes 30 page faults in `touch` through `heavy`, and 10 through `light`. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES 40

static volatile char *next_page;
static size_t page_bytes;

/* Aligned so that no page of code begins inside it, where fetching would fault as well. */
static __attribute__((noinline, aligned(256))) void touch(int pages)
{
    for (int i = 0; i < pages; i++, next_page += page_bytes) {
        usleep(1000); /* lets the recorder keep up with the copies of the stack */
        *next_page = 1;
    }
}

static __attribute__((noinline)) void heavy(void)
{
    touch(30);
}

static __attribute__((noinline)) void light(void)
{
    touch(10);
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
    usleep(1); /* takes the faults of the first call */
    heavy();
    light();
    return EXIT_SUCCESS;
}
