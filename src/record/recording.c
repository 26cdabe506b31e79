#include "record/recording.h"

#include "base/clock.h"
#include "channel/injection.h"
#include "record/relay.h"
#include "source/agent/bursts.h"
#include "source/live.h"
#include "source/live_marks.h"
#include "source/procfs.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* Worth 28 ordinary threads to the scheduler. Among a thousand busy ones, a recorder that counts as
 * one gets too little time to keep up with a high rate. */
#define RECORDER_NICENESS (-15)

/* After the fork, so that the program inherits none of it. */
static void prepare_recorder(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Or we would share the program's timer interrupts, and see its naps only as they end. */
    prctl(PR_SET_TIMERSLACK, 1);
    /* It takes privileges, and a niceness that the user chose stays. */
    if (getpriority(PRIO_PROCESS, 0) == 0)
        setpriority(PRIO_PROCESS, 0, RECORDER_NICENESS);
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
}

static bool add_tracker(struct hotline_recording *recording, struct hotline_error *error)
{
    struct hotline_source *source = recording->source;
    if (recording->plan.source != HOTLINE_SOURCE_KERNEL || !recording->plan.allocations.is_on)
        return true;
    source->tracker =
        hotline_agent_source_create(&recording->plan, recording->agent_library, error);
    if (source->tracker)
        source->environment = source->tracker->environment;
    return source->tracker != NULL;
}

static bool create_source(struct hotline_recording *recording, struct hotline_error *error)
{
    struct hotline_plan *plan = &recording->plan;
    plan->is_delayed = recording->delay_ns != 0;
    if (!hotline_plan_settle(plan, error) || !hotline_plan_allocations(plan, error))
        return false;
    if (plan->source == HOTLINE_SOURCE_KERNEL)
        recording->source = hotline_kernel_source_create(plan, error);
    else if (plan->source == HOTLINE_SOURCE_PROC)
        recording->source = hotline_proc_source_create(plan, error);
    else
        recording->source = hotline_agent_source_create(plan, recording->agent_library, error);
    return recording->source && add_tracker(recording, error);
}

static bool open_profile(struct hotline_recording *recording, pid_t pid, char *const command[],
                         struct hotline_error *error)
{
    return hotline_series_init(&recording->series, recording->output_path, pid, error) &&
           hotline_draft_init(&recording->profile, recording->series.path, command,
                              &recording->plan, &recording->source->system,
                              recording->keep_binaries, error);
}

static bool launch(struct hotline_recording *recording, struct hotline_error *error)
{
    if (!recording->source && !create_source(recording, error))
        return false;
    struct hotline_source *source = recording->source;
    if (source->operations->prepare_fork)
        source->operations->prepare_fork(source);
    if (!hotline_child_init(&recording->child,
                            source->command ? source->command : recording->command,
                            source->environment, error))
        return false;
    prepare_recorder();
    hotline_relay_init(source);
    hotline_live_marks_listen(getpid());
    if (!open_profile(recording, recording->child.pid, recording->command, error) ||
        !source->operations->follow(source, recording->child.pid, error))
        return false;
    recording->child.prints_to_stderr = hotline_output_is_stdout(recording->series.path);
    if (hotline_child_start(&recording->child, error))
        return true;
    recording->exit_status = recording->child.exit_status;
    return false;
}

static bool attach(struct hotline_recording *recording, struct hotline_error *error)
{
    struct hotline_target *target = &recording->target;
    if (recording->plan.source == HOTLINE_SOURCE_AGENT)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "the agent enters a program only as it starts: leave out '--source "
                            "agent', or give a command in place of -p");
    if (!hotline_plan_is_wall(&recording->plan))
        recording->plan.source = HOTLINE_SOURCE_KERNEL;
    prepare_recorder();
    if (!hotline_target_init(target, recording->pid, error) || !create_source(recording, error))
        return false;
    struct hotline_source *source = recording->source;
    hotline_relay_listen(source);
    hotline_live_marks_listen(target->pid);
    if (!source->operations->attach(source, target->pid, error) ||
        !open_profile(recording, target->pid, target->command.items, error))
        return false;
    hotline_observe_process(target->pid, hotline_birth_ns(target->pid),
                            recording->profile.collector);
    if (!recording->delay_ns)
        source->operations->resume(source);
    return true;
}

static bool keep_running(struct hotline_recording *recording)
{
    recording->source->operations->wait(recording->source);
    if (recording->pid)
        return !hotline_relay_has_arrived() && !hotline_target_has_ended(&recording->target);
    hotline_relay_forward(recording->child.pid);
    return !hotline_child_has_ended(&recording->child);
}

