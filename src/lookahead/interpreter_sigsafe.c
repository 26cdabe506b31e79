#include "lookahead/interpreter.h"

#include <x86intrin.h>

/* The processor had run ahead of the sample, by up to its reorder buffer, and those loads hit now
 * whatever they cost. A run of misses shows that the burst has got past them sooner. */
#define IN_FLIGHT_INSTRUCTIONS 512
#define IN_FLIGHT_MISSES 8
/* The clock is read after so many instructions or new lines. */
#define CLOCK_INSTRUCTIONS 256
#define CLOCK_LINES 8
#define CLOCK_UNTIMED_INSTRUCTIONS 2048
/* Untimed parts, as multiples of a timed one. */
#define FIRST_GAP 3
#define LONGEST_GAP 24
#define QUICK_LINE_INSTRUCTIONS 16
#define RARE_MISS_LINES 16U
/* One burst moves the mean of the lines fetched ahead by this part of the difference. */
#define AHEAD_INERTIA 3

/* A burst in progress. */
struct run {
    struct hotline_interpreter *interpreter;
    const struct hotline_burst_request *request;
    uint64_t deadline;
    struct hotline_position at;
    uint64_t timed_end;          /* in instructions */
    uint32_t paced_instructions; /* the first so many, which would take */
    hotline_time duration;
    uint32_t clock_instructions; /* when to look at the limits again */
    uint32_t clock_lines;
    bool is_warm; /* past what was in flight */
    uint32_t warm_instructions;
    uint32_t warm_lines;
    uint32_t warm_misses;
    hotline_time warm_time;
};

static inline hotline_time probe_op(struct hotline_interpreter *interpreter,
                                    const struct hotline_translated_block *block,
                                    const struct hotline_op *op, hotline_time issue)
{
    struct hotline_machine *machine = &interpreter->machine;
    struct hotline_accesses *accesses = &interpreter->accesses;
    if (op->role >= HOTLINE_ROLE_LOAD)
        return hotline_accesses_run(accesses, block, op, issue);
    const hotline_time time = hotline_run_op(machine, op, issue);
    hotline_accesses_pass_origin(accesses, op, time);
    if (machine->memory.touch.line)
        hotline_accesses_add_implicit(accesses, block, op);
    if (op->role == HOTLINE_ROLE_COUNTER && hotline_is_known(time))
        hotline_counters_see(
            &interpreter->counters, block->ip + hotline_block_offsets(block)[op->instruction],
            machine->values[op->result], hotline_mask_of(op->size), accesses->is_counting);
    return time;
}

/* Returns how many of its instructions ran, and the time of the last. */
__attribute__((always_inline)) static inline uint32_t
run_block(struct hotline_interpreter *interpreter, const struct hotline_translated_block *block,
          bool counts_loads, hotline_time *time)
{
    struct hotline_machine *machine = &interpreter->machine;
    const hotline_time issue = machine->timing.issue;
    machine->target = 0;
    machine->block_end = block->ip + block->code_bytes;
    for (const struct hotline_op *op = block->ops, *end = op + block->op_count; op < end; op++) {
        *time = counts_loads ? probe_op(interpreter, block, op, issue)
                             : hotline_run_op(machine, op, issue);
        if (!*time)
            return op->instruction;
    }
    return block->instructions;
}

static void warm_up(struct run *run)
{
    struct hotline_machine *machine = &run->interpreter->machine;
    if (run->at.instructions < IN_FLIGHT_INSTRUCTIONS &&
        machine->memory.misses_in_a_row < IN_FLIGHT_MISSES)
        return;
    run->is_warm = true;
    run->warm_instructions = run->at.instructions;
    run->warm_lines = machine->memory.line_count;
    run->warm_misses = machine->memory.miss_count;
    run->warm_time = hotline_timing_now(&machine->timing);
    run->interpreter->accesses.is_counting = true;
}

/* Only a burst that touches more lines than the first level holds can tell that the program waits
 * for the second. Lines that hit are cheap, so one that is well on its way there goes on. */
