/* Brings integer operands into slots, and results back to where they belong. */
#include "lookahead/translate.h"

__attribute__((noinline)) hotline_time hotline_load_slowly(struct hotline_machine *machine,
                                                           enum hotline_slot_id result,
                                                           hotline_time time, uint64_t address,
                                                           unsigned size)
{
    uint64_t value = 0;
    if (hotline_is_known(time))
        time = hotline_memory_read(&machine->memory, address, &value, size, time);
    return time ? hotline_put_in(machine, result, sizeof value, value, time)
                : hotline_accessed(machine, 0);
}

__attribute__((noinline)) hotline_time hotline_store_slowly(struct hotline_machine *machine,
                                                            uint64_t value, hotline_time time,
                                                            uint64_t address, unsigned size)
{
    return hotline_accessed(machine,
                            hotline_memory_write(&machine->memory, address, &value, size, time));
}

static inline hotline_time move(struct hotline_machine *machine, const struct hotline_op *op,
                                hotline_time time, unsigned size)
{
    return hotline_put_in(machine, op->result, size, hotline_whole(machine, op, 0), time);
}
HOTLINE_SIZED_STEP(extern, hotline_step_move, move)

static inline hotline_time load(struct hotline_machine *machine, const struct hotline_op *op,
                                hotline_time time, unsigned size)
{
    return hotline_load(machine, hotline_address(machine, op), size, op->result, time);
}
HOTLINE_SIZED_STEP(extern, hotline_step_load, load)

static inline hotline_time store(struct hotline_machine *machine, const struct hotline_op *op,
                                 hotline_time time, unsigned size)
{
    if (!hotline_is_known(time) && !hotline_address_is_known(machine, op))
        return hotline_stop(machine, HOTLINE_STOP_UNKNOWN_STORE);
    return hotline_store(machine, hotline_address(machine, op), size, hotline_whole(machine, op, 2),
                         time);
}
HOTLINE_SIZED_STEP(extern, hotline_step_store, store)

static hotline_time stop(struct hotline_machine *machine, const struct hotline_op *op,
                         hotline_time time)
{
    (void)time;
    return hotline_stop(machine, (enum hotline_stop)op->variant);
}

static hotline_time add(struct hotline_machine *machine, const struct hotline_op *op,
                        hotline_time time)
{
    return hotline_put(machine, op, hotline_whole(machine, op, 0) + hotline_whole(machine, op, 1),
                       time);
}

static hotline_time get_high_byte(struct hotline_machine *machine, const struct hotline_op *op,
                                  hotline_time time)
{
    return hotline_put(machine, op, hotline_whole(machine, op, 0) >> 8, time);
}

static hotline_time set_high_byte(struct hotline_machine *machine, const struct hotline_op *op,
                                  hotline_time time)
{
    const uint8_t low = (uint8_t)hotline_whole(machine, op, 1);
    return hotline_put(machine, op, hotline_whole(machine, op, 0) << 8 | low, time);
}