static void show_progress(const struct hotline_recording *recording)
{
    if (recording->show_progress)
        recording->show_progress(recording);
}

static void enter(struct hotline_recording *recording, enum hotline_phase phase)
{
    recording->phase = phase;
    recording->phase_began_ns = hotline_now_ns();
}

static bool collect(struct hotline_recording *recording, struct hotline_error *error)
{
    struct hotline_source *source = recording->source;
    struct hotline_file_series *series = &recording->series;
    struct hotline_draft *profile = &recording->profile;
    if (!hotline_source_collect(source, profile->collector, error))
        return false;
    const uint64_t now_ns = hotline_now_ns();
    if (recording->phase != HOTLINE_PHASE_SAMPLING ||
        !hotline_series_is_due(series, profile, now_ns))
        return true;
    hotline_source_catch_up(source, profile->collector, now_ns);
    return hotline_series_rotate(series, profile, now_ns, error);
}

/* Collects for `length_ns`, or for ever if that is 0. Sets `has_ended` if the program does first,
 * or if the user ends the recording. */
static bool run_phase(struct hotline_recording *recording, uint64_t length_ns, bool *has_ended,
                      struct hotline_error *error)
{
    const uint64_t end_ns = length_ns ? recording->phase_began_ns + length_ns : UINT64_MAX;
    do {
        const uint64_t rotation_ns = recording->series.due_ns;
        recording->source->deadline_ns = rotation_ns ? HOTLINE_MIN(rotation_ns, end_ns) : end_ns;
        show_progress(recording);
        *has_ended = !keep_running(recording);
        if (*has_ended || hotline_now_ns() >= end_ns || recording->series.has_lost_viewer)
            return true;
    } while (collect(recording, error));
    return false;
}

/* The agent cannot be held back, so what it sends meanwhile is left out. */
static bool wait_out_delay(struct hotline_recording *recording, bool *has_ended,
                           struct hotline_error *error)
{
    struct hotline_collector *collector = recording->profile.collector;
    char delay[HOTLINE_QUANTITY_TEXT_BYTES];
    hotline_duration_text(recording->delay_ns, delay);
    hotline_collector_hold(collector);
    enter(recording, HOTLINE_PHASE_DELAYED);
    if (!run_phase(recording, recording->delay_ns, has_ended, error))
        return false;
    if (*has_ended) {
        recording->had_no_chance = true;
        hotline_collector_note(collector, "the recording ended within its delay of %s", delay);
        return true;
    }
    const uint64_t now_ns = hotline_now_ns();
    hotline_source_catch_up(recording->source, collector, now_ns);
    hotline_collector_release(collector, now_ns);
    if (recording->source->operations->resume)
        recording->source->operations->resume(recording->source);
    hotline_collector_detail(collector, "sampling began after a delay of %s", delay);
    return true;
}

static bool sample(struct hotline_recording *recording, bool *has_ended,
                   struct hotline_error *error)
{
    enter(recording, HOTLINE_PHASE_SAMPLING);
    hotline_series_start_clock(&recording->series, &recording->profile, recording->phase_began_ns);
    const bool sampled = run_phase(recording, recording->duration_ns, has_ended, error);
    recording->sampled_ns = hotline_now_ns() - recording->phase_began_ns;
    return sampled;
}

/* The kernel takes the events away at such an exec, and says nothing. */
static void note_privileges(struct hotline_recording *recording)
{
    struct hotline_collector *collector = recording->profile.collector;
    if (recording->pid || recording->plan.source != HOTLINE_SOURCE_KERNEL ||
        hotline_collector_totals(collector, 0)->samples)
        return;
    const char *program = recording->command[0];
    const enum hotline_program_kind kind = hotline_program_inspect(program, true);
    if (kind != HOTLINE_PROGRAM_PRIVILEGED && kind != HOTLINE_PROGRAM_UNREADABLE)
        return;
    recording->had_no_chance = true;
    hotline_collector_advise(collector, HOTLINE_PRIVILEGED_ADVICE,
                             "the kernel lets nobody sample %s: %s", program,
                             hotline_agent_obstacle(program));
}

/* For a daemon's child that has not run yet. */
#define BIRTH_PATIENCE_NS (200 * HOTLINE_NS_PER_MS)

