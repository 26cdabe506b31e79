/* libpfm4 holds only the PMUs of the architecture that it was built for, so the Arm entries are
 * checked by an arm64 build of this test and the others by an x86-64 one. */
#include "events.h"

#include "event/cache.h"
#include "event/catalog.h"
#include "event/sum.h"
#include "event/table.h"

#define AUTOMAKE_SKIP 77

/* The event and unit-mask numbers of the vendors' manuals. */
struct known_code {
    const char *prefix;
    const char *preset;
    uint32_t term;
    int32_t factor;
    uint64_t config;
};

#ifdef __aarch64__
static const struct hotline_processor *const vendors[] = {hotline_arm_processors};
static const uint64_t code_bits = 0xffff;
static const char newest_event[] = "arm_v2::INST_RETIRED";
static const struct known_code known_codes[] = {
    {"arm_ac53::", "L1_DCM", 0, 1, 0x03}, {"arm_ac57::", "L1_LDM", 0, 1, 0x42},
    {"arm_n1::", "TLB_DM", 0, 1, 0x34},   {"arm_n2::", "L1_DCH", 1, -1, 0x03},
    {"arm_v1::", "FP_OPS", 1, 2, 0x80c0}, {"arm_v2::", "BR_MSP", 0, 1, 0x22},
};
#else
static const struct hotline_processor *const vendors[] = {hotline_intel_processors,
                                                          hotline_amd_processors};
/* Without the bits for enabling, interrupts and scope, which the kernel sets for itself. */
static const uint64_t code_bits = 0xfff84ffff;
static const char newest_event[] = "amd64_fam19h_zen4::RETIRED_INSTRUCTIONS";
static const struct known_code known_codes[] = {
    {"skl::", "L1_DCM", 0, 1, 0x0151},
    {"skx::", "FP_OPS", 2, 4, 0x18c7},
    {"clx::", "BR_TKN", 1, -1, 0x10c4},
    {"icl::", "DP_OPS", 3, 8, 0x40c7},
    {"icx::", "L3_TCA", 0, 1, 0x4f2e},
    {"spr::", "L3_LDM", 0, 1, 0x20d1},
    {"spr::", "STL_ICY", 0, 1, 0x18001ae},
    {"amd64_fam17h_zen2::", "TLB_DM", 0, 1, 0xf045},
    {"amd64_fam19h_zen3::", "L1_DCM", 0, 1, 0xe860},
    {"amd64_fam19h_zen3::", "BR_MSP", 0, 1, 0x1000000c7},
    {"amd64_fam19h_zen3::", "L3_DCM", 0, 1, 0x5c43},
    {"amd64_fam19h_zen4::", "L3_DCM", 0, 1, 0xdc43},
};
#endif

static void check_layer(const struct hotline_definition *layer, const char *prefix)
{
    for (; layer && layer->preset; layer++) {
        ck_assert_str_eq(hotline_preset_named(layer->preset)->name, layer->preset);
        for (const struct hotline_definition *later = layer + 1; later->preset; later++)
            ck_assert_str_ne(later->preset, layer->preset);
        struct hotline_formula formula;
        struct hotline_error error;
        ck_assert_msg(hotline_sum_parse(layer->sum, prefix, ":uk:period=1000000", &formula, &error),
                      "%s%s: %s", prefix, layer->preset, error.detail);
        for (uint32_t i = 0; i < formula.count; i++)
            ck_assert_int_eq(formula.terms[i].event.method, HOTLINE_METHOD_HARDWARE);
    }
}

static bool pfm_calls_precise(const char *name)
{
    struct hotline_catalog_mask mask;
    for (uint32_t i = 0; hotline_catalog_mask(hotline_catalog_find(name), i, &mask); i++)
        if (strcmp(mask.name, name) == 0)
            return mask.is_precise;
    return false;
}

static void check_processor(const struct hotline_processor *processor)
{
    for (size_t i = 0; i < HOTLINE_MAX_LAYERS; i++)
        check_layer(processor->layers[i], processor->prefix);
    for (enum hotline_cache_level level = 0; level < HOTLINE_CACHE_LEVELS; level++) {
        struct hotline_cache_events events;
        const bool found = hotline_processor_cache_events(processor, level, &events, NULL);
        ck_assert_msg(found == (processor->prefix[0] || level != HOTLINE_CACHE_L2), "%s: level %d",
                      processor->name, level);
        if (found) {
            ck_assert(events.has_accesses);
            ck_assert_uint_ne(events.misses.attr.config, events.accesses.attr.config);
            ck_assert_int_eq(events.is_precise, pfm_calls_precise(events.misses.name));
        }
    }
}

