/* Vector instructions that read or write general registers, flags or control words. */
#include "lookahead/family/native.h"
#include "lookahead/vector.h"

#define MXCSR_EXCEPTION_MASKS 0x1f80
#define MXCSR_RESERVED 0xffff0000

static __m128i low_lane(const struct hotline_machine *machine, const struct hotline_op *op,
                        unsigned source)
{
    return _mm_loadu_si128(
        (const __m128i *)&machine->vectors[op->sources[source] - HOTLINE_VECTOR0]);
}

/* Its immediate is the source's width, and its variant the size of an element. */
static hotline_time gather_signs(struct hotline_machine *machine, const struct hotline_op *op,
                                 hotline_time time)
{
    const union hotline_vector *source =
        hotline_vector(machine, op, 0, (unsigned)op->immediate, &time);
    uint64_t signs = 0;
    for (size_t at = op->immediate; at;) {
        at -= HOTLINE_LANE_BYTES;
        const __m128i lane = _mm_loadu_si128((const __m128i *)(source->bytes + at));
        const int bits = op->variant == 1   ? _mm_movemask_epi8(lane)
                         : op->variant == 4 ? _mm_movemask_ps((__m128)lane)
                                            : _mm_movemask_pd((__m128d)lane);
        signs = signs << HOTLINE_LANE_BYTES / op->variant | (unsigned)bits;
    }
    return hotline_put(machine, op, signs, time);
}

static hotline_time test(struct hotline_machine *machine, const struct hotline_op *op,
                         hotline_time time)
{
    const union hotline_vector *a = hotline_vector(machine, op, 0, op->size, &time);
    const union hotline_vector *b = hotline_vector(machine, op, 1, op->size, &time);
    uint64_t in_both = 0, only_in_second = 0;
    for (size_t i = 0; i < op->size / 8U; i++) {
        in_both |= a->qwords[i] & b->qwords[i];
        only_in_second |= ~a->qwords[i] & b->qwords[i];
    }
    return hotline_put_flags(machine, (in_both ? 0 : HOTLINE_ZF) | !only_in_second, time);
}

#define COMPARISON(name)                                                                   \
    static hotline_time name(struct hotline_machine *machine, const struct hotline_op *op, \
                             hotline_time time)                                            \
    {                                                                                      \
        bool carry, zero, parity;                                                          \
        __asm__ volatile(#name " %4, %3"                                                   \
                         : "=@ccc"(carry), "=@ccz"(zero), "=@ccp"(parity)                  \
                         : "x"(low_lane(machine, op, 0)), "x"(low_lane(machine, op, 1)));  \
        hotline_note_exceptions(machine, time);                                            \
        return hotline_put_flags(                                                          \
            machine, carry | (zero ? HOTLINE_ZF : 0U) | (parity ? HOTLINE_PF : 0U), time); \
    }
COMPARISON(comiss)
COMPARISON(comisd)
COMPARISON(ucomiss)
COMPARISON(ucomisd)

