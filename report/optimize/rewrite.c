#include "optimize/rewrite.h"

#include "cmdline/say.h"
#include "fdo/formats.h"
#include "optimize/candidate.h"
#include "optimize/files.h"
#include "optimize/process.h"

#include <string.h>
#include <sys/stat.h>

/* Earlier releases break a computed goto in position-independent code, and say nothing. */
#define FIRST_RELEASE 19
#define LAST_SOUGHT_RELEASE 40
#define MOST_SKIPPED_FUNCTIONS 16

/* The first group of the pattern's match in the file, or NULL. */
static char *find_in_log(const char *path, const char *pattern)
{
    g_autofree char *log = NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_file_get_contents(path, &log, NULL, NULL) && g_regex_match(regex, log, 0, &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

static char *if_recent(const char *program, const char *scratch)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autofree char *log = g_build_filename(scratch, "bolt.log", NULL);
    const struct hotline_launch launch = {(const char *const[]){path, "--version", NULL},
                                          .output_path = log};
    if (!path || !hotline_process_run(&launch, &(struct hotline_outcome){0}))
        return NULL;
    g_autofree char *release = find_in_log(log, "LLVM version ([0-9]+)");
    return release && g_ascii_strtoull(release, NULL, 10) >= FIRST_RELEASE ? g_steal_pointer(&path)
                                                                           : NULL;
}

char *hotline_rewrite_find_bolt(const char *scratch)
{
    const char *chosen = g_getenv("LLVM_BOLT");
    char *path = if_recent(chosen ? chosen : "llvm-bolt", scratch);
    for (int release = LAST_SOUGHT_RELEASE; !chosen && !path && release >= FIRST_RELEASE;
         release--) {
        g_autofree char *debians = g_strdup_printf("/usr/lib/llvm-%d/bin/llvm-bolt", release);
        g_autofree char *numbered = g_strdup_printf("llvm-bolt-%d", release);
        path = if_recent(debians, scratch);
        path = path ? path : if_recent(numbered, scratch);
    }
    if (!path && chosen)
        hotline_say("going on without BOLT, as LLVM_BOLT names no llvm-bolt %d or later",
                    FIRST_RELEASE);
    else if (!path)
        hotline_say("going on without BOLT, which often adds a few percent: llvm-bolt %d or later "
                    "is not installed (Debian has it in bolt-%d)",
                    FIRST_RELEASE, FIRST_RELEASE);
    return path;
}

static char **with_skipped(char **options, const GString *skipped)
{
    GPtrArray *words = g_ptr_array_new();
    for (; *options; options++)
        g_ptr_array_add(words, g_strdup(*options));
    if (skipped->len)
        g_ptr_array_add(words, g_strdup(skipped->str));
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

/* BOLT gives up at a function whose labels' addresses are taken, and can be told to leave it be. */
static bool run_bolt(const struct hotline_optimize_job *job, struct hotline_rewrite *rewrite,
                     struct hotline_recipe recipe, const char *output)
{
    g_autofree char *log = g_build_filename(job->scratch, "bolt.log", NULL);
    g_auto(GStrv) options = hotline_recipe_flags(recipe, HOTLINE_RECIPE_REBUILD, rewrite->profile);
    g_autoptr(GString) skipped = g_string_new("");
    for (unsigned attempt = 0;; attempt++) {
        g_strfreev(rewrite->options);
        rewrite->options = with_skipped(options, skipped);
        const char *const first[] = {job->bolt, rewrite->program, "-o", output};
        g_autoptr(GArray) argv = g_array_new(TRUE, FALSE, sizeof(char *));
        g_array_append_vals(argv, first, G_N_ELEMENTS(first));
        g_array_append_vals(argv, rewrite->options, g_strv_length(rewrite->options));
        const struct hotline_launch launch = {(void *)argv->data, .output_path = log};
        struct hotline_outcome outcome;
        if (hotline_process_run(&launch, &outcome))
            return true;
        g_autofree char *function =
            find_in_log(log, "BOLT-ERROR: .* in function ([\\w$]+).*skip-funcs");
        if (!function || attempt == MOST_SKIPPED_FUNCTIONS || hotline_process_stop_signal()) {
            hotline_process_say_failure(&launch, &outcome, "BOLT");
            return false;
        }
        g_autofree char *escaped = g_regex_escape_string(function, -1);
        g_string_append_printf(skipped, "%s%s([./(].*)?",
                               skipped->len ? "," : "-skip-funcs=", escaped);
    }
}

static bool rewrite_program(const struct hotline_optimize_job *job,
                            struct hotline_candidate *candidate, struct hotline_fdo_module *module,
                            guint index)
{
    struct hotline_rewrite *rewrite = g_new0(struct hotline_rewrite, 1);
    g_ptr_array_add(candidate->rewrites, rewrite);
    rewrite->program = job->programs->pdata[index];
    g_autofree char *name = g_path_get_basename(rewrite->program);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+-", '_');
    rewrite->profile = g_strdup_printf("%s/%s.fdata", candidate->copies, name);
    if (g_file_test(rewrite->profile, G_FILE_TEST_EXISTS)) {
        g_free(rewrite->profile);
        rewrite->profile = g_strdup_printf("%s/%s-%u.fdata", candidate->copies, name, index);
    }
    g_autofree char *copy = hotline_candidate_copy_path(candidate, index);
    g_autofree char *output = g_strconcat(copy, ".bolt", NULL);
    struct hotline_recipe recipe;
    struct stat status;
    return job->request.write_profile(HOTLINE_TOOL_BOLT, rewrite->profile, NULL, &module, 1,
                                      &recipe) &&
           run_bolt(job, rewrite, recipe, output) && stat(copy, &status) == 0 &&
           chmod(output, status.st_mode & ALLPERMS) == 0 && hotline_file_copy(output, copy);
}

void hotline_rewrite_programs(struct hotline_optimize_job *job, struct hotline_candidate *candidate,
                              const GPtrArray *modules)
{
    const bool is_saved = hotline_candidate_save(job, candidate);
    for (guint i = 0, index; is_saved && i < modules->len; i++) {
        struct hotline_fdo_module *module = modules->pdata[i];
        const bool got_flags =
            module->toolchain.tool ||
            hotline_bolt_has_relocations(hotline_symbolizer_binary(module->symbolizer));
        if (module->share < HOTLINE_FDO_HOT_SHARE || !got_flags ||
            !g_ptr_array_find_with_equal_func(job->programs, module->path, g_str_equal, &index))
            continue;
        g_autofree char *shown = hotline_path_from_here(module->path);
        hotline_say("running BOLT on %s", shown);
        if (!rewrite_program(job, candidate, module, index))
            g_ptr_array_remove_index(candidate->rewrites, candidate->rewrites->len - 1);
    }
    if (!candidate->rewrites->len)
        hotline_candidate_reject(candidate, "BOLT rewrote none of its programs");
}