/* False if none is known. */
static bool note_survivors(struct hotline_collector *collector)
{
    struct hotline_task_stat stat, youngest = {0};
    uint32_t pid = 0, count = 0;
    size_t position = 0;
    for (uint32_t next; (next = hotline_collector_next_process(collector, &position));) {
        if (!hotline_read_process_stat(next, &stat) || stat.is_ending)
            continue;
        count++;
        if (next > pid) {
            pid = next;
            youngest = stat;
        }
    }
    char others[32] = "";
    if (count > 1)
        snprintf(others, sizeof others, " and %u more", count - 1);
    if (count && hotline_procfs_has_our_pids())
        hotline_collector_note(collector,
                               "%s (pid %u)%s outlived the command and %s still running; to go on "
                               "sampling: hotline record -p %u",
                               youngest.name.text, pid, others, count > 1 ? "are" : "is", pid);
    return count > 0;
}

/* As without us, the command is over when its own process is. What it left running is named. */
static void account_for_command(struct hotline_recording *recording)
{
    struct hotline_source *source = recording->source;
    struct hotline_collector *collector = recording->profile.collector;
    if (!recording->delay_ns)
        source->command_cpu_ns = recording->child.cpu_ns;
    const uint64_t last_ns = hotline_now_ns() + BIRTH_PATIENCE_NS;
    for (;;) {
        const bool may_have_more =
            source->operations->has_processes && source->operations->has_processes(source);
        const uint64_t now_ns = hotline_now_ns();
        source->operations->drain(source, collector);
        hotline_collector_advance(collector, now_ns);
        if (note_survivors(collector) || !may_have_more || now_ns > last_ns)
            return;
        nanosleep(&(struct timespec){.tv_nsec = HOTLINE_NS_PER_MS}, NULL);
    }
}

static bool record(struct hotline_recording *recording, struct hotline_error *error)
{
    struct hotline_collector *collector = recording->profile.collector;
    if (recording->plan.note)
        hotline_collector_explain(collector, recording->plan.note_reason, "%s",
                                  recording->plan.note);
    if (recording->plan.agent_obstacle)
        hotline_collector_explain(collector, recording->plan.agent_obstacle,
                                  "the kernel took the samples, as the agent cannot enter %s",
                                  recording->command[0]);
    bool has_ended = false;
    if ((recording->delay_ns && !wait_out_delay(recording, &has_ended, error)) ||
        (!has_ended && !sample(recording, &has_ended, error)))
        return false;
    note_privileges(recording);
    if (has_ended && !recording->pid)
        account_for_command(recording);
    char duration[HOTLINE_QUANTITY_TEXT_BYTES];
    if (recording->child.pid)
        hotline_collector_detail(
            collector, "sampling ended after %s, and the program ran on",
            hotline_duration_text(hotline_now_ns() - recording->phase_began_ns, duration));
    if (!hotline_source_finish(recording->source, collector, (uint32_t)recording->child.exit_status,
                               error) ||
        !hotline_output_fini(&recording->profile.output, error))
        return false;
    hotline_series_retire(&recording->series);
    return true;
}

static void add_loss_to_error(const struct hotline_recording *recording,
                              struct hotline_error *error)
{
    const struct hotline_error cause = *error;
    char count[HOTLINE_QUANTITY_TEXT_BYTES];
    hotline_fail(
        error, cause.status, "%s; sampling stopped there, and up to %s samples were lost",
        cause.detail,
        hotline_count_text(hotline_collector_unwritten(recording->profile.collector), count));
    error->os_errno = cause.os_errno;
}

bool hotline_recording_run(struct hotline_recording *recording, struct hotline_error *error)
{
    recording->profile.output.fd = recording->child.gate_fd = -1;
    recording->exit_status = HOTLINE_EXIT_FAILED;
    if (!(recording->pid ? attach : launch)(recording, error))
        return false;
    struct hotline_source *source = recording->source;
    const bool recorded = hotline_series_commit(&recording->series, &recording->profile, error) &&
                          record(recording, error);
    if (recorded) {
        enter(recording, HOTLINE_PHASE_OVER);
        show_progress(recording);
    } else {
        source->operations->stop(source);
        source->operations->drain(source, recording->profile.collector);
        add_loss_to_error(recording, error);
    }
    hotline_live_marks_close();
    source->deadline_ns = 0;
    source->is_pressed = false;
    while (recording->child.pid && keep_running(recording))
        ;
    if (recorded)
        recording->exit_status = recording->child.exit_status;
    return recorded;
}

void hotline_recording_fini(struct hotline_recording *recording)
{
    hotline_child_fini(&recording->child);
    hotline_relay_fini();
    if (recording->source)
        recording->source->operations->destroy(recording->source);
    hotline_draft_fini(&recording->profile);
    hotline_series_fini(&recording->series);
    hotline_target_fini(&recording->target);
}
