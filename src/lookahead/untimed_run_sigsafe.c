/* Runs untimed blocks. Each operation ends with its own jump to the next one's label, which the
 * processor predicts better than one call in a loop, and a block leads straight to its successor.
 */
#ifndef __clang__
/* With these GCC would merge the jumps into one again. */
#pragma GCC optimize("no-gcse", "no-crossjumping")
#endif

#include "lookahead/interpreter.h"
#include "lookahead/untimed_steps.h"

/* The caller gets to read the clock after so many new lines or new blocks' words. */
#define CLOCK_LINES 32
#define CLOCK_WORDS 128

enum timed_outcome {
    GOES_ON,
    ENDED_BLOCK, /* with a value that is unknown */
    STOPPED,
};

/* Runs the timed operations that `op` stands for. After an unknown value, it runs all the rest. If
 * one stops the burst, `ran` is the number of the block's instructions before it. */
static enum timed_outcome run_timed(struct hotline_machine *machine,
                                    const struct hotline_untimed_block *block,
                                    const struct hotline_untimed_op *op, unsigned *ran)
{
    const struct hotline_translated_block *timed = block->timed;
    const struct hotline_op *next = timed->ops + op->first_timed;
    enum timed_outcome outcome = GOES_ON;
    machine->target = 0;
    machine->block_end = block->ip + block->code_bytes;
    for (const struct hotline_op *end = timed->ops + op[1].first_timed;;) {
        for (; next < end; next++) {
            if (!hotline_run_op(machine, next, 1)) {
                *ran = next->instruction;
                return STOPPED;
            }
        }
        if (outcome == ENDED_BLOCK || hotline_machine_is_known(machine))
            return outcome;
        outcome = ENDED_BLOCK;
        end = timed->ops + timed->op_count;
    }
}

INLINE uint64_t last_of(const struct hotline_untimed_block *block)
{
    return block->ip + block->last_offset;
}

/* To the start of a block. Blocks that go straight on keep `last` up to date themselves. */
static void move_to(struct hotline_position *position, uint64_t ip, uint64_t first,
                    uint32_t instructions)
{
    *position =
        (struct hotline_position){ip, first, first == ip ? 0 : position->last, instructions};
}

/* False if the tally has room for only one more. */
INLINE bool tally(struct hotline_interpreter *interpreter, struct hotline_untimed_block *block,
                  uint64_t first, uint64_t target)
{
    struct hotline_burst_stretch *stretch = block->stretch;
    if (__builtin_expect(stretch->first == first && stretch->target == target, true)) {
        stretch->repeats++;
        return true;
    }
    block->stretch = hotline_tally_stretch(&interpreter->tally, first, last_of(block), target);
    return interpreter->tally.burst.stretch_count < HOTLINE_BURST_MAX_STRETCHES - 1;
}

/* Returns `link`, having tried the bucket if the block there is another. */
INLINE struct hotline_untimed_block **guessed(struct hotline_untimed_blocks *blocks,
                                              struct hotline_untimed_block **link, uint64_t ip)
{
    if (!*link || (*link)->ip != ip)
        *link = *hotline_untimed_bucket(blocks, ip);
    return link;
}

INLINE bool push_return(struct hotline_interpreter *interpreter,
                        struct hotline_untimed_block *block)
{
    struct hotline_untimed_blocks *blocks = &interpreter->untimed;
    blocks->returns[++blocks->call_depth % HOTLINE_UNTIMED_RETURNS] = &block->successors[0];
    return push(&interpreter->machine, block->ip + block->code_bytes);
}

INLINE struct hotline_untimed_block **pop_return(struct hotline_untimed_blocks *blocks)
{
    return blocks->returns[blocks->call_depth-- % HOTLINE_UNTIMED_RETURNS];
}

