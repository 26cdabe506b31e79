/* Preloaded, this single-steps the program for windows of WINDOW_STEPS, GAP_US apart. It starts a
 * burst every few steps, and checks its path and its last registers when the program gets there.
 * The last line on standard error has the totals as JSON. */
#include "registers.h"
#include "ticker.h"

#include "base/map.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define TRAP_FLAG 0x100
#define BURST_INSTRUCTIONS 2000
#define STEPS_PER_BURST 29
#define PREDICTIONS 128 /* more than can be open at once */

struct prediction {
    uint32_t steps_left;
    bool has_registers;
    uint64_t start, end;
    uint64_t first;   /* of the stretch that the program is in */
    uint64_t balance; /* the hashes of the predicted stretches, less those of the real ones */
};

static ZydisDecoder decoder;
static struct prediction predictions[PREDICTIONS];
static struct registers last_registers[PREDICTIONS]; /* apart, as every step reads the rest */
static uint64_t window_steps, gap_us;
static uint64_t steps, steps_in_window, started, open_count, previous_ip;
static uint64_t checked, checked_instructions, wrong_paths, wrong_values;

static uint64_t stretch_hash(uint64_t first, uint64_t last, uint64_t target)
{
    return hotline_hash(hotline_hash(hotline_hash(first) + last) + target);
}

static void predict(const ucontext_t *context, uint64_t ip)
{
    /* From wholly untimed to wholly timed. */
    static const uint32_t timed[] = {0, 10, 200, BURST_INSTRUCTIONS};
    const struct hotline_burst_request request = {BURST_INSTRUCTIONS, BURST_INSTRUCTIONS,
                                                  .timed_instructions =
                                                      timed[started % HOTLINE_COUNT_OF(timed)]};
    struct hotline_interpreter *interpreter = hotline_lookahead.claim();
    if (!interpreter)
        return;
    const struct hotline_burst *burst = hotline_lookahead.run(interpreter, context, &request);
    struct prediction *prediction = &predictions[started++ % PREDICTIONS];
    registers_of_machine(&interpreter->machine, &last_registers[prediction - predictions]);
    prediction->steps_left = burst->instructions;
    prediction->has_registers =
        (burst->instructions >= BURST_INSTRUCTIONS && burst->stop == HOTLINE_STOP_LENGTH) ||
        burst->stop == HOTLINE_STOP_SYSTEM_CALL;
    prediction->start = prediction->first = ip;
    prediction->end = interpreter->ip;
    prediction->balance = 0;
    for (size_t i = 0; i < burst->stretch_count; i++) {
        const struct hotline_burst_stretch *stretch = &burst->stretches[i];
        prediction->balance +=
            stretch->repeats *
            stretch_hash(stretch->first, stretch->first + stretch->last_offset, stretch->target);
    }
    open_count += burst->instructions > 0;
    checked_instructions += burst->instructions;
    hotline_lookahead.release(interpreter);
}

/* dprintf would allocate, and the program may be inside malloc. */
static void print_difference(const struct prediction *prediction, const char *difference)
{
    char text[256];
    snprintf(text, sizeof text, "burst from %#" PRIx64 " to %#" PRIx64 ": %s\n", prediction->start,
             prediction->end, difference);
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        abort();
}

static void conclude(const struct prediction *prediction, const ucontext_t *context, uint64_t ip)
{
    const char *difference = NULL;
    if (prediction->balance || prediction->end != ip) {
        difference = "the path differs";
        wrong_paths++;
    } else if (prediction->has_registers) {
        difference = registers_difference(&last_registers[prediction - predictions], context);
        wrong_values += difference != NULL;
    }
    if (difference)
        print_difference(prediction, difference);
    checked++;
    open_count--;
}

static void follow(const ucontext_t *context, uint64_t ip, bool is_taken)
{
    for (struct prediction *next = predictions; next < predictions + PREDICTIONS; next++) {
        if (!next->steps_left)
            continue;
        next->steps_left--;
        if (is_taken || !next->steps_left)
            next->balance -= stretch_hash(next->first, previous_ip, is_taken ? ip : 0);
        next->first = is_taken ? ip : next->first;
        if (!next->steps_left)
            conclude(next, context, ip);
    }
}

static bool was_taken(uint64_t ip)
{
    ZydisDecodedInstruction done;
    ZydisDecoderDecodeInstruction(&decoder, NULL, (const void *)previous_ip,
                                  ZYDIS_MAX_INSTRUCTION_LENGTH, &done);
    return ip != previous_ip + done.length ||
           (done.meta.branch_type && done.meta.category != ZYDIS_CATEGORY_COND_BR);
}

static void step(int number, siginfo_t *info, void *interrupted)
{
    (void)number, (void)info;
    ucontext_t *context = interrupted;
    const uint64_t ip = (uint64_t)context->uc_mcontext.gregs[REG_RIP];
    /* A repeated string instruction traps after each element. */
    const bool has_moved = ip != previous_ip;
    if (has_moved && open_count)
        follow(context, ip, was_taken(ip));
    previous_ip = ip;
    if (steps_in_window++ < window_steps && has_moved && steps++ % STEPS_PER_BURST == 0)
        predict(context, ip);
    if (steps_in_window >= window_steps && !open_count) {
        context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
        ticker_arm(gap_us);
    }
}

static void open_window(int number, siginfo_t *info, void *interrupted)
{
    (void)number, (void)info;
    steps_in_window = previous_ip = 0;
    ((ucontext_t *)interrupted)->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}

/* With no gap, there is one window from the start. */
__attribute__((constructor)) static void begin(void)
{
    window_steps = setting("WINDOW_STEPS", UINT64_MAX);
    gap_us = setting("GAP_US", 0);
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ticker_init(open_window);
    ticker_handle(SIGTRAP, step);
    if (gap_us)
        ticker_arm(gap_us);
    else
        raise(SIGPROF);
}

__attribute__((destructor)) static void end(void)
{
    gap_us = window_steps = 0;
    /* Its system call ends every burst before the counts are read. */
    ticker_arm(0);
    dprintf(STDERR_FILENO,
            "{\"bursts\": %" PRIu64 ", \"instructions\": %" PRIu64 ", \"wrong_paths\": %" PRIu64
            ", \"wrong_values\": %" PRIu64 "}\n",
            checked, checked_instructions, wrong_paths, wrong_values);
}
