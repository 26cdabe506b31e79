#include "faults.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

extern char __start_faulting_code[], __stop_faulting_code[];

__attribute__((noinline, section("faulting_code"))) static void touch(volatile char *page)
{
    *page = 1;
}

void take_faults(int count)
{
    size_t size = (size_t)getpagesize();
    char *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        abort();
    for (int i = 0; i < count; i++) {
        touch(page);
        madvise(page, size, MADV_DONTNEED);
    }
    munmap(page, size);
}

long long faulting_code_start(void)
{
    return (intptr_t)__start_faulting_code;
}

long long faulting_code_end(void)
{
    return (intptr_t)__stop_faulting_code;
}
