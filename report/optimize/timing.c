/* The best of several noisy results is too good, and so is a result that was watched until it
 * looked significant. So timing has two stages. The first runs all builds in rounds and only
 * chooses. The second alone gives the reported speed-up. It ends when its interval is narrow enough
 * for the effect that the first one saw, wherever that interval lies. */
#include "optimize/timing.h"

#include "cmdline/say.h"
#include "optimize/workload.h"

#include <math.h>

#define SELECTING_SECONDS 60
#define CONFIRMING_SECONDS 90
#define LEAST_ROUNDS 6
/* Of the job's time so far. One disturbance can spoil a few brief rounds, and so waste the builds.
 */
#define LEAST_TIMING_SHARE 0.05
#define MOST_ROUNDS 100
#define USUAL_PAIRS 10
#define MOST_PAIRS 200
/* Two candidates that are known to be this close need not be told apart. */
#define INDIFFERENCE 1.01
#define FINEST_MARGIN 0.005
#define MARGIN_PER_EFFECT 0.25
#define WATCHED_ROUNDS 2
#define LEAST_SIGHTINGS 10
#define CPU_BOUND_TOLERANCE 0.05

/* A command that only computes, on one thread, takes its CPU time on a quiet machine. On a busy one
 * that is by far the steadier measure, and only its threads' states show that it applies. */
static void note_cpu_use(struct hotline_candidate *build, const struct hotline_outcome *outcome)
{
    const double cpu = outcome->cpu_seconds, wall = outcome->wall_seconds;
    const double seen = outcome->seen_blocked + outcome->seen_serial + outcome->seen_parallel;
    /* Waiting is held against the CPU time, as a busy machine stretches only the rest. */
    const bool was_seen_computing =
        seen >= LEAST_SIGHTINGS &&
        wall * outcome->seen_blocked / seen < CPU_BOUND_TOLERANCE * cpu &&
        outcome->seen_parallel < CPU_BOUND_TOLERANCE * seen;
    build->was_cpu_bound |= was_seen_computing || fabs(wall - cpu) < CPU_BOUND_TOLERANCE * cpu;
    build->was_parallel |= cpu > (1 + CPU_BOUND_TOLERANCE) * wall;
}

/* Runs the plain build and each contender once. Every second round reverses the one before. */
static bool run_round(struct hotline_optimize_job *job, unsigned round)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    g_ptr_array_add(builds, job->plain);
    for (guint i = 0; i < job->candidates->len; i++)
        if (((struct hotline_candidate *)job->candidates->pdata[i])->is_contender)
            g_ptr_array_add(builds, job->candidates->pdata[i]);
    const guint count = builds->len;
    g_autofree struct hotline_outcome *outcomes = g_new0(struct hotline_outcome, count);
    for (guint turn = 0; turn < count; turn++) {
        const guint i = ((round % 2 ? count - 1 - turn : turn) + round / 2) % count;
        if (!hotline_workload_try(job, &job->timing, builds->pdata[i], &outcomes[i]))
            return false;
        note_cpu_use(builds->pdata[i], &outcomes[i]);
    }
    for (guint i = 1; i < count; i++) {
        struct hotline_candidate *candidate = builds->pdata[i];
        const double wall = log(outcomes[0].wall_seconds / outcomes[i].wall_seconds);
        const double cpu =
            log(MAX(outcomes[0].cpu_seconds, 1e-6) / MAX(outcomes[i].cpu_seconds, 1e-6));
        g_array_append_val(candidate->log_ratios[HOTLINE_TIMED_WALL], wall);
        g_array_append_val(candidate->log_ratios[HOTLINE_TIMED_CPU], cpu);
    }
    return true;
}

static void estimate(const struct hotline_optimize_job *job, struct hotline_candidate *candidate)
{
    const GArray *ratios = candidate->log_ratios[job->quantity];
    candidate->speedup = ratios->len >= HOTLINE_LEAST_PAIRS && !candidate->rejection
                             ? hotline_speedup_of((const double *)(void *)ratios->data, ratios->len)
                             : (struct hotline_speedup){0};
}

static bool all_only_compute(const struct hotline_optimize_job *job)
{
    for (guint i = 0; i <= job->candidates->len; i++) {
        const struct hotline_candidate *build = i ? job->candidates->pdata[i - 1] : job->plain;
        if (!build->rejection && (!build->was_cpu_bound || build->was_parallel))
            return false;
    }
    return true;
}

