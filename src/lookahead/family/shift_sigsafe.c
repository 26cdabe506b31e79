/* Shifts and rotations of general registers. */
#include "lookahead/translate.h"

enum effect {
    SETS_FLAGS,
    QUIET, /* the BMI2 forms */
};

static inline unsigned count_of(const struct hotline_machine *machine, const struct hotline_op *op,
                                unsigned source)
{
    return (unsigned)hotline_whole(machine, op, source) & (op->size == 8 ? 63 : 31);
}

static inline bool top_bit(const struct hotline_op *op, uint64_t value)
{
    return hotline_signed(value, op->size) < 0;
}

/* A count of 0 leaves the flags alone, and only a count of 1 defines OF. */
static inline hotline_time conclude(struct hotline_machine *machine, const struct hotline_op *op,
                                    unsigned count, uint64_t result, unsigned flags,
                                    hotline_time time)
{
    const bool overflows = top_bit(op, result ^ hotline_whole(machine, op, 0));
    flags |= count == 1 ? (unsigned)overflows * HOTLINE_OF : HOTLINE_UNDEFINED(HOTLINE_OF);
    if (op->variant == SETS_FLAGS && (count || !hotline_is_known(time)))
        hotline_put_flags(machine, flags, time);
    return hotline_put(machine, op, result, time);
}

/* `last_out` has the last bit that was shifted out as its lowest. */
static inline hotline_time conclude_shift(struct hotline_machine *machine,
                                          const struct hotline_op *op, unsigned count,
                                          uint64_t result, uint64_t last_out, hotline_time time)
{
    const unsigned carry = count < 8U * op->size ? last_out & 1 : HOTLINE_UNDEFINED(HOTLINE_CF);
    return conclude(machine, op, count, result, carry | hotline_result_flags(result, op->size),
                    time);
}

static hotline_time shift_left(struct hotline_machine *machine, const struct hotline_op *op,
                               hotline_time time)
{
    const uint64_t value = hotline_whole(machine, op, 0);
    const unsigned count = count_of(machine, op, 1);
    return conclude_shift(machine, op, count, value << count,
                          value >> ((8U * op->size - count) & 63), time);
}

static hotline_time shift_right(struct hotline_machine *machine, const struct hotline_op *op,
                                hotline_time time)
{
    const uint64_t value = hotline_get(machine, op, 0);
    const unsigned count = count_of(machine, op, 1);
    return conclude_shift(machine, op, count, value >> count, value >> ((count - 1) & 63), time);
}

static hotline_time shift_signed(struct hotline_machine *machine, const struct hotline_op *op,
                                 hotline_time time)
{
    const int64_t value = hotline_signed(hotline_whole(machine, op, 0), op->size);
    const unsigned count = count_of(machine, op, 1);
    return conclude_shift(machine, op, count, (uint64_t)(value >> count),
                          (uint64_t)value >> ((count - 1) & 63), time);
}

static hotline_time shift_left_double(struct hotline_machine *machine, const struct hotline_op *op,
                                      hotline_time time)
{
    const uint64_t value = hotline_whole(machine, op, 0);
    const unsigned count = count_of(machine, op, 2), rest = (8U * op->size - count) & 63;
    const uint64_t incoming = count ? hotline_get(machine, op, 1) >> rest : 0;
    return conclude_shift(machine, op, count, value << count | incoming, value >> rest, time);
}

static hotline_time shift_right_double(struct hotline_machine *machine, const struct hotline_op *op,
                                       hotline_time time)
{
    const uint64_t value = hotline_get(machine, op, 0);
    const unsigned count = count_of(machine, op, 2);
    const uint64_t incoming = count ? hotline_whole(machine, op, 1) << (8U * op->size - count) : 0;
    return conclude_shift(machine, op, count, value >> count | incoming,
                          value >> ((count - 1) & 63), time);
}

static inline uint64_t rotated_left(const struct hotline_machine *machine,
                                    const struct hotline_op *op, unsigned count)
{
    const unsigned last_bit = 8U * op->size - 1;
    const uint64_t value = hotline_get(machine, op, 0);
    return value << (count & last_bit) | value >> (-count & last_bit);
}

static hotline_time rotate_left(struct hotline_machine *machine, const struct hotline_op *op,
                                hotline_time time)
{
    const unsigned count = count_of(machine, op, 1);
    const uint64_t result = rotated_left(machine, op, count);
    const unsigned kept = hotline_kept_flags(machine, HOTLINE_ZF | HOTLINE_SF | HOTLINE_PF);
    return conclude(machine, op, count, result, kept | (result & 1), time);
}

static hotline_time rotate_right(struct hotline_machine *machine, const struct hotline_op *op,
                                 hotline_time time)
{
    const unsigned count = count_of(machine, op, 1);
    const uint64_t result = rotated_left(machine, op, -count);
    const unsigned kept = hotline_kept_flags(machine, HOTLINE_ZF | HOTLINE_SF | HOTLINE_PF);
    return conclude(machine, op, count, result, kept | top_bit(op, result), time);
}

HOTLINE_SPECIALIZE(shift_left)
HOTLINE_SPECIALIZE(shift_right)
HOTLINE_SPECIALIZE(shift_signed)

/* With 16 bits, a count above that is undefined. */
static void translate_double(struct hotline_translation *translation)
{
    translation->declined = hotline_operand_size(translation, 0) < 4;
    hotline_update_first(translation);
}

static const struct hotline_rule rules[] = {
    HOTLINE_RULE(SHL, hotline_update_first, sized_shift_left, 1, SETS_FLAGS),
    HOTLINE_RULE(SHR, hotline_update_first, sized_shift_right, 1, SETS_FLAGS),
    HOTLINE_RULE(SAR, hotline_update_first, sized_shift_signed, 1, SETS_FLAGS),
    HOTLINE_RULE(ROL, hotline_update_first, rotate_left, 1, SETS_FLAGS),
    HOTLINE_RULE(ROR, hotline_update_first, rotate_right, 1, SETS_FLAGS),
    HOTLINE_RULE(SHLD, translate_double, shift_left_double, 3, SETS_FLAGS),
    HOTLINE_RULE(SHRD, translate_double, shift_right_double, 3, SETS_FLAGS),
    HOTLINE_RULE(SHLX, hotline_set_first, sized_shift_left, 1, QUIET),
    HOTLINE_RULE(SHRX, hotline_set_first, sized_shift_right, 1, QUIET),
    HOTLINE_RULE(SARX, hotline_set_first, sized_shift_signed, 1, QUIET),
    HOTLINE_RULE(RORX, hotline_set_first, rotate_right, 1, QUIET),
};

HOTLINE_FAMILY(shift, rules);

HOTLINE_FORMS(shift, HOTLINE_SIZED_STEP_FORM(sized_shift_left, SHIFT_LEFT),
              HOTLINE_SIZED_STEP_FORM(sized_shift_right, SHIFT_RIGHT),
              HOTLINE_SIZED_STEP_FORM(sized_shift_signed, SHIFT_SIGNED));
