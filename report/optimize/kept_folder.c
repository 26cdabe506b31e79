#include "optimize/kept_folder.h"

#include "cmdline/say.h"
#include "optimize/build.h"
#include "optimize/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME HOTLINE_KEPT_FOLDER
#define CANARY "canary.gcda"
#define TOP_SPECS "top.specs"
#define PREFIX_SPECS "prefix.specs"

static const char script_start[] =
    "#!/bin/sh\n"
    "# Runs a build command with the profile in this folder. It needs no Hotline.\n"
    "# Example: sh " NAME "/" HOTLINE_BUILD_SCRIPT " 'make clean && make'\n"
    "set -e\n"
    "[ $# -gt 0 ] || { echo \"usage: $0 BUILD-COMMAND\" >&2; exit 2; }\n"
    "folder=$(CDPATH='' cd -- \"$(dirname -- \"$0\")\" && pwd -P)\n"
    "top=$(dirname -- \"$folder\")\n"
    "# Build systems split flags at spaces.\n"
    "case $folder in *[!A-Za-z0-9_./+-]*)\n"
    "    link=$(mktemp -d /tmp/" NAME ".XXXXXX)/profile\n"
    "    ln -s \"$folder\" \"$link\"\n"
    "    folder=$link\n"
    "esac\n"
    "HOTLINE_FLAGS=$(sed \"s|=" NAME "[-0-9]*/|=$folder/|g\" \"$folder/" HOTLINE_FLAGS_FILE "\")\n";

/* GCC finds an object's counts by its path below a prefix, which must be absolute. A file of flags
 * can name that in every checkout only through the driver's specs. */
#define SPECS_WITH(prefix) "*cc1_options:\n+ " HOTLINE_PREFIX_OPTION prefix "\n\n"
static const char prefix_specs[] = SPECS_WITH("%:getenv(PWD /)");

/* Many projects ignore such names as *.gcda, *.prof or build*. The subfolders of the counts hold
 * links for this checkout alone. */
static const char gitignore[] = "!*\n/gcda/*/\n";

static const char script_counts[] =
    "# GCC finds an object's counts by its path below the top folder.\n"
    "cd -P .\n"
    "prefix=-fprofile-prefix-path=$top\n"
    "if [ \"$folder\" = \"${link-}\" ]; then\n"
    "    escaped=$(printf %s \"$top\" | sed 's|[^A-Za-z0-9/]|\\\\&|g')\n"
    "    printf '*cc1_options:\\n+ " HOTLINE_PREFIX_OPTION
    "%s\\n\\n' \"$escaped\" >\"$link.specs\"\n"
    "    prefix=-specs=$link.specs\n"
    "fi\n"
    "HOTLINE_FLAGS=$(echo \"$HOTLINE_FLAGS\" | sed \"s|-specs=[^ ]*|$prefix|\")\n"
    "# It looks elsewhere for an object that the build names by an absolute path.\n"
    "for counts in \"$folder\"/gcda/*.gcda; do\n"
    "    name=$folder/gcda$top/$(echo \"${counts##*/}\" | sed 's|#|/|g; s|\\^|..|g')\n"
    "    [ -e \"$name\" ] || { mkdir -p \"${name%/*}\" && ln -sf \"$counts\" \"$name\"; } || "
    "break\n"
    "done\n";

static const char script_build[] = "export HOTLINE_FLAGS CFLAGS CXXFLAGS LDFLAGS\n"
                                   "if [ $# = 1 ]; then sh -c \"$1\"; else \"$@\"; fi\n";

static const char script_bolt[] =
    "\n"
    "# GNU strip and 'install -s' make BOLT's output crash: use llvm-strip.\n"
    "bolt=${LLVM_BOLT-$(command -v llvm-bolt ||\n"
    "    printf '%s\\n' /usr/lib/llvm-*/bin/llvm-bolt | sort -V | tail -n 1)}\n"
    "rewrite() {\n"
    "    program=$top/$1\n"
    "    shift\n"
    "    if grep -qs '\\.note\\.bolt_info' \"$program\"; then return; fi\n"
    "    new=$(mktemp \"$program.XXXXXX\")\n"
    "    if log=$(\"$bolt\" \"$program\" -o \"$new\" \"$@\" 2>&1); then\n"
    "        chmod --reference=\"$program\" \"$new\"\n"
    "        mv \"$new\" \"$program\"\n"
    "    else\n"
    "        rm -f \"$new\"\n"
    "        printf '%s\\n' \"$log\" \"$0: warning: BOLT did not rewrite $program\" >&2\n"
    "    fi\n"
    "}\n";

