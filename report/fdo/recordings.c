#include "fdo/recordings.h"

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
