#include "record/recording.h"

#include "base/clock.h"
#include "base/quote.h"
#include "record/relay.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#define SLICE_NS HOTLINE_NS_PER_SECOND

static void note_plan(const struct hotline_plan *plan, struct hotline_collector *collector)
{
    if (plan->use_timers)
        hotline_collector_note(collector,
                               "sampled with thread CPU timers, which fire at most once a kernel "
                               "tick (%s)",
                               plan->denial.detail);
    if (plan->clock_ignores_period)
        hotline_collector_note(collector,
                               "the period is too short for CPU time, which kept its default rate");
}

/* Writing the start of the profile finds a full disk before the program runs. */
static bool begin_profile(struct hotline_recording *recording, struct hotline_error *error)
{
    if (!hotline_output_init(&recording->output, recording->output_path, error))
        return false;
    recording->writer = hotline_writer_create(recording->output.fd, recording->output_path, error);
    if (!recording->writer)
        return false;
    char *command = hotline_quote_words((const char *const *)recording->command);
    const struct hotline_collector_options options = {
        command, hotline_source_name(recording->plan.source), &recording->plan.events,
        recording->keep_binaries};
    recording->collector = hotline_collector_create(recording->writer, &options, error);
    free(command);
    if (!recording->collector)
        return false;
    note_plan(&recording->plan, recording->collector);
    return hotline_writer_flush(recording->writer, error);
}

/* After the fork, so that the program inherits none of it. */
static void prepare_recorder(struct hotline_source *source)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    hotline_relay_init(source);
}

static bool start(struct hotline_recording *recording, struct hotline_error *error)
{
    const struct hotline_plan *plan = &recording->plan;
    if (!hotline_plan_settle(&recording->plan, error))
        return false;
    struct hotline_source *source = recording->source =
        plan->source == HOTLINE_SOURCE_KERNEL
            ? hotline_kernel_source_create(plan, error)
            : hotline_agent_source_create(plan, recording->agent_library, recording->command[0],
                                          error);
    if (!source ||
        !hotline_child_init(&recording->child, recording->command, source->environment, error))
        return false;
    prepare_recorder(source);
    if (!begin_profile(recording, error) ||
        !source->operations->follow(source, recording->child.pid, error))
        return false;
    if (hotline_child_start(&recording->child, error))
        return true;
    recording->exit_status = recording->child.exit_status;
    return false;
}

static bool keep_running(struct hotline_recording *recording)
{
    recording->source->operations->wait(recording->source);
    hotline_relay_forward(recording->child.pid);
    return !hotline_child_has_ended(&recording->child);
}

static bool record(struct hotline_recording *recording, struct hotline_error *error)
{
    struct hotline_source *source = recording->source;
    struct hotline_collector *collector = recording->collector;
    for (uint64_t slice_start_ns = hotline_now_ns(); keep_running(recording);) {
        const uint64_t now_ns = hotline_now_ns();
        const bool slice_ends = now_ns - slice_start_ns >= SLICE_NS;
        if (slice_ends)
            source->operations->account(source, collector, false);
        source->operations->drain(source, collector);
        hotline_collector_advance(collector, now_ns);
        if (!slice_ends)
            continue;
        if (!hotline_collector_flush(collector, error))
            return false;
        slice_start_ns = now_ns;
    }
    source->operations->stop(source);
    source->operations->drain(source, collector);
    hotline_collector_advance(collector, UINT64_MAX);
    source->operations->account(source, collector, true);
    return hotline_collector_finish(collector, (uint32_t)recording->child.exit_status, error) &&
           hotline_output_fini(&recording->output, error);
}

bool hotline_recording_run(struct hotline_recording *recording, struct hotline_error *error)
{
    recording->output.fd = recording->child.gate_fd = -1;
    recording->exit_status = HOTLINE_EXIT_FAILED;
    if (!start(recording, error))
        return false;
    if (hotline_output_commit(&recording->output, error) && record(recording, error)) {
        recording->exit_status = recording->child.exit_status;
        return true;
    }
    recording->source->operations->stop(recording->source);
    while (recording->child.pid && keep_running(recording))
        ;
    return false;
}

void hotline_recording_fini(struct hotline_recording *recording)
{
    hotline_child_fini(&recording->child);
    hotline_relay_fini();
    if (recording->source)
        recording->source->operations->destroy(recording->source);
    hotline_collector_destroy(recording->collector);
    hotline_writer_destroy(recording->writer);
    hotline_output_fini(&recording->output, NULL);
}
