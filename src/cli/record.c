/* hotline record: its options. */
#include "base/rank.h"
#include "channel/injection.h"
#include "cli/cache.h"
#include "cli/commands.h"
#include "cli/locate.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "cmdline/say.h"
#include "cmdline/status_line.h"
#include "record/relay.h"
#include "unwind/walker.h"

#include <string.h>
#include <strings.h>

struct record_options {
    struct hotline_recording recording;
    enum hotline_cache_method cache;
    bool quiet;
    struct hotline_summary_style style;
};

static int viewer_fd;

void hotline_record_set_viewer(int socket_fd)
{
    viewer_fd = socket_fd;
}

/* As perf takes it: dwarf, or dwarf,SIZE. Leaves `size` as it is if none is given. */
static bool read_call_graph(const struct hotline_arguments *arguments, const char *text,
                            struct hotline_argument *size, struct hotline_error *error)
{
    const size_t length = strcspn(text, ",");
    if (length != strlen("dwarf") || strncasecmp(text, "dwarf", length) != 0)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "--call-graph takes dwarf or dwarf,BYTES, and not '%s'; -g is enough",
                            text);
    struct hotline_error cause;
    return !text[length] ||
           hotline_arguments_read_as(arguments, HOTLINE_OPTION_STACK_SIZE, text + length + 1, size,
                                     &cause) ||
           hotline_fail(error, HOTLINE_ERROR_INVALID, "the stack size of --call-graph %s",
                        cause.detail);
}

/* The options whose order or number matters. */
static bool take_repeated(const struct hotline_arguments *arguments,
                          struct hotline_recording *recording, struct hotline_error *error)
{
    const struct hotline_argument *of = arguments->of;
    struct hotline_argument stack_size = of[HOTLINE_OPTION_STACK_SIZE];
    for (size_t i = 0; i < arguments->given_count; i++) {
        const struct hotline_argument *given = &arguments->given[i];
        if ((given->id == HOTLINE_OPTION_EVENT &&
             !hotline_event_list_parse(&recording->plan.events, given->text, error)) ||
            (given->id == HOTLINE_OPTION_CALL_GRAPH &&
             !read_call_graph(arguments, given->text, &stack_size, error)))
            return false;
        if (given->id == HOTLINE_OPTION_STACK_SIZE)
            stack_size = *given;
        if (given->id == HOTLINE_OPTION_PID && recording->pid)
            return hotline_fail(
                error, HOTLINE_ERROR_INVALID,
                "-p takes one process: record each by itself, and report them together");
        if (given->id == HOTLINE_OPTION_PID)
            recording->pid = (pid_t)given->number;
    }
    struct hotline_plan *plan = &recording->plan;
    if (of[HOTLINE_OPTION_WALL].is_given && !hotline_plan_is_wall(plan) &&
        !hotline_event_list_parse(&plan->events, HOTLINE_WALL_EVENT, error))
        return false;
    const uint32_t stack_bytes =
        (uint32_t)HOTLINE_MIN(stack_size.number / 8 * 8, HOTLINE_MAX_STACK_BYTES);
    if (hotline_plan_is_wall(plan))
        plan->wait_stack_bytes = stack_bytes;
    /* Go's optimizer reads nothing but calls. */
    const bool trains_go =
        plan->fdo && recording->command[0] &&
        hotline_program_examine(recording->command[0], true, recording->command).has_go;
    if (trains_go && plan->fdo == HOTLINE_FDO_BY_BEST)
        plan->fdo = HOTLINE_FDO_BY_STACKS;
    if (trains_go || of[HOTLINE_OPTION_STACKS].is_given || of[HOTLINE_OPTION_STACK_SIZE].is_given ||
        of[HOTLINE_OPTION_CALL_GRAPH].is_given)
        plan->stack_bytes = stack_bytes;
    return true;
}

