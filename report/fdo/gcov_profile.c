#include "fdo/gcov_profile.h"

#include "fdo/gcov_flow.h"
#include "symbol/intern.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NOTES_SUFFIX ".gcno"
/* Leaves room for rare paths below, and for GCC's summary of 32 bits above. */
#define LARGEST_COUNT 1e9

static void add_unit(struct hotline_gcov_profile *profile, const char *path)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *bytes = NULL;
    gsize size_bytes = 0;
    struct hotline_error error = {0};
    struct hotline_gcov_unit *unit = g_file_get_contents(path, &bytes, &size_bytes, &failure)
                                         ? hotline_gcov_unit_create(path, bytes, size_bytes, &error)
                                         : NULL;
    if (!unit) {
        g_ptr_array_add(profile->warnings, g_strdup(failure ? failure->message : error.detail));
        return;
    }
    g_ptr_array_add(profile->units, unit);
    g_ptr_array_add(profile->paths, g_strdup(path));
}

static void add_folder(GPtrArray *folders, GHashTable *known, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    if (real && !g_hash_table_contains(known, real)) {
        g_ptr_array_add(folders, g_strdup(real));
        g_hash_table_add(known, folders->pdata[folders->len - 1]);
    }
    free(real);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void find_units(struct hotline_gcov_profile *profile,
                       struct hotline_fdo_module *const *modules, size_t module_count,
                       const struct hotline_gcov_build *build)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < module_count; i++) {
        g_autofree char *own = g_path_get_dirname(modules[i]->path);
        add_folder(folders, known, own);
        const GPtrArray *functions = modules[i]->counts->functions;
        for (guint k = 0; k < functions->len; k++) {
            const struct hotline_counted_function *function = functions->pdata[k];
            add_folder(
                folders, known,
                hotline_symbolizer_compilation(modules[i]->symbolizer, function->entry).folder);
        }
    }
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GDir) folder = g_dir_open(folders->pdata[i], 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
            struct stat status;
            if (lstat(path, &status) != 0)
                continue;
            if (S_ISDIR(status.st_mode))
                add_folder(folders, known, path);
            else if (S_ISREG(status.st_mode) && g_str_has_suffix(name, NOTES_SUFFIX))
                g_ptr_array_add(notes, g_steal_pointer(&path));
        }
    }
    g_ptr_array_sort(notes, compare_paths);
    for (guint i = 0; i < notes->len; i++)
        if (!build || build->made(notes->pdata[i], build->context))
            add_unit(profile, notes->pdata[i]);
}

/* The length of the longest folder that is or holds both. */
static size_t shared_length(const char *one, const char *other)
{
    size_t shared = 0;
    for (size_t i = 0;; i++) {
        if ((!one[i] || one[i] == '/') && (!other[i] || other[i] == '/'))
            shared = i;
        if (!one[i] || one[i] != other[i])
            return shared;
    }
}

static const char *find_build_folder(const GPtrArray *units)
{
    g_autofree char *shared = g_strdup(((const struct hotline_gcov_unit *)units->pdata[0])->folder);
    for (guint i = 1; i < units->len; i++) {
        const struct hotline_gcov_unit *unit = units->pdata[i];
        shared[shared_length(shared, unit->folder)] = '\0';
    }
    return hotline_intern(*shared ? shared : "/");
}

static bool choose_build_folder(struct hotline_gcov_profile *profile,
                                const struct hotline_gcov_build *build, struct hotline_error *error)
{
    const char *shared = find_build_folder(profile->units);
    profile->build_folder = build ? hotline_intern(build->folder) : shared;
    return !build || shared_length(build->folder, shared) == strlen(build->folder) ||
           hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                        "GCC ran outside %s, so its counts cannot be named from there",
                        build->folder);
}

static void solve_functions(struct hotline_gcov_profile *profile, const GPtrArray *all_evidence)
{
    double largest = 0;
    for (guint i = 0; i < all_evidence->len; i++)
        largest = fmax(largest, hotline_gcov_evidence_largest(all_evidence->pdata[i]));
    for (guint i = 0; i < all_evidence->len && largest > 0; i++) {
        const struct hotline_gcov_evidence *evidence = all_evidence->pdata[i];
        uint64_t *counts = hotline_gcov_solve(evidence, LARGEST_COUNT / largest);
        if (!counts)
            continue;
        g_ptr_array_add(profile->counts, counts);
        for (guint k = 0; k < evidence->twins->len; k++)
            ((struct hotline_gcov_function *)evidence->twins->pdata[k])->counts = counts;
        for (guint k = 0; k < evidence->function->arcs->len; k++)
            profile->largest_count = MAX(profile->largest_count, counts[k]);
    }
}

