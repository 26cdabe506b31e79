#include "view/browser/store.h"

#include "query/idle.h"
#include "view/findings.h"

#include <string.h>

#define MOST_LINE_TABLES 3

struct line_table {
    char *scope; /* its events and filter in words */
    struct hotline_query query;
    struct hotline_flat *flat;
    uint64_t *site_values; /* of the first event, with what is inlined there */
};

struct hotline_view_place hotline_view_place_of_site(const struct hotline_call_site *site)
{
    const struct hotline_call_function *function = site->function;
    return (struct hotline_view_place){
        g_intern_string(function->module ? function->module->identity : NULL),
        g_intern_string(function->name),
        function->address,
        g_intern_string(site->file),
        site->line,
        site->address};
}

static void free_line_table(void *item)
{
    struct line_table *table = item;
    hotline_flat_destroy(table->flat);
    hotline_filter_fini(&table->query.filter);
    g_free(table->site_values);
    g_free(table->scope);
    g_free(table);
}

void hotline_store_clear(struct hotline_store *store)
{
    g_clear_pointer(&store->findings, json_decref);
    g_clear_pointer(&store->explanation, hotline_explanation_destroy);
    g_clear_pointer(&store->line_tables, g_ptr_array_unref);
    g_clear_pointer(&store->sources, hotline_sources_destroy);
    hotline_locator_fini(&store->locator);
    store->locator = (struct hotline_locator){0};
    for (size_t i = 0; i < HOTLINE_LOAD_VARIANTS; i++) {
        g_clear_pointer(&store->variants[i].named, hotline_calls_destroy);
        g_clear_pointer(&store->variants[i].profile, hotline_profile_destroy);
    }
}

static void announce_work(const struct hotline_store *store)
{
    if (store->on_long_work && !store->input->is_live)
        store->on_long_work();
}

static struct hotline_store_variant *load(struct hotline_store *store, unsigned variant,
                                          struct hotline_error *error)
{
    struct hotline_store_variant *loaded = &store->variants[variant];
    if (loaded->profile)
        return loaded;
    announce_work(store);
    const struct hotline_detail detail = hotline_explain_detail((struct hotline_detail){
        .thread_copies = true,
        .ranks = true,
        .addresses = true,
        .stacks = true,
        .data = true,
        .branches = true,
        .kernel = variant & HOTLINE_LOAD_KERNEL ? HOTLINE_KERNEL_CALLEES : HOTLINE_KERNEL_HIDDEN,
        .waits = true,
        .spinning = true,
        .time = store->first_query->time});
    struct hotline_profile *profile = store->input->load(store->input->context, detail, error);
    if (!profile)
        return NULL;
    if (!(variant & HOTLINE_LOAD_IDLE))
        hotline_idle_set_aside(profile, store->first_query->idle ?: HOTLINE_IDLE_FOLD);
    if (!store->sources)
        store->sources = hotline_sources_create(store->search);
    *loaded = (struct hotline_store_variant){
        profile,
        {hotline_profile_by_thread(profile, false), hotline_profile_by_thread(profile, true)},
        NULL};
    return loaded;
}

const struct hotline_profile *hotline_store_profile(struct hotline_store *store,
                                                    struct hotline_error *error)
{
    return load(store, 0, error) ? store->variants->profile : NULL;
}

static struct hotline_store_variant *variant_for(struct hotline_store *store,
                                                 const struct hotline_query *query,
                                                 struct hotline_error *error)
{
    const struct hotline_profile *usual = hotline_store_profile(store, error);
    if (!usual)
        return NULL;
    const struct hotline_detail detail = hotline_query_table_detail(query);
    unsigned variant = 0;
    for (guint i = 0; detail.kernel == HOTLINE_KERNEL_CALLEES && i < usual->events->len; i++)
        if (((const struct hotline_profile_event *)usual->events->pdata[i])->has_kernel_functions)
            variant |= HOTLINE_LOAD_KERNEL;
    /* A function's callers add up to the row that they were reached from. */
    struct hotline_query settled = *query;
    settled.focus = NULL;
    hotline_query_fold_idle(&settled);
    if (usual->idle_count && !settled.idle)
        variant |= HOTLINE_LOAD_IDLE;
    return load(store, variant, error);
}

