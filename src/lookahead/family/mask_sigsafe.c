/* AVX-512's mask registers, and the comparisons that fill them. */
#include "lookahead/vector.h"

/* The first eight are numbered as in the instruction's immediate. */
enum predicate {
    EQUAL,
    LESS,
    LESS_OR_EQUAL,
    NEGATED = 4,
    OVERLAPS = 8,
    UNSIGNED = 16,
};

static bool satisfies(uint64_t predicate, uint64_t a, uint64_t b, unsigned size)
{
    const uint64_t mask = hotline_mask_of(size), sign = predicate & UNSIGNED ? 0 : mask / 2 + 1;
    const uint64_t left = (a & mask) ^ sign, right = (b & mask) ^ sign;
    const bool results[] = {left == right, left < right, left <= right, false};
    const bool result = predicate & OVERLAPS ? a & b & mask : results[predicate % NEGATED];
    return result != !!(predicate & NEGATED);
}

/* Its variant is the size of an element. */
static hotline_time compare(struct hotline_machine *machine, const struct hotline_op *op,
                            hotline_time time)
{
    const union hotline_vector *a = hotline_vector(machine, op, 0, op->size, &time);
    const union hotline_vector *b = hotline_vector(machine, op, 1, op->size, &time);
    uint64_t bits = 0;
    for (unsigned at = 0, i = 0; at < op->size; at += op->variant, i++)
        bits |= (uint64_t)satisfies(op->immediate, a->qwords[at / 8] >> at % 8 * 8,
                                    b->qwords[at / 8] >> at % 8 * 8, op->variant)
                << i;
    const uint64_t allowed =
        op->sources[2] == HOTLINE_ZERO ? UINT64_MAX : hotline_whole(machine, op, 2);
    return hotline_put_in(machine, op->result, 8, bits & allowed, time);
}

/* From here on the variant is the size that the instruction works on. */
#define MASK_STEP(name, expression)                                                          \
    static hotline_time name(struct hotline_machine *machine, const struct hotline_op *op,   \
                             hotline_time time)                                              \
    {                                                                                        \
        const uint64_t a = hotline_whole(machine, op, 0), b = hotline_whole(machine, op, 1); \
        return hotline_put(machine, op, hotline_mask_of(op->variant) & (expression), time);  \
    }
MASK_STEP(both, a &b)
MASK_STEP(only_second, ~a &b)
MASK_STEP(either, a | b)
MASK_STEP(differ, a ^ b)
MASK_STEP(agree, ~(a ^ b))
MASK_STEP(add, a + b)
MASK_STEP(shift_left, (uint8_t)b < 64 ? a << (uint8_t)b : 0)
MASK_STEP(shift_right, (uint8_t)b < 64 ? (a & hotline_mask_of(op->variant)) >> (uint8_t)b : 0)
MASK_STEP(join, a << 4 * op->variant | (b & hotline_mask_of(op->variant / 2U)))

static hotline_time test_either(struct hotline_machine *machine, const struct hotline_op *op,
                                hotline_time time)
{
    const uint64_t mask = hotline_mask_of(op->variant);
    const uint64_t bits = (hotline_whole(machine, op, 0) | hotline_whole(machine, op, 1)) & mask;
    return hotline_put_flags(machine, (bits ? 0 : HOTLINE_ZF) | (bits == mask), time);
}

static hotline_time test_both(struct hotline_machine *machine, const struct hotline_op *op,
                              hotline_time time)
{
    const uint64_t a = hotline_whole(machine, op, 0);
    const uint64_t b = hotline_whole(machine, op, 1) & hotline_mask_of(op->variant);
    return hotline_put_flags(machine, (a & b ? 0 : HOTLINE_ZF) | !(~a & b), time);
}

static void emit_compare(struct hotline_translation *translation, uint64_t predicate)
{
    const enum hotline_slot_id a = hotline_vector_source(translation, 1);
    const enum hotline_slot_id b = hotline_vector_source(translation, 2);
    struct hotline_op *op = hotline_emit_rule(translation, hotline_target(translation, 0),
                                              hotline_vector_width(translation, 1),
                                              HOTLINE_SOURCES(a, b, translation->mask));
    op->run = compare;
    op->immediate = predicate;
    translation->mask = HOTLINE_ZERO;
}

void hotline_translate_compare_to_mask(struct hotline_translation *translation)
{
    const ZydisMnemonic mnemonic = translation->instruction.mnemonic;
    const bool is_equality =
        mnemonic == ZYDIS_MNEMONIC_VPCMPEQB || mnemonic == ZYDIS_MNEMONIC_VPCMPEQW ||
        mnemonic == ZYDIS_MNEMONIC_VPCMPEQD || mnemonic == ZYDIS_MNEMONIC_VPCMPEQQ;
    if (translation->instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        emit_compare(translation, is_equality ? EQUAL : NEGATED | LESS_OR_EQUAL);
    else
        translation->declined = true;
}

static void translate_signed(struct hotline_translation *translation)
{
    emit_compare(translation, translation->operands[3].imm.value.u % OVERLAPS);
}

static void translate_unsigned(struct hotline_translation *translation)
{
    emit_compare(translation, translation->operands[3].imm.value.u % OVERLAPS | UNSIGNED);
}

static void translate_overlaps(struct hotline_translation *translation)
{
    emit_compare(translation, OVERLAPS);
}

static void translate_disjoint(struct hotline_translation *translation)
{
    emit_compare(translation, OVERLAPS | NEGATED);
}

/* A register is written whole, whatever the instruction's size. */
static void translate_logic(struct hotline_translation *translation)
{
    const enum hotline_slot_id a = hotline_source(translation, 1);
    const enum hotline_slot_id b = translation->instruction.operand_count_visible > 2
                                       ? hotline_source(translation, 2)
                                       : HOTLINE_ZERO;
    const enum hotline_slot_id result = hotline_target(translation, 0);
    hotline_emit_rule(translation, result, 8, HOTLINE_SOURCES(a, b));
    hotline_commit(translation, 0, result);
}

#define SIZES(stem, translate, step)                                                            \
    HOTLINE_RULE(stem##B, translate, step, 2, 1), HOTLINE_RULE(stem##W, translate, step, 2, 2), \
        HOTLINE_RULE(stem##D, translate, step, 2, 4), HOTLINE_RULE(stem##Q, translate, step, 2, 8)

static const struct hotline_rule rules[] = {
    SIZES(VPCMP, translate_signed, compare),
    SIZES(VPCMPU, translate_unsigned, compare),
    SIZES(VPTESTM, translate_overlaps, compare),
    SIZES(VPTESTNM, translate_disjoint, compare),
    SIZES(KMOV, translate_logic, either),
    SIZES(KNOT, translate_logic, agree),
    SIZES(KAND, translate_logic, both),
    SIZES(KANDN, translate_logic, only_second),
    SIZES(KOR, translate_logic, either),
    SIZES(KXOR, translate_logic, differ),
    SIZES(KXNOR, translate_logic, agree),
    SIZES(KADD, translate_logic, add),
    SIZES(KSHIFTL, translate_logic, shift_left),
    SIZES(KSHIFTR, translate_logic, shift_right),
    SIZES(KORTEST, hotline_only_flags, test_either),
    SIZES(KTEST, hotline_only_flags, test_both),
    HOTLINE_RULE(KUNPCKBW, translate_logic, join, 2, 2),
    HOTLINE_RULE(KUNPCKWD, translate_logic, join, 2, 4),
    HOTLINE_RULE(KUNPCKDQ, translate_logic, join, 2, 8),
};

HOTLINE_FAMILY(mask, rules);
