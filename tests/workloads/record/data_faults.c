/* Faults a known number of times on each kind of memory. */
#include "workload.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

/* No smaller than any page, so that every touch is a fault of its own. */
#define PAGE_BYTES 65536L

char zeroed_table[301][PAGE_BYTES];

DISTINCT static void touch(volatile char *memory, int times)
{
    for (int i = 0; i < times; i++)
        memory[(size_t)(i + 1) * PAGE_BYTES - 1] = 1;
}

DISTINCT static void *use_stack(void *unused)
{
    char frame[21][PAGE_BYTES];
    touch(frame[0], 20);
    return unused;
}

int main(void)
{
    /* A huge page would take the place of many faults. */
    CHECK(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0);
    touch(zeroed_table[0], 300);
    touch(sbrk(70 * PAGE_BYTES), 70);
    char *block = malloc((size_t)501 * PAGE_BYTES);
    touch(block, 500);
    free(block);

    const int fd = open("mapped file", O_RDWR | O_CREAT, 0666);
    CHECK(ftruncate(fd, 11 * PAGE_BYTES) == 0);
    touch(mmap(NULL, 11 * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0), 11);

    use_stack(NULL);
    join_thread(start_thread(use_stack, NULL));
    return say_ok();
}
