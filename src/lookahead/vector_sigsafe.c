/* Brings vector operands into slots, and results back to where they belong. */
#include "lookahead/vector.h"

hotline_time hotline_step_move_vector(struct hotline_machine *machine, const struct hotline_op *op,
                                      hotline_time time)
{
    union hotline_vector value = {0};
    const union hotline_vector *source = hotline_vector(machine, op, 0, op->size, &time);
    for (size_t at = 0; at < op->size; at += HOTLINE_LANE_BYTES)
        memcpy(value.bytes + at, source->bytes + at, HOTLINE_LANE_BYTES);
    return hotline_put_vector(machine, op, &value, time);
}

hotline_time hotline_step_load_vector(struct hotline_machine *machine, const struct hotline_op *op,
                                      hotline_time time)
{
    union hotline_vector value = {0};
    if (hotline_is_known(time))
        time = hotline_memory_read(&machine->memory, hotline_address(machine, op), &value, op->size,
                                   time);
    return time ? hotline_put_vector(machine, op, &value, time) : hotline_accessed(machine, 0);
}

/* Its variant is the size of an element. */
hotline_time hotline_step_broadcast(struct hotline_machine *machine, const struct hotline_op *op,
                                    hotline_time time)
{
    const unsigned size = hotline_vector_variant(op);
    const union hotline_vector *source = hotline_vector(machine, op, 0, size, &time);
    union hotline_vector value = {0};
    for (unsigned i = 0; i < op->size; i++)
        value.bytes[i] = source->bytes[i & (size - 1)];
    return hotline_put_vector(machine, op, &value, time);
}

static hotline_time store(struct hotline_machine *machine, const struct hotline_op *op,
                          hotline_time time)
{
    if (!hotline_address_is_known(machine, op))
        return hotline_stop(machine, HOTLINE_STOP_UNKNOWN_STORE);
    const union hotline_vector *value = hotline_vector(machine, op, 2, op->size, &time);
    return hotline_accessed(machine,
                            hotline_memory_write(&machine->memory, hotline_address(machine, op),
                                                 value, op->size, time));
}

static hotline_time from_scalar(struct hotline_machine *machine, const struct hotline_op *op,
                                hotline_time time)
{
    const union hotline_vector value = {.qwords = {hotline_get(machine, op, 0)}};
    return hotline_put_vector(machine, op, &value, time);
}

static hotline_time to_scalar(struct hotline_machine *machine, const struct hotline_op *op,
                              hotline_time time)
{
    return hotline_put(machine, op, hotline_vector(machine, op, 0, op->size, &time)->qwords[0],
                       time);
}

/* Takes the first source's elements where the third has a bit, and the second's elsewhere. */
static hotline_time apply_mask(struct hotline_machine *machine, const struct hotline_op *op,
                               hotline_time time)
{
    const union hotline_vector *fresh = hotline_vector(machine, op, 0, op->size, &time);
    const union hotline_vector *old = hotline_vector(machine, op, 1, op->size, &time);
    const uint64_t mask = hotline_whole(machine, op, 2);
    union hotline_vector value = {0};
    for (unsigned i = 0; i < op->size; i++)
        value.bytes[i] = (mask >> (i >> op->variant) & 1 ? fresh : old)->bytes[i];
    return hotline_put_vector(machine, op, &value, time);
}

static enum hotline_slot_id vector_temporary(struct hotline_translation *translation)
{
    return hotline_temporary(translation) - HOTLINE_TEMPORARY + HOTLINE_VECTOR_TEMPORARY;
}

