/* The order of the steps. The plain build comes first, as only it tells which compiler's flags to
 * pass. The likeliest winner is built last, so that the tree seldom has to be built once more. */
#include "optimize/optimize.h"

#include "cmdline/say.h"
#include "optimize/behavior.h"
#include "optimize/build.h"
#include "optimize/candidate.h"
#include "optimize/files.h"
#include "optimize/kept_folder.h"
#include "optimize/rewrite.h"
#include "optimize/timing.h"
#include "optimize/toolchain.h"
#include "optimize/training.h"
#include "optimize/workload.h"

#include <errno.h>
#include <string.h>

void hotline_optimize_init(struct hotline_optimize_job *job,
                           struct hotline_optimize_request request)
{
    *job = (struct hotline_optimize_job){
        .request = request,
        .programs = g_ptr_array_new_with_free_func(g_free),
        .training = {request.train, "training", .behavior = hotline_behavior_create()},
        .candidates = g_ptr_array_new_with_free_func((GDestroyNotify)hotline_candidate_destroy),
    };
    for (size_t i = 0; i < HOTLINE_FLAGS_VARIABLES; i++)
        job->default_flags[i] = g_ptr_array_new_with_free_func(g_free);
}

void hotline_optimize_fini(struct hotline_optimize_job *job)
{
    if (job->scratch)
        hotline_folder_remove(job->scratch);
    for (size_t i = 0; i < HOTLINE_FLAGS_VARIABLES; i++)
        g_ptr_array_unref(job->default_flags[i]);
    g_clear_pointer(&job->plain_calls, g_hash_table_unref);
    g_clear_pointer(&job->timing.behavior, g_ptr_array_unref);
    g_ptr_array_unref(job->training.behavior);
    g_ptr_array_unref(job->candidates);
    g_ptr_array_unref(job->programs);
    hotline_candidate_destroy(job->plain);
    hotline_candidate_destroy(job->recorded);
    g_free(job->scratch);
    g_free(job->kept_folder);
    g_free(job->profile_folder);
    g_free(job->bolt);
}

static bool make_scratch(struct hotline_optimize_job *job)
{
    /* Within the current folder, the build could remove it. */
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *from_here = hotline_path_from_here(parent);
    const bool suits = hotline_is_plain_word(parent) && g_str_has_prefix(from_here, "../");
    g_autofree char *path = g_build_filename(suits ? parent : "/tmp", ".hotline-XXXXXX", NULL);
    if (!g_mkdtemp(path)) {
        hotline_say("cannot make the folder %s: %s", path, strerror(errno));
        return false;
    }
    job->scratch = g_steal_pointer(&path);
    return true;
}

static struct hotline_candidate *add_candidate(struct hotline_optimize_job *job, const char *name)
{
    struct hotline_candidate *candidate = hotline_candidate_create(job, name);
    g_ptr_array_add(job->candidates, candidate);
    return candidate;
}

static bool is_supported(struct hotline_toolchain toolchain)
{
    if (toolchain.tool <= HOTLINE_TOOL_GCC)
        return true;
    hotline_say("%s built the program, and takes no flags from CFLAGS; 'man hotline-fdo' has the "
                "steps for it",
                hotline_tool_name(toolchain.tool));
    return false;
}

static bool prepare_plain(struct hotline_optimize_job *job)
{
    hotline_say("building as it stands");
    if (!hotline_build(job, job->plain) || !hotline_kept_folder_choose_for_profiles(job))
        return false;
    if (hotline_compiler_calls_count(job->plain_calls, NULL) &&
        !hotline_compiler_calls_optimize(job->plain_calls)) {
        hotline_say("the build is not optimized, so a profile cannot help it; add -O2, or "
                    "-DCMAKE_BUILD_TYPE=Release for CMake, or --buildtype=release for Meson");
        return false;
    }
    if (!hotline_workload_begin(job, &job->training))
        return false;
    if (job->request.time) {
        job->timing = (struct hotline_workload){job->request.time, "timing",
                                                .behavior = hotline_behavior_create()};
        if (!hotline_workload_begin(job, &job->timing))
            return false;
    } else {
        job->timing = job->training;
        g_ptr_array_ref(job->timing.behavior);
    }
    /* Not before the first run, at which Libtool may link a program again. */
    job->build_end_ns = hotline_files_now_ns();
    if (!hotline_training_find_programs(job, &job->training) ||
        (job->request.time && !hotline_training_find_programs(job, &job->timing)))
        return false;
    job->toolchain = hotline_toolchain_guess(job->programs->pdata[0]);
    return is_supported(job->toolchain) && hotline_candidate_save(job, job->plain);
}

