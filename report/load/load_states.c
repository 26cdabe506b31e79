/* What a thread was doing, as columns and as frames.
 *
 * Time off the processor ends in frames that name the state and what was waited for, such as
 * main, read, [blocked in read], pipe:[4711]. Trees, flame graphs and exports then show states as
 * they show callees. Flat tables go back from those frames to the code: see query/wait_credit.h. */
#include "load/loader.h"

/* Each region that encloses another is a string of its own. A recorder nests far fewer. */
#define MOST_REGION_SLASHES 256

static const char *keep(struct hotline_loader *loader, const char *text)
{
    return g_string_chunk_insert_const(loader->profile->strings, text);
}

void hotline_load_label(struct hotline_loader *loader, const struct hotline_label_record *record)
{
    if (record->id && *record->text)
        g_hash_table_insert(loader->file.labels, GUINT_TO_POINTER(record->id),
                            (char *)keep(loader, record->text));
}

/* Damage may have taken the label. */
static const char *find_region(const struct hotline_loader *loader, uint32_t label)
{
    const char *path = g_hash_table_lookup(loader->file.labels, GUINT_TO_POINTER(label));
    size_t slashes = 0;
    for (const char *at = path; at && *at; at++)
        slashes += *at == '/';
    return g_intern_string(path && slashes <= MOST_REGION_SLASHES ? path : HOTLINE_UNKNOWN_REGION);
}

void hotline_loader_set_state(struct hotline_loader *loader, const struct hotline_sample_row *row,
                              struct hotline_columns *columns)
{
    if (row->region)
        columns->region = find_region(loader, (uint32_t)row->region);
    if (row->state && row->state < HOTLINE_STATES)
        columns->state = row->state;
    if (!hotline_is_off_processor(columns->state))
        return;
    const struct hotline_profile_wait wait = {
        g_hash_table_lookup(loader->file.labels, GUINT_TO_POINTER(row->system_call)),
        g_hash_table_lookup(loader->file.labels, GUINT_TO_POINTER(row->wait_object))};
    if (!wait.system_call && !wait.object)
        return;
    if (!g_hash_table_contains(loader->profile->waits, &wait))
        g_hash_table_add(loader->profile->waits, g_memdup2(&wait, sizeof wait));
    columns->wait = g_hash_table_lookup(loader->profile->waits, &wait);
}

static uint32_t add_named_frame(struct hotline_loader *loader, uint32_t caller, const char *text)
{
    if (!caller)
        return 0;
    if (!loader->state_module) {
        loader->state_module =
            hotline_profile_add_stand_in(loader->profile, HOTLINE_MODULE_UNKNOWN, "[state]");
        loader->state_module->state_names = g_ptr_array_new();
    }
    GPtrArray *names = loader->state_module->state_names;
    char *name = (char *)keep(loader, text);
    void *bucket;
    if (!g_hash_table_lookup_extended(loader->state_buckets, name, NULL, &bucket)) {
        bucket = GUINT_TO_POINTER(names->len);
        g_hash_table_insert(loader->state_buckets, name, bucket);
        g_ptr_array_add(names, name);
    }
    return hotline_samples_add_frame(
        &loader->profile->samples,
        (struct hotline_stack_frame){GPOINTER_TO_UINT(bucket),
                                     (uint32_t)loader->state_module->index, caller});
}

static char *name_state(const struct hotline_columns *columns)
{
    const char *state = hotline_state_name(columns->state);
    const char *call = columns->wait ? columns->wait->system_call : NULL;
    if (!call)
        return g_strdup_printf("[%s]", state);
    /* A wait outside a system call has its cause in brackets. */
    if (*call == '[')
        return g_strdup_printf("[%s: %s", state, call + 1);
    return g_strdup_printf("[%s %s %s]", state,
                           columns->state == HOTLINE_STATE_BLOCKED ? "in" : "after", call);
}

uint32_t hotline_loader_add_leaf(struct hotline_loader *loader,
                                 const struct hotline_columns *columns,
                                 struct hotline_stack_frame place)
{
    struct hotline_samples *samples = &loader->profile->samples;
    if (!loader->detail.stacks || !hotline_is_off_processor(columns->state))
        return hotline_samples_add_frame(samples, place);
    /* The place becomes a caller, which is known by the last byte of its call. */
    const char *call = columns->wait ? columns->wait->system_call : NULL;
    place.bucket_index -= call && *call != '[' && place.bucket_index;
    if (place.caller == HOTLINE_ROOT_STACKLESS)
        place.caller = HOTLINE_ROOT_CUT;
    g_autofree char *name = name_state(columns);
    const uint32_t frame = add_named_frame(loader, hotline_samples_add_frame(samples, place), name);
    return columns->wait && columns->wait->object
               ? add_named_frame(loader, frame, columns->wait->object)
               : frame;
}