static bool make_folder(struct hotline_optimize_job *job)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *name = number == 1 ? g_strdup(NAME) : g_strdup_printf(NAME "-%u", number);
        if (mkdir(name, 0777) == 0) {
            job->kept_folder = g_steal_pointer(&name);
            return true;
        }
        if (errno != EEXIST) {
            hotline_say("cannot make the folder %s: %s", name, strerror(errno));
            return false;
        }
    }
}

static char *kept_path(const struct hotline_optimize_job *job, const char *name)
{
    return g_build_filename(job->kept_folder, name, NULL);
}

/* Some "make clean" deletes each .gcda file that it finds, and would delete committed counts. */
bool hotline_kept_folder_create(struct hotline_optimize_job *job)
{
    g_autofree char *canary = make_folder(job) ? kept_path(job, CANARY) : NULL;
    return canary && hotline_file_write(canary, "", 0666);
}

static bool remove_canary(const struct hotline_optimize_job *job)
{
    g_autofree char *canary = kept_path(job, CANARY);
    return unlink(canary) == 0;
}

static bool choose_profile_folder(struct hotline_optimize_job *job)
{
    job->profile_folder = g_canonicalize_filename(job->kept_folder, NULL);
    /* A build may begin with "git clean". */
    if (hotline_is_plain_word(job->profile_folder) &&
        g_file_test(job->kept_folder, G_FILE_TEST_IS_DIR))
        return true;
    rmdir(job->kept_folder);
    g_clear_pointer(&job->kept_folder, g_free);
    g_clear_pointer(&job->profile_folder, g_free);
    const char *const parents[] = {g_get_user_cache_dir(), "/tmp"};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
        g_autofree char *path = g_build_filename(parents[i], NAME ".XXXXXX", NULL);
        if (hotline_is_plain_word(path) && g_mkdtemp(path)) {
            job->profile_folder = g_steal_pointer(&path);
            job->is_profile_elsewhere = true;
            return true;
        }
    }
    hotline_say("cannot make a folder in /tmp: %s", strerror(errno));
    return false;
}

/* Build systems split flags at spaces, so GCC gets such a path through its specs. Nothing there can
 * hide the start of a comment or the end of a line. */
static bool choose_prefix_flag(struct hotline_optimize_job *job)
{
    if (hotline_is_plain_word(job->top))
        job->prefix_flag = g_strconcat(HOTLINE_PREFIX_OPTION, job->top, NULL);
    if (job->prefix_flag || strpbrk(job->top, "#\n"))
        return true;
    g_autoptr(GString) escaped = g_string_new("");
    for (const char *at = job->top; *at; at++)
        g_string_append_printf(escaped, "\\%c", *at);
    g_autofree char *specs = g_strdup_printf(SPECS_WITH("%s"), escaped->str);
    g_autofree char *path = g_build_filename(job->profile_folder, TOP_SPECS, NULL);
    job->prefix_flag = g_strconcat("-specs=", path, NULL);
    return hotline_file_write(path, specs, 0666);
}

bool hotline_kept_folder_choose_for_profiles(struct hotline_optimize_job *job)
{
    job->removes_counts = !remove_canary(job) && g_file_test(job->kept_folder, G_FILE_TEST_IS_DIR);
    return choose_profile_folder(job) && choose_prefix_flag(job);
}

static bool keep_file(const struct hotline_optimize_job *job, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *kept = kept_path(job, name);
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? hotline_folder_copy(path, kept)
                                                 : hotline_file_copy(path, kept);
}

/* In double quotes, with one folder's path replaced by a variable of the script. */
static void append_quoted(GString *script, const char *text, const char *folder,
                          const char *variable)
{
    const size_t length = strlen(folder);
    g_string_append_c(script, '"');
    while (*text) {
        if (length > 1 && g_str_has_prefix(text, folder) && strchr("/ '\"", text[length])) {
            g_string_append(script, variable);
            text += length;
            continue;
        }
        if (strchr("\"\\$`", *text))
            g_string_append_c(script, '\\');
        g_string_append_c(script, *text++);
    }
    g_string_append_c(script, '"');
}

