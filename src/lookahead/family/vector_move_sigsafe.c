/* Moves of whole vectors and of their parts, also across lanes. */
#include "lookahead/vector.h"

#define CLASSIC_REGISTERS 16

/* The variant of these two is a part's size, and their immediate says which part. */
static hotline_time extract(struct hotline_machine *machine, const struct hotline_op *op,
                            hotline_time time)
{
    const unsigned size = hotline_vector_variant(op), at = (unsigned)op->immediate * size;
    union hotline_vector value = {0};
    memcpy(value.bytes, hotline_vector(machine, op, 0, at + size, &time)->bytes + at, size);
    return hotline_put_vector(machine, op, &value, time);
}

static hotline_time insert(struct hotline_machine *machine, const struct hotline_op *op,
                           hotline_time time)
{
    const unsigned size = hotline_vector_variant(op);
    union hotline_vector value = {0};
    memcpy(value.bytes, hotline_vector(machine, op, 0, op->size, &time), op->size);
    memcpy(value.bytes + op->immediate * size, hotline_vector(machine, op, 1, size, &time), size);
    return hotline_put_vector(machine, op, &value, time);
}

static hotline_time select_lanes(struct hotline_machine *machine, const struct hotline_op *op,
                                 hotline_time time)
{
    union hotline_vector value = {0};
    for (size_t lane = 0; lane < 2; lane++) {
        const unsigned control = op->immediate >> 4 * lane & 15;
        const union hotline_vector *source =
            hotline_vector(machine, op, control >> 1 & 1, op->size, &time);
        if (!(control & 8))
            memcpy(&value.qwords[2 * lane], &source->qwords[2 * (control & 1)], HOTLINE_LANE_BYTES);
    }
    return hotline_put_vector(machine, op, &value, time);
}

static hotline_time permute_qwords(struct hotline_machine *machine, const struct hotline_op *op,
                                   hotline_time time)
{
    const union hotline_vector *source = hotline_vector(machine, op, 0, op->size, &time);
    union hotline_vector value = {0};
    for (unsigned i = 0; i < op->size / 8U; i++)
        value.qwords[i] = source->qwords[(i & ~3U) | (op->immediate >> 2 * (i & 3) & 3)];
    return hotline_put_vector(machine, op, &value, time);
}

static hotline_time permute_dwords(struct hotline_machine *machine, const struct hotline_op *op,
                                   hotline_time time)
{
    const union hotline_vector *indices = hotline_vector(machine, op, 0, op->size, &time);
    const union hotline_vector *source = hotline_vector(machine, op, 1, op->size, &time);
    union hotline_vector value = {0};
    for (unsigned i = 0; i < op->size / 4U; i++)
        value.dwords[i] = source->dwords[indices->dwords[i] & (op->size / 4U - 1)];
    return hotline_put_vector(machine, op, &value, time);
}

static hotline_time zero_upper(struct hotline_machine *machine, const struct hotline_op *op,
                               hotline_time time)
{
    (void)op;
    for (size_t i = 0; i < CLASSIC_REGISTERS; i++) {
        memset(machine->vectors[i].bytes + HOTLINE_LANE_BYTES, 0,
               HOTLINE_VECTOR_BYTES - HOTLINE_LANE_BYTES);
        machine->upper_unknown[i] = false;
    }
    return time;
}

static hotline_time zero_all(struct hotline_machine *machine, const struct hotline_op *op,
                             hotline_time time)
{
    for (size_t i = 0; i < CLASSIC_REGISTERS; i++) {
        memset(machine->vectors[i].bytes, 0, HOTLINE_LANE_BYTES);
        machine->ready[HOTLINE_VECTOR0 + i] = time;
    }
    return zero_upper(machine, op, time);
}

/* The variant is the size of the elements that a mask picks. */
static void translate_move(struct hotline_translation *translation)
{
    hotline_emit_vector_result(translation, HOTLINE_SOURCES(hotline_vector_source(translation, 1)),
                               translation->rule->variant);
}

static void emit_extract(struct hotline_translation *translation, unsigned size)
{
    const enum hotline_slot_id source = hotline_vector_source(translation, 1);
    struct hotline_op *op = hotline_emit_vector_result(translation, HOTLINE_SOURCES(source), 0);
    op->run = extract;
    op->variant = (uint8_t)((op->variant & HOTLINE_LEGACY_SSE) | size);
}

static void translate_low_part(struct hotline_translation *translation)
{
    emit_extract(translation, translation->rule->variant);
}

static void translate_extract(struct hotline_translation *translation)
{
    const unsigned size = translation->rule->variant;
    hotline_last_operand(translation);
    translation->immediate %= HOTLINE_MAX(hotline_vector_width(translation, 1) / size, 1);
    emit_extract(translation, size);
}

static void translate_insert(struct hotline_translation *translation)
{
    const unsigned last = hotline_last_operand(translation);
    const enum hotline_slot_id whole = hotline_vector_source(translation, last - 1);
    const enum hotline_slot_id part = hotline_vector_source(translation, last);
    translation->immediate %=
        HOTLINE_MAX(hotline_vector_width(translation, 0) / translation->rule->variant, 1);
    hotline_emit_vector_result(translation, HOTLINE_SOURCES(whole, part), 0);
}

static void translate_low_half(struct hotline_translation *translation)
{
    (hotline_is_memory(translation, 0) ? translate_low_part : translate_insert)(translation);
}

static void translate_high_half(struct hotline_translation *translation)
{
    translation->immediate = 1;
    translate_low_half(translation);
}

static void translate_scalar(struct hotline_translation *translation)
{
    const bool merges = !hotline_is_memory(translation, 0) && !hotline_is_memory(translation, 1);
    (merges ? translate_insert : translate_low_part)(translation);
}

