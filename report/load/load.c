/* Reads files into a profile.
 *
 * Threads and stacks take much memory, and most tables need them only for wall time and parallel
 * programs. Those mostly show themselves early in a file, and the loading then starts again. */
#include "load/loader.h"

#include "load/branches.h"
#include "symbol/bundle.h"

static GHashTable *id_table_create(void)
{
    return g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL);
}

static bool load_record(struct hotline_loader *loader, const struct hotline_record *record)
{
    switch (record->type) {
    case HOTLINE_RECORD_INPUT:
        hotline_load_input(loader, &record->input);
        break;
    case HOTLINE_RECORD_EVENT:
        return hotline_load_event(loader, &record->event);
    case HOTLINE_RECORD_MODULE:
        hotline_load_module(loader, &record->module);
        break;
    case HOTLINE_RECORD_THREAD:
        hotline_load_thread(loader, &record->thread);
        break;
    case HOTLINE_RECORD_SYMBOL:
        hotline_load_symbol(loader, &record->symbol);
        break;
    case HOTLINE_RECORD_SAMPLES:
        return hotline_load_samples(loader, &record->samples);
    case HOTLINE_RECORD_TOTALS:
        hotline_load_totals(loader, &record->totals);
        break;
    case HOTLINE_RECORD_NOTE:
        hotline_load_note(loader, &record->note);
        break;
    case HOTLINE_RECORD_LABEL:
        hotline_load_label(loader, &record->label);
        break;
    case HOTLINE_RECORD_FRAME:
        return hotline_load_frame(loader, &record->frame);
    case HOTLINE_RECORD_BRANCHES:
        return hotline_load_branches(loader, &record->branches);
    case HOTLINE_RECORD_SHARING:
        return hotline_load_sharing(loader, &record->sharing);
    case HOTLINE_RECORD_RUN:
    case HOTLINE_RECORD_END:
    case HOTLINE_RECORD_TYPE_LIMIT:
        break;
    }
    return true;
}

static bool has_enough_detail(struct hotline_loader *loader)
{
    const struct hotline_profile *profile = loader->profile;
    loader->needs_more_detail = (profile->has_waits || profile->may_spin || profile->has_sharing) &&
                                !(loader->detail.threads && loader->detail.stacks);
    return !loader->needs_more_detail;
}

static bool take_record(void *context, const struct hotline_record *record)
{
    return load_record(context, record) && has_enough_detail(context);
}

static bool finish_file(struct hotline_loader *loader)
{
    GHashTableIter events;
    g_hash_table_iter_init(&events, loader->file.events);
    for (void *entry; g_hash_table_iter_next(&events, NULL, &entry);)
        if (!hotline_loader_settle_event(loader, entry))
            return false;
    if (loader->file.has_orphans)
        g_ptr_array_add(loader->profile->warnings,
                        g_strdup_printf("%s has samples of an event that it does not define, which "
                                        "are left out",
                                        loader->file.path));
    return true;
}

static bool load_file(struct hotline_loader *loader, const char *path)
{
    g_autoptr(GHashTable) runs = id_table_create();
    g_autoptr(GHashTable) events = id_table_create();
    g_autoptr(GHashTable) modules = id_table_create();
    g_autoptr(GHashTable) processes = id_table_create();
    g_autoptr(GHashTable) threads = id_table_create();
    g_autoptr(GArray) near_frames = g_array_new(false, true, sizeof(uint32_t));
    g_autoptr(GHashTable) far_frames = g_hash_table_new(NULL, NULL);
    struct hotline_frame_ids frames = {near_frames, far_frames};
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) kernel_frames = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    loader->file =
        (struct hotline_loaded_file){path,    runs,   events,        modules,    processes, threads,
                                     &frames, labels, kernel_frames, UINT32_MAX, false};
    if (!hotline_inputs_read(&loader->inputs, path, take_record, loader, loader->error))
        return false;
    hotline_bundle_attach(path);
    return finish_file(loader);
}

