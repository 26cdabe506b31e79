/* Testing, counting and picking bits. */
#include "lookahead/translate.h"

#include <nmmintrin.h>

#define ALL_BUT(flags) HOTLINE_UNDEFINED(HOTLINE_ALL_FLAGS & ~(flags))

enum bit_change {
    KEEP,
    SET,
    RESET,
    COMPLEMENT,
};

enum end {
    LOWEST,
    HIGHEST,
};

static unsigned width_of(const struct hotline_op *op)
{
    return 8U * op->size;
}

static unsigned zero_flag(uint64_t value)
{
    return value ? 0 : HOTLINE_ZF;
}

static hotline_time test_bit(struct hotline_machine *machine, const struct hotline_op *op,
                             hotline_time time)
{
    const uint64_t value = hotline_whole(machine, op, 0);
    const uint64_t bit = UINT64_C(1) << (hotline_whole(machine, op, 1) & (width_of(op) - 1));
    const uint64_t results[] = {value, value | bit, value & ~bit, value ^ bit};
    hotline_put_flags(machine,
                      (value & bit ? HOTLINE_CF : 0) | hotline_kept_flags(machine, HOTLINE_ZF) |
                          ALL_BUT(HOTLINE_CF | HOTLINE_ZF),
                      time);
    return hotline_put(machine, op, results[op->variant], time);
}

/* With no bit set, the result is undefined. */
static hotline_time scan(struct hotline_machine *machine, const struct hotline_op *op,
                         hotline_time time)
{
    const uint64_t value = hotline_get(machine, op, 0);
    hotline_put_flags(machine, zero_flag(value) | ALL_BUT(HOTLINE_ZF), time);
    if (!value)
        return hotline_put(machine, op, 0, time | HOTLINE_NEVER);
    const int bit = op->variant == LOWEST ? __builtin_ctzll(value) : 63 - __builtin_clzll(value);
    return hotline_put(machine, op, (uint64_t)bit, time);
}

static hotline_time count_zeros(struct hotline_machine *machine, const struct hotline_op *op,
                                hotline_time time)
{
    const uint64_t value = hotline_get(machine, op, 0);
    const unsigned zeros = !value ? width_of(op)
                           : op->variant == LOWEST
                               ? (unsigned)__builtin_ctzll(value)
                               : (unsigned)__builtin_clzll(value) - 64 + width_of(op);
    hotline_put_flags(
        machine, (value ? 0 : HOTLINE_CF) | zero_flag(zeros) | ALL_BUT(HOTLINE_CF | HOTLINE_ZF),
        time);
    return hotline_put(machine, op, zeros, time);
}

__attribute__((target("popcnt"))) static hotline_time
count_ones(struct hotline_machine *machine, const struct hotline_op *op, hotline_time time)
{
    const uint64_t value = hotline_get(machine, op, 0);
    hotline_put_flags(machine, zero_flag(value), time);
    return hotline_put(machine, op, (uint64_t)__builtin_popcountll(value), time);
}

static hotline_time conclude(struct hotline_machine *machine, const struct hotline_op *op,
                             uint64_t result, bool carry, hotline_time time)
{
    const unsigned flags = hotline_result_flags(result, op->size) & ~(unsigned)HOTLINE_PF;
    hotline_put_flags(machine, flags | carry | HOTLINE_UNDEFINED(HOTLINE_PF), time);
    return hotline_put(machine, op, result, time);
}

static hotline_time and_not(struct hotline_machine *machine, const struct hotline_op *op,
                            hotline_time time)
{
    return conclude(machine, op, ~hotline_whole(machine, op, 0) & hotline_whole(machine, op, 1),
                    false, time);
}

static hotline_time reset_lowest(struct hotline_machine *machine, const struct hotline_op *op,
                                 hotline_time time)
{
    const uint64_t value = hotline_get(machine, op, 0);
    return conclude(machine, op, value & (value - 1), !value, time);
}

static hotline_time isolate_lowest(struct hotline_machine *machine, const struct hotline_op *op,
                                   hotline_time time)
{
    const uint64_t value = hotline_get(machine, op, 0);
    return conclude(machine, op, value & -value, value, time);
}

static hotline_time mask_to_lowest(struct hotline_machine *machine, const struct hotline_op *op,
                                   hotline_time time)
{
    const uint64_t value = hotline_get(machine, op, 0);
    return conclude(machine, op, value ^ (value - 1), !value, time);
}

static uint64_t lowest_bits(uint64_t value, unsigned count)
{
    return count < 64 ? value & ~(UINT64_MAX << count) : value;
}

