#include "optimize/workload.h"

#include "cmdline/say.h"
#include "optimize/behavior.h"
#include "optimize/candidate.h"
#include "optimize/files.h"

#define MOST_COMPARED_FILES 32
#define HANG_FACTOR 20
#define HANG_SECONDS 60
/* Plain runs after a difference, which show whether it comes from the clock or from chance. */
#define DOUBTING_RUNS 3

static char *stream_path(const struct hotline_optimize_job *job, const char *name)
{
    return g_build_filename(job->scratch, name, NULL);
}

void hotline_workload_say_must_repeat(const struct hotline_workload *workload)
{
    if (workload->plain_seconds > 0 && !hotline_process_stop_signal())
        hotline_say("the %s command succeeded at first; it is run many times, so it must succeed "
                    "every time, keep its input, and overwrite its own output",
                    workload->name);
}

bool hotline_workload_run(const struct hotline_optimize_job *job,
                          const struct hotline_workload *workload, struct hotline_outcome *outcome)
{
    g_autofree char *output = stream_path(job, "output");
    g_autofree char *errors = stream_path(job, "errors");
    const struct hotline_launch launch = {
        .argv = (const char *const[]){"/bin/sh", "-c", workload->command, NULL},
        .output_path = output,
        .errors_path = errors,
        .counts_threads = workload->counts_threads,
        .most_seconds =
            job->placed == job->plain ? 0 : HANG_FACTOR * workload->plain_seconds + HANG_SECONDS,
    };
    if (hotline_process_run(&launch, outcome))
        return true;
    g_autofree char *what =
        g_strdup_printf("the %s command, with the build '%s',", workload->name, job->placed->name);
    hotline_process_say_failure(&launch, outcome, what);
    if (job->placed == job->plain)
        hotline_workload_say_must_repeat(workload);
    return false;
}

bool hotline_workload_begin(struct hotline_optimize_job *job, struct hotline_workload *workload)
{
    const int64_t start_ns = hotline_files_now_ns();
    struct hotline_outcome outcome;
    if (!hotline_workload_run(job, workload, &outcome))
        return false;
    workload->plain_seconds = outcome.wall_seconds;
    g_autofree char *output = stream_path(job, "output");
    g_autofree char *errors = stream_path(job, "errors");
    hotline_behavior_add_output(workload->behavior, output, "its output");
    hotline_behavior_add_output(workload->behavior, errors, "its standard error");
    g_autoptr(GPtrArray) written = hotline_files_changed_since(start_ns, MOST_COMPARED_FILES);
    for (guint i = 0; i < written->len; i++) {
        const char *path = written->pdata[i];
        g_autofree char *name = g_strconcat("the file ", path + sizeof "./" - 1, NULL);
        /* That may be a copy of the program itself. */
        if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            hotline_behavior_add_output(workload->behavior, path, name);
    }
    hotline_behavior_learn(workload->behavior, start_ns);
    return true;
}

static bool run_plain(struct hotline_optimize_job *job, struct hotline_workload *workload,
                      struct hotline_outcome *outcome)
{
    const int64_t start_ns = hotline_files_now_ns();
    if (!hotline_candidate_place(job, job->plain) || !hotline_workload_run(job, workload, outcome))
        return false;
    hotline_behavior_learn(workload->behavior, start_ns);
    return true;
}

/* Gives what it printed and wrote, or NULL if it failed and is rejected. False if the job cannot go
 * on. */
static bool run_candidate(struct hotline_optimize_job *job, struct hotline_workload *workload,
                          struct hotline_candidate *candidate, struct hotline_outcome *outcome,
                          GPtrArray **observed)
{
    g_clear_pointer(observed, g_ptr_array_unref);
    const int64_t start_ns = hotline_files_now_ns();
    if (!hotline_candidate_place(job, candidate))
        return false;
    if (!hotline_workload_run(job, workload, outcome)) {
        g_autofree char *ending = hotline_outcome_text(outcome);
        hotline_candidate_reject(candidate, "the %s command %s", workload->name, ending);
        return !hotline_process_stop_signal();
    }
    *observed = hotline_behavior_observe(workload->behavior, start_ns);
    return true;
}

bool hotline_workload_try(struct hotline_optimize_job *job, struct hotline_workload *workload,
                          struct hotline_candidate *candidate, struct hotline_outcome *outcome)
{
    if (candidate == job->plain)
        return run_plain(job, workload, outcome);
    g_autoptr(GPtrArray) observed = NULL;
    if (!run_candidate(job, workload, candidate, outcome, &observed))
        return false;
    for (unsigned runs = 0; observed; runs++) {
        g_autofree char *difference = hotline_behavior_difference(workload->behavior, observed);
        if (difference && runs == DOUBTING_RUNS)
            hotline_candidate_reject(candidate, "in the %s command, %s", workload->name,
                                     difference);
        if (!difference || runs == DOUBTING_RUNS)
            break;
        /* Threads that mix their lines only now and then may never do so in the plain runs. */
        if ((hotline_behavior_agrees_in_any_order(workload->behavior, observed) &&
             !run_candidate(job, workload, candidate, &(struct hotline_outcome){0}, &observed)) ||
            !run_plain(job, workload, &(struct hotline_outcome){0}))
            return false;
    }
    return true;
}