static bool is_filling_first_level(const struct run *run)
{
    const struct hotline_memory *memory = &run->interpreter->machine.memory;
    return run->request->counts_loads && memory->line_count < HOTLINE_MEMORY_LINES / 2 &&
           memory->line_count * QUICK_LINE_INSTRUCTIONS > run->at.instructions &&
           memory->miss_count * RARE_MISS_LINES < memory->line_count;
}

/* The time limit waits until the warm part is as large as the part before it. */
static bool is_long_enough(struct run *run)
{
    const struct hotline_burst_request *request = run->request;
    const uint32_t lines = run->interpreter->machine.memory.line_count;
    if (!run->is_warm)
        warm_up(run);
    if (run->at.instructions >= request->most_instructions)
        return true;
    run->clock_instructions =
        HOTLINE_MIN(run->at.instructions + CLOCK_INSTRUCTIONS, request->most_instructions);
    run->clock_lines = lines + CLOCK_LINES;
    return run->is_warm && run->at.instructions >= request->least_instructions &&
           (run->at.instructions >= 2 * run->warm_instructions || lines >= 2 * run->warm_lines) &&
           __rdtsc() >= run->deadline && !is_filling_first_level(run);
}

static inline bool is_over(struct run *run, bool counts_loads)
{
    const struct hotline_burst *burst = &run->interpreter->tally.burst;
    if (counts_loads ? burst->load_count > HOTLINE_BURST_MAX_LOADS - HOTLINE_BLOCK_MAX_INSTRUCTIONS
                     : burst->stretch_count == HOTLINE_BURST_MAX_STRETCHES - 1)
        return true;
    return (run->at.instructions >= run->clock_instructions ||
            run->interpreter->machine.memory.line_count >= run->clock_lines) &&
           is_long_enough(run);
}

/* False if the burst must stop. */
static inline bool follow_call(const struct run *run, const struct hotline_translated_block *block)
{
    const struct hotline_machine *machine = &run->interpreter->machine;
    struct hotline_watch *watch = &run->interpreter->accesses.watch;
    const bool calls =
        block->ending == HOTLINE_ENDS_CALLING || block->ending == HOTLINE_ENDS_CALLING_INDIRECTLY;
    if (calls && watch->accesses_left)
        hotline_watch_call(watch, machine->values[HOTLINE_RSP], machine->block_end);
    return !run->request->follows_calls || (!calls && block->ending != HOTLINE_ENDS_RETURNING) ||
           hotline_accesses_follow_call(&run->interpreter->accesses, block);
}

/* Temporaries hold nothing between instructions. */
static bool can_go_untimed(struct hotline_machine *machine)
{
    for (size_t slot = HOTLINE_TEMPORARY; slot < HOTLINE_K0; slot++)
        machine->ready[slot] = 1;
    return hotline_machine_is_known(machine);
}

/* Compiled once for each value of `counts_loads`. Returns true where the rest can go untimed, and
 * false at the burst's end. */
__attribute__((always_inline)) static inline bool follow_path(struct run *run, bool counts_loads)
{
    struct hotline_interpreter *interpreter = run->interpreter;
    struct hotline_machine *machine = &interpreter->machine;
    struct hotline_blocks *blocks = &interpreter->blocks;
    uint64_t ip = run->at.ip, first = run->at.first, last = run->at.last;
    bool goes_on = false;
    for (struct hotline_translated_block *block = hotline_blocks_find(blocks, machine, ip);
         block;) {
        hotline_time time = 1;
        hotline_block_prefetch(block->successors[0]);
        hotline_block_prefetch(block->successors[1]);
        const uint32_t ran = run_block(interpreter, block, counts_loads, &time);
        run->at.instructions += ran;
        if (!time) {
            last = ran ? ip + hotline_block_offsets(block)[ran - 1] : last;
            ip += hotline_block_offsets(block)[ran];
            break;
        }
        const uint64_t target = machine->target;
        last = ip + block->last_offset;
        ip = target ? target : machine->block_end;
        if (target && !counts_loads) {
            hotline_tally_stretch(&interpreter->tally, first, last, target);
            first = target;
            last = 0;
        }
        hotline_timing_advance(&machine->timing, ran, run->at.instructions);
        if (block->ending >= HOTLINE_ENDS_PREDICTED)
            hotline_timing_branch(&machine->timing, &interpreter->predictor,
                                  &block->usual_successor, ip, time);
        if (is_over(run, counts_loads) || (counts_loads && !follow_call(run, block))) {
            machine->stop = HOTLINE_STOP_LENGTH;
            break;
        }
        if (!counts_loads && run->at.instructions >= run->timed_end &&
            (goes_on = can_go_untimed(machine)))
            break;
        struct hotline_translated_block **link = &block->successors[target != 0];
        block = *link;
        if (!block || block->ip != ip || block->checked_burst != blocks->burst)
            block = hotline_blocks_link(blocks, machine, link, ip);
    }
    run->at = (struct hotline_position){ip, first, last, run->at.instructions};
    return goes_on;
}

