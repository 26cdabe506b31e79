/* Spends its time in fork, which has many mappings to copy. */
#include "workload.h"

#include <sys/mman.h>

int main(void)
{
    for (int i = 0; i < 5000; i++)
        CHECK(mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
              MAP_FAILED);
    for (struct budget budget = budget_of(200 * MS); !is_spent(&budget);) {
        pid_t child = fork();
        if (child == 0)
            _exit(EXIT_SUCCESS);
        await_success(child);
    }
    return say_ok();
}