static struct hotline_candidate *find_leader(struct hotline_optimize_job *job)
{
    job->quantity = all_only_compute(job) ? HOTLINE_TIMED_CPU : HOTLINE_TIMED_WALL;
    struct hotline_candidate *leader = NULL;
    for (guint i = 0; i < job->candidates->len; i++) {
        struct hotline_candidate *candidate = job->candidates->pdata[i];
        estimate(job, candidate);
        if (candidate->is_contender &&
            (!leader || candidate->speedup.estimate > leader->speedup.estimate))
            leader = candidate;
    }
    return leader;
}

/* Drops those that are not going to beat the leader by enough to matter. Returns if any is left. */
static bool keep_rivals(struct hotline_optimize_job *job, const struct hotline_candidate *leader)
{
    const GArray *leading = leader->log_ratios[job->quantity];
    double *differences = g_new(double, leading->len);
    bool has_rival = false;
    for (guint i = 0; i < job->candidates->len; i++) {
        struct hotline_candidate *rival = job->candidates->pdata[i];
        if (rival == leader || !rival->is_contender)
            continue;
        for (guint k = 0; k < leading->len; k++)
            differences[k] = g_array_index(rival->log_ratios[job->quantity], double, k) -
                             g_array_index(leading, double, k);
        rival->is_contender = hotline_speedup_of(differences, leading->len).high > INDIFFERENCE;
        has_rival |= rival->is_contender;
    }
    g_free(differences);
    return has_rival;
}

static void forget_times(struct hotline_candidate *candidate)
{
    g_array_set_size(candidate->log_ratios[HOTLINE_TIMED_WALL], 0);
    g_array_set_size(candidate->log_ratios[HOTLINE_TIMED_CPU], 0);
}

static double least_timing_seconds(const struct hotline_optimize_job *job)
{
    return LEAST_TIMING_SHARE * (double)(g_get_monotonic_time() - job->start_us) / G_USEC_PER_SEC;
}

bool hotline_timing_select(struct hotline_optimize_job *job, struct hotline_candidate **best)
{
    for (guint i = 0; i < job->candidates->len; i++) {
        struct hotline_candidate *candidate = job->candidates->pdata[i];
        candidate->is_contender = !candidate->rejection;
        forget_times(candidate);
    }
    const double least_seconds = least_timing_seconds(job);
    g_autoptr(GTimer) timer = g_timer_new();
    for (unsigned round = 0;; round++) {
        *best = find_leader(job);
        const double seconds = g_timer_elapsed(timer, NULL);
        if (!*best || round == MOST_ROUNDS ||
            (round >= HOTLINE_LEAST_PAIRS && seconds > SELECTING_SECONDS) ||
            (round >= LEAST_ROUNDS && seconds >= least_seconds && !keep_rivals(job, *best)))
            return true;
        if (round == 0)
            hotline_say("timing the builds in turns");
        job->timing.counts_threads = round < WATCHED_ROUNDS;
        if (!run_round(job, round))
            return false;
    }
}

bool hotline_timing_confirm(struct hotline_optimize_job *job, struct hotline_candidate *best)
{
    const double wanted_margin =
        MAX(FINEST_MARGIN, MARGIN_PER_EFFECT * fabs(log(best->speedup.estimate)));
    const double least_seconds = least_timing_seconds(job);
    hotline_say("timing '%s' against the plain build again", best->name);
    for (guint i = 0; i < job->candidates->len; i++) {
        struct hotline_candidate *candidate = job->candidates->pdata[i];
        candidate->is_contender = candidate == best;
    }
    forget_times(best);
    g_autoptr(GTimer) timer = g_timer_new();
    for (unsigned pairs = 2;; pairs += 2) {
        if (!run_round(job, pairs - 2) || (!best->rejection && !run_round(job, pairs - 1)))
            return false;
        estimate(job, best);
        const double seconds = g_timer_elapsed(timer, NULL);
        if (best->rejection || pairs == MOST_PAIRS ||
            (pairs >= LEAST_ROUNDS && seconds > CONFIRMING_SECONDS) ||
            (pairs >= USUAL_PAIRS && seconds >= least_seconds &&
             hotline_speedup_margin(best->speedup) <= wanted_margin))
            return true;
    }
}