/* Up to `end`, or to a value that is unknown. False at the burst's end. */
static bool follow_untimed(struct run *run, uint64_t end)
{
    struct hotline_interpreter *interpreter = run->interpreter;
    const struct hotline_burst_request *request = run->request;
    end = HOTLINE_MIN(end, request->most_instructions);
    interpreter->machine.memory.is_timing = false;
    do {
        const uint64_t pause = HOTLINE_MIN(run->at.instructions + CLOCK_UNTIMED_INSTRUCTIONS, end);
        if (!hotline_untimed_run(interpreter, &run->at, (uint32_t)pause))
            return false;
        if (interpreter->tally.burst.stretch_count == HOTLINE_BURST_MAX_STRETCHES - 1 ||
            run->at.instructions >= request->most_instructions ||
            (run->at.instructions >= request->least_instructions && __rdtsc() >= run->deadline)) {
            interpreter->machine.stop = HOTLINE_STOP_LENGTH;
            return false;
        }
    } while (run->at.instructions < end && can_go_untimed(&interpreter->machine));
    return true;
}

/* Its pace stands for the untimed part before it too. False at the burst's end. */
static bool follow_timed(struct run *run)
{
    struct hotline_machine *machine = &run->interpreter->machine;
    const uint32_t first = run->at.instructions, wanted = run->request->timed_instructions;
    const hotline_time start = hotline_timing_resume(&machine->timing, first);
    machine->memory.is_timing = true;
    run->timed_end = (uint64_t)first + wanted;
    const bool goes_on = follow_path(run, false);
    const uint32_t timed = run->at.instructions - first;
    if (timed && (!run->paced_instructions || timed >= wanted / 2)) {
        run->duration += (hotline_timing_now(&machine->timing) - start) *
                         (run->at.instructions - run->paced_instructions) / timed;
        run->paced_instructions = run->at.instructions;
    }
    return goes_on;
}

/* The start finds the caches cold, so its pace alone would be several times too slow. The timed
 * parts are spread over the whole burst, ever further apart. */
static void trace_path(struct run *run)
{
    const uint64_t timed = run->request->timed_instructions;
    hotline_memory_close_lines(&run->interpreter->machine.memory);
    bool goes_on = !timed || follow_timed(run);
    run->is_warm |= goes_on;
    for (uint64_t gap = FIRST_GAP; goes_on; gap = HOTLINE_MIN(2 * gap, LONGEST_GAP))
        goes_on = follow_untimed(run, timed ? run->at.instructions + gap * timed : UINT64_MAX) &&
                  follow_timed(run);
    if (run->at.last)
        hotline_tally_stretch(&run->interpreter->tally, run->at.first, run->at.last, 0);
}

/* The misses that the burst's start lacks, beside the rest, are those that were under way. Hits
 * further on came from a wrong path by chance, and shortened no wait. */
