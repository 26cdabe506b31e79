#include "event/suggest.h"

#include "base/array.h"
#include "event/pfm.h"
#include "event/pmu.h"
#include "event/presets.h"
#include "event/software.h"
#include "event/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MOST_SUGGESTIONS 3

struct search {
    const char *wanted;
    size_t best_distance;
    const char *best[MOST_SUGGESTIONS];
    size_t count;
};

static int fold(char letter)
{
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

/* Levenshtein's, blind to letter case and to the kind of dash. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[HOTLINE_EVENT_NAME_BYTES];
    const size_t length = strnlen(a, HOTLINE_COUNT_OF(row) - 1);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *b; b++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t replaced = diagonal + (fold(a[i - 1]) != fold(*b));
            diagonal = row[i];
            row[i] = HOTLINE_MIN(replaced, HOTLINE_MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

static void consider(struct search *search, const char *name)
{
    size_t distance = edit_distance(search->wanted, name);
    /* A fragment such as "fault" is near every name that holds it. */
    if (distance > 2 && strlen(search->wanted) > 2 && strcasestr(name, search->wanted))
        distance = 2;
    if (distance > search->best_distance)
        return;
    if (distance < search->best_distance)
        search->count = 0;
    search->best_distance = distance;
    for (size_t i = 0; i < search->count; i++)
        if (edit_distance(search->best[i], name) == 0)
            return;
    if (search->count < MOST_SUGGESTIONS)
        search->best[search->count++] = name;
}

static void consider_pmu(struct search *search, pfm_pmu_t pmu)
{
    pfm_pmu_info_t pmu_info;
    if (!hotline_pfm_present(pmu, &pmu_info))
        return;
    for (int index = pmu_info.first_event; index != -1; index = pfm_get_event_next(index)) {
        pfm_event_info_t info = {.size = sizeof info};
        if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &info) == PFM_SUCCESS &&
            strncmp(info.name, "PERF_COUNT_", strlen("PERF_COUNT_")) != 0)
            consider(search, info.name);
    }
}

static void consider_presets(struct search *search)
{
    const size_t skipped = strncasecmp(search->wanted, "PAPI", 4) == 0 ? 0 : strlen("PAPI_");
    for (size_t i = 0; i < HOTLINE_PRESET_COUNT; i++)
        consider(search, hotline_presets[i].name + skipped);
}

static struct search search_for(const char *name)
{
    return (struct search){.wanted = name, .best_distance = strlen(name) / 3 + 1};
}

static void write_best(const struct search *search, char *text, size_t size_bytes)
{
    text[0] = '\0';
    for (size_t i = 0; i < search->count; i++)
        hotline_event_append(text, size_bytes, "%s%s", i ? ", " : "", search->best[i]);
}

void hotline_preset_suggest(const char *name, char *text, size_t size_bytes)
{
    struct search search = search_for(name);
    consider_presets(&search);
    write_best(&search, text, size_bytes);
}

bool hotline_name_suggests_cache(const char *name)
{
    static const char *const marks[] = {"L1",    "L2",       "L3",       "LLC",  "LL_",
                                        "CACHE", "MEM_LOAD", "MEM-LOAD", "FILLS"};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(marks); i++)
        if (strcasestr(name, marks[i]))
            return !strcasestr(name, "TLB");
    return false;
}

bool hotline_event_fail_unknown(const char *name, struct hotline_error *error)
{
    if (!error)
        return false;
    const char *after_pmu = strstr(name, "::");
    struct search search = search_for(after_pmu ? after_pmu + 2 : name);
    for (const struct hotline_software_event *event = hotline_software_events; event->name; event++)
        consider(&search, event->name);
    consider_presets(&search);
    for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++)
        consider_pmu(&search, pmu);
    char near[HOTLINE_EVENT_NAME_BYTES];
    write_best(&search, near, sizeof near);
    if (after_pmu && search.best_distance == 0)
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                            "unknown event '%s'; without '%.*s', this machine has %s", name,
                            (int)(after_pmu + 2 - name), name, near);
    if (hotline_name_suggests_cache(name) && hotline_lacks_counters())
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                            "unknown event '%s', and this machine has no hardware counters; %s",
                            name, HOTLINE_CACHE_HINT);
    if (near[0])
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND, "unknown event '%s'; did you mean %s?",
                            name, near);
    return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                        "unknown event '%s'; 'hotline events' lists those that open here", name);
}

bool hotline_event_fail_attribute(const char *name, const char *cause, struct hotline_error *error)
{
    if (!error)
        return false;
    char event[HOTLINE_EVENT_NAME_BYTES];
    const char *after_pmu = strstr(name, "::");
    const char *attributes = after_pmu ? after_pmu + 2 : name;
    attributes += strcspn(attributes, ":.");
    snprintf(event, sizeof event, "%.*s", (int)(attributes - name), name);
    /* However far they are, the nearest masks show what the event takes. */
    struct search search = {.wanted = attributes + (*attributes != '\0'),
                            .best_distance = SIZE_MAX};
    const int index = pfm_find_event(event);
    pfm_event_attr_info_t info = {.size = sizeof info};
    for (int i = 0; pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &info) == PFM_SUCCESS; i++)
        if (info.type == PFM_ATTR_UMASK)
            consider(&search, info.name);
    char near[HOTLINE_EVENT_NAME_BYTES];
    write_best(&search, near, sizeof near);
    return hotline_fail(error, HOTLINE_ERROR_INVALID, "cannot use the event '%s': %s%s%s", name,
                        cause, near[0] ? "; its unit masks include " : "", near);
}