/* A program that Libtool links at its first run has to be run before it can be saved. */
static bool build_and_save(struct hotline_optimize_job *job, struct hotline_candidate *candidate)
{
    struct hotline_outcome outcome;
    if (!hotline_build(job, candidate))
        return false;
    bool is_complete = true;
    for (guint i = 0; i < job->programs->len; i++)
        is_complete &= g_file_test(job->programs->pdata[i], G_FILE_TEST_EXISTS);
    if (!is_complete && (!hotline_workload_run(job, &job->training, &outcome) ||
                         (job->request.time && !hotline_workload_run(job, &job->timing, &outcome))))
        return false;
    job->build_end_ns = hotline_files_now_ns();
    return hotline_candidate_save(job, candidate);
}

static bool build_for_recording(struct hotline_optimize_job *job)
{
    hotline_build_choose_flags(job, job->recorded,
                               (struct hotline_recipe){.toolchain = job->toolchain});
    g_autofree char *flags = hotline_build_added_flags(job, job->recorded);
    hotline_say("building for the training, with %s", flags);
    if (!build_and_save(job, job->recorded))
        return false;
    for (guint i = 0; i < job->programs->len; i++)
        if (hotline_program_has_debug_info(job->programs->pdata[i]))
            return true;
    g_autofree char *shown = hotline_path_from_here(job->programs->pdata[0]);
    hotline_say("%s has no debug information although it was built with -g; the build must not "
                "strip it (strip, -s or install -s), and must pass $HOTLINE_FLAGS or $CFLAGS to "
                "the compiler",
                shown);
    return false;
}

/* Takes the hottest module whose compiler is known, and leaves out those of any other. */
static bool find_toolchain(GPtrArray *modules, struct hotline_toolchain *toolchain)
{
    *toolchain = (struct hotline_toolchain){0};
    for (guint i = 0; i < modules->len;) {
        const struct hotline_fdo_module *module = modules->pdata[i];
        if (!toolchain->tool)
            *toolchain = module->toolchain;
        if (module->toolchain.tool && module->toolchain.tool == toolchain->tool) {
            i++;
            continue;
        }
        if (module->share >= HOTLINE_FDO_HOT_SHARE)
            hotline_say("warning: %s has %.0f%% of the time, but %s", module->path,
                        100 * module->share,
                        module->toolchain.tool ? "another compiler built it"
                                               : "is stripped or did not get the flags");
        g_ptr_array_remove_index(modules, i);
    }
    if (!toolchain->tool)
        hotline_build_say_flags_ignored();
    return toolchain->tool && is_supported(*toolchain);
}

/* Debug information tells for sure which compiler made the hot code. After a wrong guess, the
 * build lacked that compiler's flags. */
static bool train_recorded(struct hotline_optimize_job *job, struct hotline_training *training)
{
    for (bool may_repeat = true;; may_repeat = false) {
        const enum hotline_tool guess = job->toolchain.tool;
        if (!hotline_training_run(job, training) ||
            !find_toolchain(training->modules, &job->toolchain))
            return false;
        if (job->toolchain.tool == guess || !may_repeat)
            return true;
        if (!build_for_recording(job))
            return false;
        hotline_training_fini(training);
    }
}

static void add_rewritten(struct hotline_optimize_job *job, const char *name,
                          const struct hotline_candidate *compiled, const GPtrArray *modules)
{
    struct hotline_candidate *candidate = add_candidate(job, name);
    candidate->compiled = compiled;
    hotline_rewrite_programs(job, candidate, modules);
}

static bool make_profile(struct hotline_optimize_job *job, struct hotline_candidate *guided)
{
    struct hotline_training training;
    struct hotline_recipe recipe;
    bool is_made = train_recorded(job, &training);
    if (is_made) {
        const enum hotline_tool tool = job->toolchain.tool;
        guided->profile = g_build_filename(
            job->profile_folder, tool == HOTLINE_TOOL_GCC ? "gcc.afdo" : "clang.prof", NULL);
        is_made = job->request.write_profile(tool, guided->profile,
                                             (struct hotline_fdo_module **)training.modules->pdata,
                                             training.modules->len, &recipe);
    }
    if (is_made) {
        job->trained_seconds = training.seconds;
        job->is_stable = training.is_stable;
        hotline_build_choose_flags(job, guided, recipe);
        if (job->bolt)
            add_rewritten(job, "bolt", job->recorded, training.modules);
    }
    hotline_training_fini(&training);
    return is_made;
}