static bool take_arguments(const struct hotline_arguments *arguments,
                           struct record_options *options, struct hotline_error *error)
{
    const struct hotline_argument *of = arguments->of;
    struct hotline_recording *recording = &options->recording;
    struct hotline_plan *plan = &recording->plan;
    recording->command = arguments->operands;
    recording->output_path = of[HOTLINE_OPTION_OUTPUT].text;
    recording->duration_ns = of[HOTLINE_OPTION_DURATION].number;
    recording->delay_ns = of[HOTLINE_OPTION_DELAY].number;
    recording->keep_binaries = !of[HOTLINE_OPTION_NO_BINARY_CACHE].is_given;
    recording->series.rotation.interval_ns = of[HOTLINE_OPTION_ROTATE_TIME].number;
    recording->series.rotation.size_bytes = of[HOTLINE_OPTION_ROTATE_SIZE].number;
    recording->series.rotation.kept_files = of[HOTLINE_OPTION_KEEP].number;
    recording->series.viewer_fd = viewer_fd;
    plan->is_continuous = hotline_series_rotates(&recording->series);
    plan->frequency_hz = of[HOTLINE_OPTION_FREQUENCY].number;
    plan->period = of[HOTLINE_OPTION_PERIOD].number;
    plan->source = (enum hotline_source_kind)of[HOTLINE_OPTION_SOURCE].number;
    plan->overhead_ppm = (uint32_t)(of[HOTLINE_OPTION_OVERHEAD].percent * HOTLINE_PPM / 100);
    if (of[HOTLINE_OPTION_FDO].is_given)
        plan->fdo = (enum hotline_fdo_method)(HOTLINE_FDO_BY_BEST + of[HOTLINE_OPTION_FDO].number);
    if (of[HOTLINE_OPTION_CACHE].is_given)
        options->cache =
            (enum hotline_cache_method)(HOTLINE_CACHE_BY_BEST + of[HOTLINE_OPTION_CACHE].number);
    if (of[HOTLINE_OPTION_ALLOCATIONS].is_given)
        plan->allocation_wish = of[HOTLINE_OPTION_ALLOCATIONS].number
                                    ? HOTLINE_ALLOCATIONS_UNWANTED
                                    : HOTLINE_ALLOCATIONS_REQUIRED;
    else if (options->cache && plan->source != HOTLINE_SOURCE_KERNEL)
        plan->allocation_wish = HOTLINE_ALLOCATIONS_IF_POSSIBLE;
    options->quiet = of[HOTLINE_OPTION_QUIET].is_given;
    options->style.is_verbose = of[HOTLINE_OPTION_VERBOSE].is_given;
    options->style.is_of_cache = options->cache != HOTLINE_CACHE_OFF;
    if (!take_repeated(arguments, recording, error))
        return false;
    options->style.asked = plan->events;
    return true;
}

/* --cache and --fdo choose their events later. */
static bool period_is_for_clocks(const struct record_options *options)
{
    const struct hotline_plan *plan = &options->recording.plan;
    for (uint32_t i = 0; i < plan->events.count; i++) {
        const struct hotline_event *event = &plan->events.items[i];
        if (!hotline_event_is_clock(event) && !event->period && !event->frequency_hz)
            return false;
    }
    return !options->cache && !plan->fdo;
}

/* `--cache probe` reads as a bare --cache, and a command. */
static bool is_stray_method(const struct hotline_arguments *arguments, enum hotline_option_id id)
{
    const char *word = arguments->operands[0];
    return word && arguments->of[id].is_given &&
           hotline_arguments_read_as(arguments, id, word, &(struct hotline_argument){0}, NULL) &&
           hotline_program_inspect(word, true) == HOTLINE_PROGRAM_MISSING;
}

