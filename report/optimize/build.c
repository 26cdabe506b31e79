#include "optimize/build.h"

#include "cmdline/say.h"
#include "optimize/files.h"
#include "optimize/process.h"
#include "view/text.h"

#include <string.h>

/* Each attempt but the last has taught us something about the build. */
#define MOST_ATTEMPTS 4
/* Older ones refuse most options of LLVM's if they get them twice, as from CFLAGS and LDFLAGS. */
#define FIRST_CLANG_WITH_REPEATS 15

const char *const hotline_flags_variable_names[] = {"CFLAGS", "CXXFLAGS", "LDFLAGS"};

static bool may_repeat(const char *llvm_option, unsigned release)
{
    return release >= FIRST_CLANG_WITH_REPEATS ||
           strcmp(llvm_option, "-sample-profile-use-profi") == 0 ||
           g_str_has_prefix(llvm_option, "-profile-summary-cutoff-hot=");
}

/* Libtool would pass "-mllvm" without the word after it, so the two are joined. */
static void add_flags(GPtrArray *flags, char **words, unsigned release)
{
    for (; *words; words++) {
        if (strcmp(*words, "-mllvm") != 0 || !words[1])
            g_ptr_array_add(flags, g_strdup(*words));
        else if (may_repeat(words[1], release))
            g_ptr_array_add(flags, g_strconcat("-Wp,-mllvm,", *++words, NULL));
        else
            words++;
    }
}

void hotline_build_choose_flags(const struct hotline_optimize_job *job,
                                struct hotline_candidate *candidate, struct hotline_recipe recipe)
{
    GPtrArray *flags = g_ptr_array_new();
    g_auto(GStrv) own = hotline_recipe_flags(
        recipe, candidate->profile ? HOTLINE_RECIPE_REBUILD : HOTLINE_RECIPE_RECORD,
        candidate->profile);
    for (char **word = own; *word; word++) {
        if (g_str_has_prefix(*word, HOTLINE_PREFIX_OPTION)) {
            g_free(*word);
            *word = g_strdup(job->prefix_flag);
        }
    }
    add_flags(flags, own, recipe.toolchain.release);
    if (!flags->len)
        g_ptr_array_add(flags, g_strdup("-g"));
    if (job->bolt) {
        const struct hotline_recipe bolt = {
            .toolchain.tool = HOTLINE_TOOL_BOLT,
            .traits = recipe.toolchain.tool == HOTLINE_TOOL_GCC ? HOTLINE_RECIPE_AFTER_GCC : 0};
        g_auto(GStrv) for_bolt = hotline_recipe_flags(bolt, HOTLINE_RECIPE_RECORD, NULL);
        add_flags(flags, for_bolt, recipe.toolchain.release);
    }
    /* One set serves for compiling and for linking, and -Werror must not mind. */
    if (recipe.toolchain.tool == HOTLINE_TOOL_CLANG &&
        !g_strv_contains((const char *const *)own, "-Qunused-arguments"))
        g_ptr_array_add(flags, g_strdup("-Qunused-arguments"));
    g_ptr_array_add(flags, NULL);
    g_strfreev(candidate->flags);
    candidate->flags = (char **)g_ptr_array_free(flags, FALSE);
}

char *hotline_build_default_flags(const struct hotline_optimize_job *job,
                                  enum hotline_flags_variable variable)
{
    const GPtrArray *flags = job->default_flags[variable];
    GString *text = g_string_new("");
    for (guint i = 0; i < flags->len; i++) {
        g_autofree char *word = hotline_shell_word(flags->pdata[i]);
        g_string_append_printf(text, "%s%s", i ? " " : "", word);
    }
    return g_string_free(text, FALSE);
}

char *hotline_build_added_flags(const struct hotline_optimize_job *job,
                                const struct hotline_candidate *candidate)
{
    g_autofree char *flags = g_strjoinv(" ", candidate->compiled->flags);
    return g_strconcat(flags, job->silences_warnings ? " -w" : "", NULL);
}

static char **environment_for(const struct hotline_optimize_job *job,
                              const struct hotline_candidate *candidate)
{
    /* A cache would hide the compiler's calls, and may not know that the profile is an input. */
    char **environment = g_environ_setenv(g_get_environ(), "CCACHE_DISABLE", "1", TRUE);
    /* GCC names counts by this path, which Make would spell in two ways if it had a link. */
    environment = g_environ_setenv(environment, "PWD", job->top, TRUE);
    if (candidate == job->plain)
        return g_environ_setenv(environment, "HOTLINE_FLAGS", "", TRUE);
    g_autofree char *added = hotline_build_added_flags(job, candidate);
    for (enum hotline_flags_variable i = 0; i < HOTLINE_FLAGS_VARIABLES; i++) {
        const char *name = hotline_flags_variable_names[i];
        g_autofree char *defaults = hotline_build_default_flags(job, i);
        const char *own = g_getenv(name) ? g_getenv(name) : defaults;
        g_autofree char *value = g_strconcat(own, *own ? " " : "", added, NULL);
        environment = g_environ_setenv(environment, name, value, TRUE);
    }
    return g_environ_setenv(environment, "HOTLINE_FLAGS", added, TRUE);
}