static bool check(struct hotline_optimize_job *job, struct hotline_candidate *candidate)
{
    return candidate->rejection ||
           hotline_workload_try(job, &job->training, candidate, &(struct hotline_outcome){0});
}

static bool build_guided(struct hotline_optimize_job *job, struct hotline_candidate *guided)
{
    hotline_say("building with the profile, for %s %u", hotline_tool_name(job->toolchain.tool),
                job->toolchain.release);
    if (!build_and_save(job, guided)) {
        hotline_candidate_reject(guided, "its build failed");
        job->has_failed_build = true;
        return hotline_build(job, job->plain);
    }
    if (!hotline_candidates_are_equal(job, guided, job->plain))
        return check(job, guided);
    hotline_build_say_flags_ignored();
    return false;
}

static bool rewrite_guided(struct hotline_optimize_job *job, const struct hotline_candidate *guided)
{
    if (!job->bolt || guided->rejection)
        return true;
    hotline_say("training that build, for BOLT");
    if (!hotline_candidate_place(job, guided))
        return false;
    struct hotline_training training;
    g_autofree char *name = g_strconcat(guided->name, "+bolt", NULL);
    if (hotline_training_run(job, &training))
        add_rewritten(job, name, guided, training.modules);
    hotline_training_fini(&training);
    return !hotline_process_stop_signal();
}

static bool choose_winner(struct hotline_optimize_job *job)
{
    /* Timing checks each run of its own command. */
    for (guint i = 0; job->request.time && i < job->candidates->len; i++) {
        struct hotline_candidate *candidate = job->candidates->pdata[i];
        if (candidate->rewrites->len && !check(job, candidate))
            return false;
    }
    struct hotline_candidate *best;
    do {
        if (!hotline_timing_select(job, &best) ||
            (best && best->speedup.high > 1 && !hotline_timing_confirm(job, best)))
            return false;
    } while (best && best->rejection);
    job->winner = best && best->speedup.low > 1 ? best : job->plain;
    return true;
}

/* Objects and configuration must be the winner's too, or the next "make" would undo it. */
static bool leave_winner(struct hotline_optimize_job *job)
{
    const struct hotline_candidate *winner = job->winner;
    if (job->in_tree != winner->compiled) {
        hotline_say("building '%s' again, to leave it in place", winner->name);
        if (!hotline_build(job, winner->compiled))
            return false;
        if (winner == job->plain)
            return true;
    }
    return hotline_candidate_place(job, winner) &&
           (winner == job->plain || hotline_kept_folder_fill(job));
}

static bool run_steps(struct hotline_optimize_job *job)
{
    if (!prepare_plain(job))
        return false;
    job->bolt = hotline_rewrite_find_bolt(job->scratch);
    struct hotline_candidate *guided = add_candidate(job, "profile");
    return build_for_recording(job) && make_profile(job, guided) && build_guided(job, guided) &&
           rewrite_guided(job, guided) && choose_winner(job) && leave_winner(job);
}

static void restore_plain(struct hotline_optimize_job *job)
{
    if (job->recorded->flags && job->in_tree != job->plain && !hotline_process_stop_signal()) {
        hotline_say("building as it stood, to leave that in place");
        hotline_build(job, job->plain);
    }
    if (job->in_tree && job->placed != job->plain)
        hotline_candidate_place(job, job->plain);
    const char *opening = hotline_process_stop_signal() ? "interrupted; " : "";
    if (job->in_tree == job->plain && job->placed == job->plain)
        hotline_say("%sthe plain build is in place", opening);
    else if (job->placed == job->plain)
        hotline_say("%sthe plain build's programs are in place, but other files were built with "
                    "other flags; run the build command again before you go on",
                    opening);
    else if (job->plain_calls || *opening)
        hotline_say("%sthe last build is unfinished; run the build command again before you go on",
                    opening);
}

bool hotline_optimize_run(struct hotline_optimize_job *job)
{
    hotline_process_catch_signals();
    if (!make_scratch(job) || !hotline_kept_folder_create(job))
        return false;
    job->plain = hotline_candidate_create(job, "plain");
    job->recorded = hotline_candidate_create(job, "recorded");
    const bool is_done = run_steps(job);
    if (!is_done)
        restore_plain(job);
    if (!is_done || job->winner == job->plain)
        hotline_kept_folder_remove(job);
    return is_done;
}
