/* What the PAPI workloads share. Each is a table of scenarios: with no argument it lists them, and
 * with a name it runs that one and prints "ok". */
#ifndef HOTLINE_TESTS_SCENARIO_H
#define HOTLINE_TESTS_SCENARIO_H

#include "../record/workload.h"

#include <papi.h>

#include <stdint.h>
#include <sys/mman.h>

#define EXPECT(actual, expected) \
    expect_within((long long)(actual), (long long)(expected), 0, __LINE__, #actual)
#define EXPECT_NEAR(actual, expected, tolerance) \
    expect_within((long long)(actual), (long long)(expected), tolerance, __LINE__, #actual)
#define OK(call) EXPECT(call, PAPI_OK)

#define BYTE_SCALE 131072
/* The test defines this preset as minor-faults+major-faults. */
#define DERIVED_FAULTS PAPI_L2_DCM

/* From Linux 5.14 on. */
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#define MADV_POPULATE_WRITE 23
#endif

static inline void expect_within(long long actual, long long expected, long long tolerance,
                                 int line, const char *text)
{
    if (llabs(actual - expected) <= tolerance)
        return;
    fprintf(stderr, "line %d: %s is %lld, not %lld\n", line, text, actual, expected);
    _exit(EXIT_FAILURE);
}

/* A function whose first instruction stores a byte, so that a fault's address is the function's.
 * The padding lets a region start before it. */
void store(char *place);
#if defined(__x86_64__)
#define STORE_AND_RETURN "movb $1, (%rdi)\n ret\n"
#elif defined(__aarch64__)
#define STORE_AND_RETURN "strb wzr, [x0]\n ret\n"
#endif
__asm__(".pushsection .text\n .balign 4096\n .skip 1024\n .globl store\n .type store, %function\n"
        "store:\n" STORE_AND_RETURN ".size store, . - store\n"
        ".popsection");
#define STORE_IP ((char *)(uintptr_t)store)

static _Thread_local char *scratch_page;

/* Takes exactly this many page faults, all at STORE_IP. */
static inline void fault(long count)
{
    for (long i = 0; i < count; i++) {
        store(scratch_page);
        madvise(scratch_page, 1, MADV_DONTNEED);
    }
}

/* Takes now the faults that code, data and stack would otherwise add to the counts. */
DISTINCT static void prepare_thread(void)
{
    char stack[128 * 1024];
    explicit_bzero(stack, sizeof stack);
    scratch_page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(scratch_page != MAP_FAILED);
    fault(1);
}

static inline void touch_all_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    for (char line[4096]; fgets(line, sizeof line, maps);) {
        char *rest;
        const uintptr_t start = strtoul(line, &rest, 16);
        const uintptr_t end = strtoul(rest + 1, &rest, 16);
        /* The rings for HOTLINE_OUTPUT are the library's to touch. */
        if (rest[1] == 'r' && !strstr(rest, "/SYSV"))
            madvise((void *)start, end - start,
                    rest[2] == 'w' ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
    }
    fclose(maps);
}

static inline int code_of(const char *name)
{
    int code;
    OK(PAPI_event_name_to_code(name, &code));
    return code;
}

static inline int set_of(int first, int second)
{
    int set = PAPI_NULL;
    OK(PAPI_create_eventset(&set));
    if (first)
        OK(PAPI_add_event(set, first));
    if (second)
        OK(PAPI_add_event(set, second));
    return set;
}

static int faults, minor_faults, task_clock;

/* Returns the first event's count. */
static inline long long run_faults(int set, long count)
{
    long long values[2];
    OK(PAPI_start(set));
    fault(count);
    OK(PAPI_stop(set, values));
    return values[0];
}

static inline void in_threads(void *(*run)(void *))
{
    pthread_t threads[4];
    for (size_t i = 0; i < LENGTH(threads); i++)
        threads[i] = start_thread(run, (void *)(i + 1));
    for (size_t i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
}

struct scenario {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define SCENARIO(function) {#function, function}
/* clang-format on */

static inline int run_scenario(const struct scenario scenarios[], size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (!name)
            puts(scenarios[i].name);
        if (!name || !same(name, scenarios[i].name))
            continue;
        EXPECT(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
        faults = code_of("perf::PAGE-FAULTS");
        minor_faults = code_of("minor-faults");
        task_clock = code_of("perf::TASK-CLOCK");
        touch_all_mappings();
        prepare_thread();
        scenarios[i].run();
        return say_ok();
    }
    return name ? EXIT_FAILURE : EXIT_SUCCESS;
}

#define RUN_SCENARIOS(...)                                                \
    int main(int argc, char **argv)                                       \
    {                                                                     \
        static const struct scenario all[] = {__VA_ARGS__};               \
        return run_scenario(all, LENGTH(all), argc > 1 ? argv[1] : NULL); \
    }

#endif