static void translate_broadcast(struct hotline_translation *translation)
{
    const unsigned size = translation->rule->variant;
    hotline_emit_vector_result(translation, HOTLINE_SOURCES(hotline_vector_source(translation, 1)),
                               size <= 8 ? size : 0);
}

static void translate_two_sources(struct hotline_translation *translation)
{
    hotline_last_operand(translation);
    const enum hotline_slot_id first = hotline_vector_source(translation, 1);
    hotline_emit_vector_result(translation,
                               HOTLINE_SOURCES(first, hotline_vector_source(translation, 2)),
                               translation->rule->variant);
}

/* Only the form with an immediate. */
static void translate_permute_qwords(struct hotline_translation *translation)
{
    translation->declined = hotline_last_operand(translation) != 1;
    translate_move(translation);
}

static void translate_zeroing(struct hotline_translation *translation)
{
    hotline_emit_rule(translation, HOTLINE_DISCARD, 8, HOTLINE_SOURCES(HOTLINE_ZERO));
}

#define MOVE(name, element) HOTLINE_RULE(name, translate_move, hotline_step_move_vector, 0, element)
#define SSE_MOVE(name, element) MOVE(name, element), MOVE(V##name, element)
#define LANES(suffix, size)                                                   \
    HOTLINE_RULE(VEXTRACTF##suffix, translate_extract, extract, 3, size),     \
        HOTLINE_RULE(VEXTRACTI##suffix, translate_extract, extract, 3, size), \
        HOTLINE_RULE(VINSERTF##suffix, translate_insert, insert, 3, size),    \
        HOTLINE_RULE(VINSERTI##suffix, translate_insert, insert, 3, size)
#define ELEMENTS(suffix, size)                                              \
    HOTLINE_SSE_RULE(PEXTR##suffix, translate_extract, extract, 3, size),   \
        HOTLINE_SSE_RULE(PINSR##suffix, translate_insert, insert, 2, size), \
        HOTLINE_RULE(VPBROADCAST##suffix, translate_broadcast, hotline_step_broadcast, 2, size)

static const struct hotline_rule rules[] = {
    SSE_MOVE(MOVAPS, 4),
    SSE_MOVE(MOVUPS, 4),
    SSE_MOVE(MOVAPD, 8),
    SSE_MOVE(MOVUPD, 8),
    SSE_MOVE(MOVDQA, 0),
    SSE_MOVE(MOVDQU, 0),
    SSE_MOVE(LDDQU, 0),
    SSE_MOVE(MOVNTDQ, 0),
    SSE_MOVE(MOVNTDQA, 0),
    SSE_MOVE(MOVNTPS, 0),
    SSE_MOVE(MOVNTPD, 0),
    MOVE(VMOVDQA32, 4),
    MOVE(VMOVDQA64, 8),
    MOVE(VMOVDQU8, 1),
    MOVE(VMOVDQU16, 2),
    MOVE(VMOVDQU32, 4),
    MOVE(VMOVDQU64, 8),
    HOTLINE_SSE_RULE(MOVD, translate_low_part, extract, 2, 4),
    HOTLINE_SSE_RULE(MOVQ, translate_low_part, extract, 2, 8),
    HOTLINE_SSE_RULE(MOVSS, translate_scalar, insert, 1, 4),
    HOTLINE_SSE_RULE(MOVSD, translate_scalar, insert, 1, 8),
    HOTLINE_SSE_RULE(MOVLPS, translate_low_half, insert, 1, 8),
    HOTLINE_SSE_RULE(MOVLPD, translate_low_half, insert, 1, 8),
    HOTLINE_SSE_RULE(MOVHPS, translate_high_half, insert, 1, 8),
    HOTLINE_SSE_RULE(MOVHPD, translate_high_half, insert, 1, 8),
    HOTLINE_SSE_RULE(EXTRACTPS, translate_extract, extract, 3, 4),
    ELEMENTS(B, 1),
    ELEMENTS(W, 2),
    ELEMENTS(D, 4),
    ELEMENTS(Q, 8),
    LANES(128, 16),
    LANES(32X4, 16),
    LANES(64X2, 16),
    LANES(32X8, 32),
    LANES(64X4, 32),
    HOTLINE_RULE(VBROADCASTSS, translate_broadcast, hotline_step_broadcast, 2, 4),
    HOTLINE_RULE(VBROADCASTSD, translate_broadcast, hotline_step_broadcast, 2, 8),
    HOTLINE_RULE(VBROADCASTF128, translate_broadcast, hotline_step_broadcast, 2, 16),
    HOTLINE_RULE(VBROADCASTI128, translate_broadcast, hotline_step_broadcast, 2, 16),
    HOTLINE_RULE(VPERM2F128, translate_two_sources, select_lanes, 3, 0),
    HOTLINE_RULE(VPERM2I128, translate_two_sources, select_lanes, 3, 0),
    HOTLINE_RULE(VPERMD, translate_two_sources, permute_dwords, 4, 4),
    HOTLINE_RULE(VPERMPS, translate_two_sources, permute_dwords, 4, 4),
    HOTLINE_RULE(VPERMQ, translate_permute_qwords, permute_qwords, 4, 8),
    HOTLINE_RULE(VPERMPD, translate_permute_qwords, permute_qwords, 4, 8),
    HOTLINE_RULE(VZEROUPPER, translate_zeroing, zero_upper, 0, 0),
    HOTLINE_RULE(VZEROALL, translate_zeroing, zero_all, 0, 0),
};

HOTLINE_FAMILY(vector_move, rules);

HOTLINE_FORMS(vector_move, HOTLINE_STEP_FORM(extract, EXTRACT));
