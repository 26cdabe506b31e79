#include "fdo/verdict.h"

#include <inttypes.h>
#include <math.h>

/* A count of n samples is off by about its root: a third at 10, and all of it at 1. */
#define GOOD_DENSITY 10
#define FAIR_DENSITY 1
#define BUSY_PERCENT 90
/* A burst has thousands of records, but all from one moment of the run. */
#define GOOD_BURSTS 50
#define FAIR_BURSTS 10

struct function_density {
    double per_block; /* observations for each block that ran */
    uint64_t observations;
};

static int compare_falling(const void *left, const void *right)
{
    const struct function_density *a = left, *b = right;
    return (a->per_block < b->per_block) - (a->per_block > b->per_block);
}

/* What the densest functions, which together hold BUSY_PERCENT of the observations, all reach. */
static double busy_density(const struct hotline_counts *counts)
{
    g_autoptr(GArray) densities = g_array_new(FALSE, FALSE, sizeof(struct function_density));
    double total = 0;
    for (guint i = 0; i < counts->functions->len; i++) {
        const struct hotline_counted_function *function = counts->functions->pdata[i];
        guint ran = 0;
        for (guint k = 0; k < function->blocks->len; k++)
            ran += g_array_index(function->blocks, struct hotline_counted_block, k).count > 0;
        const struct function_density density = {(double)function->observations / MAX(ran, 1),
                                                 function->observations};
        g_array_append_val(densities, density);
        total += (double)function->observations;
    }
    g_array_sort(densities, compare_falling);
    double sum = 0, least = 0;
    for (guint i = 0; i < densities->len && 100 * sum < BUSY_PERCENT * total; i++) {
        const struct function_density *density =
            &g_array_index(densities, struct function_density, i);
        sum += (double)density->observations;
        least = density->per_block;
    }
    return least;
}

static char *describe(const struct hotline_counts *counts)
{
    if (counts->evidence == HOTLINE_EVIDENCE_SIMULATION)
        return g_strdup("density: exact, as every instruction was counted");
    if (counts->bursts && counts->bursts < GOOD_BURSTS)
        return g_strdup_printf("density: %s; only %" PRIu64
                               " samples in this binary could start a burst of look-ahead, and it "
                               "takes %d; record for longer, raise --overhead, or merge more runs",
                               counts->bursts < FAIR_BURSTS ? "thin" : "fair", counts->bursts,
                               GOOD_BURSTS);
    const double density = busy_density(counts);
    const char *grade = density >= GOOD_DENSITY   ? "good"
                        : density >= FAIR_DENSITY ? "fair"
                                                  : "thin";
    GString *verdict = g_string_new("");
    g_string_printf(verdict,
                    "density: %s; %d%% of the %" PRIu64 " %s are in functions with at least %.1f "
                    "for each block that ran",
                    grade, BUSY_PERCENT, counts->observations,
                    counts->evidence == HOTLINE_EVIDENCE_BRANCHES ? "branch records" : "samples",
                    floor(10 * density) / 10);
    if (density > 0 && density < GOOD_DENSITY)
        g_string_append_printf(verdict, "; record at least %.0f times as much, or merge more runs",
                               ceil(GOOD_DENSITY / density));
    return g_string_free(verdict, FALSE);
}

struct hotline_verdict hotline_fdo_verdict(const GPtrArray *modules)
{
    const struct hotline_counts *counts = ((struct hotline_fdo_module *)modules->pdata[0])->counts;
    const double longer = counts->bursts && counts->bursts < GOOD_BURSTS
                              ? (double)GOOD_BURSTS / (double)counts->bursts
                              : GOOD_DENSITY / busy_density(counts);
    struct hotline_verdict verdict = {HOTLINE_GRADE_EXACT, 1, ""};
    if (counts->evidence != HOTLINE_EVIDENCE_SIMULATION) {
        verdict.grade = longer <= 1    ? HOTLINE_GRADE_GOOD
                        : longer <= 10 ? HOTLINE_GRADE_FAIR
                                       : HOTLINE_GRADE_THIN;
        verdict.times_longer = MAX(longer, 1);
    }
    g_autofree char *text = describe(counts);
    g_strlcpy(verdict.text, text, sizeof verdict.text);
    return verdict;
}
