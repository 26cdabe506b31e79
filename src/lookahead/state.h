/* The interpreter's state, and the small operations that instructions are translated into. Only
 * loads and stores touch memory; all the others work on slots. */
#ifndef HOTLINE_LOOKAHEAD_STATE_H
#define HOTLINE_LOOKAHEAD_STATE_H

#include "lookahead/memory.h"

#include <string.h>

#define HOTLINE_VECTOR_BYTES 64
#define HOTLINE_LANE_BYTES 16
#define HOTLINE_TEMPORARIES 4

/* The general registers come first, numbered as in an instruction. */
enum __attribute__((packed)) hotline_slot_id {
    HOTLINE_RAX,
    HOTLINE_RCX,
    HOTLINE_RDX,
    HOTLINE_RBX,
    HOTLINE_RSP,
    HOTLINE_RBP,
    HOTLINE_RSI,
    HOTLINE_RDI,
    HOTLINE_ZERO = 16,
    HOTLINE_IMMEDIATE, /* that of the running operation */
    HOTLINE_DISCARD,
    HOTLINE_FLAGS,
    HOTLINE_FS_BASE,
    HOTLINE_MXCSR, /* only its time is used: the value is in the real register */
    HOTLINE_X87_CONTROL,
    HOTLINE_TEMPORARY,
    HOTLINE_K0 = HOTLINE_TEMPORARY + HOTLINE_TEMPORARIES,
    HOTLINE_VECTOR0 = HOTLINE_K0 + 8,
    HOTLINE_VECTOR_ZERO = HOTLINE_VECTOR0 + 32,
    HOTLINE_VECTOR_TEMPORARY,
    HOTLINE_SLOTS = HOTLINE_VECTOR_TEMPORARY + HOTLINE_TEMPORARIES,
};

/* The value of HOTLINE_FLAGS. Only instructions that are not modelled read AF. */
enum hotline_flag {
    HOTLINE_CF = 1,
    HOTLINE_ZF = 2,
    HOTLINE_SF = 4,
    HOTLINE_OF = 8,
    HOTLINE_PF = 16,
    HOTLINE_ALL_FLAGS = 31,
};
#define HOTLINE_UNDEFINED(flags) ((unsigned)(flags) << 8)

union hotline_vector {
    uint8_t bytes[HOTLINE_VECTOR_BYTES];
    uint32_t dwords[HOTLINE_VECTOR_BYTES / 4];
    uint64_t qwords[HOTLINE_VECTOR_BYTES / 8];
};

struct hotline_machine {
    uint64_t values[HOTLINE_VECTOR0];
    hotline_time ready[HOTLINE_SLOTS];
    uint64_t block_end; /* where the running block goes if no branch is taken */
    uint64_t target;    /* set by a branch that is taken */
    enum hotline_stop stop;
    struct hotline_timing timing;
    /* An SSE instruction keeps a register's upper part. That is not modelled, as little code reads
     * it afterwards, and so it becomes unknown. */
    bool upper_unknown[HOTLINE_SLOTS - HOTLINE_VECTOR0];
    union hotline_vector vectors[HOTLINE_SLOTS - HOTLINE_VECTOR0];
    struct hotline_memory memory;
};

struct hotline_op;

/* `time` is when the result is ready, going by the sources and the latency. Returns it, or a later
 * one, or 0 to stop the burst. It must do no harm with unknown sources, which may hold anything. */
typedef hotline_time hotline_step(struct hotline_machine *machine, const struct hotline_op *op,
                                  hotline_time time);

/* What the probe makes of an operation. Loads and stores are those of a memory operand. */
enum hotline_role {
    HOTLINE_ROLE_NONE,
    HOTLINE_ROLE_COUNTER, /* an addition or a subtraction, which may count a loop's turns */
    HOTLINE_ROLE_LOAD,
    HOTLINE_ROLE_STORE,
};

struct hotline_op {
    hotline_step *run;
    uint64_t immediate;
    enum hotline_slot_id sources[3];
    enum hotline_slot_id result;
    uint8_t size;            /* in bytes */
    uint8_t variant;         /* means what the step makes of it */
    uint8_t latency;         /* in the unit of hotline_time */
    uint8_t instruction : 5; /* which of its block's it belongs to */
    uint8_t role : 2;
    bool is_atomic : 1;
};

static inline hotline_time hotline_run_op(struct hotline_machine *machine,
                                          const struct hotline_op *op, hotline_time issue)
{
    const hotline_time *ready = machine->ready;
    const hotline_time first = HOTLINE_MAX(ready[op->sources[0]], ready[op->sources[1]]);
    const hotline_time second = HOTLINE_MAX(ready[op->sources[2]], issue);
    machine->values[HOTLINE_IMMEDIATE] = op->immediate;
    const hotline_time time = op->run(machine, op, HOTLINE_MAX(first, second) + op->latency);
    hotline_timing_finish(&machine->timing, time);
    return time;
}

