#include "papi/event_info.h"

#include "event/catalog.h"
#include "event/presets.h"
#include "event/probed.h"
#include "papi/component.h"
#include "papi/event_codes.h"
#include "papi/library.h"

#include <stdio.h>
#include <string.h>

#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%.*s", (int)sizeof(field) - 1, text)

static const char *derivation(const struct hotline_formula *formula)
{
    if (!hotline_formula_is_derived(formula))
        return "NOT_DERIVED";
    bool adds = true;
    bool subtracts = true;
    for (uint32_t i = 0; i < formula->count; i++) {
        adds &= formula->terms[i].factor == 1;
        subtracts &= formula->terms[i].factor == (i == 0 ? 1 : -1);
    }
    return adds ? "DERIVED_ADD" : subtracts ? "DERIVED_SUB" : "DERIVED_POSTFIX";
}

static void write_postfix(const struct hotline_formula *formula, PAPI_event_info_t *info)
{
    for (uint32_t i = 0; i < formula->count; i++) {
        const size_t used = strlen(info->postfix);
        const int32_t factor = formula->terms[i].factor;
        const char *operation = i == 0 ? "" : factor < 0 ? "-|" : "+|";
        snprintf(info->postfix + used, sizeof info->postfix - used, "N%u|%d|*|%s", i,
                 i > 0 && factor < 0 ? -factor : factor, operation);
    }
}

/* Programs take a preset with terms for an available one, so only those that open have any. */
static int describe_preset(const struct hotline_preset *preset, PAPI_event_info_t *info)
{
    SET_TEXT(info->short_descr, preset->label);
    SET_TEXT(info->long_descr, preset->description);
    info->event_type = preset->categories;
    SET_TEXT(info->derived, "NOT_DERIVED");
    struct hotline_formula formula;
    if (!papi_event_formula((int)preset->code, &formula) ||
        papi_event_probe((int)preset->code) != PAPI_OK)
        return PAPI_OK;
    snprintf(info->derived, sizeof info->derived, "%s", derivation(&formula));
    if (strcmp(info->derived, "DERIVED_POSTFIX") == 0)
        write_postfix(&formula, info);
    for (; info->count < formula.count; info->count++) {
        const struct hotline_event *term = &formula.terms[info->count].event;
        int code;
        if (papi_native_code(term->name, HOTLINE_CATALOG_END, &code) != PAPI_OK)
            return PAPI_ENOMEM;
        info->code[info->count] = (unsigned)code;
        memcpy(info->name[info->count], term->name, sizeof term->name);
    }
    if (formula.terms[0].event.method != HOTLINE_METHOD_HARDWARE) {
        char text[PAPI_2MAX_STR_LEN];
        snprintf(info->note, sizeof info->note, "Counts %s",
                 hotline_formula_text(&formula, text, sizeof text));
    }
    if (hotline_event_is_clock(&formula.terms[0].event))
        SET_TEXT(info->units, "ns");
    return PAPI_OK;
}

/* The unit mask that the name ends in, or else the number of masks. */
static uint32_t find_mask(int index, const char *name, struct hotline_catalog_mask *mask)
{
    uint32_t number = 0;
    while (hotline_catalog_mask(index, number, mask) && strcasecmp(mask->name, name) != 0)
        number++;
    return number;
}

static void describe_native(int code, PAPI_event_info_t *info)
{
    struct hotline_formula formula;
    const struct hotline_event *event =
        papi_event_formula(code, &formula) ? &formula.terms[0].event : NULL;
    if (event && hotline_event_is_clock(event))
        SET_TEXT(info->units, "ns");
    if (event && event->method == HOTLINE_METHOD_PROBE) {
        SET_TEXT(info->short_descr, hotline_probed_description(event));
        SET_TEXT(info->long_descr, hotline_probed_description(event));
    }
    struct hotline_catalog_entry entry;
    struct hotline_catalog_mask mask;
    if (!hotline_catalog_describe(papi_catalog_index(code), &entry))
        return;
    SET_TEXT(info->short_descr, entry.description);
    SET_TEXT(info->long_descr, entry.description);
    /* papi_native_avail looks for this word. */
    if (find_mask(entry.index, info->symbol, &mask) < entry.mask_count)
        snprintf(info->long_descr, sizeof info->long_descr, "%s, masks:%s", entry.description,
                 mask.description);
}

