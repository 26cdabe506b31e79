/* hotline optimize. */
#include "optimize/optimize.h"

#include "cli/fdo_write.h"
#include "cli/message.h"
#include "cli/options.h"
#include "optimize/files.h"
#include "optimize/process.h"
#include "view/fields.h"
#include "view/text.h"

#include <stdio.h>
#include <string.h>

static bool write_profile(enum hotline_tool tool, const char *path,
                          const struct hotline_gcov_build *build,
                          struct hotline_fdo_module *const *modules, size_t module_count,
                          struct hotline_recipe *recipe)
{
    const struct hotline_fdo_target target = {
        .format = tool == HOTLINE_TOOL_BOLT  ? HOTLINE_FDO_BOLT
                  : build                    ? HOTLINE_FDO_GCDA
                  : tool == HOTLINE_TOOL_GCC ? HOTLINE_FDO_GCC
                                             : HOTLINE_FDO_LLVM,
        .path = path,
        .kind = HOTLINE_OUTPUT_COUNTS,
        .build = build,
        .is_quiet = true,
    };
    return hotline_fdo_write(&target, modules, module_count, recipe);
}

static struct hotline_speedup speedup_in_place(const struct hotline_optimize_job *job)
{
    return job->winner == job->plain ? (struct hotline_speedup){1, 1, 1, 0} : job->winner->speedup;
}

static json_t *speedup_json(struct hotline_speedup speedup, bool is_known)
{
    return is_known ? json_pack("{sfsfsfsI}", "speedup", speedup.estimate, "low", speedup.low,
                                "high", speedup.high, "pairs", (json_int_t)speedup.pairs)
                    : json_pack("{snsnsnsi}", "speedup", "low", "high", "pairs", 0);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, text ? hotline_json_text(text) : json_null());
}

static void set_kept_file(json_t *object, const char *key, const struct hotline_optimize_job *job,
                          const char *path)
{
    g_autofree char *name = path && job->kept_folder ? g_path_get_basename(path) : NULL;
    g_autofree char *kept = name ? g_build_filename(job->kept_folder, name, NULL) : NULL;
    set_text(object, key, kept);
}

static void print_json(const struct hotline_optimize_job *job)
{
    json_t *root = speedup_json(speedup_in_place(job), true);
    set_text(root, "winner", job->winner->name);
    set_text(root, "timed", job->quantity == HOTLINE_TIMED_CPU ? "cpu" : "wall");
    set_text(root, "compiler", hotline_tool_name(job->toolchain.tool));
    json_object_set_new(root, "release", json_integer(job->toolchain.release));
    json_object_set_new(root, "trained_seconds", json_real(job->trained_seconds));
    json_object_set_new(root, "stable", json_boolean(job->is_stable));
    set_text(root, "bolt", job->bolt);
    set_kept_file(root, "profile", job, job->winner->compiled->profile);
    set_kept_file(root, "flags", job, HOTLINE_FLAGS_FILE);
    set_kept_file(root, "script", job, HOTLINE_BUILD_SCRIPT);
    json_t *programs = json_array(), *candidates = json_array();
    for (guint i = 0; i < job->programs->len; i++) {
        g_autofree char *path = hotline_path_from_here(job->programs->pdata[i]);
        json_array_append_new(programs, hotline_json_text(path));
    }
    for (guint i = 0; i < job->candidates->len; i++) {
        const struct hotline_candidate *candidate = job->candidates->pdata[i];
        json_t *one = speedup_json(candidate->speedup, candidate->speedup.pairs);
        set_text(one, "name", candidate->name);
        set_text(one, "rejected", candidate->rejection);
        json_array_append_new(candidates, one);
    }
    json_object_set_new(root, "programs", programs);
    json_object_set_new(root, "candidates", candidates);
    json_dumpf(root, stdout, HOTLINE_JSON_FLAGS | JSON_INDENT(2));
    putchar('\n');
    json_decref(root);
}

static double percent_faster(double speedup)
{
    return 100 * (speedup - 1);
}

