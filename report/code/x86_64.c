#include "code/instruction.h"

#include <Zydis/Zydis.h>
#include <glib.h>

#define MOST_TEXT_BYTES 256

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool run_decoder(struct hotline_bytes bytes, struct decoded *decoded)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.data, bytes.size,
                                               &decoded->instruction, decoded->operands));
}

static enum hotline_flow flow_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return HOTLINE_FLOW_CONDITIONAL;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return HOTLINE_FLOW_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return HOTLINE_FLOW_CALL;
    case ZYDIS_CATEGORY_RET:
        return HOTLINE_FLOW_RETURN;
    default:
        return instruction->mnemonic == ZYDIS_MNEMONIC_UD2 ||
                       instruction->mnemonic == ZYDIS_MNEMONIC_HLT ||
                       instruction->mnemonic == ZYDIS_MNEMONIC_INT3
                   ? HOTLINE_FLOW_TRAP
                   : HOTLINE_FLOW_NEXT;
    }
}

/* lea and the long forms of nop have a memory operand that they do not touch. */
static bool touches_memory(const struct hotline_instruction *instruction,
                           const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !instruction->is_nop &&
           (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM ||
            operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB);
}

static bool decode(struct hotline_bytes bytes, uint64_t elf_vaddr,
                   struct hotline_instruction *instruction)
{
    struct decoded decoded;
    if (!run_decoder(bytes, &decoded))
        return false;
    const ZydisDecodedInstruction *found = &decoded.instruction;
    *instruction = (struct hotline_instruction){
        .elf_vaddr = elf_vaddr,
        .bytes = {bytes.data, found->length},
        .flow = flow_of(found),
        .is_nop = found->mnemonic == ZYDIS_MNEMONIC_NOP,
        .repeats = (found->attributes &
                    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0,
    };
    for (size_t i = 0; i < found->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        if (touches_memory(instruction, operand)) {
            instruction->loads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
            instruction->stores |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
            instruction->has_target = true;
            instruction->target = elf_vaddr + found->length + operand->imm.value.u;
        }
    }
    return true;
}

static char *format(const struct hotline_instruction *instruction)
{
    struct decoded decoded;
    ZydisFormatter formatter;
    char text[MOST_TEXT_BYTES];
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              ZYDIS_PADDING_DISABLED);
    const bool formatted = run_decoder(instruction->bytes, &decoded) &&
                           ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
                               &formatter, &decoded.instruction, decoded.operands,
                               decoded.instruction.operand_count_visible, text, sizeof text,
                               instruction->elf_vaddr, NULL));
    return g_strdup(formatted ? text : "(bad)");
}

const struct hotline_isa hotline_isa_x86_64 = {decode, format};