int papi_describe_event(int code, PAPI_event_info_t *info)
{
    const int status = info ? papi_check_code(code) : PAPI_EINVAL;
    if (!info || status != PAPI_OK)
        return papi_result(status);
    memset(info, 0, sizeof *info);
    info->event_code = (unsigned)code;
    snprintf(info->symbol, sizeof info->symbol, "%s", papi_event_name(code));
    if (IS_PRESET(code))
        return papi_result(describe_preset(hotline_preset_coded((uint32_t)code), info));
    describe_native(code, info);
    return PAPI_OK;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    const int status = papi_describe_event(code, info);
    if (status == PAPI_OK)
        papi_version_export_event(info);
    return status;
}

static bool is_wanted(const struct hotline_preset *preset, int modifier)
{
    if (modifier == PAPI_PRESET_ENUM_AVAIL)
        return papi_event_probe((int)preset->code) == PAPI_OK;
    if (modifier >= PAPI_PRESET_ENUM_MSC && modifier <= PAPI_PRESET_ENUM_FP)
        return preset->categories & (1U << modifier);
    return true;
}

static int next_preset(int *code, int modifier)
{
    const size_t start = modifier == PAPI_ENUM_FIRST ? 0 : (size_t)(*code & ~PAPI_PRESET_MASK) + 1;
    for (size_t i = start; i < HOTLINE_PRESET_COUNT; i++) {
        if (is_wanted(&hotline_presets[i], modifier)) {
            *code = (int)hotline_presets[i].code;
            return PAPI_OK;
        }
    }
    return PAPI_ENOEVNT;
}

/* In capitals, like the names of libpfm4. */
static int probed_code(unsigned kind, int *code)
{
    if (kind >= HOTLINE_PROBED_KINDS)
        return PAPI_ENOEVNT;
    char name[HOTLINE_EVENT_NAME_BYTES];
    SET_TEXT(name, hotline_probed_name(kind));
    for (char *letter = strchr(name, ':'); *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter += 'A' - 'a';
    return papi_native_code(name, HOTLINE_CATALOG_END, code);
}

/* The probe's events come last, so that a program which takes the first that opens gets none. */
static int code_at(int index, int *code)
{
    struct hotline_catalog_entry entry;
    return hotline_catalog_describe(index, &entry) ? papi_native_code(entry.name, index, code)
                                                   : probed_code(0, code);
}

static int next_event(int *code, const char *name)
{
    for (unsigned kind = 0; kind < HOTLINE_PROBED_KINDS; kind++)
        if (strcasecmp(name, hotline_probed_name(kind)) == 0)
            return probed_code(kind + 1, code);
    const int index = papi_catalog_index(*code);
    return index == HOTLINE_CATALOG_END ? PAPI_ENOEVNT : code_at(hotline_catalog_next(index), code);
}

static int next_mask(int *code, const char *name)
{
    struct hotline_catalog_entry entry;
    struct hotline_catalog_mask mask;
    if (!hotline_catalog_describe(papi_catalog_index(*code), &entry))
        return PAPI_ENOEVNT;
    const uint32_t current = find_mask(entry.index, name, &mask);
    if (!hotline_catalog_mask(entry.index, current < entry.mask_count ? current + 1 : 0, &mask))
        return PAPI_ENOEVNT;
    return papi_native_code(mask.name, entry.index, code);
}

static int next_native(int *code, int modifier)
{
    if (modifier == PAPI_ENUM_FIRST)
        return code_at(hotline_catalog_first(), code);
    const char *name = papi_event_name(*code);
    if (!name)
        return PAPI_ENOEVNT;
    if (modifier == PAPI_ENUM_EVENTS)
        return next_event(code, name);
    return modifier == PAPI_NTV_ENUM_UMASKS ? next_mask(code, name) : PAPI_ENOIMPL;
}

/* The end of the list is no failure for the debug handler. */
int papi_next_event(enum papi_language language, int *code, int modifier, int component)
{
    if (!code || !(*code & (PAPI_PRESET_MASK | PAPI_NATIVE_MASK)))
        return papi_result(PAPI_EINVAL);
    if (component == PAPI_DEVICES_COMPONENT)
        return PAPI_ENOEVNT;
    if (component != PAPI_THE_COMPONENT || papi_component_is_disabled)
        return papi_result(PAPI_ENOCMP);
    if (IS_USER_DEFINED(*code) || !papi_version_import_modifier(language, &modifier))
        return PAPI_ENOEVNT;
    return IS_PRESET(*code) ? next_preset(code, modifier) : next_native(code, modifier);
}

int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
    return papi_next_event(PAPI_LANGUAGE_C, code, modifier, component);
}

int PAPI_enum_event(int *code, int modifier)
{
    return PAPI_enum_cmp_event(code, modifier, PAPI_THE_COMPONENT);
}