struct hotline_gcov_profile *hotline_gcov_profile_create(struct hotline_fdo_module *const *modules,
                                                         size_t module_count,
                                                         const struct hotline_gcov_build *build,
                                                         struct hotline_error *error)
{
    struct hotline_gcov_profile *profile = g_new0(struct hotline_gcov_profile, 1);
    profile->units = g_ptr_array_new_with_free_func((GDestroyNotify)hotline_gcov_unit_destroy);
    profile->paths = g_ptr_array_new_with_free_func(g_free);
    profile->counts = g_ptr_array_new_with_free_func(g_free);
    profile->warnings = g_ptr_array_new_with_free_func(g_free);
    find_units(profile, modules, module_count, build);
    struct hotline_gcov_survey *survey = hotline_gcov_survey_create(profile->units);
    /* Each kind of evidence has its own scale. */
    for (size_t i = 0; i < module_count; i++)
        if (modules[i]->counts->evidence == modules[0]->counts->evidence)
            hotline_gcov_survey_add(survey, modules[i]->symbolizer, modules[i]->counts);
        else if (modules[i]->share >= HOTLINE_FDO_HOT_SHARE)
            g_ptr_array_add(
                profile->warnings,
                g_strdup_printf("%s is left out, as it was not recorded in the same way as %s",
                                modules[i]->path, modules[0]->path));
    solve_functions(profile, survey->evidence);
    profile->unplaced_share = 1 - survey->instructions_placed / fmax(survey->instructions_run, 1);
    hotline_gcov_survey_destroy(survey);
    if (profile->counts->len) {
        if (choose_build_folder(profile, build, error))
            return profile;
    } else if (profile->warnings->len) {
        hotline_fail(error, HOTLINE_ERROR_INVALID, "%s", (char *)profile->warnings->pdata[0]);
    } else {
        hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                     "found no " NOTES_SUFFIX " files for the code that ran in %s, in its folder "
                     "or where it was compiled",
                     modules[0]->path);
    }
    hotline_gcov_profile_destroy(profile);
    return NULL;
}

void hotline_gcov_profile_destroy(struct hotline_gcov_profile *profile)
{
    if (!profile)
        return;
    g_ptr_array_unref(profile->units);
    g_ptr_array_unref(profile->paths);
    g_ptr_array_unref(profile->counts);
    g_ptr_array_unref(profile->warnings);
    g_free(profile);
}

/* GCC makes one name of a path, with # for each slash and ^ for each step up. */
static char *flat_name(const char *folder, const char *step, const char *object)
{
    g_autofree char *path = g_strconcat(folder, "/", step, object, NULL);
    g_auto(GStrv) parts = g_strsplit(path + strspn(path, "/"), "/", 0);
    for (char **part = parts; *part; part++)
        if (strcmp(*part, "..") == 0)
            g_strlcpy(*part, "^", sizeof "^");
    return g_strjoinv("#", parts);
}

char **hotline_gcov_profile_names(const struct hotline_gcov_profile *profile, guint unit)
{
    const char *notes = profile->paths->pdata[unit];
    const char *folder = ((const struct hotline_gcov_unit *)profile->units->pdata[unit])->folder;
    g_autofree char *counts =
        g_strdup_printf("%.*s.gcda", (int)(strlen(notes) - strlen(NOTES_SUFFIX)), notes);
    char *real = realpath(folder, NULL);
    const char *start = real ? real : folder;
    const size_t shared = shared_length(start, counts);
    g_autoptr(GString) relative = g_string_new("");
    for (const char *at = start + shared; *at; at++)
        if (*at == '/' && at[1])
            g_string_append(relative, "../");
    g_string_append(relative, counts + shared + (counts[shared] == '/'));
    free(real);
    const char *below = folder + shared_length(profile->build_folder, folder);
    char *names[] = {flat_name(below, "", relative->str), flat_name(below, "./", relative->str),
                     g_strdup(counts + 1), NULL};
    return g_memdup2(names, sizeof names);
}
