/* Jumps, calls and returns. None is ever guessed. */
#include "lookahead/translate.h"

static inline hotline_time go(struct hotline_machine *machine, uint64_t target, hotline_time time)
{
    if (!hotline_is_known(time))
        return hotline_stop(machine, HOTLINE_STOP_UNKNOWN_BRANCH);
    machine->target = target;
    return time;
}

static hotline_time jump(struct hotline_machine *machine, const struct hotline_op *op,
                         hotline_time time)
{
    const uint64_t target = hotline_whole(machine, op, 0);
    if (!target && hotline_is_known(time))
        return hotline_stop(machine, HOTLINE_STOP_UNSAFE_MEMORY);
    return go(machine, target, time);
}

static hotline_time jump_if(struct hotline_machine *machine, const struct hotline_op *op,
                            hotline_time time)
{
    const bool is_taken = hotline_holds(machine, op->variant, &time);
    return go(machine, op->immediate & -(uint64_t)is_taken, time);
}

static hotline_time jump_if_zero(struct hotline_machine *machine, const struct hotline_op *op,
                                 hotline_time time)
{
    return go(machine, hotline_get(machine, op, 0) ? 0 : op->immediate, time);
}

static hotline_time call(struct hotline_machine *machine, const struct hotline_op *op,
                         hotline_time time)
{
    if (!hotline_is_known(machine->ready[HOTLINE_RSP]))
        return hotline_stop(machine, HOTLINE_STOP_UNKNOWN_STORE);
    if (!jump(machine, op, time) || !hotline_store(machine, machine->values[HOTLINE_RSP] -= 8, 8,
                                                   machine->block_end, machine->timing.issue))
        return 0;
    return time;
}

static hotline_time go_back(struct hotline_machine *machine, const struct hotline_op *op,
                            hotline_time time)
{
    if (!(time = hotline_load(machine, machine->values[HOTLINE_RSP], 8, HOTLINE_TEMPORARY, time)))
        return 0;
    machine->values[HOTLINE_RSP] += 8 + op->immediate;
    machine->values[HOTLINE_IMMEDIATE] = machine->values[HOTLINE_TEMPORARY];
    return jump(machine, op, time);
}

/* Processors disagree about what an operand-size prefix does to a branch. REX.W overrides it, as
 * in the call for thread-local storage. */
static void begin(struct hotline_translation *translation, enum hotline_ending ending)
{
    const ZydisDecodedInstruction *instruction = &translation->instruction;
    translation->declined =
        instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        (instruction->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE && !instruction->raw.rex.W);
    translation->ending = ending;
}

static bool is_direct(const struct hotline_translation *translation)
{
    return translation->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static enum hotline_slot_id destination(struct hotline_translation *translation)
{
    const enum hotline_slot_id slot = hotline_source(translation, 0);
    if (is_direct(translation)) {
        translation->immediate += translation->next_ip;
        translation->declined |= !translation->immediate;
    }
    return slot;
}

static void translate_jump(struct hotline_translation *translation)
{
    begin(translation, is_direct(translation) ? HOTLINE_ENDS_FORESEEN : HOTLINE_ENDS_PREDICTED);
    hotline_emit_rule(translation, HOTLINE_DISCARD, 8, HOTLINE_SOURCES(destination(translation)));
}

static void translate_call(struct hotline_translation *translation)
{
    translate_jump(translation);
    translation->ending =
        is_direct(translation) ? HOTLINE_ENDS_CALLING : HOTLINE_ENDS_CALLING_INDIRECTLY;
}

static void translate_jump_if(struct hotline_translation *translation)
{
    begin(translation, HOTLINE_ENDS_COMPARED);
    destination(translation);
    hotline_emit_rule(translation, HOTLINE_DISCARD, 8, HOTLINE_SOURCES(HOTLINE_FLAGS));
}

static void translate_jump_if_zero(struct hotline_translation *translation)
{
    begin(translation, HOTLINE_ENDS_PREDICTED);
    destination(translation);
    hotline_emit_rule(translation, HOTLINE_DISCARD, translation->rule->variant,
                      HOTLINE_SOURCES(HOTLINE_RCX));
}

static void translate_return(struct hotline_translation *translation)
{
    begin(translation, HOTLINE_ENDS_RETURNING);
    if (translation->instruction.operand_count_visible)
        translation->immediate = (uint16_t)translation->operands[0].imm.value.u;
    hotline_emit_rule(translation, HOTLINE_DISCARD, 8,
                      HOTLINE_SOURCES(HOTLINE_IMMEDIATE, HOTLINE_RSP));
}

static void translate_system_call(struct hotline_translation *translation)
{
    hotline_emit_stop(translation, HOTLINE_STOP_SYSTEM_CALL);
}

#define JUMP_RULE(name) HOTLINE_RULE(J##name, translate_jump_if, jump_if, 1, HOTLINE_IF_##name),

static const struct hotline_rule rules[] = {
    HOTLINE_RULE(JMP, translate_jump, jump, 1, 0),
    HOTLINE_RULE(CALL, translate_call, call, 1, 0),
    HOTLINE_RULE(RET, translate_return, go_back, 1, 0),
    HOTLINE_RULE(JECXZ, translate_jump_if_zero, jump_if_zero, 1, 4),
    HOTLINE_RULE(JRCXZ, translate_jump_if_zero, jump_if_zero, 1, 8),
    HOTLINE_RULE(SYSCALL, translate_system_call, NULL, 0, 0),
    HOTLINE_CONDITIONS(JUMP_RULE)};

HOTLINE_FAMILY(branch, rules);

HOTLINE_FORMS(branch, HOTLINE_STEP_FORM(jump_if, JUMP_IF), HOTLINE_STEP_FORM(jump, JUMP),
              HOTLINE_STEP_FORM(call, CALL), HOTLINE_STEP_FORM(go_back, RETURN));
