/* Moves between general registers, memory and the stack. */
#include "lookahead/translate.h"

/* Their variant is the source's size. */
static hotline_time zero_extend(struct hotline_machine *machine, const struct hotline_op *op,
                                hotline_time time)
{
    return hotline_put(machine, op, hotline_whole(machine, op, 0) & hotline_mask_of(op->variant),
                       time);
}

static hotline_time sign_extend(struct hotline_machine *machine, const struct hotline_op *op,
                                hotline_time time)
{
    const int64_t value = hotline_signed(hotline_whole(machine, op, 0), op->variant);
    return hotline_put(machine, op, (uint64_t)value, time);
}

static hotline_time copy_sign(struct hotline_machine *machine, const struct hotline_op *op,
                              hotline_time time)
{
    const int64_t value = hotline_signed(hotline_whole(machine, op, 0), op->size);
    return hotline_put(machine, op, (uint64_t)(value >> 63), time);
}

static hotline_time swap_bytes(struct hotline_machine *machine, const struct hotline_op *op,
                               hotline_time time)
{
    const uint64_t swapped = __builtin_bswap64(hotline_whole(machine, op, 0));
    return hotline_put(machine, op, swapped >> (64 - 8 * op->size), time);
}

static hotline_time load_address(struct hotline_machine *machine, const struct hotline_op *op,
                                 hotline_time time)
{
    return hotline_put(machine, op, hotline_address(machine, op), time);
}

static hotline_time move_if(struct hotline_machine *machine, const struct hotline_op *op,
                            hotline_time time)
{
    const bool moves = hotline_holds(machine, op->variant, &time);
    return hotline_put(machine, op, hotline_whole(machine, op, moves), time);
}

static hotline_time set_if(struct hotline_machine *machine, const struct hotline_op *op,
                           hotline_time time)
{
    const bool holds = hotline_holds(machine, op->variant, &time);
    return hotline_put(machine, op, holds, time);
}

HOTLINE_SPECIALIZE(zero_extend)
HOTLINE_SPECIALIZE(sign_extend)
HOTLINE_SPECIALIZE(load_address)
HOTLINE_SPECIALIZE(move_if)

static hotline_time push(struct hotline_machine *machine, const struct hotline_op *op,
                         hotline_time time)
{
    if (!hotline_is_known(machine->ready[HOTLINE_RSP]))
        return hotline_stop(machine, HOTLINE_STOP_UNKNOWN_STORE);
    const uint64_t value = hotline_whole(machine, op, 0);
    return hotline_store(machine, machine->values[HOTLINE_RSP] -= 8, 8, value, time);
}

static hotline_time pop(struct hotline_machine *machine, const struct hotline_op *op,
                        hotline_time time)
{
    const uint64_t address = machine->values[HOTLINE_RSP];
    machine->values[HOTLINE_RSP] += 8;
    return hotline_load(machine, address, 8, op->result, time);
}

static hotline_time prefetch(struct hotline_machine *machine, const struct hotline_op *op,
                             hotline_time time)
{
    if (hotline_is_known(time))
        hotline_memory_prefetch(&machine->memory, hotline_address(machine, op), time);
    return time;
}

static void translate_move(struct hotline_translation *translation)
{
    const enum hotline_slot_id value = hotline_source(translation, 1);
    /* A load can go straight to its register. */
    if (hotline_is_memory(translation, 1) && hotline_operand_size(translation, 0) >= 4)
        translation->ops[translation->op_count - 1].result = hotline_target(translation, 0);
    else if (hotline_are_one_register(translation, 0, 1))
        hotline_emit_result(translation, HOTLINE_SOURCES(value));
    else
        hotline_commit(translation, 0, value);
}

static void translate_extend(struct hotline_translation *translation)
{
    const enum hotline_slot_id value = hotline_source(translation, 1);
    hotline_emit_rule(translation, hotline_target(translation, 0),
                      hotline_operand_size(translation, 0), HOTLINE_SOURCES(value))
        ->variant = (uint8_t)hotline_operand_size(translation, 1);
}

static void translate_zero_extend(struct hotline_translation *translation)
{
    const bool is_load =
        hotline_is_memory(translation, 1) && hotline_operand_size(translation, 0) >= 4;
    (is_load ? translate_move : translate_extend)(translation);
}

static void translate_extend_accumulator(struct hotline_translation *translation)
{
    hotline_emit_rule(translation, HOTLINE_RAX, 2U * translation->rule->variant,
                      HOTLINE_SOURCES(HOTLINE_RAX));
}

static void translate_copy_sign(struct hotline_translation *translation)
{
    hotline_emit_rule(translation, HOTLINE_RDX, translation->rule->variant,
                      HOTLINE_SOURCES(HOTLINE_RAX));
}

static void translate_swap_bytes(struct hotline_translation *translation)
{
    translation->declined = hotline_operand_size(translation, 0) < 4; /* it is undefined */
    hotline_update_first(translation);
}

static void translate_load_address(struct hotline_translation *translation)
{
    hotline_emit_access(translation, sized_load_address, 1, hotline_target(translation, 0),
                        HOTLINE_ZERO)
        ->latency = HOTLINE_CYCLE;
}

static void translate_move_if(struct hotline_translation *translation)
{
    const enum hotline_slot_id value = hotline_source(translation, 1);
    hotline_emit_result(translation,
                        HOTLINE_SOURCES(hotline_source(translation, 0), value, HOTLINE_FLAGS));
}

