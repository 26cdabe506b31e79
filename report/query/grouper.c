#include "query/grouper.h"

#include "query/regions.h"

static const char *identity_of(const struct hotline_row_key *key)
{
    return key->module ? key->module->identity : NULL;
}

/* Strings are interned, so their addresses stand for them. A row starts with its key. */
static guint hash_line(const void *item)
{
    const struct hotline_row_key *key = item;
    return (guint)hotline_hash((uintptr_t)key->file * 31 + (uintptr_t)identity_of(key) + key->line);
}

static gboolean lines_equal(const void *left, const void *right)
{
    const struct hotline_row_key *a = left, *b = right;
    return identity_of(a) == identity_of(b) && a->file == b->file && a->line == b->line;
}

static guint hash_key(const void *item)
{
    const struct hotline_row_key *key = item;
    return hash_line(key) ^
           (guint)hotline_hash(key->address * 127 + (uintptr_t)key->function +
                               (uintptr_t)key->process * 31 + (uintptr_t)key->thread +
                               (uintptr_t)key->datum + (uintptr_t)key->allocation +
                               (uintptr_t)key->rank * 7 + (uintptr_t)key->command +
                               (uintptr_t)key->wait + (uintptr_t)key->region +
                               (key->field ? (uintptr_t)key->field->label : 0) + key->state);
}

static gboolean keys_equal(const void *left, const void *right)
{
    const struct hotline_row_key *a = left, *b = right;
    return lines_equal(a, b) && a->function == b->function && a->rank == b->rank &&
           a->process == b->process && a->thread == b->thread && a->datum == b->datum &&
           a->allocation == b->allocation && a->has_address == b->has_address &&
           a->address == b->address && a->is_inlined == b->is_inlined && a->command == b->command &&
           a->state == b->state && a->wait == b->wait && a->region == b->region &&
           hotline_field_is_same(a->field, b->field);
}

void hotline_grouper_init(struct hotline_grouper *grouper, const struct hotline_calls *calls,
                          enum hotline_grouping by)
{
    *grouper = (struct hotline_grouper){
        calls, by, g_ptr_array_new_with_free_func(hotline_row_destroy),
        g_hash_table_new(hash_key, keys_equal),
        by == HOTLINE_BY_LINE ? g_hash_table_new(hash_line, lines_equal) : NULL};
}

void hotline_grouper_fini(struct hotline_grouper *grouper)
{
    g_clear_pointer(&grouper->rows, g_ptr_array_unref);
    g_clear_pointer(&grouper->by_key, g_hash_table_unref);
    g_clear_pointer(&grouper->by_line, g_hash_table_unref);
}

static struct hotline_row *find_row(struct hotline_grouper *grouper,
                                    const struct hotline_row_key *key)
{
    struct hotline_row *row = g_hash_table_lookup(grouper->by_key, key);
    if (row)
        return row;
    row = hotline_row_create(*key, grouper->calls->event_count);
    row->index = grouper->rows->len;
    g_ptr_array_add(grouper->rows, row);
    g_hash_table_add(grouper->by_key, row);
    if (grouper->by_line && key->line) {
        struct hotline_row *first = g_hash_table_lookup(grouper->by_line, row);
        if (first)
            row->group = first;
        else
            g_hash_table_add(grouper->by_line, row);
    }
    return row;
}

static struct hotline_row_key key_of(enum hotline_grouping by, const struct hotline_call_site *site,
                                     const struct hotline_call_function *function,
                                     const struct hotline_call_series *series)
{
    const struct hotline_grouping_rules *rules = hotline_grouping_rules(by);
    struct hotline_row_key key = {0};
    if (!function->module || function->module->is_unplaced)
        key = (struct hotline_row_key){.module = function->module, .function = function->name};
    else if (rules->key_of_code)
        rules->key_of_code(&key, site, function);
    if (series && series->global_field && rules->needs.fields)
        return (struct hotline_row_key){.field = hotline_series_field(series, site)};
    if (!series || !rules->key_of_columns)
        return key;
    struct hotline_columns columns = series->rows->columns;
    /* Idle threads share their row, like what has neither a thread nor a state. */
    if (key.module && key.module->is_idle)
        columns = (struct hotline_columns){.thread = &columns.thread->process->rank->all_threads,
                                           .region = HOTLINE_UNKNOWN_REGION};
    rules->key_of_columns(&key, &columns, series->datum);
    return key;
}

struct hotline_row *hotline_grouper_flat_row(struct hotline_grouper *grouper,
                                             const struct hotline_call_site *site,
                                             const struct hotline_call_series *series)
{
    /* Own code that is inlined into a library's template must not be hidden under that. */
    const struct hotline_call_site *named = hotline_site_outermost(site);
    while (named->is_foreign && !site->is_foreign)
        named++;
    const struct hotline_row_key key = key_of(grouper->by, site, named->function, series);
    return find_row(grouper, &key);
}

void hotline_grouper_add_nested_regions(struct hotline_grouper *grouper)
{
    for (guint i = 0, count = grouper->rows->len; i < count; i++) {
        const struct hotline_row *row = grouper->rows->pdata[i];
        for (const char *region = row->key.region; region; region = hotline_region_parent(region)) {
            struct hotline_row *outer =
                find_row(grouper, &(struct hotline_row_key){.region = region});
            for (size_t event = 0; event < grouper->calls->event_count; event++)
                hotline_tally_add(&outer->inclusive[event], row->tallies[event]);
        }
    }
}

struct hotline_row *hotline_grouper_tree_row(struct hotline_grouper *grouper,
                                             const struct hotline_call_site *site,
                                             enum hotline_grouping by)
{
    struct hotline_row_key key = key_of(by, site, site->function, NULL);
    key.is_inlined = key.function && site->function->is_inlined;
    return find_row(grouper, &key);
}
