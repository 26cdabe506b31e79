#include "cli/fdo_gcda.h"

#include "cli/message.h"
#include "cli/output.h"
#include "fdo/gcov_profile.h"

#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <unistd.h>

#define NOTABLE_SHARE 0.05
#define MOST_OPEN_FOLDERS 16

struct gcda_job {
    const struct hotline_gcov_profile *profile;
    guint unit;
};

static bool write_unit(FILE *stream, void *context)
{
    const struct gcda_job *job = context;
    hotline_gcov_unit_write(job->profile->units->pdata[job->unit], job->profile->largest_count,
                            stream);
    return true;
}

static bool make_folder(const char *path)
{
    if (g_mkdir_with_parents(path, 0777) == 0)
        return true;
    hotline_say("cannot make the folder %s: %s", path, g_strerror(errno));
    return false;
}

/* `name` and `target` are within the folder. */
static bool add_link(const char *folder, const char *name, const char *target)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GString) relative = g_string_new(target);
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        g_string_prepend(relative, "../");
    if (!make_folder(parent))
        return false;
    if (strcmp(name, target) == 0 ||
        ((unlink(path) == 0 || errno == ENOENT) && symlink(relative->str, path) == 0))
        return true;
    hotline_say("cannot make the link %s: %s", path, g_strerror(errno));
    return false;
}

static bool write_units(const struct hotline_gcov_profile *profile,
                        const struct hotline_fdo_target *target)
{
    const char *folder = target->path;
    bool written = make_folder(folder);
    for (guint i = 0; written && i < profile->units->len; i++) {
        g_auto(GStrv) names = hotline_gcov_profile_names(profile, i);
        g_autofree char *path = g_build_filename(folder, names[0], NULL);
        written =
            hotline_output_write_as(path, target->kind, write_unit, &(struct gcda_job){profile, i});
        for (char **name = names + 1; written && *name; name++)
            written = add_link(folder, *name, names[0]);
    }
    return written;
}

bool hotline_fdo_write_gcda(const struct hotline_fdo_target *target,
                            struct hotline_fdo_module *const *modules, size_t module_count,
                            struct hotline_recipe *recipe)
{
    *recipe = (struct hotline_recipe){
        .toolchain = {HOTLINE_TOOL_GCC, modules[0]->toolchain.release},
        .traits = HOTLINE_RECIPE_NOTES,
    };
    if (strcmp(target->path, "-") == 0) {
        hotline_say("--format gcda writes several files; name a folder with -o");
        return false;
    }
    g_autofree char *flags = hotline_recipe_line(*recipe, HOTLINE_RECIPE_RECORD, NULL);
    struct hotline_error error = {0};
    struct hotline_gcov_profile *profile =
        hotline_gcov_profile_create(modules, module_count, target->build, &error);
    if (!profile) {
        if (error.status == HOTLINE_ERROR_UNSUPPORTED)
            hotline_say("%s", error.detail);
        else
            hotline_say("%s; build with GCC and %s, and keep the objects' folders", error.detail,
                        flags);
        return false;
    }
    hotline_say_each("warning", profile->warnings);
    if (profile->unplaced_share >= NOTABLE_SHARE)
        hotline_say("warning: %.0f%% of the instructions that ran are in no .gcno file and are "
                    "left out; build all of the program with %s",
                    100 * profile->unplaced_share, flags);
    recipe->build_folder = profile->build_folder;
    const bool written = write_units(profile, target);
    if (written && !target->is_quiet)
        hotline_say("wrote the counts of %u function%s, for %u object file%s", profile->counts->len,
                    profile->counts->len == 1 ? "" : "s", profile->units->len,
                    profile->units->len == 1 ? "" : "s");
    hotline_gcov_profile_destroy(profile);
    return written;
}

static int remove_counts(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)place;
    if (kind == FTW_DP || g_str_has_suffix(path, ".gcda"))
        remove(path);
    return 0;
}

void hotline_fdo_remove_gcda(const char *folder)
{
    nftw(folder, remove_counts, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