unsigned hotline_last_operand(struct hotline_translation *translation)
{
    const unsigned last = translation->instruction.operand_count_visible - 1U;
    if (translation->operands[last].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return last;
    translation->immediate = (uint8_t)translation->operands[last].imm.value.u;
    return last - 1;
}

bool hotline_is_floating(const struct hotline_translation *translation)
{
    const ZydisDecodedInstruction *instruction = &translation->instruction;
    /* Zydis says that these have integer operands. */
    if (instruction->mnemonic == ZYDIS_MNEMONIC_ROUNDSS ||
        instruction->mnemonic == ZYDIS_MNEMONIC_ROUNDSD)
        return true;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        if (translation->operands[i].element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
            translation->operands[i].element_type <= ZYDIS_ELEMENT_TYPE_FLOAT64)
            return instruction->meta.isa_ext != ZYDIS_ISA_EXT_X87;
    return false;
}

unsigned hotline_vector_width(const struct hotline_translation *translation, unsigned operand)
{
    if (!hotline_is_vector(translation, operand))
        return hotline_operand_size(translation, operand);
    const ZydisRegister name = translation->operands[operand].reg.value;
    return name >= ZYDIS_REGISTER_ZMM0 ? 64 : name >= ZYDIS_REGISTER_YMM0 ? 32 : 16;
}

enum hotline_slot_id hotline_vector_source(struct hotline_translation *translation,
                                           unsigned operand)
{
    if (hotline_is_vector(translation, operand))
        return hotline_slot_of(translation->operands[operand].reg.value);
    const enum hotline_slot_id slot = vector_temporary(translation);
    const unsigned size = hotline_operand_size(translation, operand);
    translation->declined |= size - 1 >= HOTLINE_VECTOR_BYTES;
    if (hotline_is_memory(translation, operand))
        hotline_emit_access(translation, hotline_step_load_vector, operand, slot, HOTLINE_ZERO);
    else
        hotline_emit(translation, from_scalar, slot, size,
                     HOTLINE_SOURCES(hotline_source(translation, operand)));
    const ZydisDecodedInstructionAvx *avx = &translation->instruction.avx;
    if (hotline_is_memory(translation, operand) && avx->broadcast.mode && !avx->broadcast.is_static)
        hotline_emit(translation, hotline_step_broadcast, slot, HOTLINE_VECTOR_BYTES,
                     HOTLINE_SOURCES(slot))
            ->variant = (uint8_t)size;
    return slot;
}

static void emit_mask(struct hotline_translation *translation, enum hotline_slot_id result,
                      enum hotline_slot_id value, unsigned element_bytes)
{
    const enum hotline_slot_id old =
        translation->instruction.avx.mask.mode == ZYDIS_MASK_MODE_ZEROING
            ? HOTLINE_VECTOR_ZERO
            : hotline_vector_source(translation, 0);
    hotline_emit(translation, apply_mask, result, hotline_vector_width(translation, 0),
                 HOTLINE_SOURCES(value, old, translation->mask))
        ->variant = (uint8_t)__builtin_ctz(element_bytes);
    translation->mask = HOTLINE_ZERO;
}

struct hotline_op *hotline_emit_vector_result(struct hotline_translation *translation,
                                              struct hotline_operands sources,
                                              unsigned element_bytes)
{
    const bool is_masked = translation->mask != HOTLINE_ZERO && element_bytes;
    const bool is_register = hotline_is_vector(translation, 0);
    const unsigned width = hotline_vector_width(translation, 0);
    const enum hotline_slot_id home =
        is_register ? hotline_vector_source(translation, 0) : vector_temporary(translation);
    const enum hotline_slot_id value = is_masked ? vector_temporary(translation) : home;
    struct hotline_op *op = hotline_emit_rule(translation, value, width, sources);
    op->variant |= is_register && hotline_is_legacy(translation) ? HOTLINE_LEGACY_SSE : 0;
    if (is_masked)
        emit_mask(translation, home, value, element_bytes);
    if (hotline_is_memory(translation, 0))
        hotline_emit_access(translation, store, 0, HOTLINE_DISCARD, home);
    else if (!is_register)
        hotline_emit(translation, to_scalar, hotline_target(translation, 0), HOTLINE_MAX(width, 4),
                     HOTLINE_SOURCES(home));
    return op;
}

HOTLINE_FORMS(vector, HOTLINE_STEP_FORM(hotline_step_move_vector, MOVE_VECTOR),
              HOTLINE_STEP_FORM(hotline_step_load_vector, LOAD_VECTOR),
              HOTLINE_STEP_FORM(store, STORE_VECTOR));