static void measure_lines_ahead(const struct run *run)
{
    struct hotline_interpreter *interpreter = run->interpreter;
    const struct hotline_memory *memory = &interpreter->machine.memory;
    const int64_t lines = (int64_t)memory->line_count - run->warm_lines;
    const int64_t misses = (int64_t)memory->miss_count - run->warm_misses;
    if (!run->is_warm || lines <= 0)
        return;
    const int64_t first_misses = HOTLINE_MIN(run->warm_misses, HOTLINE_LEADING_MISSES);
    const int64_t first_lines =
        first_misses == HOTLINE_LEADING_MISSES ? memory->leading_lines : run->warm_lines - 1;
    const int64_t ahead =
        HOTLINE_LINE_PARTS * misses * first_lines / lines - HOTLINE_LINE_PARTS * first_misses;
    interpreter->lines_ahead += (int32_t)(ahead - interpreter->lines_ahead) / AHEAD_INERTIA;
}

static void probe_path(struct run *run)
{
    struct hotline_interpreter *interpreter = run->interpreter;
    interpreter->machine.memory.is_probing = true;
    hotline_accesses_begin(&interpreter->accesses, &interpreter->machine, &interpreter->tally);
    hotline_counters_begin(&interpreter->counters);
    hotline_watch_begin(&interpreter->accesses.watch, run->at.ip, run->request->watches_lines);
    hotline_timing_set_lines_ahead(&interpreter->machine.timing, interpreter->lines_ahead);
    follow_path(run, true);
    run->paced_instructions = run->at.instructions;
    run->duration = hotline_timing_now(&interpreter->machine.timing);
    measure_lines_ahead(run);
    hotline_watch_end(&interpreter->accesses.watch, interpreter->machine.memory.calibration,
                      &interpreter->tally.burst.line_uses);
    hotline_counters_end(&interpreter->counters, &interpreter->tally.burst.path);
    hotline_accesses_end(&interpreter->accesses);
}

static void sum_up(const struct run *run, struct hotline_burst *burst)
{
    const struct hotline_machine *machine = &run->interpreter->machine;
    const uint32_t warm_instructions =
        run->is_warm ? run->paced_instructions - run->warm_instructions : 0;
    const hotline_time warm_duration = run->is_warm ? run->duration - run->warm_time : 0;
    burst->stop = machine->stop;
    burst->instructions = run->at.instructions;
    if (run->request->counts_loads) {
        burst->counted_instructions = warm_instructions;
        burst->counted_cycles = warm_duration / HOTLINE_CYCLE;
        return;
    }
    /* The start ran faster than it really does. It is given the pace of the rest, as is an untimed
     * end. */
    burst->counted_instructions = run->at.instructions;
    burst->counted_cycles =
        (warm_instructions > run->warm_instructions / 2
             ? warm_duration * run->at.instructions / warm_instructions
             : run->duration * run->at.instructions / HOTLINE_MAX(run->paced_instructions, 1)) /
        HOTLINE_CYCLE;
}

const struct hotline_burst *hotline_interpret(struct hotline_interpreter *interpreter,
                                              const ucontext_t *context,
                                              const struct hotline_burst_request *request,
                                              const struct hotline_calibration *calibration)
{
    struct hotline_machine *machine = &interpreter->machine;
    struct hotline_burst *burst = &interpreter->tally.burst;
    struct run run = {interpreter, request, .deadline = __rdtsc() + request->most_ticks};
    /* It has left the cache since the last burst, and comes back much sooner in order. */
    for (size_t at = 0; at < sizeof interpreter->predictor; at += HOTLINE_LINE_BYTES)
        (void)((const volatile uint8_t *)&interpreter->predictor)[at];
    memset(interpreter->tally.index, 0, sizeof interpreter->tally.index);
    burst->line_uses.count = 0;
    burst->stretch_count = burst->load_count = 0;
    run.at.ip = run.at.first = (uint64_t)context->uc_mcontext.gregs[REG_RIP];
    machine->timing = hotline_timing_start(calibration->window_instructions);
    machine->stop = HOTLINE_STOP_UNSUPPORTED;
    hotline_memory_begin(&machine->memory, &machine->timing, calibration);
    hotline_blocks_begin(&interpreter->blocks);
    hotline_untimed_begin(interpreter);
    if (hotline_machine_load(machine, context)) {
        if (request->counts_loads)
            probe_path(&run);
        else
            trace_path(&run);
    }
    interpreter->ip = run.at.ip;
    sum_up(&run, burst);
    return burst;
}
