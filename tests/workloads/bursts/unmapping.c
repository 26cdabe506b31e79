/* Reads pages that other threads keep unmapping and protecting, and recovers from the faults in a
 * handler of its own. That must see every fault of the program's, and no other. */
#include "../record/workload.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <sys/mman.h>

#define PAGES 64
#define PAGE_BYTES 4096
#define READERS 2

static char *area;
static atomic_bool is_over;
static _Thread_local sigjmp_buf recovery;
static _Thread_local const volatile char *volatile reading;

static void recover(int number, siginfo_t *info, void *context)
{
    (void)context;
    CHECK(number == SIGSEGV && info->si_addr == reading);
    siglongjmp(recovery, 1);
}

static void *read_pages(void *unused)
{
    sigsetjmp(recovery, 1);
    while (!is_over) {
        static _Thread_local unsigned page;
        reading = area + ++page % PAGES * PAGE_BYTES + page / PAGES % PAGE_BYTES;
        CHECK(*reading == 0);
        for (volatile int pause = 0; pause < 20; pause++)
            ;
    }
    return unused;
}

static void change_pages(unsigned round)
{
    char *page = area + round % PAGES * PAGE_BYTES;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE;
    CHECK((round % 2 ? munmap(page, PAGE_BYTES) : mprotect(page, PAGE_BYTES, PROT_NONE)) == 0);
    CHECK(mmap(page, PAGE_BYTES, PROT_READ, flags, -1, 0) == page);
}

int main(void)
{
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO};
    area = mmap(NULL, PAGES * PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(area != MAP_FAILED && sigaction(SIGSEGV, &action, NULL) == 0);
    pthread_t readers[READERS];
    for (size_t i = 0; i < READERS; i++)
        readers[i] = start_thread(read_pages, NULL);
    for (unsigned round = 0; clock_us(CLOCK_PROCESS_CPUTIME_ID) < 800 * MS; round++) {
        change_pages(round);
        CHECK(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_sigaction == recover);
    }
    is_over = true;
    for (size_t i = 0; i < READERS; i++)
        join_thread(readers[i]);
    return say_ok();
}
