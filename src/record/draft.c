#include "record/draft.h"

#include "base/quote.h"
#include "base/rank.h"
#include "record/run.h"

#include <stdlib.h>
#include <string.h>

static void note_plan(const struct hotline_plan *plan, struct hotline_collector *collector)
{
    if (plan->use_timers)
        hotline_collector_detail(collector, "sampled with timers (%s)", plan->denial.detail);
    /* Without its advice, which was followed. */
    const char *no_counters = plan->counter_obstacle.detail;
    if (plan->counter_obstacle.status)
        hotline_collector_detail(collector, "%.*s", (int)strcspn(no_counters, ";"), no_counters);
    if (plan->bursts.use == HOTLINE_BURSTS_FOR_LOADS)
        hotline_collector_detail(
            collector, "the probe timed the loads and stores that the program was about to make");
    if (plan->lookahead_obstacle.status)
        hotline_collector_detail(collector, "no look-ahead: %s", plan->lookahead_obstacle.detail);
    if (plan->clock_ignores_period)
        hotline_collector_note(collector,
                               "the period is too short for CPU time, which kept its default rate");
}

bool hotline_draft_init(struct hotline_draft *draft, const char *path, char *const command[],
                        const struct hotline_plan *plan, const struct hotline_system *system,
                        bool keep_binaries, struct hotline_error *error)
{
    *draft = (struct hotline_draft){0};
    if (!hotline_output_init(&draft->output, path, HOTLINE_OUTPUT_RECORDING,
                             (const char *const *)command, error))
        return false;
    draft->writer = hotline_writer_create(draft->output.fd, path, error);
    if (!draft->writer)
        return false;
    draft->command = hotline_quote_words((const char *const *)command);
    const struct hotline_collector_options options = {
        .run = hotline_run_describe(draft->command, hotline_source_name(plan->source),
                                    hotline_launcher_rank()),
        .system = system,
        .events = &plan->events,
        .keep_binaries = keep_binaries,
        .uses = plan->uses,
        .unwinder = plan->unwinder,
        .wait_unwinder = plan->wait_unwinder};
    draft->collector = hotline_collector_create(draft->writer, &options, error);
    if (!draft->collector)
        return false;
    note_plan(plan, draft->collector);
    return hotline_writer_flush(draft->writer, error);
}

bool hotline_draft_continue(struct hotline_draft *draft, const char *path,
                            struct hotline_error *error)
{
    if (!hotline_output_init(&draft->output, path, HOTLINE_OUTPUT_RECORDING, NULL, error))
        return false;
    struct hotline_writer *writer = hotline_writer_create(draft->output.fd, path, error);
    if (!writer)
        return false;
    hotline_collector_begin_file(draft->collector, writer);
    hotline_writer_destroy(draft->writer);
    draft->writer = writer;
    return hotline_writer_flush(writer, error);
}

void hotline_draft_fini(struct hotline_draft *draft)
{
    hotline_collector_destroy(draft->collector);
    hotline_writer_destroy(draft->writer);
    hotline_output_fini(&draft->output, NULL);
    free(draft->command);
}