/* Defines the step `name` as `body`, which also takes the size, compiled once for each size. On its
 * first run an operation is given the right one. */
#define HOTLINE_STEP_OF_SIZE(name, body, bytes)                                          \
    __attribute__((flatten)) static hotline_time name##_##bytes(                         \
        struct hotline_machine *machine, const struct hotline_op *op, hotline_time time) \
    {                                                                                    \
        return body(machine, op, time, bytes);                                           \
    }
#define HOTLINE_SIZED_STEP(linkage, name, body)                                             \
    HOTLINE_STEP_OF_SIZE(name, body, 1)                                                     \
    HOTLINE_STEP_OF_SIZE(name, body, 2)                                                     \
    HOTLINE_STEP_OF_SIZE(name, body, 4)                                                     \
    HOTLINE_STEP_OF_SIZE(name, body, 8)                                                     \
    linkage hotline_time name(struct hotline_machine *machine, const struct hotline_op *op, \
                              hotline_time time)                                            \
    {                                                                                       \
        static hotline_step *const steps[] = {name##_1, name##_2, name##_4, name##_8};      \
        ((struct hotline_op *)op)->run = steps[__builtin_ctz(op->size)];                    \
        return op->run(machine, op, time);                                                  \
    }

/* The same for a step that takes its size from the operation. */
#define HOTLINE_SPECIALIZE(step)                                                         \
    static inline hotline_time step##_as(struct hotline_machine *machine,                \
                                         const struct hotline_op *op, hotline_time time, \
                                         uint8_t size)                                   \
    {                                                                                    \
        struct hotline_op fixed = *op;                                                   \
        fixed.size = size;                                                               \
        return step(machine, &fixed, time);                                              \
    }                                                                                    \
    HOTLINE_SIZED_STEP(static, sized_##step, step##_as)

/* Takes every register from an interrupted context. False if the thread is in a mode that is not
 * modelled. Also gives the real floating-point unit the program's settings. */
HOTLINE_SIGNAL_SAFE bool hotline_machine_load(struct hotline_machine *machine,
                                              const ucontext_t *context);

/* Once a process, before that. */
void hotline_machine_learn_layout(void);

/* Whether the general registers, the flags and the temporaries all are. */
static inline bool hotline_machine_is_known(const struct hotline_machine *machine)
{
    hotline_time all = machine->ready[HOTLINE_FLAGS];
#pragma GCC unroll 16
    for (size_t slot = 0; slot < HOTLINE_ZERO; slot++)
        all |= machine->ready[slot];
#pragma GCC unroll 4
    for (size_t slot = HOTLINE_TEMPORARY; slot < HOTLINE_K0; slot++)
        all |= machine->ready[slot];
    return hotline_is_known(all);
}

static inline hotline_time hotline_stop(struct hotline_machine *machine, enum hotline_stop why)
{
    machine->stop = why;
    return 0;
}

static inline uint64_t hotline_mask_of(unsigned size)
{
    return UINT64_MAX >> (64 - 8 * size) % 64;
}

static inline int64_t hotline_signed(uint64_t value, unsigned size)
{
    return (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size);
}

/* The bits above the operation's size are whatever the register holds. */
static inline uint64_t hotline_whole(const struct hotline_machine *machine,
                                     const struct hotline_op *op, unsigned source)
{
    return machine->values[op->sources[source]];
}

static inline uint64_t hotline_get(const struct hotline_machine *machine,
                                   const struct hotline_op *op, unsigned source)
{
    return hotline_whole(machine, op, source) & hotline_mask_of(op->size);
}

/* As the processor does: 4 bytes clear the rest of the register, and fewer keep it. */
static inline hotline_time hotline_put_in(struct hotline_machine *machine,
                                          enum hotline_slot_id slot, unsigned size, uint64_t value,
                                          hotline_time time)
{
    const uint64_t mask = hotline_mask_of(size);
    const uint64_t kept = ~mask & -(uint64_t)(size < 4);
    machine->values[slot] = (value & mask) | (machine->values[slot] & kept);
    return machine->ready[slot] = time;
}

static inline hotline_time hotline_put(struct hotline_machine *machine, const struct hotline_op *op,
                                       uint64_t value, hotline_time time)
{
    return hotline_put_in(machine, op->result, op->size, value, time);
}

static inline hotline_time hotline_put_flags(struct hotline_machine *machine, unsigned flags,
                                             hotline_time time)
{
    machine->values[HOTLINE_FLAGS] = flags;
    return machine->ready[HOTLINE_FLAGS] = time;
}

/* For an instruction that leaves some flags as they are. */
static inline unsigned hotline_kept_flags(const struct hotline_machine *machine, unsigned which)
{
    return hotline_is_known(machine->ready[HOTLINE_FLAGS])
               ? (unsigned)machine->values[HOTLINE_FLAGS] & (which | HOTLINE_UNDEFINED(which))
               : HOTLINE_UNDEFINED(which);
}

/* ZF, SF and PF. */
static inline unsigned hotline_result_flags(uint64_t result, unsigned size)
{
    const int64_t value = hotline_signed(result, size);
    return (unsigned)(value == 0) * HOTLINE_ZF | (unsigned)(value < 0) * HOTLINE_SF |
           (unsigned)!__builtin_parity((uint8_t)result) * HOTLINE_PF;
}

/* For a condition as instructions number them: a bit for each value of the five flags. */
static inline uint32_t hotline_truth_table(unsigned condition)
{
    /* For O, B, E, BE, S, P, L and LE. */
    static const uint32_t truths[] = {0xff00ff00, 0xaaaaaaaa, 0xcccccccc, 0xeeeeeeee,
                                      0xf0f0f0f0, 0xffff0000, 0x0ff00ff0, 0xcffccffc};
    return truths[condition / 2] ^ -(condition % 2);
}

static inline uint8_t hotline_tested_flags(unsigned condition)
{
    static const uint8_t tested[] = {HOTLINE_OF,
                                     HOTLINE_CF,
                                     HOTLINE_ZF,
                                     HOTLINE_CF | HOTLINE_ZF,
                                     HOTLINE_SF,
                                     HOTLINE_PF,
                                     HOTLINE_SF | HOTLINE_OF,
                                     HOTLINE_SF | HOTLINE_OF | HOTLINE_ZF};
    return tested[condition / 2];
}

/* Makes `time` unknown if a flag is undefined. */
static inline bool hotline_holds(const struct hotline_machine *machine, unsigned condition,
                                 hotline_time *time)
{
    const uint64_t flags = machine->values[HOTLINE_FLAGS];
    if (flags & HOTLINE_UNDEFINED(hotline_tested_flags(condition)))
        *time |= HOTLINE_NEVER;
    return hotline_truth_table(condition) >> (flags & HOTLINE_ALL_FLAGS) & 1;
}

/* Passes on the result of an access to memory. */
static inline hotline_time hotline_accessed(struct hotline_machine *machine, hotline_time time)
{
    return time ? time : hotline_stop(machine, machine->memory.stop);
}

/* The slow halves of the two below. */
HOTLINE_SIGNAL_SAFE hotline_time hotline_load_slowly(struct hotline_machine *machine,
                                                     enum hotline_slot_id result, hotline_time time,
                                                     uint64_t address, unsigned size);
HOTLINE_SIGNAL_SAFE hotline_time hotline_store_slowly(struct hotline_machine *machine,
                                                      uint64_t value, hotline_time time,
                                                      uint64_t address, unsigned size);

/* Up to 8 bytes, followed by zeros. `time` is the address's. */
static inline hotline_time hotline_load(struct hotline_machine *machine, uint64_t address,
                                        unsigned size, enum hotline_slot_id result,
                                        hotline_time time)
{
    const struct hotline_line *line = hotline_memory_line(&machine->memory, address);
    const uint64_t offset = address - line->address;
    if (offset > HOTLINE_LINE_BYTES - size || line->unknown || !hotline_is_known(time))
        return hotline_load_slowly(machine, result, time, address, size);
    uint64_t value = 0;
    memcpy(&value, line->bytes + offset, size);
    time = HOTLINE_MAX(time, line->ready[offset / HOTLINE_WORD_BYTES]) + HOTLINE_LOAD_TIME;
    return hotline_put_in(machine, result, sizeof value, value, time);
}

/* To a known address. */
static inline hotline_time hotline_store(struct hotline_machine *machine, uint64_t address,
                                         unsigned size, uint64_t value, hotline_time time)
{
    struct hotline_line *line = hotline_memory_line(&machine->memory, address);
    const uint64_t offset = address - line->address;
    if (offset > HOTLINE_LINE_BYTES - size || line->unknown || line->is_clean ||
        !hotline_is_known(time))
        return hotline_store_slowly(machine, value, time, address, size);
    memcpy(line->bytes + offset, &value, size);
    line->ready[offset / HOTLINE_WORD_BYTES] = (uint32_t)time;
    return time;
}

/* For an operation whose first two sources are a base and an index, and whose variant is the
 * index's shift. */
static inline uint64_t hotline_address(const struct hotline_machine *machine,
                                       const struct hotline_op *op)
{
    return hotline_whole(machine, op, 0) + (hotline_whole(machine, op, 1) << op->variant) +
           op->immediate;
}

static inline bool hotline_address_is_known(const struct hotline_machine *machine,
                                            const struct hotline_op *op)
{
    return hotline_is_known(machine->ready[op->sources[0]] | machine->ready[op->sources[1]]);
}

#endif
