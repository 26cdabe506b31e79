/* Samples are independent, so their number tells their error. Branch records are not: a burst has
 * thousands, all from one moment, and how much one burst resembles the next depends on the program.
 * Their error is therefore measured, by comparing two interleaved halves of the recording. That
 * cannot reveal code which both halves missed, so it also takes a least number of bursts. */
#include "fdo/verdict.h"

#include "base/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* A count of n samples is off by about its root: a third at 10, and all of it at 1. */
#define GOOD_DENSITY 10
#define BUSY_PERCENT 90
/* Of the execution, what the halves may place differently. */
#define GOOD_DISAGREEMENT 0.15
/* With n bursts, code that takes 3 / n of the time is missed once in twenty recordings. */
#define GOOD_BURSTS 300
/* A recording is thin if it has less than this share of what it takes. */
#define FAIR_SHARE 0.1
/* Beyond this, an estimate from so little means nothing. */
#define MOST_TIMES_LONGER 100

__attribute__((format(printf, 2, 3))) static struct hotline_fdo_verdict
make_verdict(double times_longer, const char *format, ...)
{
    static const char *const names[] = {"thin", "fair", "good"};
    struct hotline_fdo_verdict verdict = {
        .grade = times_longer <= 1                ? HOTLINE_GRADE_GOOD
                 : times_longer <= 1 / FAIR_SHARE ? HOTLINE_GRADE_FAIR
                                                  : HOTLINE_GRADE_THIN,
        .times_longer = CLAMP(times_longer, 1, MOST_TIMES_LONGER),
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    snprintf(verdict.text, sizeof verdict.text, "density: %s; %s", names[verdict.grade], reason);
    return verdict;
}

struct sample_density {
    double per_part; /* such as a function's samples for each block that ran */
    uint64_t samples;
};

static int compare_falling(const void *left, const void *right)
{
    const struct sample_density *a = left, *b = right;
    return HOTLINE_COMPARE(b->per_part, a->per_part);
}

/* By what the densest places, which together hold BUSY_PERCENT of the samples, all reach. */
static struct hotline_fdo_verdict judge_density(GArray *densities, const char *places,
                                                const char *part)
{
    const struct sample_density *all = (const void *)densities->data;
    uint64_t total = 0;
    for (guint i = 0; i < densities->len; i++)
        total += all[i].samples;
    g_array_sort(densities, compare_falling);
    double sum = 0, least = 0;
    for (guint i = 0; i < densities->len && 100 * sum < BUSY_PERCENT * (double)total; i++) {
        sum += (double)all[i].samples;
        least = all[i].per_part;
    }
    return make_verdict(least > 0 ? GOOD_DENSITY / least : MOST_TIMES_LONGER,
                        "%d%% of the %" PRIu64 " samples are in %s with at least %.1f %s",
                        BUSY_PERCENT, total, places, floor(10 * least) / 10, part);
}

struct hotline_fdo_verdict hotline_verdict_of_calls(const uint64_t *samples, size_t call_count)
{
    g_autoptr(GArray) densities = g_array_new(FALSE, FALSE, sizeof(struct sample_density));
    for (size_t i = 0; i < call_count; i++)
        g_array_append_val(densities, ((struct sample_density){(double)samples[i], samples[i]}));
    return judge_density(densities, "calls", "each");
}

static struct hotline_fdo_verdict judge_samples(const GPtrArray *modules)
{
    g_autoptr(GArray) densities = g_array_new(FALSE, FALSE, sizeof(struct sample_density));
    for (guint i = 0; i < modules->len; i++) {
        const struct hotline_fdo_module *module = modules->pdata[i];
        for (guint j = 0; j < module->counts->functions->len; j++) {
            const struct hotline_counted_function *function = module->counts->functions->pdata[j];
            guint ran = 0;
            for (guint k = 0; k < function->blocks->len; k++)
                ran += g_array_index(function->blocks, struct hotline_counted_block, k).count > 0;
            const struct sample_density density = {(double)function->observations / MAX(ran, 1),
                                                   function->observations};
            g_array_append_val(densities, density);
        }
    }
    return judge_density(densities, "functions", "for each block that ran");
}

/* The bytes of code that each half saw run in one stretch. */
struct halved_stretch {
    guint module;
    uint64_t first, last, target;
    double bytes[2];
};

static int stretch_order(const void *left, const void *right)
{
    const struct halved_stretch *a = left, *b = right;
    return a->module != b->module ? HOTLINE_COMPARE(a->module, b->module)
           : a->first != b->first ? HOTLINE_COMPARE(a->first, b->first)
           : a->last != b->last   ? HOTLINE_COMPARE(a->last, b->last)
                                  : HOTLINE_COMPARE(a->target, b->target);
}

static void add_stretches(GArray *stretches, guint module, const struct hotline_fdo_input *input,
                          double totals[2])
{
    for (guint i = 0; i < input->module->branches->len; i++) {
        const struct hotline_branch *branch =
            &g_array_index(input->module->branches, struct hotline_branch, i);
        const double size = input->weight * ((double)(branch->last - branch->first) + 1);
        const struct halved_stretch stretch = {
            module,
            branch->first,
            branch->last,
            branch->target,
            {size * (double)branch->first_half_value,
             size * (double)(branch->tally.value - branch->first_half_value)}};
        g_array_append_val(stretches, stretch);
        totals[0] += stretch.bytes[0];
        totals[1] += stretch.bytes[1];
    }
}

/* The sum over stretches of the lesser of their two shares. A stretch ends where a branch was
 * taken, so this falls if the halves differ on which functions are hot, on counts, or on branch
 * odds. */
static double agreement_of_halves(const GPtrArray *modules)
{
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(struct halved_stretch));
    double totals[2] = {0};
    for (guint i = 0; i < modules->len; i++) {
        const GArray *inputs = ((const struct hotline_fdo_module *)modules->pdata[i])->inputs;
        for (guint k = 0; k < inputs->len; k++)
            add_stretches(stretches, i, &g_array_index(inputs, struct hotline_fdo_input, k),
                          totals);
    }
    if (!(totals[0] > 0 && totals[1] > 0))
        return 0;
    g_array_sort(stretches, stretch_order);
    const struct halved_stretch *all = (const void *)stretches->data;
    double agreement = 0;
    for (guint i = 0, end = 0; i < stretches->len; i = end) {
        double bytes[2] = {0};
        for (; end < stretches->len && stretch_order(&all[i], &all[end]) == 0; end++) {
            bytes[0] += all[end].bytes[0];
            bytes[1] += all[end].bytes[1];
        }
        agreement += fmin(bytes[0] / totals[0], bytes[1] / totals[1]);
    }
    return agreement;
}