/* A first guess, which saves most builds with defaults an attempt. */
static void assume_default_level(struct hotline_optimize_job *job)
{
    const char *level = hotline_compiler_calls_count(job->plain_calls, NULL)
                            ? hotline_compiler_calls_level(job->plain_calls)
                            : "-O2";
    for (enum hotline_flags_variable i = 0; level && i < HOTLINE_LDFLAGS; i++)
        if (!g_getenv(hotline_flags_variable_names[i]))
            g_ptr_array_add(job->default_flags[i], g_strdup(level));
}

static bool find_lost_defaults(struct hotline_optimize_job *job, GHashTable *calls)
{
    bool has_found = false;
    for (enum hotline_flags_variable i = 0; i < HOTLINE_FLAGS_VARIABLES; i++) {
        const char *name = hotline_flags_variable_names[i];
        if (g_getenv(name) ||
            !hotline_compiler_calls_find_lost(job->plain_calls, calls, i, job->default_flags[i]))
            continue;
        g_autofree char *defaults = hotline_build_default_flags(job, i);
        hotline_say("setting %s drops the build's own %s; building again with that", name,
                    defaults);
        has_found = true;
    }
    return has_found;
}

static bool find_fatal_warnings(struct hotline_optimize_job *job, const char *log_path)
{
    g_autofree char *log = NULL;
    if (job->silences_warnings || !g_file_get_contents(log_path, &log, NULL, NULL) ||
        !strstr(log, "[-Werror"))
        return false;
    hotline_say("the flags draw a warning, which -Werror makes fatal; building again with -w");
    job->silences_warnings = true;
    return true;
}

void hotline_build_say_flags_ignored(const struct hotline_optimize_job *job)
{
    const char *c = hotline_compiler_calls_program(job->plain_calls, HOTLINE_CFLAGS);
    const char *cxx = hotline_compiler_calls_program(job->plain_calls, HOTLINE_CXXFLAGS);
    g_autoptr(GString) settings = g_string_new("");
    if (c || !cxx)
        g_string_append_printf(settings, " CC=\"%s $HOTLINE_FLAGS\"", c ? c : "cc");
    if (cxx)
        g_string_append_printf(settings, " CXX=\"%s $HOTLINE_FLAGS\"", cxx);
    hotline_say("the build command ignored the flags in CFLAGS, CXXFLAGS, LDFLAGS and "
                "HOTLINE_FLAGS, or did not build from scratch");
    hotline_say("if the Makefile sets %s itself, pass them on, as in "
                "--build 'make clean && make%s'",
                cxx && !c ? "CXXFLAGS" : "CFLAGS", settings->str);
    hotline_say("CMake, Meson and configure read them only once, so configure anew, as in "
                "--build 'rm -rf build && cmake -B build ... && cmake --build build'");
}

/* Goes by a flag that the build is unlikely to have of its own, or from an earlier configuration.
 */
static bool ignores_flags(GHashTable *calls, const struct hotline_candidate *candidate)
{
    const char *telling = candidate->flags[0];
    for (char **flag = candidate->flags; *flag; flag++)
        if (candidate->profile ? strstr(*flag, candidate->profile) != NULL
                               : g_str_has_prefix(*flag, "-f"))
            telling = *flag;
    const unsigned all = hotline_compiler_calls_count(calls, NULL);
    const unsigned reached = hotline_compiler_calls_count(calls, telling);
    if (candidate->profile && reached && reached < all)
        hotline_say("warning: %u of %u calls of the compiler did not get the flags", all - reached,
                    all);
    if (candidate->profile && reached && hotline_compiler_calls_link_lto_without(calls, telling))
        hotline_say(
            "warning: the build links with LTO but without $LDFLAGS, so the profile does not "
            "reach that step");
    return all && !reached;
}

bool hotline_build(struct hotline_optimize_job *job, const struct hotline_candidate *candidate)
{
    g_autofree char *log = g_build_filename(job->scratch, "build.log", NULL);
    const bool is_plain = candidate == job->plain;
    for (unsigned attempt = 1; !hotline_process_stop_signal(); attempt++) {
        g_auto(GStrv) environment = environment_for(job, candidate);
        g_autoptr(GHashTable) calls = hotline_compiler_calls_create();
        const struct hotline_launch launch = {
            (const char *const[]){"/bin/sh", "-c", job->request.build, NULL}, environment, log,
            .watch = hotline_compiler_calls_watch, .context = calls};
        struct hotline_outcome outcome;
        job->in_tree = job->placed = NULL;
        job->build_start_ns = hotline_files_now_ns();
        const bool is_built = hotline_process_run(&launch, &outcome);
        if (!is_plain && attempt < MOST_ATTEMPTS && !hotline_process_stop_signal() &&
            ((candidate == job->recorded && find_lost_defaults(job, calls)) ||
             (!is_built && find_fatal_warnings(job, log))))
            continue;
        if (!is_built) {
            g_autofree char *flags = is_plain ? NULL : hotline_build_added_flags(job, candidate);
            g_autofree char *what =
                g_strconcat("the build command", flags ? ", with " : NULL, flags, ",", NULL);
            hotline_process_say_failure(&launch, &outcome, what);
            return false;
        }
        job->in_tree = job->placed = candidate;
        if (!job->plain_calls) {
            job->plain_calls = g_hash_table_ref(calls);
            assume_default_level(job);
        }
        if (is_plain || !ignores_flags(calls, candidate))
            return true;
        hotline_build_say_flags_ignored(job);
        return false;
    }
    return false;
}

bool hotline_build_made(const char *path, void *context)
{
    const struct hotline_optimize_job *job = context;
    return hotline_file_changed_between(path, job->build_start_ns, job->build_end_ns);
}
