/* Addition, subtraction and logic on general registers. */
#include "lookahead/family/arithmetic.h"

#include "lookahead/translate.h"

/* With the operands moved to the top of the word, one computation serves every size. */
static inline unsigned top_shift(const struct hotline_op *op)
{
    return 64 - 8U * op->size;
}

static inline hotline_time conclude(struct hotline_machine *machine, const struct hotline_op *op,
                                    uint64_t top, unsigned flags, hotline_time time)
{
    const uint64_t result = top >> top_shift(op);
    hotline_put_flags(machine, flags | hotline_result_flags(result, op->size), time);
    return hotline_put(machine, op, result, time);
}

static inline unsigned carries(uint64_t a, uint64_t b, uint64_t sum)
{
    return (unsigned)(((a & b) | ((a | b) & ~sum)) >> 63) * HOTLINE_CF |
           (unsigned)(((a ^ sum) & (b ^ sum)) >> 63) * HOTLINE_OF;
}

static inline hotline_time add_with(struct hotline_machine *machine, const struct hotline_op *op,
                                    uint64_t carry, hotline_time time)
{
    const uint64_t a = hotline_whole(machine, op, 0) << top_shift(op);
    const uint64_t b = hotline_whole(machine, op, 1) << top_shift(op);
    const uint64_t sum = a + b + (carry << top_shift(op));
    return conclude(machine, op, sum, carries(a, b, sum), time);
}

static inline hotline_time subtract_with(struct hotline_machine *machine,
                                         const struct hotline_op *op, uint64_t borrow,
                                         hotline_time time)
{
    const uint64_t a = hotline_whole(machine, op, 0) << top_shift(op);
    const uint64_t b = hotline_whole(machine, op, 1) << top_shift(op);
    const uint64_t difference = a - b - (borrow << top_shift(op));
    return conclude(machine, op, difference, carries(difference, b, a), time);
}

