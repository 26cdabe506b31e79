#include "cli/cache.h"

#include "base/array.h"
#include "base/quantity.h"
#include "base/rank.h"
#include "cmdline/say.h"
#include "record/valgrind/simulation.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define FIRST_PROGRESS_SECONDS 5
#define LONGEST_SILENCE_SECONDS 60

/* Whole lines, ever more rarely, because the program shares the terminal. */
static void show_progress(uint64_t elapsed_ns, size_t programs)
{
    static uint64_t due_seconds = FIRST_PROGRESS_SECONDS;
    const uint64_t seconds = elapsed_ns / HOTLINE_NS_PER_SECOND;
    if (seconds < due_seconds)
        return;
    due_seconds = seconds + HOTLINE_MIN(seconds, LONGEST_SILENCE_SECONDS);
    hotline_say("simulating for %" PRIu64 " s, %zu program%s so far; Ctrl-C keeps the counts",
                seconds, programs, programs == 1 ? "" : "s");
}

/* `why` is empty, or says why nothing faster would do. */
static bool simulate(struct hotline_recording *recording, const char *why, bool quiet,
                     struct hotline_error *error)
{
    const struct hotline_plan *plan = &recording->plan;
    if (recording->pid)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "a simulation has to start the program: give a command in place of -p");
    if (recording->delay_ns || recording->duration_ns || hotline_series_rotates(&recording->series))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "a simulation counts the whole run into one file: leave out --delay, "
                            "--duration and rotation");
    if (plan->events.count || plan->period || plan->frequency_hz || plan->source)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "a simulation counts all of its own events: leave out -e, -F, -c and "
                            "--source");
    if (plan->unwinder)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "a simulation records no call stacks: leave out -g");
    recording->show_progress = NULL;
    const bool is_watched = !quiet && isatty(STDERR_FILENO);
    if (!hotline_simulation_prepare(recording, is_watched ? show_progress : NULL, error))
        return false;
    if (!quiet)
        hotline_say("%s%ssimulating the caches with Valgrind: expect the program to run 20 to 100 "
                    "times slower, one thread at a time",
                    why, *why ? "; " : "");
    return hotline_recording_run(recording, error) && hotline_simulation_check(recording, error);
}

/* A processor takes an interrupt once its oldest instruction is done, so the clock still finds the
 * loads and stores that the program waits for. */
static bool watch_from_outside(struct hotline_recording *recording, struct hotline_error *error)
{
    struct hotline_plan *plan = &recording->plan;
    const struct hotline_event_list asked = plan->events;
    plan->events.count = 0;
    plan->note = "this is CPU time as seen from outside the process, and no count of misses";
    plan->note_reason = "a line that waits for memory has that time, but so has one that computes. "
                        "To tell them apart, start the program under 'hotline record --cache'";
    return hotline_event_list_parse(&plan->events, HOTLINE_DEFAULT_EVENT, error) &&
           hotline_plan_add_asked(plan, &asked, "--cache", error) &&
           hotline_recording_run(recording, error);
}

static bool probe(struct hotline_recording *recording, enum hotline_cache_method method, bool quiet,
                  struct hotline_error *error)
{
    struct hotline_error obstacle;
    if (recording->pid && method == HOTLINE_CACHE_BY_BEST)
        return watch_from_outside(recording, error);
    if (hotline_plan_lookahead(&recording->plan, HOTLINE_BURSTS_FOR_LOADS, recording->command[0],
                               &obstacle))
        return hotline_recording_run(recording, error);
    if (obstacle.status == HOTLINE_ERROR_INVALID)
        return hotline_fail(error, obstacle.status, "%s", obstacle.detail);
    hotline_fail(error, obstacle.status, "cannot probe for misses: %s", obstacle.detail);
    if (method == HOTLINE_CACHE_BY_PROBE)
        return false;
    /* One rank that is simulated holds up the whole job, so none does it in silence. */
    const uint32_t rank = hotline_launcher_rank();
    if (rank)
        hotline_say("rank %u: %s; it will be simulated, and much slower", rank - 1, error->detail);
    const struct hotline_error no_probe = *error;
    if (simulate(recording, no_probe.detail, quiet || rank, error))
        return true;
    if (!recording->source && !rank)
        hotline_say("%s", no_probe.detail);
    return false;
}

bool hotline_record_cache(struct hotline_recording *recording, enum hotline_cache_method method,
                          bool quiet, struct hotline_error *error)
{
    recording->profile.output.fd = recording->child.gate_fd = -1;
    recording->exit_status = HOTLINE_EXIT_FAILED;
    if (method == HOTLINE_CACHE_BY_SIMULATION)
        return simulate(recording, "", quiet, error);
    if (method == HOTLINE_CACHE_BY_PROBE)
        return probe(recording, method, quiet, error);
    if (hotline_plan_cache(&recording->plan, method == HOTLINE_CACHE_BY_BEST, error))
        return hotline_recording_run(recording, error);
    if (error->status == HOTLINE_ERROR_INVALID)
        return false;
    if (method == HOTLINE_CACHE_BY_HARDWARE)
        hotline_say("%s", error->detail);
    recording->plan.counter_obstacle = *error;
    return method == HOTLINE_CACHE_BY_BEST
               ? probe(recording, method, quiet, error)
               : hotline_fail(error, error->status,
                              "hardware cannot sample cache misses here; --cache=probe and "
                              "--cache=sim do without it");
}