static bool is_high_byte(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

enum hotline_slot_id hotline_slot_of(ZydisRegister name)
{
    static const struct {
        ZydisRegister first, last;
        enum hotline_slot_id slot;
    } runs[] = {
        {ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_R15, HOTLINE_RAX},
        {ZYDIS_REGISTER_EAX, ZYDIS_REGISTER_R15D, HOTLINE_RAX},
        {ZYDIS_REGISTER_AX, ZYDIS_REGISTER_R15W, HOTLINE_RAX},
        {ZYDIS_REGISTER_AL, ZYDIS_REGISTER_BL, HOTLINE_RAX},
        {ZYDIS_REGISTER_AH, ZYDIS_REGISTER_BH, HOTLINE_RAX},
        {ZYDIS_REGISTER_SPL, ZYDIS_REGISTER_R15B, HOTLINE_RSP},
        {ZYDIS_REGISTER_XMM0, ZYDIS_REGISTER_XMM31, HOTLINE_VECTOR0},
        {ZYDIS_REGISTER_YMM0, ZYDIS_REGISTER_YMM31, HOTLINE_VECTOR0},
        {ZYDIS_REGISTER_ZMM0, ZYDIS_REGISTER_ZMM31, HOTLINE_VECTOR0},
        {ZYDIS_REGISTER_K0, ZYDIS_REGISTER_K7, HOTLINE_K0},
    };
    for (size_t i = 0; i < HOTLINE_COUNT_OF(runs); i++)
        if (name >= runs[i].first && name <= runs[i].last)
            return (enum hotline_slot_id)(runs[i].slot + (unsigned)(name - runs[i].first));
    return HOTLINE_DISCARD;
}

struct hotline_op *hotline_emit(struct hotline_translation *translation, hotline_step *run,
                                enum hotline_slot_id result, unsigned size,
                                struct hotline_operands sources)
{
    if (translation->op_count == HOTLINE_OPS_PER_INSTRUCTION) {
        translation->declined = true;
        translation->op_count--;
    }
    /* A part of a register is known only if the rest is. */
    if (size < 4 && result < HOTLINE_ZERO && sources.slots[0] != result &&
        sources.slots[1] != result && sources.slots[2] != result) {
        translation->declined |= sources.slots[2] != HOTLINE_ZERO;
        sources.slots[2] = result;
    }
    struct hotline_op *op = &translation->ops[translation->op_count++];
    *op = (struct hotline_op){.run = run,
                              .immediate = translation->immediate,
                              .sources = {sources.slots[0], sources.slots[1], sources.slots[2]},
                              .result = result,
                              .size = (uint8_t)size};
    return op;
}

struct hotline_op *hotline_emit_rule(struct hotline_translation *translation,
                                     enum hotline_slot_id result, unsigned size,
                                     struct hotline_operands sources)
{
    struct hotline_op *op =
        hotline_emit(translation, translation->rule->run, result, size, sources);
    op->latency = (uint8_t)(translation->rule->cycles * HOTLINE_CYCLE);
    op->variant = translation->rule->variant;
    return op;
}

void hotline_emit_stop(struct hotline_translation *translation, enum hotline_stop why)
{
    hotline_emit(translation, stop, HOTLINE_DISCARD, 8, HOTLINE_SOURCES(HOTLINE_ZERO))->variant =
        (uint8_t)why;
    translation->ending = HOTLINE_ENDS_FORESEEN;
}

enum hotline_slot_id hotline_temporary(struct hotline_translation *translation)
{
    translation->declined |= translation->temporaries >= HOTLINE_TEMPORARIES;
    return HOTLINE_TEMPORARY + translation->temporaries++ % HOTLINE_TEMPORARIES;
}

static enum hotline_slot_id scalar_register(struct hotline_translation *translation,
                                            ZydisRegister name)
{
    const enum hotline_slot_id slot = hotline_slot_of(name);
    if (slot != HOTLINE_DISCARD && slot < HOTLINE_VECTOR0)
        return slot;
    translation->declined = true;
    return HOTLINE_DISCARD;
}

struct hotline_op *hotline_emit_access(struct hotline_translation *translation, hotline_step *run,
                                       unsigned operand, enum hotline_slot_id result,
                                       enum hotline_slot_id stored)
{
    const ZydisDecodedOperandMem *memory = &translation->operands[operand].mem;
    const bool is_relative = memory->base == ZYDIS_REGISTER_RIP;
    const bool is_real = memory->type != ZYDIS_MEMOP_TYPE_AGEN;
    enum hotline_slot_id base =
        memory->base && !is_relative ? scalar_register(translation, memory->base) : HOTLINE_ZERO;
    const enum hotline_slot_id index =
        memory->index ? scalar_register(translation, memory->index) : HOTLINE_ZERO;
    translation->declined |= translation->instruction.address_width != 64 ||
                             (is_real && memory->segment == ZYDIS_REGISTER_GS);
    if (is_real && memory->segment == ZYDIS_REGISTER_FS) {
        const enum hotline_slot_id offset = base;
        base = offset == HOTLINE_ZERO ? HOTLINE_FS_BASE : hotline_temporary(translation);
        if (offset != HOTLINE_ZERO)
            hotline_emit(translation, add, base, 8, HOTLINE_SOURCES(HOTLINE_FS_BASE, offset));
    }
    struct hotline_op *op =
        hotline_emit(translation, run, result, hotline_operand_size(translation, is_real * operand),
                     HOTLINE_SOURCES(base, index, stored));
    op->immediate = (uint64_t)memory->disp.value + (is_relative ? translation->next_ip : 0);
    if (run == hotline_step_load || run == hotline_step_load_vector)
        op->role = HOTLINE_ROLE_LOAD;
    else if (is_real && translation->operands[operand].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        op->role = HOTLINE_ROLE_STORE;
    op->is_atomic = translation->instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                    translation->instruction.mnemonic == ZYDIS_MNEMONIC_XCHG;
    op->variant = memory->scale ? (uint8_t)__builtin_ctz(memory->scale) : 0;
    return op;
}

static bool fits_slot(const struct hotline_translation *translation, unsigned operand)
{
    const unsigned size = hotline_operand_size(translation, operand);
    return size == 1 || size == 2 || size == 4 || size == 8;
}

enum hotline_slot_id hotline_source(struct hotline_translation *translation, unsigned operand)
{
    const ZydisDecodedOperand *source = &translation->operands[operand];
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        translation->immediate = source->imm.value.u;
        return HOTLINE_IMMEDIATE;
    }
    const enum hotline_slot_id slot = hotline_target(translation, operand);
    if (source->type == ZYDIS_OPERAND_TYPE_MEMORY)
        hotline_emit_access(translation, hotline_step_load, operand, slot, HOTLINE_ZERO);
    else if (is_high_byte(source->reg.value))
        hotline_emit(translation, get_high_byte, slot, 1,
                     HOTLINE_SOURCES(hotline_slot_of(source->reg.value)));
    return slot;
}

enum hotline_slot_id hotline_target(struct hotline_translation *translation, unsigned operand)
{
    const ZydisDecodedOperand *target = &translation->operands[operand];
    translation->declined |=
        !fits_slot(translation, operand) || target->type == ZYDIS_OPERAND_TYPE_POINTER;
    return target->type == ZYDIS_OPERAND_TYPE_REGISTER && !is_high_byte(target->reg.value)
               ? scalar_register(translation, target->reg.value)
               : hotline_temporary(translation);
}

void hotline_commit(struct hotline_translation *translation, unsigned operand,
                    enum hotline_slot_id value)
{
    const ZydisDecodedOperand *target = &translation->operands[operand];
    const unsigned size = hotline_operand_size(translation, operand);
    translation->declined |= !fits_slot(translation, operand);
    if (target->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        /* A store's own immediate is its displacement. */
        if (value == HOTLINE_IMMEDIATE) {
            value = hotline_temporary(translation);
            hotline_emit(translation, hotline_step_move, value, 8,
                         HOTLINE_SOURCES(HOTLINE_IMMEDIATE));
        }
        hotline_emit_access(translation, hotline_step_store, operand, HOTLINE_DISCARD, value);
        return;
    }
    const enum hotline_slot_id slot = scalar_register(translation, target->reg.value);
    if (is_high_byte(target->reg.value))
        hotline_emit(translation, set_high_byte, slot, 2, HOTLINE_SOURCES(value, slot));
    else if (slot != value)
        hotline_emit(translation, hotline_step_move, slot, size, HOTLINE_SOURCES(value));
}

void hotline_emit_result(struct hotline_translation *translation, struct hotline_operands sources)
{
    const enum hotline_slot_id result = hotline_target(translation, 0);
    hotline_emit_rule(translation, result, hotline_operand_size(translation, 0), sources);
    hotline_commit(translation, 0, result);
}

static struct hotline_operands sources_from(struct hotline_translation *translation, unsigned first)
{
    struct hotline_operands sources = HOTLINE_SOURCES(HOTLINE_ZERO);
    for (unsigned i = first; i < translation->instruction.operand_count_visible; i++)
        sources.slots[i - first] = hotline_source(translation, i);
    return sources;
}

void hotline_update_first(struct hotline_translation *translation)
{
    hotline_emit_result(translation, sources_from(translation, 0));
}

void hotline_set_first(struct hotline_translation *translation)
{
    hotline_emit_result(translation, sources_from(translation, 1));
}

void hotline_only_flags(struct hotline_translation *translation)
{
    hotline_emit_rule(translation, HOTLINE_DISCARD, hotline_operand_size(translation, 0),
                      sources_from(translation, 0));
}

HOTLINE_FORMS(operands, HOTLINE_SIZED_STEP_FORM(hotline_step_load, LOAD),
              HOTLINE_SIZED_STEP_FORM(hotline_step_move, MOVE),
              HOTLINE_SIZED_STEP_FORM(hotline_step_store, STORE));
