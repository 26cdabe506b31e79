/* The order of the steps. The plain build comes first, as only it tells which compiler's flags to
 * pass. The likeliest winner is built last, so that the tree seldom has to be built once more. */
#include "optimize/optimize.h"

#include "cmdline/say.h"
#include "fdo/gcov_file.h"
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
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void hotline_optimize_init(struct hotline_optimize_job *job,
                           struct hotline_optimize_request request)
{
    *job = (struct hotline_optimize_job){
        .start_us = g_get_monotonic_time(),
        .request = request,
        .top = getcwd(NULL, 0),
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
    free(job->top);
    g_free(job->scratch);
    g_free(job->kept_folder);
    g_free(job->profile_folder);
    g_free(job->prefix_flag);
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

/* NULL if nothing speaks against counts for GCC's own flow graphs, from which it mostly gains more.
 */
static const char *obstacle_to_notes(const struct hotline_optimize_job *job)
{
    for (guint i = 0; i < job->programs->len; i++) {
        g_autofree char *path = hotline_path_from_here(job->programs->pdata[i]);
        if (g_str_has_prefix(path, "../"))
            return "the build is outside the current folder";
    }
    return job->removes_counts ? "the build command deletes the .gcda files in other folders"
           : !job->prefix_flag ? "GCC cannot be told this folder's path"
                               : NULL;
}

static bool compiler_has_notes(const struct hotline_optimize_job *job)
{
    return job->toolchain.tool == HOTLINE_TOOL_GCC &&
           job->toolchain.release >= HOTLINE_GCOV_FIRST_RELEASE;
}

static bool uses_notes(const struct hotline_optimize_job *job)
{
    return compiler_has_notes(job) && !obstacle_to_notes(job);
}

static bool build_for_recording(struct hotline_optimize_job *job)
{
    job->has_notes = uses_notes(job);
    if (compiler_has_notes(job) && !job->has_notes)
        hotline_say("going on with -fauto-profile alone, which mostly gains less, as %s",
                    obstacle_to_notes(job));
    const unsigned traits = job->has_notes ? HOTLINE_RECIPE_NOTES | HOTLINE_RECIPE_ONLY_TRAINS : 0;
    hotline_build_choose_flags(
        job, job->recorded, (struct hotline_recipe){.toolchain = job->toolchain, .traits = traits});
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
static bool find_toolchain(struct hotline_optimize_job *job, GPtrArray *modules)
{
    struct hotline_toolchain *toolchain = &job->toolchain;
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
        hotline_build_say_flags_ignored(job);
    return toolchain->tool && is_supported(*toolchain);
}

/* Debug information tells for sure which compiler made the hot code. After a wrong guess, the
 * build lacked that compiler's flags. */
static bool train_recorded(struct hotline_optimize_job *job, struct hotline_training *training)
{
    for (bool may_repeat = true;; may_repeat = false) {
        const enum hotline_tool guess = job->toolchain.tool;
        if (!hotline_training_run(job, training) || !find_toolchain(job, training->modules))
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

static bool add_guided(struct hotline_optimize_job *job, const GPtrArray *modules, const char *file,
                       bool is_from_notes)
{
    g_autofree char *path = g_build_filename(job->profile_folder, file, NULL);
    const struct hotline_gcov_build build = {job->top, hotline_build_made, job};
    struct hotline_recipe recipe;
    if (!job->request.write_profile(job->toolchain.tool, path, is_from_notes ? &build : NULL,
                                    (struct hotline_fdo_module **)modules->pdata, modules->len,
                                    &recipe)) {
        hotline_folder_remove(path);
        return false;
    }
    struct hotline_candidate *guided =
        add_candidate(job, job->candidates->len ? "auto-profile" : "profile");
    guided->profile = g_steal_pointer(&path);
    guided->is_from_notes = is_from_notes;
    hotline_build_choose_flags(job, guided, recipe);
    return true;
}

/* Adds a candidate for each kind of profile that the compiler reads, the likeliest winner first. */
static bool make_profiles(struct hotline_optimize_job *job)
{
    struct hotline_training training;
    if (train_recorded(job, &training)) {
        const bool is_gcc = job->toolchain.tool == HOTLINE_TOOL_GCC;
        job->trained_seconds = training.seconds;
        job->is_stable = training.is_stable;
        if (job->has_notes && !add_guided(job, training.modules, "gcda", true))
            hotline_say("going on with -fauto-profile alone");
        add_guided(job, training.modules, is_gcc ? "gcc.afdo" : "clang.prof", false);
        if (job->candidates->len && job->bolt && !job->has_notes)
            add_rewritten(job, "bolt", job->recorded, training.modules);
    }
    hotline_training_fini(&training);
    return job->candidates->len > 0;
}

static bool record_profiles(struct hotline_optimize_job *job)
{
    const int64_t start_ns = hotline_files_now_ns();
    const bool may_leave_notes = uses_notes(job);
    const bool is_made = build_for_recording(job) && make_profiles(job);
    /* No "make clean" knows of them. */
    if (may_leave_notes || job->has_notes)
        hotline_files_remove_changed(start_ns, ".gcno");
    return is_made;
}

static bool check(struct hotline_optimize_job *job, struct hotline_candidate *candidate)
{
    return candidate->rejection ||
           hotline_workload_try(job, &job->training, candidate, &(struct hotline_outcome){0});
}

static bool build_guided(struct hotline_optimize_job *job, struct hotline_candidate *guided)
{
    hotline_say("building '%s', for %s %u", guided->name, hotline_tool_name(job->toolchain.tool),
                job->toolchain.release);
    if (!build_and_save(job, guided)) {
        hotline_candidate_reject(guided, "its build failed");
        job->has_failed_build = true;
        return hotline_build(job, job->plain);
    }
    if (!hotline_candidates_are_equal(job, guided, job->plain))
        return check(job, guided);
    hotline_build_say_flags_ignored(job);
    return false;
}

static bool build_all_guided(struct hotline_optimize_job *job)
{
    for (guint i = job->candidates->len; i-- > 0;) {
        struct hotline_candidate *candidate = job->candidates->pdata[i];
        if (candidate->profile && !build_guided(job, candidate))
            return false;
    }
    return true;
}

/* Gives NULL if all were left out. */
static bool find_best_guided(struct hotline_optimize_job *job, struct hotline_candidate **best)
{
    *best = NULL;
    for (guint i = 0; i < job->candidates->len; i++) {
        struct hotline_candidate *candidate = job->candidates->pdata[i];
        if (!candidate->profile || candidate->rejection)
            continue;
        if (*best)
            return hotline_timing_select(job, best);
        *best = candidate;
    }
    return true;
}

static bool rewrite_best_guided(struct hotline_optimize_job *job)
{
    struct hotline_candidate *guided = NULL;
    if (job->bolt && !find_best_guided(job, &guided))
        return false;
    if (!guided)
        return true;
    hotline_say("training '%s', for BOLT", guided->name);
    if (!hotline_candidate_place(job, guided))
        return false;
    struct hotline_training training;
    g_autofree char *name = g_strconcat(guided->name, "+bolt", NULL);
    if (hotline_training_run(job, &training))
        add_rewritten(job, name, guided, training.modules);
    else
        hotline_candidate_reject(add_candidate(job, name), "its training failed");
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
    return record_profiles(job) && build_all_guided(job) && rewrite_best_guided(job) &&
           choose_winner(job) && leave_winner(job);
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
    if (!job->top) {
        hotline_say("cannot find the path of the current folder");
        return false;
    }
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
