#include "event/suggest.h"

#include "base/array.h"
#include "event/event.h"
#include "event/pfm.h"
#include "event/software.h"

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
    pfm_pmu_info_t pmu_info = {.size = sizeof pmu_info};
    if (pfm_get_pmu_info(pmu, &pmu_info) != PFM_SUCCESS || !pmu_info.is_present)
        return;
    for (int index = pmu_info.first_event; index != -1; index = pfm_get_event_next(index)) {
        pfm_event_info_t info = {.size = sizeof info};
        if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &info) == PFM_SUCCESS &&
            strncmp(info.name, "PERF_COUNT_", strlen("PERF_COUNT_")) != 0)
            consider(search, info.name);
    }
}

void hotline_event_suggest(const char *name, char *text, size_t size_bytes)
{
    struct search search = {.wanted = name, .best_distance = strlen(name) / 3 + 1};
    for (const struct hotline_software_event *event = hotline_software_events; event->name; event++)
        consider(&search, event->name);
    for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++)
        consider_pmu(&search, pmu);
    text[0] = '\0';
    for (size_t i = 0; i < search.count; i++) {
        const size_t used = strlen(text);
        snprintf(text + used, size_bytes - used, "%s%s", i ? ", " : "", search.best[i]);
    }
}
