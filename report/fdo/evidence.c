#include "fdo/evidence.h"

#include "load/branches.h"
#include "symbol/elf_file.h"

#define LEAST_AMOUNT 0.05

/* In the order of enum hotline_evidence, with time and cycles apart as their units differ. */
enum evidence_source {
    SOURCE_SIMULATION,
    SOURCE_BRANCHES,
    SOURCE_INSTRUCTIONS,
    SOURCE_TIME,
    SOURCE_CYCLES,
    SOURCE_MISPREDICTIONS, /* from here on, not enough by themselves */
    SOURCE_NONE,
};

static const char *const source_names[] = {"simulated counts", "branch records",
                                           "samples of instructions", "samples of time",
                                           "samples of cycles"};

static enum evidence_source source_of(const struct hotline_event_record *event)
{
    if (event->method == HOTLINE_METHOD_SIMULATED)
        return event->quantity == HOTLINE_QUANTITY_EXECUTIONS ? SOURCE_SIMULATION : SOURCE_NONE;
    switch (event->quantity) {
    case HOTLINE_QUANTITY_EXECUTIONS:
        return SOURCE_INSTRUCTIONS;
    case HOTLINE_QUANTITY_CPU_TIME:
        return SOURCE_TIME;
    case HOTLINE_QUANTITY_CYCLES:
        return SOURCE_CYCLES;
    case HOTLINE_QUANTITY_MISPREDICTIONS:
        return SOURCE_MISPREDICTIONS;
    default:
        return SOURCE_NONE;
    }
}

/* Time in the kernel tells what a system call or a fault cost, not how often its code ran. */
static enum evidence_source source_of_series(const struct hotline_series *series)
{
    const struct hotline_event_record *event = &series->columns.event->record;
    return series->columns.state == HOTLINE_STATE_KERNEL || event->scope == HOTLINE_SCOPE_KERNEL
               ? SOURCE_NONE
               : source_of(event);
}

static bool took_branches(const struct hotline_profile *profile)
{
    for (guint i = 0; i < profile->events->len; i++)
        if (((const struct hotline_profile_event *)profile->events->pdata[i])->has_branches)
            return true;
    return false;
}

static enum evidence_source best_source(const struct hotline_fdo_input *input)
{
    enum evidence_source best = input->module->branches->len ? SOURCE_BRANCHES : SOURCE_NONE;
    uint64_t bucket_index;
    for (struct hotline_sample_cursor at = {0};
         hotline_profile_next_in_module(input->profile, input->module, &at, &bucket_index);) {
        const enum evidence_source source = source_of_series(at.series);
        if (source < SOURCE_MISPREDICTIONS)
            best = MIN(best, source);
    }
    return best;
}

static void add_samples(const struct hotline_elf *binary, const struct hotline_fdo_input *input,
                        enum evidence_source source, GArray *ranges)
{
    uint64_t bucket_index;
    for (struct hotline_sample_cursor at = {0};
         hotline_profile_next_in_module(input->profile, input->module, &at, &bucket_index);) {
        struct hotline_observed_range range = {.observations = at.row.tally.samples,
                                               .amount =
                                                   input->weight * (double)at.row.tally.value};
        if (source_of_series(at.series) != source || !(range.amount > 0) ||
            !hotline_elf_vaddr(binary, bucket_index, &range.first))
            continue;
        range.last = range.first;
        g_array_append_val(ranges, range);
    }
}

static void add_branches(const struct hotline_elf *binary, const struct hotline_fdo_input *input,
                         GArray *ranges)
{
    for (guint i = 0; i < input->module->branches->len; i++) {
        const struct hotline_branch *branch =
            &g_array_index(input->module->branches, struct hotline_branch, i);
        struct hotline_observed_range range = {.observations = branch->tally.samples,
                                               .amount =
                                                   input->weight * (double)branch->tally.value};
        if (branch->target_module != input->module ||
            !hotline_elf_vaddr(binary, branch->target, &range.target))
            range.target = 0;
        if (range.amount > 0 && hotline_elf_vaddr(binary, branch->first, &range.first) &&
            hotline_elf_vaddr(binary, branch->last, &range.last))
            g_array_append_val(ranges, range);
    }
}

