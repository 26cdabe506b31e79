#include "optimize/training.h"

#include "cmdline/say.h"
#include "fdo/verdict.h"
#include "optimize/build.h"
#include "optimize/workload.h"

#include <math.h>

#define SURVEY_SECONDS 0.2
#define FIRST_SECONDS 0.5
#define MOST_SECONDS 120
/* Of all the training so far. The verdict's forecast is rough while there is little of it. */
#define LEAST_GROWTH 0.5
#define MOST_GROWTH 7
#define NOTABLE_OUTSIDE_SHARE 0.5

/* One recording repeats a short command, as the recorder takes a while to start. */
static bool record(const struct hotline_optimize_job *job, const struct hotline_workload *workload,
                   const char *option, double seconds, struct hotline_recordings *recordings,
                   double *spent_seconds)
{
    static const char loop[] = "n=$1; while [ $n -gt 0 ]; do /bin/sh -c \"$0\" || exit; "
                               "n=$((n - 1)); done";
    static unsigned serial;
    g_autofree char *path = g_strdup_printf("%s/%u.data", job->scratch, serial++);
    g_autofree char *errors = g_build_filename(job->scratch, "errors", NULL);
    g_autofree char *output = g_build_filename(job->scratch, "output", NULL);
    g_autofree char *runs = g_strdup_printf("%.0f", ceil(seconds / workload->plain_seconds));
    const struct hotline_launch launch = {
        .argv = (const char *const[]){job->request.recorder, "record", option, "--quiet",
                                      "--no-binary-cache", "-o", path, "--", "/bin/sh", "-c", loop,
                                      workload->command, runs, NULL},
        .output_path = output,
        .errors_path = errors,
    };
    struct hotline_outcome outcome;
    if (!hotline_process_run(&launch, &outcome)) {
        g_autofree char *what = g_strdup_printf("recording the %s command", workload->name);
        hotline_process_say_failure(&launch, &outcome, what);
        hotline_workload_say_must_repeat(workload);
        return false;
    }
    *spent_seconds += outcome.wall_seconds;
    struct hotline_error error = {0};
    if (!hotline_recordings_add(recordings, path, 1, &error))
        hotline_say("%s", error.detail);
    return !error.status;
}

static void add_copies(struct hotline_optimize_job *job, const GArray *copies)
{
    for (guint i = 0; i < copies->len; i++) {
        const char *path = g_array_index(copies, struct hotline_module_record, i).path;
        if (hotline_build_made(path, job) &&
            !g_ptr_array_find_with_equal_func(job->programs, path, g_str_equal, NULL))
            g_ptr_array_add(job->programs, g_strdup(path));
    }
}

bool hotline_training_find_programs(struct hotline_optimize_job *job,
                                    const struct hotline_workload *workload)
{
    struct hotline_recordings recordings;
    hotline_recordings_init(&recordings);
    const bool is_recorded =
        record(job, workload, "--freq=4000", SURVEY_SECONDS, &recordings, &(double){0});
    g_autoptr(GArray) modules = hotline_recorded_modules(&recordings);
    const char *hottest_outside = NULL;
    double built_share = 0;
    bool has_built = false;
    for (guint i = 0; i < modules->len; i++) {
        const struct hotline_recorded_module *one =
            &g_array_index(modules, struct hotline_recorded_module, i);
        add_copies(job, one->module->copies);
        if (hotline_build_made(one->module->path, job)) {
            built_share += one->share;
            has_built = true;
        } else if (!hottest_outside) {
            hottest_outside = one->module->path;
        }
    }
    if (is_recorded && !has_built)
        hotline_say("the %s command spent no time in a file that the build command made%s%s; it "
                    "must run the new programs, and the build must start from scratch, as "
                    "'make clean && make' does",
                    workload->name, hottest_outside ? ", and the most in " : "",
                    hottest_outside ? hottest_outside : "");
    else if (hottest_outside && built_share < 1 - NOTABLE_OUTSIDE_SHARE)
        hotline_say("warning: only %.0f%% of the %s command's time in user code is in files that "
                    "the build made; the hottest other is %s",
                    100 * built_share, workload->name, hottest_outside);
    hotline_recordings_fini(&recordings);
    return has_built;
}

static bool is_ours(const char *path, void *context)
{
    const struct hotline_optimize_job *job = context;
    return g_ptr_array_find_with_equal_func(job->programs, path, g_str_equal, NULL) ||
           hotline_build_made(path, context);
}

/* Leaves out what the build only copied, or stripped. */
static void keep_with_symbols(GPtrArray *modules)
{
    for (guint i = modules->len; i-- > 0;) {
        const struct hotline_fdo_module *module = modules->pdata[i];
        if (!module->toolchain.tool && module->share < HOTLINE_FDO_HOT_SHARE)
            g_ptr_array_remove_index(modules, i);
    }
}

bool hotline_training_run(struct hotline_optimize_job *job, struct hotline_training *training)
{
    *training = (struct hotline_training){0};
    hotline_recordings_init(&training->recordings);
    double planned_seconds = 0;
    for (double more_seconds = FIRST_SECONDS;;) {
        if (!record(job, &job->training, "--fdo", more_seconds, &training->recordings,
                    &training->seconds))
            return false;
        planned_seconds += MAX(more_seconds, job->training.plain_seconds);
        g_clear_pointer(&training->modules, g_ptr_array_unref);
        training->modules = hotline_fdo_modules_find(&training->recordings, is_ours, job);
        keep_with_symbols(training->modules);
        struct hotline_error error = {0};
        struct hotline_fdo_verdict verdict = {HOTLINE_GRADE_THIN, INFINITY, ""};
        const bool has_counts =
            hotline_fdo_modules_infer(training->modules, HOTLINE_STEP_FLOW, &error);
        if (has_counts)
            verdict = hotline_fdo_verdict(training->modules);
        hotline_say("trained for %.1f s; %s", training->seconds,
                    has_counts ? verdict.text : error.detail);
        training->is_stable = verdict.grade >= HOTLINE_GRADE_GOOD;
        /* Recording slows the command down, so the plan is in its plain time. */
        const double left_seconds = (MOST_SECONDS / training->seconds - 1) * planned_seconds;
        if (training->is_stable || left_seconds < MAX(job->training.plain_seconds / 2, 1))
            return has_counts;
        more_seconds = planned_seconds * CLAMP(verdict.times_longer - 1, LEAST_GROWTH, MOST_GROWTH);
        more_seconds = MIN(more_seconds, left_seconds);
    }
}

void hotline_training_fini(struct hotline_training *training)
{
    g_clear_pointer(&training->modules, g_ptr_array_unref);
    hotline_recordings_fini(&training->recordings);
}