START_TEST(every_definition_encodes_for_every_processor)
{
    for (size_t i = 0; i < HOTLINE_COUNT_OF(vendors); i++)
        for (const struct hotline_processor *processor = vendors[i]; processor->name; processor++)
            check_processor(processor);
    check_processor(&hotline_generic_processor);
    check_processor(&hotline_generic_l3_processor);
    check_layer(hotline_universal_definitions, "");
}
END_TEST

static const struct hotline_processor *processor_of(const char *prefix)
{
    for (size_t i = 0; i < HOTLINE_COUNT_OF(vendors); i++)
        for (const struct hotline_processor *processor = vendors[i]; processor->name; processor++)
            if (strcmp(processor->prefix, prefix) == 0)
                return processor;
    ck_abort_msg("no processor %s", prefix);
    return NULL;
}

START_TEST(presets_give_the_codes_of_the_manuals)
{
    for (size_t i = 0; i < HOTLINE_COUNT_OF(known_codes); i++) {
        const struct known_code *known = &known_codes[i];
        struct hotline_formula formula;
        ck_assert(hotline_processor_formula(
            processor_of(known->prefix), hotline_preset_named(known->preset), "", &formula, NULL));
        const struct hotline_term *term = &formula.terms[known->term];
        ck_assert_uint_eq(term->event.attr.config & code_bits, known->config);
        ck_assert_int_eq(term->factor, known->factor);
    }
}
END_TEST

#ifndef __aarch64__
static void check_codes(const struct hotline_processor *by_code, const char *prefix)
{
    for (const struct hotline_definition *row = by_code->layers[0]; row->preset; row++) {
        const struct hotline_preset *preset = hotline_preset_named(row->preset);
        struct hotline_formula coded, named;
        ck_assert(hotline_processor_formula(by_code, preset, "", &coded, NULL));
        ck_assert(hotline_processor_formula(processor_of(prefix), preset, "", &named, NULL));
        ck_assert_uint_eq(coded.count, named.count);
        for (uint32_t i = 0; i < coded.count; i++)
            ck_assert_msg(coded.terms[i].factor == named.terms[i].factor &&
                              coded.terms[i].event.attr.config ==
                                  (named.terms[i].event.attr.config & code_bits),
                          "%s%s", prefix, row->preset);
    }
    for (enum hotline_cache_level level = 0; level < HOTLINE_CACHE_LEVELS; level++) {
        struct hotline_cache_events coded, named;
        ck_assert(hotline_processor_cache_events(by_code, level, &coded, NULL));
        ck_assert(hotline_processor_cache_events(processor_of(prefix), level, &named, NULL));
        ck_assert_uint_eq(coded.misses.attr.config, named.misses.attr.config & code_bits);
        ck_assert_uint_eq(coded.accesses.attr.config, named.accesses.attr.config & code_bits);
    }
}

START_TEST(the_tables_of_codes_agree_with_libpfm)
{
    check_codes(&hotline_intel_processor, "skl::");
    check_codes(&hotline_intel_processor, "spr::");
    check_codes(&hotline_zen1_processor, "amd64_fam17h_zen2::");
    check_codes(&hotline_zen4_processor, "amd64_fam19h_zen4::");
}
END_TEST

START_TEST(native_names_take_any_case_and_perfs_dots)
{
    const struct hotline_event event = event_of("SPR::mem_load_retired.l3_miss:pp");
    ck_assert_uint_eq(event.attr.config & code_bits, 0x20d1);
    ck_assert_uint_eq(event.attr.precise_ip, 2);
    assert_refused("spr::MEM_LOAD_RETIRED:L3_MIS", "include L3_MISS");
}
END_TEST
#endif

Suite *test_suite(void)
{
    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    if (!hotline_event_parse(newest_event, &(struct hotline_event){0}, NULL)) {
        puts("skipped: this libpfm4 is older than the tables");
        exit(AUTOMAKE_SKIP);
    }
    return suite_of("event table",
                    (const TTest *const[]){every_definition_encodes_for_every_processor,
                                           presets_give_the_codes_of_the_manuals,
#ifndef __aarch64__
                                           the_tables_of_codes_agree_with_libpfm,
                                           native_names_take_any_case_and_perfs_dots,
#endif
                                           NULL});
}
