#include "record/recording.h"

#include "record/relay.h"

#include <signal.h>
#include <sys/resource.h>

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

static bool create_source(struct hotline_recording *recording, struct hotline_error *error)
{
    const struct hotline_plan *plan = &recording->plan;
    if (!hotline_plan_settle(&recording->plan, error))
        return false;
    recording->source = plan->source == HOTLINE_SOURCE_KERNEL
                            ? hotline_kernel_source_create(plan, error)
                            : hotline_agent_source_create(plan, recording->agent_library,
                                                          recording->command[0], error);
    return recording->source != NULL;
}

static bool start(struct hotline_recording *recording, struct hotline_error *error)
{
    const struct hotline_plan *plan = &recording->plan;
    if (!recording->source && !create_source(recording, error))
        return false;
    struct hotline_source *source = recording->source;
    if (!hotline_child_init(&recording->child,
                            source->command ? source->command : recording->command,
                            source->environment, error))
        return false;
    prepare_recorder(source);
    if (!hotline_draft_init(&recording->profile, recording->output_path, recording->command, plan,
                            recording->keep_binaries, error) ||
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
    struct hotline_collector *collector = recording->profile.collector;
    while (keep_running(recording))
        if (!hotline_source_collect(recording->source, collector, error))
            return false;
    return hotline_source_finish(recording->source, collector,
                                 (uint32_t)recording->child.exit_status, error) &&
           hotline_output_fini(&recording->profile.output, error);
}

bool hotline_recording_run(struct hotline_recording *recording, struct hotline_error *error)
{
    recording->profile.output.fd = recording->child.gate_fd = -1;
    recording->exit_status = HOTLINE_EXIT_FAILED;
    if (!start(recording, error))
        return false;
    if (hotline_output_commit(&recording->profile.output, error) && record(recording, error)) {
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
    hotline_draft_fini(&recording->profile);
}
