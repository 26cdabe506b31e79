/* The report's table for each grouping that tells something of this profile. Rates, errors and
 * levels cannot be added up in the page, so these come as finished text, and are of the whole run.
 */
#include "query/event_account.h"
#include "query/idle.h"
#include "query/regions.h"
#include "view/event_text.h"
#include "view/html/data.h"
#include "view/table/blank_rows.h"
#include "view/table/table.h"

#define MOST_ROWS 200

static bool is_about_memory(const GPtrArray *events)
{
    bool any = false;
    for (guint i = 0; i < events->len; i++) {
        const struct hotline_profile_event *event = events->pdata[i];
        any |= event->has_data || event->accesses || hotline_event_is_probed(event) ||
               hotline_event_counts_misses(event);
    }
    return any;
}

/* In the order of their tabs. Threads have the timeline, and addresses need their instructions. */
static const enum hotline_grouping groupings[] = {
    HOTLINE_BY_LINE,    HOTLINE_BY_FUNCTION,   HOTLINE_BY_REGION, HOTLINE_BY_DATA,
    HOTLINE_BY_FIELD,   HOTLINE_BY_ALLOCATION, HOTLINE_BY_WAIT,   HOTLINE_BY_STATE,
    HOTLINE_BY_COMMAND, HOTLINE_BY_RANK,
};

/* Without events of memory, the page's own tables of code say as much. */
static bool is_worth_asking(const struct hotline_query *query,
                            const struct hotline_profile *profile, const GPtrArray *events)
{
    switch (query->grouping) {
    case HOTLINE_BY_WAIT:
    case HOTLINE_BY_STATE:
        return profile->has_waits;
    case HOTLINE_BY_COMMAND:
        return profile->processes->len > 1;
    case HOTLINE_BY_RANK:
        return profile->ranks->len > 1;
    case HOTLINE_BY_REGION:
        return hotline_profile_has_regions(profile);
    default:
        return is_about_memory(events);
    }
}

/* One row that holds everything is news only if it names code or data. */
static bool is_worth_showing(const struct hotline_flat *flat)
{
    const struct hotline_query *query = flat->query;
    size_t named = 0;
    for (size_t i = 0; i < flat->shown_count; i++) {
        const struct hotline_row_key *key = &((struct hotline_row *)flat->rows->pdata[i])->key;
        named += !hotline_row_key_is_unplaced(key) &&
                 hotline_row_key_is_attributed(query->grouping, key) &&
                 (query->grouping != HOTLINE_BY_ALLOCATION || key->allocation);
    }
    const bool one_will_do = hotline_query_groups_code(query) ||
                             query->grouping == HOTLINE_BY_WAIT ||
                             hotline_query_needs_data(query) || hotline_query_needs_fields(query);
    return named > !one_will_do;
}

static bool site_is_of(const struct hotline_call_site *site, const struct hotline_row *row)
{
    const struct hotline_row_key *key = &row->key;
    if (row->main_site)
        return site->line && site->line == row->main_site->line &&
               g_strcmp0(site->file, row->main_site->file) == 0;
    if (key->module != site->function->module)
        return false;
    if (key->line)
        return key->line == site->line && g_strcmp0(key->file, site->file) == 0;
    return key->function && key->address == site->function->address &&
           g_strcmp0(key->function, site->function->name) == 0;
}

/* The table has sites of its own. Returns the page's index for the row's code, or -1. */
static json_int_t find_site(const struct hotline_calls *calls, const struct hotline_row *row)
{
    for (guint i = 0; i < calls->sites->len; i++)
        if (site_is_of(hotline_calls_site(calls, i), row))
            return i;
    return -1;
}

static json_t *table_json(const struct hotline_flat *flat, const struct hotline_calls *calls,
                          struct hotline_sources *sources)
{
    json_t *sites = json_array();
    for (size_t i = 0; i < flat->shown_count; i++)
        json_array_append_new(sites, json_integer(find_site(calls, flat->rows->pdata[i])));
    return json_pack("{ss so sI so so}", "by", hotline_grouping_name(flat->query->grouping),
                     "sortedBy", hotline_html_text(hotline_event_words(flat->events[0].event)),
                     "hiddenCount", (json_int_t)flat->hidden_count, "sites", sites, "columns",
                     hotline_flat_columns_json(flat, sources, HOTLINE_HTML_NAME_WIDTH));
}

void hotline_html_add_tables(json_t *data, struct hotline_profile *profile,
                             const struct hotline_query *asked, const struct hotline_calls *calls,
                             struct hotline_sources *sources)
{
    json_t *tables = hotline_html_add_array(data, "tables");
    struct hotline_query query = *asked;
    query.most_rows = MOST_ROWS;
    query.compares_ranks = true;
    query.omits_inclusive = true; /* the page's own tables have them */
    hotline_query_fold_idle(&query);
    hotline_idle_set_aside(profile, query.idle);
    for (size_t i = 0; i < G_N_ELEMENTS(groupings); i++) {
        query.grouping = groupings[i];
        struct hotline_error error = {0}; /* that the profile lacks what the grouping needs */
        g_autoptr(GPtrArray) events = hotline_query_events(&query, profile, &error);
        if (!events || !is_worth_asking(&query, profile, events))
            continue;
        struct hotline_flat *flat = hotline_flat_create(profile, &query, events);
        hotline_flat_hide_blank_rows(flat, sources, &(struct hotline_terminal){.ellipsis = "…"});
        if (is_worth_showing(flat))
            json_array_append_new(tables, table_json(flat, calls, sources));
        hotline_flat_destroy(flat);
    }
}
