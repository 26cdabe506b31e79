/* Single instructions in the interpreter, against the processor. For a longer search, set
 * HOTLINE_TEST_ROUNDS, and CK_TIMEOUT_MULTIPLIER=0. */
#include "runner.h"

#include "../lookahead/random.h"
#include "../lookahead/trial.h"

#include "base/map.h"

#include <stdio.h>
#include <stdlib.h>

#define CANDIDATES 1500000
#define FORM_COUNTERS (1 << 20)
/* Trials of each form. Integer instructions have more special cases. */
#define INTEGER_TRIALS 24
#define VECTOR_TRIALS 8
#define UNMODELLED_TRIALS 2
#define MOST_EXTRA_ROUNDS 20
#define RARE_TRIALS 400

static struct {
    unsigned agreed, illegal;
} results[ZYDIS_MNEMONIC_MAX_VALUE + 1];
static unsigned outcomes[TRIAL_DIFFERED + 1], unmodelled_agreed;

static size_t form_of(const ZydisDecodedInstruction *instruction)
{
    const uint64_t traits[] = {instruction->mnemonic,          instruction->opcode,
                               instruction->meta.isa_set,      instruction->encoding,
                               instruction->operand_width,     instruction->avx.vector_length,
                               instruction->raw.modrm.mod == 3};
    uint64_t hash = 0;
    for (size_t i = 0; i < HOTLINE_COUNT_OF(traits); i++)
        hash = hotline_hash(hash + traits[i]);
    return hash % FORM_COUNTERS;
}

static void try_code(const uint8_t *code, uint8_t *trials)
{
    static struct hotline_translation translation;
    if (!hotline_translate(&translation, HOTLINE_PAGE_BYTES, code, RANDOM_CODE_BYTES))
        return;
    const struct hotline_rule *rule = translation.rule;
    const bool hides_input = one_in(4);
    const enum trial_outcome outcome = trial_run(code, RANDOM_CODE_BYTES, hides_input);
    outcomes[outcome]++;
    if (outcome >= TRIAL_AGREED || one_in(4))
        ++*trials;
    unmodelled_agreed += !rule && outcome == TRIAL_AGREED;
    if (!hides_input) {
        results[translation.instruction.mnemonic].agreed += rule && outcome == TRIAL_AGREED;
        results[translation.instruction.mnemonic].illegal +=
            outcome == TRIAL_ILLEGAL || !hotline_processor_has(&translation.instruction);
    }
}

/* Older processors run these two as BSF and BSR. */
static bool is_decoded_otherwise(ZydisMnemonic mnemonic)
{
    return (mnemonic == ZYDIS_MNEMONIC_TZCNT || mnemonic == ZYDIS_MNEMONIC_LZCNT) &&
           !__builtin_cpu_supports("bmi");
}

static void run_round(const struct hotline_rule *const *rules)
{
    static uint8_t trials[FORM_COUNTERS];
    memset(trials, 0, sizeof trials);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (unsigned i = 0; i < CANDIDATES; i++) {
        uint8_t code[RANDOM_CODE_BYTES];
        random_code(code);
        ZydisDecodedInstruction instruction;
        if (ZYAN_FAILED(
                ZydisDecoderDecodeInstruction(&decoder, NULL, code, sizeof code, &instruction)))
            continue;
        uint8_t *count = &trials[form_of(&instruction)];
        const unsigned wanted = !rules[instruction.mnemonic]                     ? UNMODELLED_TRIALS
                                : instruction.meta.isa_ext == ZYDIS_ISA_EXT_BASE ? INTEGER_TRIALS
                                                                                 : VECTOR_TRIALS;
        results[instruction.mnemonic].illegal += is_decoded_otherwise(instruction.mnemonic);
        /* Some encodings come up too seldom to be tried only once. */
        for (unsigned repeat = 0; repeat < VECTOR_TRIALS / 2 && *count < wanted; repeat++)
            try_code(code, count);
    }
}

static void list_rules(const struct hotline_rule **rules)
{
#define ADDRESS_OF(name) &hotline_family_##name,
    const struct hotline_family *const families[] = {HOTLINE_FAMILIES(ADDRESS_OF)};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(families); i++)
        for (size_t j = 0; j < families[i]->count; j++) {
            const struct hotline_rule *rule = &families[i]->rules[j];
            ck_assert_msg(!rules[rule->mnemonic], "%s has two rules",
                          ZydisMnemonicGetString(rule->mnemonic));
            rules[rule->mnemonic] = rule;
        }
}

/* Random bytes seldom hit these, or seldom give them a valid operand. */
static void try_rare_encodings(void)
{
    static const uint8_t codes[][RANDOM_CODE_BYTES] = {
        {0xf3, 0x0f, 0x1e, 0xfa}, /* endbr64 */
        {0xc5, 0xf8, 0x77},       /* vzeroupper */
        {0xc5, 0xfc, 0x77},       /* vzeroall */
        {0x0f, 0xae, 0x10},       /* ldmxcsr (%rax) */
        {0xc5, 0xf8, 0xae, 0x10}, /* vldmxcsr (%rax) */
    };
    for (size_t i = 0; i < HOTLINE_COUNT_OF(codes) * RARE_TRIALS; i++)
        try_code(codes[i % HOTLINE_COUNT_OF(codes)], &(uint8_t){0});
}

/* NULL if there is none. SYSCALL's only stops the burst. */
static const char *uncovered_rule(const struct hotline_rule *const *rules)
{
    for (ZydisMnemonic name = 0; name <= ZYDIS_MNEMONIC_MAX_VALUE; name++)
        if (rules[name] && name != ZYDIS_MNEMONIC_SYSCALL && !results[name].agreed &&
            !results[name].illegal)
            return ZydisMnemonicGetString(name);
    return NULL;
}

static void print_totals(const struct hotline_rule *const *rules)
{
    unsigned covered = 0, absent = 0;
    for (size_t name = 0; name < HOTLINE_COUNT_OF(results); name++) {
        covered += results[name].agreed > 0;
        absent += rules[name] && !results[name].agreed && results[name].illegal;
    }
    printf("%u trials agreed, %u of them unmodelled; %u rules covered, %u skipped because this "
           "processor lacks them\n",
           outcomes[TRIAL_AGREED], unmodelled_agreed, covered, absent);
    fflush(stdout);
}

START_TEST(all_that_is_known_is_right_and_every_rule_is_tried)
{
    static const struct hotline_rule *rules[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    const char *rounds = getenv("HOTLINE_TEST_ROUNDS");
    list_rules(rules);
    ck_assert(trial_init());
    try_rare_encodings();
    const uint64_t least = rounds ? strtoull(rounds, NULL, 10) : 1;
    /* Now and then a round meets no encoding of some rule. */
    for (uint64_t round = 0;
         round < least || (round < least + MOST_EXTRA_ROUNDS && uncovered_rule(rules)); round++) {
        random_seed(hotline_hash(round + 1));
        run_round(rules);
    }
    print_totals(rules);
    ck_assert_msg(!uncovered_rule(rules), "%s was never compared", uncovered_rule(rules));
    ck_assert_uint_eq(outcomes[TRIAL_DIFFERED], 0);
    ck_assert_uint_gt(unmodelled_agreed, 0);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("instructions", all_that_is_known_is_right_and_every_rule_is_tried);
}