static hotline_time zero_high(struct hotline_machine *machine, const struct hotline_op *op,
                              hotline_time time)
{
    const uint8_t count = (uint8_t)hotline_whole(machine, op, 1);
    return conclude(machine, op, lowest_bits(hotline_get(machine, op, 0), count),
                    count >= width_of(op), time);
}

static hotline_time extract_field(struct hotline_machine *machine, const struct hotline_op *op,
                                  hotline_time time)
{
    const uint64_t control = hotline_whole(machine, op, 1);
    const uint8_t first = (uint8_t)control, count = (uint8_t)(control >> 8);
    const uint64_t field =
        lowest_bits(first < 64 ? hotline_get(machine, op, 0) >> first : 0, count);
    hotline_put_flags(machine, zero_flag(field) | HOTLINE_UNDEFINED(HOTLINE_SF | HOTLINE_PF), time);
    return hotline_put(machine, op, field, time);
}

static hotline_time deposit(struct hotline_machine *machine, const struct hotline_op *op,
                            hotline_time time)
{
    uint64_t value = hotline_whole(machine, op, 0), result = 0;
    for (uint64_t mask = hotline_get(machine, op, 1); mask; mask &= mask - 1, value >>= 1)
        result |= mask & -mask & -(value & 1);
    return hotline_put(machine, op, result, time);
}

static hotline_time gather(struct hotline_machine *machine, const struct hotline_op *op,
                           hotline_time time)
{
    const uint64_t value = hotline_whole(machine, op, 0);
    uint64_t result = 0, bit = 1;
    for (uint64_t mask = hotline_get(machine, op, 1); mask; mask &= mask - 1, bit <<= 1)
        result |= value & mask & -mask ? bit : 0;
    return hotline_put(machine, op, result, time);
}

/* Its variant is the data's size. */
__attribute__((target("sse4.2"))) static hotline_time
checksum(struct hotline_machine *machine, const struct hotline_op *op, hotline_time time)
{
    uint32_t sum = (uint32_t)hotline_whole(machine, op, 0);
    for (unsigned i = 0; i < op->variant; i++)
        sum = _mm_crc32_u8(sum, (uint8_t)(hotline_whole(machine, op, 1) >> 8 * i));
    return hotline_put(machine, op, sum, time);
}

/* A bit number in a register can reach beyond a memory operand. */
static void translate_test_bit(struct hotline_translation *translation)
{
    translation->declined = hotline_is_memory(translation, 0) &&
                            translation->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
    (translation->rule->variant == KEEP ? hotline_only_flags : hotline_update_first)(translation);
}

static void translate_checksum(struct hotline_translation *translation)
{
    hotline_update_first(translation);
    translation->ops[translation->op_count - 1].variant =
        (uint8_t)hotline_operand_size(translation, 1);
}

static const struct hotline_rule rules[] = {
    HOTLINE_RULE(BT, translate_test_bit, test_bit, 1, KEEP),
    HOTLINE_RULE(BTS, translate_test_bit, test_bit, 1, SET),
    HOTLINE_RULE(BTR, translate_test_bit, test_bit, 1, RESET),
    HOTLINE_RULE(BTC, translate_test_bit, test_bit, 1, COMPLEMENT),
    HOTLINE_RULE(BSF, hotline_set_first, scan, 3, LOWEST),
    HOTLINE_RULE(BSR, hotline_set_first, scan, 3, HIGHEST),
    HOTLINE_RULE(TZCNT, hotline_set_first, count_zeros, 2, LOWEST),
    HOTLINE_RULE(LZCNT, hotline_set_first, count_zeros, 2, HIGHEST),
    HOTLINE_RULE(POPCNT, hotline_set_first, count_ones, 2, 0),
    HOTLINE_RULE(ANDN, hotline_set_first, and_not, 1, 0),
    HOTLINE_RULE(BLSR, hotline_set_first, reset_lowest, 1, 0),
    HOTLINE_RULE(BLSI, hotline_set_first, isolate_lowest, 1, 0),
    HOTLINE_RULE(BLSMSK, hotline_set_first, mask_to_lowest, 1, 0),
    HOTLINE_RULE(BZHI, hotline_set_first, zero_high, 1, 0),
    HOTLINE_RULE(BEXTR, hotline_set_first, extract_field, 2, 0),
    HOTLINE_RULE(PDEP, hotline_set_first, deposit, 3, 0),
    HOTLINE_RULE(PEXT, hotline_set_first, gather, 3, 0),
    HOTLINE_RULE(CRC32, translate_checksum, checksum, 3, 0),
};

HOTLINE_FAMILY(bits, rules);
