/* Turns one decoded instruction into operations. Each family of instructions has a table of rules
 * in family/. An instruction that no rule takes makes its outputs unknown. */
#ifndef HOTLINE_LOOKAHEAD_TRANSLATE_H
#define HOTLINE_LOOKAHEAD_TRANSLATE_H

#include "lookahead/forms.h"

#include <Zydis/Zydis.h>

#define HOTLINE_OPS_PER_INSTRUCTION 12

struct hotline_translation;
typedef void hotline_translator(struct hotline_translation *translation);

struct hotline_rule {
    hotline_translator *translate;
    hotline_step *run;
    ZydisMnemonic mnemonic;
    uint8_t cycles; /* the latency, apart from any load */
    uint8_t variant;
};

struct hotline_family {
    const struct hotline_rule *rules;
    size_t count;
};

#define HOTLINE_RULE(name, translate, run, cycles, variant)    \
    {                                                          \
        translate, run, ZYDIS_MNEMONIC_##name, cycles, variant \
    }
/* An SSE instruction, and its AVX form. */
#define HOTLINE_SSE_RULE(name, ...) \
    HOTLINE_RULE(name, __VA_ARGS__), HOTLINE_RULE(V##name, __VA_ARGS__)
#define HOTLINE_FAMILY(name, table) \
    const struct hotline_family hotline_family_##name = {table, HOTLINE_COUNT_OF(table)}

/* clang-format off */
#define HOTLINE_FAMILIES(X) \
    X(arithmetic) X(bits) X(branch) X(lanes) X(mask) X(move) X(multiply) X(shift) X(string) \
    X(vector_move) X(vector_scalar)
#define HOTLINE_CONDITIONS(X) \
    X(O) X(NO) X(B) X(NB) X(Z) X(NZ) X(BE) X(NBE) X(S) X(NS) X(P) X(NP) X(L) X(NL) X(LE) X(NLE)
/* clang-format on */

#define HOTLINE_NUMBER_CONDITION(name) HOTLINE_IF_##name,
enum hotline_condition {
    HOTLINE_CONDITIONS(HOTLINE_NUMBER_CONDITION)
};

#define HOTLINE_DECLARE_FAMILY(name) extern const struct hotline_family hotline_family_##name;
HOTLINE_FAMILIES(HOTLINE_DECLARE_FAMILY)

/* How a basic block ends. */
enum __attribute__((packed)) hotline_ending {
    HOTLINE_GOES_ON,
    HOTLINE_ENDS_FORESEEN, /* a direct jump, or a stop */
    HOTLINE_ENDS_CALLING,
    HOTLINE_ENDS_RETURNING,
    /* The processor has to predict those from here on. */
    HOTLINE_ENDS_PREDICTED,
    HOTLINE_ENDS_CALLING_INDIRECTLY,
    HOTLINE_ENDS_COMPARED, /* a branch on the flags */
};

struct hotline_translation {
    ZydisDecodedInstruction instruction;
    /* Without AVX-512's mask. The visible ones come first. */
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint64_t next_ip;
    const struct hotline_rule *rule;
    enum hotline_slot_id mask; /* HOTLINE_ZERO if there is none, or it has been dealt with */
    uint64_t immediate;        /* for the next operations */
    uint8_t temporaries;
    bool declined; /* the rule does not cover this form; whatever it emitted is dropped */
    enum hotline_ending ending;
    size_t op_count;
    struct hotline_op ops[HOTLINE_OPS_PER_INSTRUCTION];
};

/* Once a process. False if Zydis is not the version that this was built for. */
bool hotline_translate_init(void);

/* Some rules run the instruction itself, or its SSE form. A program may be about to try one that
 * the processor lacks, to see whether it gets SIGILL. */
HOTLINE_SIGNAL_SAFE bool hotline_processor_has(const ZydisDecodedInstruction *instruction);

/* False if the bytes are no whole instruction. */
HOTLINE_SIGNAL_SAFE bool hotline_translate(struct hotline_translation *translation, uint64_t ip,
                                           const uint8_t *code, size_t size);

/* The rest is for the rules, and declines whatever it cannot do. */

static inline unsigned hotline_operand_size(const struct hotline_translation *translation,
                                            unsigned operand)
{
    return translation->operands[operand].size / 8U;
}

static inline bool hotline_is_memory(const struct hotline_translation *translation,
                                     unsigned operand)
{
    return translation->operands[operand].type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static inline bool hotline_are_one_register(const struct hotline_translation *translation,
                                            unsigned first, unsigned second)
{
    const ZydisDecodedOperand *a = &translation->operands[first],
                              *b = &translation->operands[second];
    return a->type == ZYDIS_OPERAND_TYPE_REGISTER && b->type == a->type &&
           a->reg.value == b->reg.value;
}

struct hotline_operands {
    enum hotline_slot_id slots[3];
};
#define HOTLINE_SOURCES_(a, b, c, ...) ((struct hotline_operands){{a, b, c}})
#define HOTLINE_SOURCES(...) HOTLINE_SOURCES_(__VA_ARGS__, HOTLINE_ZERO, HOTLINE_ZERO, HOTLINE_ZERO)

/* Appends an operation that takes no time. */
HOTLINE_SIGNAL_SAFE struct hotline_op *hotline_emit(struct hotline_translation *translation,
                                                    hotline_step *run, enum hotline_slot_id result,
                                                    unsigned size, struct hotline_operands sources);

/* Appends the rule's own, with its latency and variant. */
HOTLINE_SIGNAL_SAFE struct hotline_op *hotline_emit_rule(struct hotline_translation *translation,
                                                         enum hotline_slot_id result, unsigned size,
                                                         struct hotline_operands sources);

/* Appends one for hotline_address. */
HOTLINE_SIGNAL_SAFE struct hotline_op *hotline_emit_access(struct hotline_translation *translation,
                                                           hotline_step *run, unsigned operand,
                                                           enum hotline_slot_id result,
                                                           enum hotline_slot_id stored);

HOTLINE_SIGNAL_SAFE void hotline_emit_stop(struct hotline_translation *translation,
                                           enum hotline_stop why);

/* HOTLINE_DISCARD for a register that is not modelled. */
HOTLINE_SIGNAL_SAFE enum hotline_slot_id hotline_slot_of(ZydisRegister name);

HOTLINE_SIGNAL_SAFE enum hotline_slot_id hotline_temporary(struct hotline_translation *translation);

/* A slot with the value of an integer or mask operand, wherever that is. */
HOTLINE_SIGNAL_SAFE enum hotline_slot_id hotline_source(struct hotline_translation *translation,
                                                        unsigned operand);

/* A slot for its new value, and then what moves that to where it belongs. */
HOTLINE_SIGNAL_SAFE enum hotline_slot_id hotline_target(struct hotline_translation *translation,
                                                        unsigned operand);
HOTLINE_SIGNAL_SAFE void hotline_commit(struct hotline_translation *translation, unsigned operand,
                                        enum hotline_slot_id value);

/* The first operand gets the rule's result. */
HOTLINE_SIGNAL_SAFE void hotline_emit_result(struct hotline_translation *translation,
                                             struct hotline_operands sources);

/* Translators that many rules share. The rule's sources are all the visible operands, or all but
 * the first. */
HOTLINE_SIGNAL_SAFE hotline_translator hotline_update_first, hotline_set_first, hotline_only_flags;

HOTLINE_SIGNAL_SAFE hotline_translator hotline_translate_unmodelled;

HOTLINE_SIGNAL_SAFE hotline_step hotline_step_move, hotline_step_load, hotline_step_store,
    hotline_step_load_vector;

#endif
