/* Usage: jit [map]
 * Runs x86-64 code in anonymous memory. With an argument it names that code in a perf map, which
 * the caller must remove: jit.map links to it. */
#include "workload.h"

#include <sys/mman.h>

static const unsigned char COUNT_DOWN[] = {
    0x48, 0xff, 0xcf,       /* 1: dec %rdi */
    0x75, 0xfb,             /* jnz 1b */
    0xb8, 42,   0,    0, 0, /* mov $42, %eax */
    0xc3,                   /* ret */
};

HOT_FUNCTION(hot_native)

static void write_perf_map(const void *code)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    CHECK(map && symlink(path, "jit.map") == 0);
    fprintf(map, "%lx %zx hot_jit\n", (unsigned long)code, sizeof COUNT_DOWN);
    CHECK(fclose(map) == 0);
}

int main(int argc, char **argv)
{
    void *code =
        mmap(NULL, sizeof COUNT_DOWN, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, COUNT_DOWN, sizeof COUNT_DOWN);
    CHECK(mprotect(code, sizeof COUNT_DOWN, PROT_READ | PROT_EXEC) == 0);
    if (argc > 1 && same(argv[1], "map"))
        write_perf_map(code);

    int (*count_down)(long) = code;
    for (struct budget budget = budget_of(300 * MS); !is_spent(&budget);)
        CHECK(count_down(500000) == 42);
    hot_native(100 * MS);
    return say_ok();
}