#define TO_INTEGER(name)                                                                      \
    static hotline_time name(struct hotline_machine *machine, const struct hotline_op *op,    \
                             hotline_time time)                                               \
    {                                                                                         \
        uint64_t value;                                                                       \
        if (op->size == 8)                                                                    \
            __asm__ volatile(#name " %1, %q0" : "=r"(value) : "x"(low_lane(machine, op, 0))); \
        else                                                                                  \
            __asm__ volatile(#name " %1, %k0" : "=r"(value) : "x"(low_lane(machine, op, 0))); \
        hotline_note_exceptions(machine, time);                                               \
        return hotline_put(machine, op, value, time);                                         \
    }
TO_INTEGER(cvtss2si)
TO_INTEGER(cvtsd2si)
TO_INTEGER(cvttss2si)
TO_INTEGER(cvttsd2si)

/* Its immediate is the integer's size. */
#define FROM_INTEGER(name)                                                                 \
    static hotline_time name(struct hotline_machine *machine, const struct hotline_op *op, \
                             hotline_time time)                                            \
    {                                                                                      \
        __m128i lane = low_lane(machine, op, 0);                                           \
        const int64_t integer =                                                            \
            hotline_signed(hotline_whole(machine, op, 1), (unsigned)op->immediate);        \
        __asm__ volatile(#name "q %1, %0" : "+x"(lane) : "r"(integer));                    \
        union hotline_vector value = {0};                                                  \
        _mm_storeu_si128((__m128i *)value.bytes, lane);                                    \
        hotline_note_exceptions(machine, time);                                            \
        return hotline_put_vector(machine, op, &value, time);                              \
    }
FROM_INTEGER(cvtsi2ss)
FROM_INTEGER(cvtsi2sd)

static hotline_time compare_strings(struct hotline_machine *machine, const struct hotline_op *op,
                                    hotline_time time)
{
    uint64_t entry = op->immediate;
    uint32_t index;
    bool carry, zero, sign, overflow;
    __asm__(HOTLINE_BY_IMMEDIATE(128, "pcmpistri $.Limmediate, %[b], %[a]")
            : "=&c"(index), "=@ccc"(carry), "=@ccz"(zero), "=@ccs"(sign),
              "=@cco"(overflow), [entry] "+&r"(entry)
            : [a] "x"(low_lane(machine, op, 0)), [b] "x"(low_lane(machine, op, 1))
            : "r11");
    hotline_put_flags(machine,
                      carry | (zero ? HOTLINE_ZF : 0U) | (sign ? HOTLINE_SF : 0U) |
                          (overflow ? HOTLINE_OF : 0U),
                      time);
    return hotline_put_in(machine, HOTLINE_RCX, 4, index, time);
}

static hotline_time get_mxcsr(struct hotline_machine *machine, const struct hotline_op *op,
                              hotline_time time)
{
    return hotline_put(machine, op, _mm_getcsr(), time);
}

/* An exception that is not masked would be raised in the handler. */
static hotline_time set_mxcsr(struct hotline_machine *machine, const struct hotline_op *op,
                              hotline_time time)
{
    const uint32_t value = (uint32_t)hotline_whole(machine, op, 0);
    if (!hotline_is_known(time) ||
        (value & (MXCSR_RESERVED | MXCSR_EXCEPTION_MASKS)) != MXCSR_EXCEPTION_MASKS)
        return hotline_stop(machine, HOTLINE_STOP_UNSUPPORTED);
    _mm_setcsr(value);
    return machine->ready[HOTLINE_MXCSR] = time;
}

static void translate_signs(struct hotline_translation *translation)
{
    translation->declined = !hotline_is_vector(translation, 1);
    translation->immediate = hotline_vector_width(translation, 1);
    hotline_emit_result(translation, HOTLINE_SOURCES(hotline_vector_source(translation, 1)));
}

static void translate_comparison(struct hotline_translation *translation)
{
    hotline_last_operand(translation);
    const enum hotline_slot_id a = hotline_vector_source(translation, 0);
    hotline_emit_rule(translation, HOTLINE_DISCARD, hotline_vector_width(translation, 0),
                      HOTLINE_SOURCES(a, hotline_vector_source(translation, 1)));
}

static void translate_to_integer(struct hotline_translation *translation)
{
    hotline_emit_result(translation, HOTLINE_SOURCES(hotline_vector_source(translation, 1)));
}

static void translate_from_integer(struct hotline_translation *translation)
{
    const unsigned last = hotline_last_operand(translation);
    const enum hotline_slot_id integer = hotline_source(translation, last);
    translation->immediate = hotline_operand_size(translation, last);
    hotline_emit_vector_result(
        translation, HOTLINE_SOURCES(hotline_vector_source(translation, last - 1), integer), 0);
}

/* The variant is the control word's slot. */
static void translate_get_control(struct hotline_translation *translation)
{
    hotline_emit_result(translation, HOTLINE_SOURCES(translation->rule->variant));
}

#define TO_INTEGER_RULE(name, step) HOTLINE_SSE_RULE(name, translate_to_integer, step, 6, 0)

static const struct hotline_rule rules[] = {
    HOTLINE_SSE_RULE(PMOVMSKB, translate_signs, gather_signs, 3, 1),
    HOTLINE_SSE_RULE(MOVMSKPS, translate_signs, gather_signs, 3, 4),
    HOTLINE_SSE_RULE(MOVMSKPD, translate_signs, gather_signs, 3, 8),
    HOTLINE_SSE_RULE(PTEST, translate_comparison, test, 4, 0),
    HOTLINE_SSE_RULE(COMISS, translate_comparison, comiss, 4, 0),
    HOTLINE_SSE_RULE(COMISD, translate_comparison, comisd, 4, 0),
    HOTLINE_SSE_RULE(UCOMISS, translate_comparison, ucomiss, 4, 0),
    HOTLINE_SSE_RULE(UCOMISD, translate_comparison, ucomisd, 4, 0),
    HOTLINE_SSE_RULE(PCMPISTRI, translate_comparison, compare_strings, 10, 0),
    TO_INTEGER_RULE(CVTSS2SI, cvtss2si),
    TO_INTEGER_RULE(CVTSD2SI, cvtsd2si),
    TO_INTEGER_RULE(CVTTSS2SI, cvttss2si),
    TO_INTEGER_RULE(CVTTSD2SI, cvttsd2si),
    HOTLINE_SSE_RULE(CVTSI2SS, translate_from_integer, cvtsi2ss, 5, 0),
    HOTLINE_SSE_RULE(CVTSI2SD, translate_from_integer, cvtsi2sd, 5, 0),
    HOTLINE_SSE_RULE(STMXCSR, translate_get_control, get_mxcsr, 4, HOTLINE_MXCSR),
    HOTLINE_SSE_RULE(LDMXCSR, hotline_only_flags, set_mxcsr, 4, 0),
    HOTLINE_RULE(FNSTCW, translate_get_control, hotline_step_move, 4, HOTLINE_X87_CONTROL),
};

HOTLINE_FAMILY(vector_scalar, rules);
