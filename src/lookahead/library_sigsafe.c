/* The interpreters of a process. Threads share them, as few are in a burst at any moment. */
#include "lookahead/interpreter.h"

#include <sys/mman.h>

static struct hotline_calibration processor;
static struct hotline_interpreter *interpreters;
static size_t interpreter_count;

static size_t usable_processors(void)
{
    uint64_t set[16] = {0};
    if (syscall(SYS_sched_getaffinity, 0, sizeof set, set) < 0)
        return SIZE_MAX;
    size_t count = 0;
    for (size_t i = 0; i < HOTLINE_COUNT_OF(set); i++)
        for (uint64_t bits = set[i]; bits; bits &= bits - 1)
            count++;
    return count;
}

/* All are mapped now. Later, that could take addresses which the program knows to be free. */
static bool start(const struct hotline_calibration *calibration)
{
    if (interpreters)
        return interpreters != MAP_FAILED;
    const size_t processors = usable_processors();
    processor = *calibration;
    interpreter_count = HOTLINE_MIN(processors, HOTLINE_GUARD_SLOTS);
    hotline_machine_learn_layout();
    hotline_guard_reset();
    if (!processor.ticks_per_second || !hotline_translate_init())
        return false;
    interpreters = mmap(NULL, interpreter_count * sizeof *interpreters, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return interpreters != MAP_FAILED;
}

static struct hotline_interpreter *claim(void)
{
    size_t slot;
    return hotline_guard_enter(interpreter_count, &slot) ? &interpreters[slot] : NULL;
}

static void release(struct hotline_interpreter *interpreter)
{
    hotline_guard_leave((size_t)(interpreter - interpreters));
}

static const struct hotline_burst *run(struct hotline_interpreter *interpreter,
                                       const ucontext_t *context,
                                       const struct hotline_burst_request *request)
{
    return hotline_interpret(interpreter, context, request, &processor);
}

HOTLINE_EXPORT const struct hotline_lookahead hotline_lookahead = {
    .start = start,
    .claim = claim,
    .release = release,
    .run = run,
    .pause = hotline_guard_pause,
    .resume = hotline_guard_resume,
    .forked = hotline_guard_reset,
};
