#include "explain/explain.h"

#include "base/array.h"
#include "base/quantity.h"
#include "explain/patterns.h"
#include "explain/sharing.h"
#include "query/event_account.h"

#define MOST_FINDINGS 5
/* A smaller gain would be hard to measure. */
#define LEAST_PERCENT 3.0
/* Memory may take this much, in no one place, before that is worth a word. */
#define NOTABLE_PERCENT 15.0
/* Where only misses are counted: rarer ones cannot cost LEAST_PERCENT, even if none overlap. */
#define MOST_NS_PER_MISS 3000.0
#define MOST_INSTRUCTIONS_PER_MISS 5000.0
/* Some twenty bursts of look-ahead, at its usual rate. */
#define FEWEST_CPU_NS (HOTLINE_NS_PER_SECOND / 5)

struct hotline_detail hotline_explain_detail(struct hotline_detail detail)
{
    detail.addresses = detail.data = detail.patterns = detail.sharing = true;
    return detail;
}

static const struct hotline_profile_event *find_event(const struct hotline_profile *profile,
                                                      enum hotline_quantity quantity)
{
    for (guint i = 0; i < profile->events->len; i++) {
        const struct hotline_profile_event *event = profile->events->pdata[i];
        if (event->record.quantity == quantity)
            return event;
    }
    return NULL;
}

/* Of several levels the last has the fewest misses, and they cost the most. */
const struct hotline_profile_event *hotline_explain_cost(const struct hotline_profile *profile)
{
    const struct hotline_profile_event *lost = find_event(profile, HOTLINE_QUANTITY_TIME_LOST);
    const struct hotline_profile_event *misses = NULL;
    for (guint i = 0; i < profile->events->len; i++) {
        const struct hotline_profile_event *event = profile->events->pdata[i];
        if (event->record.quantity == HOTLINE_QUANTITY_MISSES &&
            (!misses || (event->total.value && event->total.value < misses->total.value &&
                         !strstr(event->record.name, "store"))))
            misses = event;
    }
    return lost ? lost : misses;
}

static bool is_in_time(const struct hotline_explanation *explanation)
{
    return explanation->cost->record.unit == HOTLINE_UNIT_NS;
}

/* The least count of misses that can matter in a run of this length. */
static double fewest_misses(const struct hotline_profile *profile)
{
    const struct hotline_profile_event *clock = find_event(profile, HOTLINE_QUANTITY_CPU_TIME);
    if (clock)
        return (double)clock->total.value / MOST_NS_PER_MISS;
    for (guint i = 0; i < profile->events->len; i++) {
        const struct hotline_profile_event *event = profile->events->pdata[i];
        if (strcmp(event->record.name, "instructions") == 0)
            return (double)event->total.value / MOST_INSTRUCTIONS_PER_MISS;
    }
    double elapsed_ns = 0;
    for (guint i = 0; i < profile->runs->len; i++)
        elapsed_ns +=
            (double)((const struct hotline_profile_run *)profile->runs->pdata[i])->end.duration_ns;
    return elapsed_ns / MOST_NS_PER_MISS;
}

static double least_value(const struct hotline_explanation *explanation)
{
    const double share = (double)explanation->whole->total.value * LEAST_PERCENT / 100;
    return MAX(share, is_in_time(explanation) ? 1 : fewest_misses(explanation->calls->profile));
}

static int by_falling_value(const void *left, const void *right)
{
    const struct hotline_memory_finding *a = left, *b = right;
    return HOTLINE_COMPARE(b->value, a->value);
}

static void keep_the_costliest(struct hotline_explanation *explanation)
{
    GArray *findings = explanation->findings;
    const double least = least_value(explanation);
    g_array_sort(findings, by_falling_value);
    for (guint i = findings->len; i--;) {
        const struct hotline_memory_finding *finding = hotline_explanation_finding(explanation, i);
        if (finding->value < least && !finding->is_understated)
            g_array_remove_index(findings, i);
    }
    g_array_set_size(findings, MIN(findings->len, MOST_FINDINGS));
}

static char *summary_of(const struct hotline_explanation *explanation)
{
    const struct hotline_profile_event *cost = explanation->cost, *whole = explanation->whole;
    const struct hotline_account account = hotline_event_account(cost);
    struct hotline_account_text words;
    hotline_account_describe(&account, &words);
    const char *method = words.brief_method;
    char number[HOTLINE_QUANTITY_TEXT_BYTES];
    hotline_value_text(whole, whole->total.value, number);
    if (whole == cost)
        return g_strdup_printf("%s: %s (%s)%s", cost->heading, number, method,
                               is_in_time(explanation) ? "" : "; their time is not known");
    return g_strdup_printf("about %.0f%% of %s of CPU time is lost to cache misses (%s)",
                           hotline_explanation_percent(explanation, (double)cost->total.value),
                           number, method);
}

static char *verdict_of(const struct hotline_explanation *explanation, double sequential_value)
{
    const struct hotline_profile_event *cost = explanation->cost, *whole = explanation->whole;
    const double value = (double)cost->total.value;
    const double least = is_in_time(explanation)
                             ? (double)whole->total.value * NOTABLE_PERCENT / 100
                             : least_value(explanation) * NOTABLE_PERCENT / LEAST_PERCENT;
    if (whole != cost && whole->total.value < FEWEST_CPU_NS)
        return g_strdup("the run is too short to tell; record at least 1 s of CPU time");
    if (value < least || value == 0)
        return g_strdup("nothing to fix here: the program hardly waits for memory");
    if (value - sequential_value < least)
        return g_strdup("nothing to fix here: the misses are of data that is read in order and "
                        "used in full");
    return g_strdup("no one place has both a notable cost and a clear pattern; "
                    "'hotline report --by line' shows where the misses are");
}

struct hotline_explanation *hotline_explanation_create(const struct hotline_profile *profile,
                                                       const struct hotline_query *query)
{
    const struct hotline_profile_event *cost = hotline_explain_cost(profile);
    const struct hotline_profile_event *clock = find_event(profile, HOTLINE_QUANTITY_CPU_TIME);
    if (!cost)
        return NULL;
    struct hotline_explanation *explanation = g_new(struct hotline_explanation, 1);
    *explanation = (struct hotline_explanation){
        .calls = hotline_calls_create(profile, query, profile->events, HOTLINE_DEPTH_LINE),
        .cost = cost,
        .whole = clock && cost->record.unit == HOTLINE_UNIT_NS ? clock : cost,
        .findings = hotline_findings_create()};
    hotline_explain_sharing(explanation->calls, cost, least_value(explanation),
                            explanation->findings);
    const double sequential_value = hotline_explain_patterns(
        explanation->calls, cost, least_value(explanation), explanation->findings);
    keep_the_costliest(explanation);
    explanation->summary = summary_of(explanation);
    if (!explanation->findings->len)
        explanation->verdict = verdict_of(explanation, sequential_value);
    return explanation;
}

void hotline_explanation_destroy(struct hotline_explanation *explanation)
{
    if (!explanation)
        return;
    g_array_unref(explanation->findings);
    hotline_calls_destroy(explanation->calls);
    g_free(explanation->summary);
    g_free(explanation->verdict);
    g_free(explanation);
}