static struct hotline_fdo_verdict judge_branches(const GPtrArray *modules)
{
    uint64_t bursts = 0;
    for (guint i = 0; i < modules->len; i++)
        bursts += ((const struct hotline_fdo_module *)modules->pdata[i])->counts->bursts;
    const double agreement = agreement_of_halves(modules);
    /* Disagreement falls with the root of the length. */
    const double for_agreement = pow((1 - agreement) / GOOD_DISAGREEMENT, 2);
    const double for_bursts = bursts ? GOOD_BURSTS / (double)bursts : 0;
    g_autofree char *few = for_bursts > 1
                               ? g_strdup_printf(", but %" PRIu64 " bursts can miss code "
                                                 "that takes %.0f%% of the time",
                                                 bursts, fmin(for_bursts, 100))
                               : g_strdup("");
    return make_verdict(fmax(for_agreement, for_bursts),
                        "two halves of the recording agree on %.0f%% of the counts%s",
                        floor(100 * agreement + 1e-9), few);
}

struct hotline_fdo_verdict hotline_fdo_verdict(const GPtrArray *modules)
{
    const struct hotline_fdo_module *hottest = modules->pdata[0];
    if (hottest->counts->evidence == HOTLINE_EVIDENCE_SIMULATION)
        return (struct hotline_fdo_verdict){HOTLINE_GRADE_EXACT, 1,
                                            "density: exact, as every instruction was counted"};
    return hottest->counts->evidence == HOTLINE_EVIDENCE_BRANCHES ? judge_branches(modules)
                                                                  : judge_samples(modules);
}
