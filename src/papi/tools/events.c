/* papi_avail and papi_native_avail. */
#include "papi/tools/tools.h"

#include <errno.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *yes_or_no(bool answer)
{
    return answer ? "Yes" : "No";
}

static bool opens(int code)
{
    return PAPI_query_event(code) == PAPI_OK;
}

static bool is_derived(const PAPI_event_info_t *info)
{
    return info->count > 0 && strcmp(info->derived, "NOT_DERIVED") != 0;
}

static void print_terms(const PAPI_event_info_t *info)
{
    if (is_derived(info))
        printf("    %s%s%s\n", info->derived, *info->postfix ? " " : "", info->postfix);
    for (unsigned i = 0; i < info->count; i++)
        printf("    Native event %u: %s\n", i, info->name[i]);
}

static void print_masks(int code, bool only_available)
{
    PAPI_event_info_t info;
    while (PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS) == PAPI_OK) {
        if (PAPI_get_event_info(code, &info) != PAPI_OK || (only_available && !opens(code)))
            continue;
        const char *own_part = strstr(info.long_descr, "masks:");
        printf("    %s\n        %s\n", info.symbol,
               own_part ? own_part + strlen("masks:") : info.long_descr);
    }
}

static int describe(const char *name)
{
    int code;
    PAPI_event_info_t info;
    if (PAPI_event_name_to_code(name, &code) != PAPI_OK ||
        PAPI_get_event_info(code, &info) != PAPI_OK) {
        fprintf(stderr, "%s: no event is named '%s'\n", program_invocation_short_name, name);
        return EXIT_FAILURE;
    }
    printf("Event name:  %s\nEvent code:  %#x\nAvailable:   %s\nDescription: %s\n", info.symbol,
           info.event_code, yes_or_no(opens(code)), info.long_descr);
    if (*info.note)
        printf("Note:        %s\n", info.note);
    if (IS_PRESET(code))
        print_terms(&info);
    else
        print_masks(code, false);
    return EXIT_SUCCESS;
}

static void print_preset(const PAPI_event_info_t *info, const struct papi_tool_options *options)
{
    printf("%-13s%#x  ", info->symbol, info->event_code);
    if (!options->only_available)
        printf("%-6s", yes_or_no(info->count > 0));
    printf("%-6s%s", yes_or_no(is_derived(info)), info->long_descr);
    if (*info->note)
        printf(" (%s)", info->note);
    putchar('\n');
    if (options->details)
        print_terms(info);
}

int papi_tool_presets(const struct papi_tool_options *options)
{
    if (options->event)
        return describe(options->event);
    int all = 0, available = 0, derived = 0, code = PAPI_PRESET_MASK;
    printf("%-13s%-12s%sDeriv Description (Note)\n", "Name", "Code",
           options->only_available ? "" : "Avail ");
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_event(&code, step) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        PAPI_event_info_t info;
        if (PAPI_get_event_info(code, &info) != PAPI_OK)
            continue;
        all++;
        available += info.count > 0;
        derived += is_derived(&info);
        if (info.count > 0 || !options->only_available)
            print_preset(&info, options);
    }
    printf("\nOf %d possible events, %d are available, of which %d are derived.\n", all, available,
           derived);
    if (!available)
        puts("To find out why: hotline doctor. For what can be counted here: papi_native_avail -c");
    return EXIT_SUCCESS;
}

/* Some events open only with a mask. */
static bool opens_in_some_form(int code)
{
    while (!opens(code))
        if (PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS) != PAPI_OK)
            return false;
    return true;
}

int papi_tool_natives(const struct papi_tool_options *options)
{
    if (options->event)
        return describe(options->event);
    int listed = 0, code = PAPI_NATIVE_MASK;
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_event(&code, step) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        PAPI_event_info_t info;
        if (PAPI_get_event_info(code, &info) != PAPI_OK ||
            (options->containing && !strcasestr(info.symbol, options->containing)) ||
            (options->only_available && !opens_in_some_form(code)))
            continue;
        printf("%s\n    %s\n", info.symbol, info.long_descr);
        print_masks(code, options->only_available);
        listed++;
    }
    printf("\nTotal events reported: %d\n", listed);
    return EXIT_SUCCESS;
}
