#include "model/row.h"

#include "base/map.h"

#include <string.h>

struct hotline_row *hotline_row_create(struct hotline_row_key key, size_t event_count)
{
    struct hotline_row *row = g_malloc0(sizeof *row + event_count * sizeof *row->tallies);
    row->key = key;
    return row;
}

static const char *identity_of(const struct hotline_row_key *key)
{
    return key->module ? key->module->identity : NULL;
}

/* Strings are interned, so their addresses stand for them. */
guint hotline_row_hash_line(const void *item)
{
    const struct hotline_row_key *key = item;
    return (guint)hotline_hash(hotline_hash((uintptr_t)key->file) + (uintptr_t)identity_of(key) +
                               key->line);
}

gboolean hotline_row_lines_equal(const void *left, const void *right)
{
    const struct hotline_row_key *a = left, *b = right;
    return identity_of(a) == identity_of(b) && a->file == b->file && a->line == b->line;
}

guint hotline_row_hash_key(const void *item)
{
    const struct hotline_row_key *key = item;
    return hotline_row_hash_line(key) ^
           (guint)hotline_hash(hotline_hash(key->address) + (uintptr_t)key->function +
                               (uintptr_t)key->process * 31 + (uintptr_t)key->thread +
                               (uintptr_t)key->datum);
}

gboolean hotline_row_keys_equal(const void *left, const void *right)
{
    const struct hotline_row_key *a = left, *b = right;
    return hotline_row_lines_equal(a, b) && a->function == b->function &&
           a->process == b->process && a->thread == b->thread && a->datum == b->datum &&
           a->has_address == b->has_address && a->address == b->address;
}

void hotline_row_add_data_value(struct hotline_row *row, const struct hotline_datum *datum,
                                uint64_t value)
{
    if (!row->data_values)
        row->data_values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    uint64_t *sum = g_hash_table_lookup(row->data_values, datum);
    if (!sum) {
        sum = g_new0(uint64_t, 1);
        g_hash_table_insert(row->data_values, (void *)datum, sum);
    }
    *sum += value;
}

void hotline_row_destroy(void *item)
{
    struct hotline_row *row = item;
    if (row)
        g_clear_pointer(&row->data_values, g_hash_table_unref);
    g_free(row);
}

void hotline_row_take_in(struct hotline_row *hottest, const struct hotline_row *row,
                         size_t event_count)
{
    hottest->other_functions++;
    for (size_t event = 0; event < event_count; event++)
        hotline_tally_add(&hottest->tallies[event], row->tallies[event]);
    hotline_latency_add(&hottest->latency, row->latency);
    if (!row->data_values)
        return;
    GHashTableIter values;
    g_hash_table_iter_init(&values, row->data_values);
    for (void *datum, *value; g_hash_table_iter_next(&values, &datum, &value);)
        hotline_row_add_data_value(hottest, datum, *(const uint64_t *)value);
}

/* Ties go by name, so that the result does not depend on the order of the table. */
void hotline_row_choose_main_datum(struct hotline_row *row)
{
    if (!row->data_values)
        return;
    uint64_t most = 0, all = 0;
    GHashTableIter values;
    g_hash_table_iter_init(&values, row->data_values);
    for (void *key, *item; g_hash_table_iter_next(&values, &key, &item);) {
        const struct hotline_datum *datum = key;
        const uint64_t value = *(const uint64_t *)item;
        all += value;
        if (!row->main_datum || value > most ||
            (value == most && strcmp(datum->name, row->main_datum->name) < 0)) {
            row->main_datum = datum;
            most = value;
        }
    }
    row->main_datum_percent = hotline_percent(most, all);
    g_clear_pointer(&row->data_values, g_hash_table_unref);
}