static void print_candidates(const struct hotline_optimize_job *job)
{
    char printable[HOTLINE_MESSAGE_BYTES];
    printf("\n  %-18s %8s  %-18s %5s\n", "Build", "Speed-up", "95% interval", "Pairs");
    for (guint i = 0; i < job->candidates->len; i++) {
        const struct hotline_candidate *candidate = job->candidates->pdata[i];
        const struct hotline_speedup speedup = candidate->speedup;
        printf("%c %-18s ", candidate == job->winner ? '*' : ' ', candidate->name);
        if (candidate->rejection) {
            printf("left out: %s\n", hotline_printable(candidate->rejection, printable));
            continue;
        }
        g_autofree char *interval = g_strdup_printf(
            "%+.1f%% to %+.1f%%", percent_faster(speedup.low), percent_faster(speedup.high));
        printf("%+7.1f%%  %-18s %5zu\n", percent_faster(speedup.estimate), interval, speedup.pairs);
    }
}

static void print_text(const struct hotline_optimize_job *job)
{
    const struct hotline_speedup speedup = job->winner->speedup;
    if (job->winner == job->plain)
        puts("No speed-up: no build was measurably faster, so the plain one is in place.");
    else
        printf("The build in place is %.1f%% faster (%.1f%% to %.1f%%) than the plain one, in %s "
               "time.\n",
               percent_faster(speedup.estimate), percent_faster(speedup.low),
               percent_faster(speedup.high), job->quantity == HOTLINE_TIMED_CPU ? "CPU" : "wall");
    print_candidates(job);
    if (!job->is_stable)
        printf("\nThe profile was still changing after %.0f s of training.\n",
               job->trained_seconds);
    if (job->winner == job->plain)
        return;
    if (job->winner->compiled->profile && hotline_recipe_drawback(job->toolchain))
        printf("\n%s.\n", hotline_recipe_drawback(job->toolchain));
    char printable[HOTLINE_MESSAGE_BYTES];
    g_autofree char *command = hotline_shell_word(job->request.build);
    printf("\nCommit %s, which holds the profile and the flags. To build with them:\n"
           "  sh %s/" HOTLINE_BUILD_SCRIPT " %s\n",
           job->kept_folder, job->kept_folder, hotline_printable(command, printable));
    if (job->winner->rewrites->len)
        puts("That runs BOLT too. GNU strip and 'install -s' make BOLT's output crash: use "
             "llvm-strip.");
    if (strcmp(job->kept_folder, HOTLINE_KEPT_FOLDER) != 0)
        puts("The earlier " HOTLINE_KEPT_FOLDER
             " is unchanged. To have a later run use that name, remove it first.");
}

int hotline_optimize_main(struct hotline_options *options)
{
    const struct hotline_argument *of = options->arguments->of;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = self ? g_path_get_dirname(self) : NULL;
    g_autofree char *recorder =
        folder ? g_build_filename(folder, "hotline", NULL) : g_find_program_in_path("hotline");
    const struct hotline_optimize_request request = {
        of[HOTLINE_OPTION_BUILD].text, of[HOTLINE_OPTION_TRAIN].text, of[HOTLINE_OPTION_TIMED].text,
        recorder ? recorder : "hotline", write_profile};
    if (options->arguments->operands[0]) {
        hotline_say("'%s' belongs to no option; put each command in quotes, as in --train './app "
                    "input'",
                    options->arguments->operands[0]);
        return HOTLINE_EXIT_USAGE;
    }
    if (!request.build || !request.train || !*request.build || !*request.train) {
        hotline_say("give a command to build with and one to train with, as in "
                    "--build 'make clean && make' --train './app input'");
        return HOTLINE_EXIT_USAGE;
    }
    struct hotline_optimize_job job;
    hotline_optimize_init(&job, request);
    int status = EXIT_FAILURE;
    if (hotline_optimize_run(&job)) {
        (options->format == HOTLINE_FORMAT_JSON ? print_json : print_text)(&job);
        status = job.has_failed_build && job.winner == job.plain ? EXIT_FAILURE : EXIT_SUCCESS;
    } else if (hotline_process_stop_signal()) {
        status = HOTLINE_EXIT_SIGNAL_BASE + hotline_process_stop_signal();
    }
    hotline_optimize_fini(&job);
    return status;
}