INLINE const struct hotline_untimed_op *enter(const struct hotline_untimed_block *block)
{
    for (size_t i = 0; i < HOTLINE_COUNT_OF(block->successors); i++) {
        __builtin_prefetch(block->successors[i]);
        __builtin_prefetch((const void *)((uintptr_t)block->successors[i] + HOTLINE_LINE_BYTES));
    }
    return block->ops;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these take the names of labels */
#define LABEL(name) &&name,
#define PAIR_LABEL(first, second) &&first##_##second,
#define DISPATCH() goto *labels[op->kind]
#define RUN(name)                                      \
    if (__builtin_expect(!run_##name(machine, op), 0)) \
        goto timed;                                    \
    op++
#define SINGLE(name) \
    name:            \
    RUN(name);       \
    DISPATCH();
#define PAIR(first, second)        \
    first##_##second : RUN(first); \
    goto second;
/* NOLINTEND(bugprone-macro-parentheses) */

/* Leaves the block for `ip`, whose block may be at `link`. */
#define FOLLOW(where)                                                                        \
    link = (where);                                                                          \
    left -= block->instructions;                                                             \
    if (__builtin_expect(left <= 0 || machine->memory.line_count >= clock_lines || !*link || \
                             (*link)->ip != ip ||                                            \
                             (*link)->checked_burst != interpreter->blocks.burst,            \
                         0))                                                                 \
        goto look_up;                                                                        \
    block = *link;                                                                           \
    op = enter(block);                                                                       \
    DISPATCH()
#define BRANCH(where)                          \
    if (!tally(interpreter, block, first, ip)) \
        PAUSE();                               \
    first = ip;                                \
    FOLLOW(where)
#define BRANCH_INDIRECTLY(guess) BRANCH(guessed(&interpreter->untimed, guess, ip))
/* Makes this block the last. */
#define PAUSE() (most_instructions -= (uint32_t)left, left = 0)

bool hotline_untimed_run(struct hotline_interpreter *interpreter, struct hotline_position *position,
                         uint32_t most_instructions)
{
    static const void *const labels[] = {HOTLINE_UNTIMED_CONTROLS(LABEL) HOTLINE_UNTIMED_STEPS(
        LABEL) HOTLINE_UNTIMED_PAIRS(PAIR_LABEL)};
    struct hotline_machine *const machine = &interpreter->machine;
    const uint32_t clock_lines = machine->memory.line_count + CLOCK_LINES;
    const size_t clock_words = interpreter->untimed.used_words + CLOCK_WORDS;
    int32_t left = (int32_t)(most_instructions - position->instructions);
    uint64_t ip = position->ip, first = position->first;
    struct hotline_untimed_block **link = hotline_untimed_bucket(&interpreter->untimed, ip);
    struct hotline_untimed_block *block = hotline_untimed_link(interpreter, link, ip);
    if (!block)
        return false;
    const struct hotline_untimed_op *op = block->ops;
    bool is_taken;
    unsigned ran;
    DISPATCH();

    HOTLINE_UNTIMED_STEPS(SINGLE)
    HOTLINE_UNTIMED_PAIRS(PAIR)

jump_if:
    if (!decide(machine, op, &is_taken))
        goto timed;
    if (is_taken)
        goto jump;
go_on:
    position->last = last_of(block);
    ip = block->ip + block->code_bytes;
    FOLLOW(&block->successors[0]);
call:
    if (!push_return(interpreter, block))
        goto timed;
jump:
    ip = op->constant;
    BRANCH(&block->successors[1]);
call_indirectly:
    if (!(ip = LEFT) || !push_return(interpreter, block))
        goto timed;
    BRANCH_INDIRECTLY(&block->successors[1]);
jump_indirectly:
    if (!(ip = LEFT))
        goto timed;
    BRANCH_INDIRECTLY(&block->successors[1]);
go_back:
    if (!load(machine, machine->values[HOTLINE_RSP], 8, &ip) || !ip)
        goto timed;
    machine->values[HOTLINE_RSP] += 8 + op->constant;
    BRANCH_INDIRECTLY(pop_return(&interpreter->untimed));

timed:;
    const enum timed_outcome outcome = run_timed(machine, block, op++, &ran);
    if (outcome == STOPPED) {
        move_to(position, block->ip, first, most_instructions - (uint32_t)left);
        hotline_position_enter(position, block->timed, ran);
        return false;
    }
    if (outcome == ENDED_BLOCK)
        PAUSE();
    if (outcome == GOES_ON)
        DISPATCH();
end:
    if (!(ip = machine->target))
        goto go_on;
    BRANCH_INDIRECTLY(&block->successors[1]);

look_up:
    if (left > 0 && machine->memory.line_count < clock_lines &&
        interpreter->untimed.used_words < clock_words &&
        (block = hotline_untimed_link(interpreter, link, ip))) {
        op = block->ops;
        DISPATCH();
    }
    move_to(position, ip, first, most_instructions - (uint32_t)left);
    return block;
}