/* Scales the amounts so that they add up to the observations. Returns the old size of one. */
static double normalise(GArray *ranges, uint64_t *observations)
{
    double total = 0;
    *observations = 0;
    for (guint i = 0; i < ranges->len; i++) {
        total += g_array_index(ranges, struct hotline_observed_range, i).amount;
        *observations += g_array_index(ranges, struct hotline_observed_range, i).observations;
    }
    const double unit = total / (double)MAX(*observations, 1);
    for (guint i = 0; i < ranges->len; i++)
        g_array_index(ranges, struct hotline_observed_range, i).amount /= unit;
    return unit;
}

/* The weights of bursts differ a thousandfold, and one range in the lightest must still outweigh
 * the priors of inference. */
static void refine_unit(struct hotline_observed_ranges *ranges)
{
    double finer = 1;
    for (guint i = 0; i < ranges->all->len; i++) {
        const struct hotline_observed_range *one =
            &g_array_index(ranges->all, struct hotline_observed_range, i);
        finer = MAX(finer, LEAST_AMOUNT / one->amount);
    }
    for (guint i = 0; i < ranges->all->len; i++)
        g_array_index(ranges->all, struct hotline_observed_range, i).amount *= finer;
    ranges->unit /= finer;
}

static uint64_t count_bursts(const struct hotline_fdo_input *input)
{
    const struct hotline_profile_module *module = input->module;
    uint64_t samples = 0, bucket_index;
    if (!module->branches->len ||
        g_array_index(module->branches, struct hotline_branch, 0).tracer !=
            HOTLINE_TRACER_LOOKAHEAD)
        return 0;
    for (struct hotline_sample_cursor at = {0};
         hotline_profile_next_in_module(input->profile, module, &at, &bucket_index);)
        samples += at.series->columns.event->has_branches ? at.row.tally.samples : 0;
    return MAX(samples, 1);
}

bool hotline_observed_ranges_init(struct hotline_observed_ranges *ranges,
                                  const struct hotline_symbolizer *symbolizer,
                                  const struct hotline_fdo_input *inputs, size_t input_count,
                                  struct hotline_error *error)
{
    const struct hotline_elf *binary = hotline_symbolizer_binary(symbolizer);
    enum evidence_source source = SOURCE_NONE;
    bool has_branches = false;
    for (size_t i = 0; i < input_count; i++)
        has_branches |= inputs[i].module->branches->len > 0;
    for (size_t i = 0; i < input_count; i++) {
        /* A binary that seldom runs can get a sample and no branch record in one of the runs. */
        const enum evidence_source own = has_branches && took_branches(inputs[i].profile)
                                             ? SOURCE_BRANCHES
                                             : best_source(&inputs[i]);
        if (own != source && MAX(own, source) != SOURCE_NONE)
            return hotline_fail(error, HOTLINE_ERROR_INVALID,
                                "%s and %s cannot be added up; record every run in the same way",
                                source_names[source], source_names[own]);
        source = MIN(source, own);
    }
    *ranges = (struct hotline_observed_ranges){
        .evidence = (enum hotline_evidence)MIN(source, SOURCE_TIME),
        .all = g_array_new(false, false, sizeof(struct hotline_observed_range)),
        .mispredictions = g_array_new(false, false, sizeof(struct hotline_observed_range)),
    };
    for (size_t i = 0; source != SOURCE_NONE && i < input_count; i++) {
        if (source == SOURCE_BRANCHES)
            add_branches(binary, &inputs[i], ranges->all);
        else
            add_samples(binary, &inputs[i], source, ranges->all);
        ranges->bursts += count_bursts(&inputs[i]);
        add_samples(binary, &inputs[i], SOURCE_MISPREDICTIONS, ranges->mispredictions);
    }
    uint64_t mispredictions;
    normalise(ranges->mispredictions, &mispredictions);
    ranges->unit = normalise(ranges->all, &ranges->observations);
    if (ranges->bursts)
        refine_unit(ranges);
    if (ranges->observations)
        return true;
    hotline_observed_ranges_fini(ranges);
    return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                        "no samples of time or instructions fell in %s; use 'hotline record --fdo' "
                        "on a run that keeps it busy",
                        binary->path);
}

void hotline_observed_ranges_fini(struct hotline_observed_ranges *ranges)
{
    g_array_unref(ranges->all);
    g_array_unref(ranges->mispredictions);
}
