#include "query/row.h"

#include <string.h>

struct hotline_row *hotline_row_create(struct hotline_row_key key, size_t event_count)
{
    struct hotline_row *row = g_malloc0(sizeof *row + 4 * event_count * sizeof *row->tallies);
    row->key = key;
    row->group = row;
    row->inclusive = row->tallies + event_count;
    row->modelled = row->inclusive + event_count;
    row->steady = row->modelled + event_count;
    return row;
}

/* Makes the table if there is none, and returns the new sum. */
static uint64_t add_value(GHashTable **sums, const void *key, uint64_t value)
{
    if (!*sums)
        *sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    uint64_t *sum = g_hash_table_lookup(*sums, key);
    if (!sum) {
        sum = g_new0(uint64_t, 1);
        g_hash_table_insert(*sums, (void *)key, sum);
    }
    return *sum += value;
}

static void add_values(GHashTable **sums, GHashTable *addends)
{
    if (!addends)
        return;
    GHashTableIter values;
    g_hash_table_iter_init(&values, addends);
    for (void *key, *value; g_hash_table_iter_next(&values, &key, &value);)
        add_value(sums, key, *(const uint64_t *)value);
}

void hotline_row_add_data_value(struct hotline_row *row, const struct hotline_datum *datum,
                                uint64_t value)
{
    add_value(&row->data_values, datum, value);
}

void hotline_row_add_wait_value(struct hotline_row *row, const struct hotline_profile_wait *wait,
                                uint64_t value)
{
    add_value(&row->wait_values, wait, value);
}

void hotline_row_add_site_value(struct hotline_row *row, const struct hotline_call_site *site,
                                uint64_t value)
{
    const uint64_t sum = add_value(&row->site_values, site, value);
    if (!row->main_site ||
        sum > *(const uint64_t *)g_hash_table_lookup(row->site_values, row->main_site))
        row->main_site = site;
}

void hotline_row_destroy(void *item)
{
    struct hotline_row *row = item;
    if (!row)
        return;
    g_clear_pointer(&row->data_values, g_hash_table_unref);
    g_clear_pointer(&row->wait_values, g_hash_table_unref);
    g_clear_pointer(&row->site_values, g_hash_table_unref);
    g_free(row->ranks);
    g_free(row);
}

void hotline_row_take_in(struct hotline_row *hottest, struct hotline_row *row, size_t event_count)
{
    hottest->other_functions++;
    for (size_t event = 0; event < event_count; event++) {
        hotline_tally_add(&hottest->tallies[event], row->tallies[event]);
        hotline_tally_add(&hottest->inclusive[event], row->inclusive[event]);
        hotline_tally_add(&hottest->modelled[event], row->modelled[event]);
        hotline_tally_add(&hottest->steady[event], row->steady[event]);
    }
    hottest->first_address = MIN(hottest->first_address, row->first_address);
    hottest->latency.cycles += row->latency.cycles;
    hottest->latency.samples += row->latency.samples;
    for (size_t level = 0; level < HOTLINE_LEVELS; level++)
        hottest->levels[level] += row->levels[level];
    if (row->ranks)
        hottest->ranks = g_steal_pointer(&row->ranks);
    for (size_t state = 0; state < HOTLINE_STATES; state++)
        hottest->states[state] += row->states[state];
    hottest->effort.work += row->effort.work;
    hottest->effort.wait += row->effort.wait;
    add_values(&hottest->data_values, row->data_values);
    add_values(&hottest->wait_values, row->wait_values);
}

static int by_call_and_object(const void *left, const void *right)
{
    const struct hotline_profile_wait *a = left, *b = right;
    const int order = g_strcmp0(a->system_call, b->system_call);
    return order ? order : g_strcmp0(a->object, b->object);
}

/* The system call comes first, as a hundred sockets together may outweigh one lock. */
void hotline_row_choose_main_wait(struct hotline_row *row)
{
    if (!row->wait_values)
        return;
    g_autoptr(GList) waits =
        g_list_sort(g_hash_table_get_keys(row->wait_values), by_call_and_object);
    uint64_t most_in_call = 0;
    for (const GList *at = waits; at;) {
        const struct hotline_profile_wait *longest = at->data;
        uint64_t in_call = 0, most = 0;
        size_t count = 0;
        for (; at &&
               ((const struct hotline_profile_wait *)at->data)->system_call == longest->system_call;
             at = at->next, count++) {
            const uint64_t value =
                *(const uint64_t *)g_hash_table_lookup(row->wait_values, at->data);
            longest = value > most ? at->data : longest;
            most = MAX(most, value);
            in_call += value;
        }
        row->has_other_calls = row->main_wait;
        if (!row->main_wait || in_call > most_in_call) {
            most_in_call = in_call;
            row->main_wait = longest;
            row->wait_objects = count;
        }
    }
    g_clear_pointer(&row->wait_values, g_hash_table_unref);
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

bool hotline_row_has_values(const struct hotline_row *row, size_t event_count)
{
    for (size_t event = 0; event < event_count; event++)
        if (row->tallies[event].samples || row->inclusive[event].samples ||
            row->tallies[event].value)
            return true;
    return false;
}
