/* What the untimed operations do. One that returns false has changed no value, and the timed
 * operations run in its place. */
#ifndef HOTLINE_LOOKAHEAD_UNTIMED_STEPS_H
#define HOTLINE_LOOKAHEAD_UNTIMED_STEPS_H

#include "lookahead/family/arithmetic.h"
#include "lookahead/untimed.h"
#include "lookahead/vector.h"

#define INLINE __attribute__((always_inline)) static inline
#define STEP(name) \
    INLINE bool run_##name(struct hotline_machine *machine, const struct hotline_untimed_op *op)
#define LEFT (machine->values[op->left])
#define RIGHT (machine->values[op->right] + op->constant)
#define ADDRESS (LEFT + (machine->values[op->right] << op->variant) + op->constant)

INLINE uint64_t mask_of(const struct hotline_untimed_op *op)
{
    static const uint64_t masks[] = {
        [1] = UINT8_MAX, [2] = UINT16_MAX, [4] = UINT32_MAX, [8] = UINT64_MAX};
    return masks[op->size];
}

/* As hotline_put_in, but for the time. */
INLINE bool merge(struct hotline_machine *machine, const struct hotline_untimed_op *op,
                  uint64_t value, unsigned size)
{
    const uint64_t mask = hotline_mask_of(size);
    const uint64_t kept = size < 4 ? machine->values[op->result] & ~mask : 0;
    machine->values[op->result] = (value & mask) | kept;
    return true;
}

/* The burst's copy of the bytes, or NULL unless they are in one line that is all known. */
INLINE uint8_t *bytes_at(struct hotline_machine *machine, uint64_t address, unsigned size,
                         bool is_store)
{
    struct hotline_memory *memory = &machine->memory;
    const struct hotline_open_line *open = hotline_memory_open_line(memory, address);
    const uint64_t offset = address - open->address;
    if (__builtin_expect(offset > HOTLINE_LINE_BYTES - size || (is_store && !open->is_stored_to),
                         false))
        return hotline_memory_open(memory, address, size, is_store);
    uint8_t *bytes = (uint8_t *)memory->lines + open->copy_offset + offset;
    if (!bytes)
        __builtin_unreachable();
    return bytes;
}

INLINE bool load(struct hotline_machine *machine, uint64_t address, unsigned size, uint64_t *to)
{
    const uint8_t *bytes = bytes_at(machine, address, size, false);
    if (!bytes)
        return false;
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    *to = value;
    return true;
}

INLINE bool store(struct hotline_machine *machine, uint64_t address, unsigned size, uint64_t value)
{
    uint8_t *bytes = bytes_at(machine, address, size, true);
    if (bytes)
        memcpy(bytes, &value, size);
    return bytes;
}

INLINE bool push(struct hotline_machine *machine, uint64_t value)
{
    const uint64_t top = machine->values[HOTLINE_RSP] - 8;
    if (!store(machine, top, 8, value))
        return false;
    machine->values[HOTLINE_RSP] = top;
    return true;
}

/* False if the condition tests a flag that is undefined. */
INLINE bool decide(const struct hotline_machine *machine, const struct hotline_untimed_op *op,
                   bool *holds)
{
    const uint64_t flags = machine->values[HOTLINE_FLAGS];
    *holds = op->truth_table >> (flags & HOTLINE_ALL_FLAGS) & 1;
    return !(flags & HOTLINE_UNDEFINED(op->variant));
}

#define PURE_STEP(name, value)                               \
    STEP(name)                                               \
    {                                                        \
        machine->values[op->result] = mask_of(op) & (value); \
        return true;                                         \
    }
#define SHIFT_COUNT (RIGHT & (8U * op->size - 1))
PURE_STEP(address, ADDRESS)
PURE_STEP(sign_extend, (uint64_t)hotline_signed(RIGHT, op->variant))
PURE_STEP(subtract, LEFT - RIGHT)
PURE_STEP(both, (LEFT & RIGHT))
PURE_STEP(either, LEFT | RIGHT)
PURE_STEP(differ, LEFT ^ RIGHT)
PURE_STEP(multiply, (LEFT * RIGHT))
PURE_STEP(shift_left, LEFT << SHIFT_COUNT)
PURE_STEP(shift_right, (LEFT & mask_of(op)) >> SHIFT_COUNT)
PURE_STEP(shift_signed, (uint64_t)(hotline_signed(LEFT, op->size) >> SHIFT_COUNT))

