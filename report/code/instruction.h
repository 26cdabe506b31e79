/* One machine instruction, in terms that hold on every processor. */
#ifndef HOTLINE_CODE_INSTRUCTION_H
#define HOTLINE_CODE_INSTRUCTION_H

#include "format/records.h"

enum hotline_flow {
    HOTLINE_FLOW_NEXT,
    HOTLINE_FLOW_CONDITIONAL,
    HOTLINE_FLOW_JUMP,
    HOTLINE_FLOW_CALL,
    HOTLINE_FLOW_RETURN,
    HOTLINE_FLOW_TRAP,
};

struct hotline_instruction {
    uint64_t elf_vaddr;
    struct hotline_bytes bytes;
    enum hotline_flow flow;
    bool has_target; /* false for an indirect jump or call */
    uint64_t target; /* an ELF address */
    bool loads;
    bool stores;
    bool is_nop;
    bool repeats; /* an interrupt can stop it half done, as with x86's rep prefix */
};

/* An instruction set. */
struct hotline_isa {
    /* Reads the instruction that `bytes` start with, and borrows them. False if it is invalid. */
    bool (*decode)(struct hotline_bytes bytes, uint64_t elf_vaddr,
                   struct hotline_instruction *instruction);
    /* Assembly text, for the caller to free. */
    char *(*format)(const struct hotline_instruction *instruction);
};

extern const struct hotline_isa hotline_isa_x86_64;
/* Classifies instructions, but formats them only as `.inst` words. */
extern const struct hotline_isa hotline_isa_arm64;

#endif