static void translate_set_if(struct hotline_translation *translation)
{
    hotline_emit_result(translation, HOTLINE_SOURCES(HOTLINE_FLAGS));
}

/* Memory is the first operand, and is written before its address can change. */
static void translate_exchange(struct hotline_translation *translation)
{
    const enum hotline_slot_id first = hotline_temporary(translation);
    translation->declined = hotline_is_memory(translation, 1);
    hotline_emit(translation, hotline_step_move, first, 8,
                 HOTLINE_SOURCES(hotline_source(translation, 0)));
    if (!hotline_are_one_register(translation, 0, 1))
        hotline_commit(translation, 0, hotline_source(translation, 1));
    hotline_commit(translation, 1, first);
}

static void translate_push(struct hotline_translation *translation)
{
    translation->declined = translation->instruction.operand_width != 64;
    hotline_emit_rule(translation, HOTLINE_DISCARD, 8,
                      HOTLINE_SOURCES(hotline_source(translation, 0)));
}

static void translate_pop(struct hotline_translation *translation)
{
    translation->declined = translation->instruction.operand_width != 64;
    hotline_emit_result(translation, HOTLINE_SOURCES(HOTLINE_RSP));
}

static void translate_leave(struct hotline_translation *translation)
{
    translation->declined = translation->instruction.operand_width != 64;
    hotline_emit(translation, hotline_step_move, HOTLINE_RSP, 8, HOTLINE_SOURCES(HOTLINE_RBP));
    hotline_emit_rule(translation, HOTLINE_RBP, 8, HOTLINE_SOURCES(HOTLINE_RSP));
}

static void translate_prefetch(struct hotline_translation *translation)
{
    hotline_emit_access(translation, prefetch, 0, HOTLINE_DISCARD, HOTLINE_ZERO);
}

static void translate_nothing(struct hotline_translation *translation)
{
    (void)translation;
}

#define CONDITIONAL_RULES(name)                                                       \
    HOTLINE_RULE(CMOV##name, translate_move_if, sized_move_if, 1, HOTLINE_IF_##name), \
        HOTLINE_RULE(SET##name, translate_set_if, set_if, 1, HOTLINE_IF_##name),
#define NO_EFFECT(name) HOTLINE_RULE(name, translate_nothing, NULL, 0, 0)

static const struct hotline_rule rules[] = {
    HOTLINE_RULE(MOV, translate_move, hotline_step_move, 0, 0),
    HOTLINE_RULE(MOVNTI, translate_move, hotline_step_move, 0, 0),
    HOTLINE_RULE(MOVZX, translate_zero_extend, sized_zero_extend, 0, 0),
    HOTLINE_RULE(MOVSX, translate_extend, sized_sign_extend, 1, 0),
    HOTLINE_RULE(MOVSXD, translate_extend, sized_sign_extend, 1, 0),
    HOTLINE_RULE(CBW, translate_extend_accumulator, sized_sign_extend, 1, 1),
    HOTLINE_RULE(CWDE, translate_extend_accumulator, sized_sign_extend, 1, 2),
    HOTLINE_RULE(CDQE, translate_extend_accumulator, sized_sign_extend, 1, 4),
    HOTLINE_RULE(CWD, translate_copy_sign, copy_sign, 1, 2),
    HOTLINE_RULE(CDQ, translate_copy_sign, copy_sign, 1, 4),
    HOTLINE_RULE(CQO, translate_copy_sign, copy_sign, 1, 8),
    HOTLINE_RULE(BSWAP, translate_swap_bytes, swap_bytes, 1, 0),
    HOTLINE_RULE(MOVBE, hotline_set_first, swap_bytes, 1, 0),
    HOTLINE_RULE(LEA, translate_load_address, NULL, 0, 0),
    HOTLINE_RULE(XCHG, translate_exchange, NULL, 0, 0),
    HOTLINE_RULE(PUSH, translate_push, push, 0, 0),
    HOTLINE_RULE(POP, translate_pop, pop, 0, 0),
    HOTLINE_RULE(LEAVE, translate_leave, pop, 0, 0),
    NO_EFFECT(NOP),
    NO_EFFECT(ENDBR64),
    NO_EFFECT(CLD), /* a burst never runs with the flag set */
    NO_EFFECT(LFENCE),
    NO_EFFECT(MFENCE),
    NO_EFFECT(SFENCE),
    HOTLINE_RULE(PREFETCHT0, translate_prefetch, NULL, 0, 0),
    HOTLINE_RULE(PREFETCHT1, translate_prefetch, NULL, 0, 0),
    HOTLINE_RULE(PREFETCHT2, translate_prefetch, NULL, 0, 0),
    HOTLINE_RULE(PREFETCHNTA, translate_prefetch, NULL, 0, 0),
    HOTLINE_RULE(PREFETCHW, translate_prefetch, NULL, 0, 0),
    HOTLINE_CONDITIONS(CONDITIONAL_RULES)};

HOTLINE_FAMILY(move, rules);

HOTLINE_FORMS(move, HOTLINE_SIZED_STEP_FORM(sized_load_address, ADDRESS),
              HOTLINE_SIZED_STEP_FORM(sized_zero_extend, ZERO_EXTEND),
              HOTLINE_SIZED_STEP_FORM(sized_sign_extend, SIGN_EXTEND),
              HOTLINE_SIZED_STEP_FORM(sized_move_if, MOVE_IF), HOTLINE_STEP_FORM(push, PUSH),
              HOTLINE_STEP_FORM(pop, POP), HOTLINE_STEP_FORM(set_if, SET_IF));