#define FLAGS_STEP(name, native, size)                                    \
    STEP(name##_##size)                                                   \
    {                                                                     \
        const struct hotline_flagged outcome = native(LEFT, RIGHT, size); \
        machine->values[HOTLINE_FLAGS] = outcome.flags;                   \
        return merge(machine, op, outcome.value, size);                   \
    }
#define STEPS_OF_SIZE(size)                                                                       \
    STEP(load_##size)                                                                             \
    {                                                                                             \
        return load(machine, ADDRESS, size, &machine->values[op->result]);                        \
    }                                                                                             \
    STEP(store_##size)                                                                            \
    {                                                                                             \
        return store(machine, ADDRESS, size, machine->values[op->result] + (uint64_t)op->stored); \
    }                                                                                             \
    FLAGS_STEP(add, hotline_native_add, size)                                                     \
    FLAGS_STEP(subtract, hotline_native_sub, size)                                                \
    FLAGS_STEP(both, hotline_native_and, size)                                                    \
    FLAGS_STEP(either, hotline_native_or, size)                                                   \
    FLAGS_STEP(differ, hotline_native_xor, size)
STEPS_OF_SIZE(1)
STEPS_OF_SIZE(2)
STEPS_OF_SIZE(4)
STEPS_OF_SIZE(8)

/* As hotline_put_vector, with the first `size` of `bytes`. */
INLINE void put_lane(struct hotline_machine *machine, enum hotline_slot_id slot,
                     const uint8_t *bytes, unsigned size, bool is_legacy, hotline_time time)
{
    uint8_t lane[HOTLINE_LANE_BYTES] = {0};
    memcpy(lane, bytes, size);
    union hotline_vector *vector = &machine->vectors[slot - HOTLINE_VECTOR0];
    memcpy(vector->bytes, lane, sizeof lane);
    memset(vector->bytes + sizeof lane, 0, sizeof *vector - sizeof lane);
    machine->upper_unknown[slot - HOTLINE_VECTOR0] = is_legacy;
    machine->ready[slot] = time;
}

#define VECTOR_STEPS(size)                                                                      \
    STEP(load_vector_##size)                                                                    \
    {                                                                                           \
        const uint8_t *bytes = bytes_at(machine, ADDRESS, size, false);                         \
        if (bytes)                                                                              \
            put_lane(machine, op->result, bytes, size, false, 1);                               \
        return bytes;                                                                           \
    }                                                                                           \
    STEP(store_vector_##size)                                                                   \
    {                                                                                           \
        uint8_t *bytes = bytes_at(machine, ADDRESS, size, true);                                \
        return bytes && hotline_is_known(machine->ready[op->result]) &&                         \
               memcpy(bytes, &machine->vectors[op->result - HOTLINE_VECTOR0], size);            \
    }                                                                                           \
    STEP(move_vector_##size)                                                                    \
    {                                                                                           \
        put_lane(machine, op->result, machine->vectors[op->left - HOTLINE_VECTOR0].bytes, size, \
                 op->variant &HOTLINE_LEGACY_SSE, machine->ready[op->left]);                    \
        return true;                                                                            \
    }
VECTOR_STEPS(8)
VECTOR_STEPS(16)

STEP(merge)
{
    return merge(machine, op, RIGHT, op->size);
}

STEP(move_if)
{
    bool moves;
    if (!decide(machine, op, &moves))
        return false;
    const uint64_t kept = LEFT, changes = kept ^ machine->values[op->right];
    machine->values[op->result] = (kept ^ (changes & -(uint64_t)moves)) & mask_of(op);
    return true;
}

STEP(set_if)
{
    bool holds;
    return decide(machine, op, &holds) && merge(machine, op, holds, 1);
}

STEP(push)
{
    return push(machine, RIGHT);
}

STEP(pop)
{
    uint64_t value;
    if (!load(machine, machine->values[HOTLINE_RSP], 8, &value))
        return false;
    machine->values[HOTLINE_RSP] += 8;
    machine->values[op->result] = value;
    return true;
}

#endif