struct hotline_flat *hotline_store_table(struct hotline_store *store,
                                         const struct hotline_query *query,
                                         struct hotline_error *error)
{
    struct hotline_store_variant *variant = variant_for(store, query, error);
    if (!variant)
        return NULL;
    const struct hotline_detail detail = hotline_query_table_detail(query);
    const struct hotline_profile *profile =
        detail.threads && variant->profile->samples.copies.stand_in
            ? &variant->by_thread[detail.addresses || detail.stacks]
            : variant->profile;
    g_autoptr(GPtrArray) events = hotline_query_events(query, profile, error);
    if (!events)
        return NULL;
    announce_work(store);
    struct hotline_flat *flat = hotline_flat_create_sharing(profile, query, events, variant->named);
    struct hotline_calls *calls = flat->calls;
    if (calls != variant->named && !calls->wider && calls->depth == HOTLINE_DEPTH_LINE &&
        !calls->fields) {
        hotline_calls_destroy(variant->named);
        variant->named = hotline_calls_share(calls);
    }
    return flat;
}

static uint64_t *sum_sites(const struct hotline_calls *calls)
{
    uint64_t *values = g_new0(uint64_t, calls->sites->len);
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);)
        if (!entry.column)
            values[hotline_calls_node(calls, entry.node).site] += entry.tally.value;
    for (guint i = calls->sites->len; --i;)
        if (hotline_calls_site(calls, i)->function->is_inlined)
            values[i - 1] += values[i];
    return values;
}

static const struct line_table *find_line_table(struct hotline_store *store,
                                                const struct hotline_query *query,
                                                struct hotline_error *error)
{
    g_autofree char *filter = hotline_filter_describe(&query->filter);
    g_autofree char *scope = g_strdup_printf("%s\n%s", query->event_names ?: "", filter ?: "");
    if (!store->line_tables)
        store->line_tables = g_ptr_array_new_with_free_func(free_line_table);
    for (guint i = 0; i < store->line_tables->len; i++)
        if (strcmp(((struct line_table *)store->line_tables->pdata[i])->scope, scope) == 0)
            return store->line_tables->pdata[i];
    struct line_table *table = g_new0(struct line_table, 1);
    table->scope = g_steal_pointer(&scope);
    table->query = (struct hotline_query){
        HOTLINE_BY_LINE,      query->event_names, hotline_filter_copy(&query->filter),
        query->time,          query->skid,        query->idle,
        .most_rows = SIZE_MAX};
    table->flat = hotline_store_table(store, &table->query, error);
    if (!table->flat) {
        free_line_table(table);
        return NULL;
    }
    table->site_values = sum_sites(table->flat->calls);
    if (store->line_tables->len == MOST_LINE_TABLES)
        g_ptr_array_remove_index(store->line_tables, 0);
    g_ptr_array_add(store->line_tables, table);
    return table;
}

const struct hotline_flat *hotline_store_lines(struct hotline_store *store,
                                               const struct hotline_query *query,
                                               struct hotline_error *error)
{
    const struct line_table *table = find_line_table(store, query, error);
    return table ? table->flat : NULL;
}

static bool is_in_function(const struct hotline_call_site *site,
                           const struct hotline_view_place *place)
{
    const struct hotline_call_function *function = site->function;
    if (!function->module || !function->name)
        return false;
    const bool is_same = place->function_address
                             ? function->address == place->function_address
                             : g_strcmp0(function->name, place->function) == 0 ||
                                   g_strcmp0(site->source_name, place->function) == 0;
    return is_same && g_strcmp0(function->module->identity, place->module) == 0;
}

const struct hotline_call_site *hotline_store_find(struct hotline_store *store,
                                                   const struct hotline_query *query,
                                                   const struct hotline_view_place *place)
{
    struct hotline_error ignored = {0};
    const struct line_table *table =
        place->function || place->function_address ? find_line_table(store, query, &ignored) : NULL;
    const struct hotline_call_site *best = NULL;
    uint64_t best_value = 0;
    int best_likeness = -1;
    for (guint i = 0; table && i < table->flat->calls->sites->len; i++) {
        const struct hotline_call_site *site = hotline_calls_site(table->flat->calls, i);
        if (!is_in_function(site, place))
            continue;
        const int likeness =
            (place->line && site->line == place->line && g_strcmp0(site->file, place->file) == 0) +
            (place->address && site->address == place->address);
        if (likeness > best_likeness ||
            (likeness == best_likeness && table->site_values[i] > best_value)) {
            best = site;
            best_likeness = likeness;
            best_value = table->site_values[i];
        }
    }
    return best;
}

bool hotline_store_explain(struct hotline_store *store)
{
    static const struct hotline_query whole_profile = {0};
    const struct hotline_profile *profile = store->variants->profile;
    if (!store->explanation && profile && hotline_explain_cost(profile)) {
        announce_work(store);
        store->explanation = hotline_explanation_create(profile, &whole_profile);
        store->findings = hotline_findings_json(store->explanation, store->sources);
    }
    return store->explanation;
}