static void append_variables(GString *script, const struct hotline_optimize_job *job)
{
    for (enum hotline_flags_variable i = 0; i < HOTLINE_FLAGS_VARIABLES; i++) {
        const char *name = hotline_flags_variable_names[i];
        /* The profile was made with the user's value, if there was one. */
        g_autofree char *defaults =
            g_getenv(name) ? g_strdup(g_getenv(name)) : hotline_build_default_flags(job, i);
        g_string_append_printf(script, "[ \"${%s+set}\" ] || %s=", name, name);
        append_quoted(script, defaults, job->top, "$top");
        g_string_append_printf(script, "\n%s=\"$%s $HOTLINE_FLAGS\"\n", name, name);
    }
}

static bool write_script(const struct hotline_optimize_job *job)
{
    const struct hotline_candidate *winner = job->winner;
    g_autoptr(GString) script = g_string_new(script_start);
    g_string_append(script, winner->compiled->is_from_notes ? script_counts : "");
    append_variables(script, job);
    g_string_append(script, script_build);
    g_string_append(script, winner->rewrites->len ? script_bolt : "");
    for (guint i = 0; i < winner->rewrites->len; i++) {
        const struct hotline_rewrite *rewrite = winner->rewrites->pdata[i];
        if (!keep_file(job, rewrite->profile))
            return false;
        g_autofree char *program = hotline_path_from_here(rewrite->program);
        g_string_append(script, "rewrite ");
        append_quoted(script, program, "", "");
        for (char **option = rewrite->options; *option; option++) {
            g_string_append(script, " \\\n    ");
            append_quoted(script, *option, winner->copies, "$folder");
        }
        g_string_append_c(script, '\n');
    }
    g_autofree char *path = kept_path(job, HOTLINE_BUILD_SCRIPT);
    return hotline_file_write(path, script->str, 0777);
}

static void remove_profile(const char *path)
{
    if (unlink(path) != 0 && errno == EISDIR)
        hotline_folder_remove(path);
}

static bool make_counts_portable(const struct hotline_optimize_job *job, GString *flags)
{
    g_autofree char *specs = kept_path(job, PREFIX_SPECS);
    g_autofree char *portable = g_strconcat("-specs=", specs, NULL);
    g_string_replace(flags, job->prefix_flag, portable, 0);
    return hotline_file_write(specs, prefix_specs, 0666);
}

bool hotline_kept_folder_fill(struct hotline_optimize_job *job)
{
    const char *profile = job->winner->compiled->profile;
    if (job->is_profile_elsewhere && (!make_folder(job) || (profile && !keep_file(job, profile))))
        return false;
    for (guint i = 0; i < job->candidates->len; i++) {
        const struct hotline_candidate *other = job->candidates->pdata[i];
        if (other->profile && g_strcmp0(other->profile, profile) != 0)
            remove_profile(other->profile);
    }
    g_autofree char *added = hotline_build_added_flags(job, job->winner);
    g_autoptr(GString) flags = g_string_new(added);
    if (job->winner->compiled->is_from_notes && !make_counts_portable(job, flags))
        return false;
    g_string_replace(flags, job->profile_folder, job->kept_folder, 0);
    g_string_append_c(flags, '\n');
    g_autofree char *path = kept_path(job, HOTLINE_FLAGS_FILE);
    g_autofree char *ignore = kept_path(job, ".gitignore");
    return hotline_file_write(path, flags->str, 0666) &&
           hotline_file_write(ignore, gitignore, 0666) && write_script(job);
}

void hotline_kept_folder_remove(struct hotline_optimize_job *job)
{
    /* Only what we wrote, in case the user has put something there meanwhile. */
    for (guint i = 0; i < job->candidates->len; i++) {
        const struct hotline_candidate *candidate = job->candidates->pdata[i];
        if (candidate->profile)
            remove_profile(candidate->profile);
    }
    if (job->kept_folder) {
        remove_canary(job);
        rmdir(job->kept_folder);
    }
    if (job->is_profile_elsewhere)
        hotline_folder_remove(job->profile_folder);
    g_clear_pointer(&job->kept_folder, g_free);
}