static bool check_combination(const struct hotline_arguments *arguments,
                              const struct record_options *options, struct hotline_error *error)
{
    const struct hotline_recording *recording = &options->recording;
    if (recording->plan.period && recording->plan.frequency_hz)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "give -F or -c, not both; NAME:period=N gives one event its own rate");
    if (arguments->of[HOTLINE_OPTION_PERIOD].is_time && !period_is_for_clocks(options))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "-c takes a time only if all the events are clocks; give a count");
    if (options->cache && recording->plan.fdo)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "--cache and --fdo need a recording each");
    if (hotline_plan_is_wall(&recording->plan) && (options->cache || recording->plan.fdo))
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "--wall and --%s need a recording each",
                            options->cache ? "cache" : "fdo");
    if (is_stray_method(arguments, options->cache ? HOTLINE_OPTION_CACHE : HOTLINE_OPTION_FDO))
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "write --%s=%s, with no space",
                            options->cache ? "cache" : "fdo", recording->command[0]);
    if (recording->plan.overhead_ppm && !options->cache && !recording->plan.fdo)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "--overhead is look-ahead's budget, so it needs --fdo or --cache; -F "
                            "sets the cost of other recordings");
    if (recording->series.rotation.kept_files && !hotline_series_rotates(&recording->series))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "--keep needs --rotate-time or --rotate-size");
    if (recording->pid && recording->command[0])
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "give -p or a command ('%s'), not both; --duration limits the time",
                            recording->command[0]);
    return recording->pid || recording->command[0] ||
           hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "no command to record; try 'hotline record -- ./program', or -p PID");
}

/* Of a cluster's ranks only the first talks, and the others speak up if something is amiss. */
static void record(struct record_options *options)
{
    struct hotline_recording *recording = &options->recording;
    struct hotline_error error;
    const uint32_t rank = hotline_launcher_rank();
    const bool talks = !options->quiet && rank <= 1;
    recording->show_progress = talks ? hotline_progress_show : NULL;
    const bool recorded = options->cache
                              ? hotline_record_cache(recording, options->cache, !talks, &error)
                              : hotline_recording_run(recording, &error);
    hotline_status_line_clear();
    /* A summary says so with the file's name. */
    if (recording->profile.output.is_contested && recorded && !talks)
        hotline_say("another recording was using that name, so this profile is %s",
                    recording->series.path);
    if (!recorded && rank)
        hotline_say("rank %u: %s", rank - 1, error.detail);
    else if (!recorded)
        hotline_say("%s", error.detail);
    else if (talks)
        hotline_print_summary(recording, &options->style);
    else if (!options->quiet)
        hotline_print_trouble(recording);
}

int hotline_record_main(const struct hotline_arguments *arguments)
{
    char agent[PATH_MAX];
    struct record_options options = {.recording.agent_library = hotline_locate_agent(agent)};
    struct hotline_error error;
    if (!take_arguments(arguments, &options, &error) ||
        !check_combination(arguments, &options, &error)) {
        hotline_say("%s", error.detail);
        return HOTLINE_EXIT_FAILED;
    }
    struct hotline_plan *plan = &options.recording.plan;
    plan->command = options.recording.command;
    hotline_locate_lookahead(plan->bursts.library);
    const uint32_t stack_bytes = HOTLINE_MAX(plan->stack_bytes, plan->wait_stack_bytes);
    struct hotline_unwinder *walker = NULL;
    if ((plan->fdo && !hotline_plan_fdo(plan, options.recording.command[0], &error)) ||
        (stack_bytes && !(walker = hotline_walker_create(stack_bytes, &error)))) {
        hotline_say("%s", error.detail);
        return HOTLINE_EXIT_FAILED;
    }
    plan->unwinder = plan->stack_bytes ? walker : NULL;
    plan->wait_unwinder = plan->wait_stack_bytes ? walker : NULL;
    record(&options);
    hotline_recording_fini(&options.recording);
    hotline_walker_destroy(walker);
    hotline_relay_end_like(options.recording.child.fatal_signal);
    return options.recording.exit_status;
}
