/* An instruction that has no rule: all that Zydis says it writes becomes unknown. If that may not
 * be all that it changes, the burst stops. */
#include "lookahead/vector.h"

#define TYPICAL_CYCLES 4

static hotline_time spoil_slot(struct hotline_machine *machine, const struct hotline_op *op,
                               hotline_time time)
{
    machine->ready[op->result] = HOTLINE_NEVER;
    return time;
}

static hotline_time spoil_memory(struct hotline_machine *machine, const struct hotline_op *op,
                                 hotline_time time)
{
    if (!hotline_is_known(time))
        return hotline_stop(machine, HOTLINE_STOP_UNKNOWN_STORE);
    const bool spoilt =
        hotline_memory_spoil(&machine->memory, hotline_address(machine, op), op->size);
    return hotline_accessed(machine, spoilt ? time : 0);
}

/* Unknown values have no times, so their work is charged to the front end. */
static hotline_time take_time(struct hotline_machine *machine, const struct hotline_op *op,
                              hotline_time time)
{
    (void)op;
    machine->timing.issue += TYPICAL_CYCLES * HOTLINE_CYCLE / 2;
    return time;
}

/* Extensions that compute, and do nothing else. */
static bool only_computes(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_RDTSC:
    case ZYDIS_MNEMONIC_RDTSCP:
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_XGETBV:
    case ZYDIS_MNEMONIC_LAHF:
    case ZYDIS_MNEMONIC_SAHF:
        return true;
    /* These change settings that others depend on. */
    case ZYDIS_MNEMONIC_LDMXCSR:
    case ZYDIS_MNEMONIC_VLDMXCSR:
    case ZYDIS_MNEMONIC_FXRSTOR:
    case ZYDIS_MNEMONIC_FXRSTOR64:
    /* These may write beyond their operand. */
    case ZYDIS_MNEMONIC_BTC:
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTS:
        return false;
    default:
        break;
    }
    /* clang-format off */
    static const ZydisInstructionCategory harmless[] = {
        ZYDIS_CATEGORY_ADOX_ADCX, ZYDIS_CATEGORY_AES, ZYDIS_CATEGORY_AVX, ZYDIS_CATEGORY_AVX2,
        ZYDIS_CATEGORY_AVX2GATHER, ZYDIS_CATEGORY_AVX512, ZYDIS_CATEGORY_AVX512_BITALG,
        ZYDIS_CATEGORY_AVX512_VBMI, ZYDIS_CATEGORY_BINARY, ZYDIS_CATEGORY_BITBYTE,
        ZYDIS_CATEGORY_BLEND, ZYDIS_CATEGORY_BMI1, ZYDIS_CATEGORY_BMI2, ZYDIS_CATEGORY_BROADCAST,
        ZYDIS_CATEGORY_COMPRESS, ZYDIS_CATEGORY_CONFLICT, ZYDIS_CATEGORY_CONVERT,
        ZYDIS_CATEGORY_DATAXFER, ZYDIS_CATEGORY_EXPAND, ZYDIS_CATEGORY_FCMOV, ZYDIS_CATEGORY_GATHER,
        ZYDIS_CATEGORY_GFNI, ZYDIS_CATEGORY_IFMA, ZYDIS_CATEGORY_KMASK, ZYDIS_CATEGORY_LOGICAL,
        ZYDIS_CATEGORY_LOGICAL_FP, ZYDIS_CATEGORY_MMX, ZYDIS_CATEGORY_PCLMULQDQ,
        ZYDIS_CATEGORY_RDPID, ZYDIS_CATEGORY_RDRAND, ZYDIS_CATEGORY_RDSEED, ZYDIS_CATEGORY_ROTATE,
        ZYDIS_CATEGORY_SEMAPHORE, ZYDIS_CATEGORY_SHA, ZYDIS_CATEGORY_SHIFT, ZYDIS_CATEGORY_SSE,
        ZYDIS_CATEGORY_STTNI, ZYDIS_CATEGORY_VAES, ZYDIS_CATEGORY_VBMI2, ZYDIS_CATEGORY_VFMA,
        ZYDIS_CATEGORY_VPCLMULQDQ, ZYDIS_CATEGORY_X87_ALU,
    };
    /* clang-format on */
    for (size_t i = 0; i < HOTLINE_COUNT_OF(harmless); i++)
        if (instruction->meta.category == harmless[i])
            return !(instruction->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED);
    return false;
}

static bool changes_x87_control(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_FLDCW || mnemonic == ZYDIS_MNEMONIC_FLDENV ||
           mnemonic == ZYDIS_MNEMONIC_FNSTENV || mnemonic == ZYDIS_MNEMONIC_FNINIT ||
           mnemonic == ZYDIS_MNEMONIC_FNSAVE || mnemonic == ZYDIS_MNEMONIC_FRSTOR;
}

/* No modelled instruction reads these. */
static bool is_ignored(ZydisRegister name)
{
    return (name >= ZYDIS_REGISTER_ST0 && name <= ZYDIS_REGISTER_MM7) ||
           name == ZYDIS_REGISTER_MXCSR;
}

static void spoil(struct hotline_translation *translation, enum hotline_slot_id slot)
{
    hotline_emit(translation, spoil_slot, slot, 8, HOTLINE_SOURCES(HOTLINE_ZERO));
}

static void spoil_register(struct hotline_translation *translation, ZydisRegister name)
{
    if (name >= ZYDIS_REGISTER_FLAGS && name <= ZYDIS_REGISTER_RFLAGS)
        spoil(translation, HOTLINE_FLAGS);
    else if (hotline_slot_of(name) != HOTLINE_DISCARD)
        spoil(translation, hotline_slot_of(name));
    else
        translation->declined |= !is_ignored(name);
}

void hotline_translate_unmodelled(struct hotline_translation *translation)
{
    const ZydisDecodedInstruction *instruction = &translation->instruction;
    translation->declined = !only_computes(instruction);
    /* Memory first, while the registers of its address are still known. */
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        if (!hotline_is_memory(translation, i) ||
            !(translation->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        translation->declined |= hotline_operand_size(translation, i) - 1 >= UINT8_MAX;
        hotline_emit_access(translation, spoil_memory, i, HOTLINE_DISCARD, HOTLINE_ZERO);
    }
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const ZydisDecodedOperand *operand = &translation->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            spoil_register(translation, operand->reg.value);
    }
    /* Zydis lists the flags of ADCX and ADOX as only read. */
    if (instruction->meta.category == ZYDIS_CATEGORY_ADOX_ADCX)
        spoil(translation, HOTLINE_FLAGS);
    if (hotline_is_floating(translation))
        spoil(translation, HOTLINE_MXCSR);
    if (changes_x87_control(instruction->mnemonic))
        spoil(translation, HOTLINE_X87_CONTROL);
    hotline_emit(translation, take_time, HOTLINE_DISCARD, 8, HOTLINE_SOURCES(HOTLINE_ZERO));
}
