#include "fdo/recordings.h"

#include "base/array.h"

#include <string.h>

static void clear_recording(void *element)
{
    struct hotline_weighted_profile *recording = element;
    hotline_profile_destroy(recording->profile);
    g_free(recording->path);
}

void hotline_recordings_init(struct hotline_recordings *recordings)
{
    *recordings = (struct hotline_recordings){
        .all = g_array_new(FALSE, FALSE, sizeof(struct hotline_weighted_profile)),
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_clear_func(recordings->all, clear_recording);
}

void hotline_recordings_fini(struct hotline_recordings *recordings)
{
    g_array_unref(recordings->all);
    g_ptr_array_unref(recordings->warnings);
}

bool hotline_recordings_add(struct hotline_recordings *recordings, const char *path, double weight,
                            struct hotline_error *error)
{
    const struct hotline_detail detail = {.addresses = true, .branches = true};
    struct hotline_profile *profile = hotline_profile_load(&path, 1, detail, error);
    if (!profile)
        return false;
    const struct hotline_weighted_profile recording = {profile, g_strdup(path), weight};
    g_array_append_val(recordings->all, recording);
    for (guint i = 0; i < profile->warnings->len; i++)
        g_ptr_array_add(recordings->warnings, g_strdup(profile->warnings->pdata[i]));
    return true;
}

/* A compiler that is installed elsewhere brings its own copies of the libraries. */
static bool is_system(const char *path)
{
    return g_regex_match_simple("^/(usr/)?(s?bin|lib(x?32|64|exec)?)/|/ld-(linux|musl)[^/]*$|"
                                "/lib(c|m|mvec|gcc_s|stdc\\+\\+|c\\+\\+(abi)?|gfortran|quadmath|"
                                "[gi]?omp5?|std-[0-9a-f]+)\\.so[.0-9]*$",
                                path, G_REGEX_RAW, 0);
}

double *hotline_module_values(const struct hotline_profile *profile)
{
    double *values = g_new0(double, profile->modules->len);
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct hotline_profile_module *module = profile->modules->pdata[i];
        values[i] = module->branches->len ? 0 : -1;
    }
    for (struct hotline_sample_cursor at = {0}; hotline_samples_next(&profile->samples, &at);) {
        double *value = &values[hotline_samples_frame(&profile->samples, at.row.frame)->module];
        const bool counts = at.series->columns.event->index == 0 &&
                            at.series->columns.state != HOTLINE_STATE_KERNEL;
        *value = MAX(*value, 0) + (counts ? (double)at.row.tally.value : 0);
    }
    return values;
}

static int hottest_first(const void *left, const void *right)
{
    const struct hotline_recorded_module *a = left, *b = right;
    return HOTLINE_COMPARE(b->share, a->share);
}

static struct hotline_recorded_module *find_or_add(GArray *all,
                                                   const struct hotline_profile_module *module)
{
    for (guint i = 0; i < all->len; i++) {
        struct hotline_recorded_module *one =
            &g_array_index(all, struct hotline_recorded_module, i);
        if (strcmp(one->module->identity, module->identity) == 0)
            return one;
    }
    const struct hotline_recorded_module added = {module, 0, is_system(module->path)};
    g_array_append_val(all, added);
    return &g_array_index(all, struct hotline_recorded_module, all->len - 1);
}

GArray *hotline_recorded_modules(const struct hotline_recordings *recordings)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct hotline_recorded_module));
    double total = 0;
    for (guint i = 0; i < recordings->all->len; i++) {
        const struct hotline_weighted_profile *recording =
            &g_array_index(recordings->all, struct hotline_weighted_profile, i);
        double *values = hotline_module_values(recording->profile);
        for (guint k = 0; k < recording->profile->modules->len; k++) {
            const struct hotline_profile_module *module = recording->profile->modules->pdata[k];
            if (values[k] < 0 || !hotline_module_is_programs_file(module))
                continue;
            find_or_add(all, module)->share += recording->weight * values[k];
            total += recording->weight * values[k];
        }
        g_free(values);
    }
    for (guint i = 0; total > 0 && i < all->len; i++)
        g_array_index(all, struct hotline_recorded_module, i).share /= total;
    g_array_sort(all, hottest_first);
    return all;
}