#define NATIVE(name, native)                                                             \
    static inline hotline_time name##_as(struct hotline_machine *machine,                \
                                         const struct hotline_op *op, hotline_time time, \
                                         unsigned size)                                  \
    {                                                                                    \
        const struct hotline_flagged outcome =                                           \
            native(hotline_whole(machine, op, 0), hotline_whole(machine, op, 1), size);  \
        hotline_put_flags(machine, outcome.flags, time);                                 \
        return hotline_put_in(machine, op->result, size, outcome.value, time);           \
    }                                                                                    \
    HOTLINE_SIZED_STEP(static, name, name##_as)
NATIVE(add, hotline_native_add)
NATIVE(subtract, hotline_native_sub)
NATIVE(both, hotline_native_and)
NATIVE(either, hotline_native_or)
NATIVE(differ, hotline_native_xor)

static hotline_time add_carry(struct hotline_machine *machine, const struct hotline_op *op,
                              hotline_time time)
{
    const bool carry = hotline_holds(machine, HOTLINE_IF_B, &time);
    return add_with(machine, op, carry, time);
}

static hotline_time subtract_borrow(struct hotline_machine *machine, const struct hotline_op *op,
                                    hotline_time time)
{
    const bool borrow = hotline_holds(machine, HOTLINE_IF_B, &time);
    return subtract_with(machine, op, borrow, time);
}

/* Adds its immediate, 1 or -1. */
static hotline_time count(struct hotline_machine *machine, const struct hotline_op *op,
                          hotline_time time)
{
    const uint64_t a = hotline_whole(machine, op, 0) << top_shift(op);
    const uint64_t b = op->immediate << top_shift(op);
    const unsigned flags =
        (carries(a, b, a + b) & HOTLINE_OF) | hotline_kept_flags(machine, HOTLINE_CF);
    return conclude(machine, op, a + b, flags, time);
}

HOTLINE_SPECIALIZE(count)

static hotline_time invert(struct hotline_machine *machine, const struct hotline_op *op,
                           hotline_time time)
{
    return hotline_put(machine, op, ~hotline_whole(machine, op, 0), time);
}

static hotline_time set_carry(struct hotline_machine *machine, const struct hotline_op *op,
                              hotline_time time)
{
    const unsigned others = hotline_kept_flags(machine, HOTLINE_ALL_FLAGS & ~HOTLINE_CF);
    return hotline_put_flags(machine, others | op->variant, time);
}

/* Of a compare-and-exchange, which leaves the accumulator whole if it succeeds. */
static hotline_time take_unless_equal(struct hotline_machine *machine, const struct hotline_op *op,
                                      hotline_time time)
{
    if (hotline_holds(machine, HOTLINE_IF_Z, &time))
        return machine->ready[op->result] = time;
    return hotline_put(machine, op, hotline_whole(machine, op, 1), time);
}

static hotline_time choose_by_equal(struct hotline_machine *machine, const struct hotline_op *op,
                                    hotline_time time)
{
    const bool is_equal = hotline_holds(machine, HOTLINE_IF_Z, &time);
    return hotline_put(machine, op, hotline_whole(machine, op, is_equal), time);
}

/* The result of a register with itself does not depend on the register. */
static struct hotline_operands cancelling_sources(struct hotline_translation *translation)
{
    if (hotline_are_one_register(translation, 0, 1))
        return HOTLINE_SOURCES(HOTLINE_ZERO);
    const enum hotline_slot_id first = hotline_source(translation, 0);
    return HOTLINE_SOURCES(first, hotline_source(translation, 1));
}

static void translate_cancelling(struct hotline_translation *translation)
{
    hotline_emit_result(translation, cancelling_sources(translation));
}

static void translate_with_carry(struct hotline_translation *translation)
{
    const enum hotline_slot_id first = hotline_source(translation, 0);
    hotline_emit_result(translation,
                        HOTLINE_SOURCES(first, hotline_source(translation, 1), HOTLINE_FLAGS));
}

static void translate_with_borrow(struct hotline_translation *translation)
{
    if (hotline_are_one_register(translation, 0, 1) && hotline_operand_size(translation, 0) >= 4)
        hotline_emit_result(translation,
                            HOTLINE_SOURCES(HOTLINE_ZERO, HOTLINE_ZERO, HOTLINE_FLAGS));
    else
        translate_with_carry(translation);
}

static void translate_count(struct hotline_translation *translation)
{
    translation->immediate = (uint64_t)(int8_t)translation->rule->variant;
    hotline_update_first(translation);
}

static void translate_negate(struct hotline_translation *translation)
{
    hotline_emit_result(translation, HOTLINE_SOURCES(HOTLINE_ZERO, hotline_source(translation, 0)));
}

static void translate_set_carry(struct hotline_translation *translation)
{
    hotline_emit_rule(translation, HOTLINE_DISCARD, 8, HOTLINE_SOURCES(HOTLINE_ZERO));
}

/* These two are modelled only on memory, where programs use them. */
static void translate_exchange_add(struct hotline_translation *translation)
{
    translation->declined = !hotline_is_memory(translation, 0);
    const enum hotline_slot_id old = hotline_source(translation, 0);
    hotline_emit_result(translation, HOTLINE_SOURCES(old, hotline_source(translation, 1)));
    hotline_commit(translation, 1, old);
}

static void translate_compare_exchange(struct hotline_translation *translation)
{
    const unsigned size = hotline_operand_size(translation, 0);
    translation->declined = !hotline_is_memory(translation, 0);
    const enum hotline_slot_id old = hotline_source(translation, 0);
    hotline_emit(translation, subtract, HOTLINE_DISCARD, size, HOTLINE_SOURCES(HOTLINE_RAX, old));
    hotline_emit_result(translation,
                        HOTLINE_SOURCES(old, hotline_source(translation, 1), HOTLINE_FLAGS));
    hotline_emit(translation, take_unless_equal, HOTLINE_RAX, size,
                 HOTLINE_SOURCES(HOTLINE_RAX, old, HOTLINE_FLAGS));
}

static const struct hotline_rule rules[] = {
    HOTLINE_RULE(ADD, hotline_update_first, add, 1, 0),
    HOTLINE_RULE(ADC, translate_with_carry, add_carry, 1, 0),
    HOTLINE_RULE(SUB, translate_cancelling, subtract, 1, 0),
    HOTLINE_RULE(SBB, translate_with_borrow, subtract_borrow, 1, 0),
    HOTLINE_RULE(CMP, hotline_only_flags, subtract, 1, 0),
    HOTLINE_RULE(NEG, translate_negate, subtract, 1, 0),
    HOTLINE_RULE(INC, translate_count, sized_count, 1, 1),
    HOTLINE_RULE(DEC, translate_count, sized_count, 1, (uint8_t)-1),
    HOTLINE_RULE(AND, hotline_update_first, both, 1, 0),
    HOTLINE_RULE(TEST, hotline_only_flags, both, 1, 0),
    HOTLINE_RULE(OR, hotline_update_first, either, 1, 0),
    HOTLINE_RULE(XOR, translate_cancelling, differ, 1, 0),
    HOTLINE_RULE(NOT, hotline_update_first, invert, 1, 0),
    HOTLINE_RULE(CLC, translate_set_carry, set_carry, 1, 0),
    HOTLINE_RULE(STC, translate_set_carry, set_carry, 1, HOTLINE_CF),
    HOTLINE_RULE(XADD, translate_exchange_add, add, 1, 0),
    HOTLINE_RULE(CMPXCHG, translate_compare_exchange, choose_by_equal, 1, 0),
};

HOTLINE_FAMILY(arithmetic, rules);

HOTLINE_FORMS(arithmetic, HOTLINE_SIZED_STEP_FORM(subtract, SUBTRACT),
              HOTLINE_SIZED_STEP_FORM(add, ADD), HOTLINE_SIZED_STEP_FORM(both, AND),
              HOTLINE_SIZED_STEP_FORM(differ, XOR), HOTLINE_SIZED_STEP_FORM(either, OR),
              HOTLINE_SIZED_STEP_FORM(sized_count, COUNT));
