/* Integer multiplication and division. */
#include "lookahead/translate.h"

enum signedness {
    UNSIGNED,
    SIGNED,
};

static __int128 widened(const struct hotline_machine *machine, const struct hotline_op *op,
                        unsigned source)
{
    if (op->variant == SIGNED)
        return hotline_signed(hotline_whole(machine, op, source), op->size);
    return hotline_get(machine, op, source);
}

static unsigned __int128 product_of(const struct hotline_machine *machine,
                                    const struct hotline_op *op)
{
    return (unsigned __int128)widened(machine, op, 0) * (unsigned __int128)widened(machine, op, 1);
}

static void put_overflow(struct hotline_machine *machine, const struct hotline_op *op,
                         unsigned __int128 product, hotline_time time)
{
    const bool fits = op->variant == SIGNED
                          ? (__int128)product == hotline_signed((uint64_t)product, op->size)
                          : product <= hotline_mask_of(op->size);
    hotline_put_flags(machine,
                      (fits ? 0 : HOTLINE_CF | HOTLINE_OF) |
                          HOTLINE_UNDEFINED(HOTLINE_ZF | HOTLINE_SF | HOTLINE_PF),
                      time);
}

/* In RAX and RDX, or for bytes in AL and AH. */
static hotline_time put_pair(struct hotline_machine *machine, unsigned size, uint64_t low,
                             uint64_t high, hotline_time time)
{
    if (size == 1)
        return hotline_put_in(machine, HOTLINE_RAX, 2, high << 8 | (uint8_t)low, time);
    hotline_put_in(machine, HOTLINE_RDX, size, high, time);
    return hotline_put_in(machine, HOTLINE_RAX, size, low, time);
}

static hotline_time multiply(struct hotline_machine *machine, const struct hotline_op *op,
                             hotline_time time)
{
    const unsigned __int128 product = product_of(machine, op);
    put_overflow(machine, op, product, time);
    return hotline_put(machine, op, (uint64_t)product, time);
}

static hotline_time multiply_wide(struct hotline_machine *machine, const struct hotline_op *op,
                                  hotline_time time)
{
    const unsigned __int128 product = product_of(machine, op);
    put_overflow(machine, op, product, time);
    return put_pair(machine, op->size, (uint64_t)product, (uint64_t)(product >> 8 * op->size),
                    time);
}

/* Its immediate is the slot for the lower half. */
static hotline_time multiply_quietly(struct hotline_machine *machine, const struct hotline_op *op,
                                     hotline_time time)
{
    const unsigned __int128 product = product_of(machine, op);
    hotline_put_in(machine, (enum hotline_slot_id)op->immediate, op->size, (uint64_t)product, time);
    return hotline_put(machine, op, (uint64_t)(product >> 8 * op->size), time);
}

static __int128 dividend_of(const struct hotline_machine *machine, const struct hotline_op *op)
{
    const uint64_t low = machine->values[HOTLINE_RAX];
    const uint64_t high = op->size == 1 ? low >> 8 : machine->values[HOTLINE_RDX];
    const __int128 upper = op->variant == SIGNED ? (__int128)hotline_signed(high, op->size)
                                                 : (__int128)(high & hotline_mask_of(op->size));
    return (__int128)((unsigned __int128)upper << 8 * op->size | (low & hotline_mask_of(op->size)));
}

/* Divides the magnitudes, having checked all that would trap. */
static hotline_time divide(struct hotline_machine *machine, const struct hotline_op *op,
                           hotline_time time)
{
    hotline_put_flags(machine, HOTLINE_UNDEFINED(HOTLINE_ALL_FLAGS), 1);
    if (!hotline_is_known(time))
        return put_pair(machine, op->size, 0, 0, time);
    const __int128 dividend = dividend_of(machine, op), divisor = widened(machine, op, 1);
    const bool is_below_zero = op->variant == SIGNED && dividend < 0;
    const bool signs_differ = is_below_zero != (divisor < 0);
    const unsigned __int128 whole =
        is_below_zero ? -(unsigned __int128)dividend : (unsigned __int128)dividend;
    const uint64_t part = (uint64_t)(divisor < 0 ? -divisor : divisor);
    uint64_t quotient = (uint64_t)whole, remainder = (uint64_t)(whole >> 64);
    if (remainder >= part)
        return hotline_stop(machine, HOTLINE_STOP_UNSUPPORTED);
    __asm__ volatile("divq %2" : "+a"(quotient), "+d"(remainder) : "r"(part) : "cc");
    const uint64_t mask = hotline_mask_of(op->size);
    if (quotient > (op->variant == SIGNED ? mask / 2 + signs_differ : mask))
        return hotline_stop(machine, HOTLINE_STOP_UNSUPPORTED);
    return put_pair(machine, op->size, signs_differ ? -quotient : quotient,
                    is_below_zero ? -remainder : remainder, time);
}

static void translate_wide(struct hotline_translation *translation)
{
    const unsigned size = hotline_operand_size(translation, 0);
    const bool divides = translation->rule->run == divide;
    const bool needs_rdx = size == 2 || (divides && size > 1);
    struct hotline_op *op =
        hotline_emit_rule(translation, HOTLINE_DISCARD, size,
                          HOTLINE_SOURCES(HOTLINE_RAX, hotline_source(translation, 0),
                                          needs_rdx ? HOTLINE_RDX : HOTLINE_ZERO));
    op->run = divides ? divide : multiply_wide;
}

static void translate_signed(struct hotline_translation *translation)
{
    const unsigned operands = translation->instruction.operand_count_visible;
    if (operands == 1)
        translate_wide(translation);
    else if (operands == 2)
        hotline_update_first(translation);
    else
        hotline_set_first(translation);
}

static void translate_quiet(struct hotline_translation *translation)
{
    const enum hotline_slot_id factor = hotline_source(translation, 2);
    translation->immediate = hotline_target(translation, 1);
    hotline_emit_result(translation, HOTLINE_SOURCES(HOTLINE_RDX, factor));
}

static const struct hotline_rule rules[] = {
    HOTLINE_RULE(IMUL, translate_signed, multiply, 3, SIGNED),
    HOTLINE_RULE(MUL, translate_wide, multiply_wide, 3, UNSIGNED),
    HOTLINE_RULE(MULX, translate_quiet, multiply_quietly, 3, UNSIGNED),
    HOTLINE_RULE(DIV, translate_wide, divide, 14, UNSIGNED),
    HOTLINE_RULE(IDIV, translate_wide, divide, 14, SIGNED),
};

HOTLINE_FAMILY(multiply, rules);

HOTLINE_FORMS(multiply, HOTLINE_STEP_FORM(multiply, MULTIPLY));