/* Threads that sleep in their barriers may leave no sample in OpenMP's library. */
static void look_for_openmp(struct hotline_profile *profile)
{
    if (profile->threads->len <= profile->processes->len)
        return;
    for (guint i = 0; i < profile->modules->len; i++)
        if (((struct hotline_profile_module *)profile->modules->pdata[i])->runtime ==
            HOTLINE_RUNTIME_OPENMP)
            return;
    for (guint i = 0; i < profile->modules->len; i++) {
        struct hotline_profile_module *module = profile->modules->pdata[i];
        if (module->kind == HOTLINE_MODULE_FILE && !module->runtime)
            module->links_openmp = hotline_links_openmp((const void *)module->copies->data);
        profile->may_spin |= module->links_openmp;
    }
}

static bool load_files(struct hotline_loader *loader, const char *const *paths, size_t path_count)
{
    struct hotline_profile *profile = loader->profile;
    for (size_t i = 0; i < path_count; i++)
        if (!load_file(loader, paths[i]))
            return false;
    if (loader->detail.spinning)
        look_for_openmp(profile);
    if (!has_enough_detail(loader))
        return false;
    /* Last, so that rows come in the same order whether or not the files were merged. */
    for (guint i = 0; i < loader->file_events->len; i++)
        if (!hotline_load_rest_of_totals(loader, loader->file_events->pdata[i]))
            return false;
    if (!profile->events->len)
        return hotline_fail_no_recording(loader->error, paths[0]);
    g_autoptr(GPtrArray) gaps = hotline_profile_gaps(profile);
    hotline_inputs_warn(&loader->inputs, gaps, profile->warnings);
    profile->time = loader->detail.time;
    if (hotline_time_range_is_set(profile->time)) {
        g_autofree char *text = hotline_time_cover_describe(&profile->cover, profile->time);
        hotline_load_note(loader, &(struct hotline_note_record){.text = text});
    }
    hotline_loader_comment_on_unplaced(loader);
    return true;
}

static struct hotline_profile *load(const char *const *paths, size_t path_count,
                                    struct hotline_loader loader, bool *needs_more_detail)
{
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) notes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) tasks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) file_events = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) state_buckets = g_hash_table_new(NULL, NULL);
    loader.detail.thread_copies &= !loader.detail.threads;
    loader.detail.ranks |= loader.detail.thread_copies;
    loader.profile = hotline_profile_create(loader.detail.thread_copies);
    loader.state_buckets = state_buckets;
    loader.modules_by_identity = modules;
    loader.file_events = file_events;
    loader.notes = notes;
    loader.ranks = ranks;
    loader.rotated_tasks = tasks;
    hotline_inputs_init(&loader.inputs);
    hotline_rotation_init(&loader.rotation, paths, path_count);
    if (!load_files(&loader, paths, path_count))
        g_clear_pointer(&loader.profile, hotline_profile_destroy);
    hotline_rotation_fini(&loader.rotation);
    hotline_inputs_fini(&loader.inputs);
    *needs_more_detail = loader.needs_more_detail;
    return loader.profile;
}

static bool can_be_read_again(const char *const *paths, size_t path_count)
{
    for (size_t i = 0; i < path_count; i++)
        if (!g_file_test(paths[i], G_FILE_TEST_IS_REGULAR) || g_str_has_prefix(paths[i], "/dev/"))
            return false;
    return true;
}

struct hotline_profile *hotline_profile_load(const char *const *paths, size_t path_count,
                                             struct hotline_detail detail,
                                             struct hotline_error *error)
{
    struct hotline_loader loader = {.detail = detail, .error = error};
    loader.detail.addresses |= loader.detail.stacks;
    bool needs_more = (detail.waits || detail.spinning || detail.sharing) &&
                      !can_be_read_again(paths, path_count);
    struct hotline_profile *profile =
        needs_more ? NULL : load(paths, path_count, loader, &needs_more);
    if (needs_more) {
        loader.detail.threads = loader.detail.stacks = loader.detail.addresses = true;
        profile = load(paths, path_count, loader, &needs_more);
    }
    if (!profile)
        return NULL;
    profile->keeps_stacks = detail.stacks;
    hotline_profile_finish(profile);
    for (guint i = 0; i < profile->modules->len; i++)
        hotline_branches_compact(
            ((struct hotline_profile_module *)profile->modules->pdata[i])->branches);
    return profile;
}
