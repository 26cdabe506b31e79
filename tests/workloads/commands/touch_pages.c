/* Usage: touch_pages COUNT
 * Takes COUNT page faults in each of: the main thread, another thread, and a child. Its other
 * faults do not depend on COUNT. */
#include "../record/workload.h"

#include <sys/mman.h>

static size_t count;

static void *touch(void *unused)
{
    const size_t page_bytes = (size_t)getpagesize();
    char *pages =
        mmap(NULL, count * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise(pages, count * page_bytes, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < count; page++)
        ((volatile char *)pages)[page * page_bytes] = 1;
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    count = strtoul(argv[1], NULL, 10);
    const pid_t child = fork();
    if (child == 0) {
        touch(NULL);
        _exit(EXIT_SUCCESS);
    }
    await_success(child);
    join_thread(start_thread(touch, NULL));
    touch(NULL);
    return say_ok();
}
