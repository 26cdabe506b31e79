#include "query/listing.h"

#include "base/array.h"
#include "query/suggest.h"
#include "query/wait_credit.h"
#include "symbol/function_name.h"
#include "symbol/intern.h"

struct counter {
    const struct hotline_calls *calls;
    struct hotline_listing **by_function; /* NULL for those that were not chosen */
    GPtrArray *stack;        /* the sites of the machine frame at hand, innermost first */
    const uint32_t *nearest; /* by node: see find_nearest */
    const uint32_t *credits;
    struct hotline_call_entry entry;
    size_t entry_number; /* from 1 */
};

static int compare_spots(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const struct hotline_spot *a = left, *b = right;
    return a->file != b->file ? g_strcmp0(a->file, b->file) : HOTLINE_COMPARE(a->number, b->number);
}

static void free_spot(void *item)
{
    struct hotline_spot *spot = item;
    g_clear_pointer(&spot->inlined, g_ptr_array_unref);
    g_free(spot);
}

static struct hotline_listing *create_listing(const struct hotline_calls *calls,
                                              const struct hotline_call_function *function)
{
    struct hotline_listing *listing =
        g_malloc0(sizeof *listing + calls->event_count * sizeof *listing->heat);
    listing->function = function;
    listing->lines = g_tree_new_full(compare_spots, NULL, free_spot, NULL);
    listing->addresses = g_tree_new_full(compare_spots, NULL, free_spot, NULL);
    return listing;
}

void hotline_listing_destroy(struct hotline_listing *listing)
{
    g_tree_unref(listing->lines);
    g_tree_unref(listing->addresses);
    g_free(listing);
}

static void free_listing(void *item)
{
    hotline_listing_destroy(item);
}

static struct hotline_spot *find_spot(const struct counter *counter, GTree *spots, const char *file,
                                      uint64_t number)
{
    struct hotline_spot *spot = g_tree_lookup(spots, &(struct hotline_spot){file, number, NULL});
    if (!spot) {
        spot = g_malloc0(sizeof *spot + counter->calls->event_count * sizeof *spot->heat);
        spot->file = file;
        spot->number = number;
        g_tree_insert(spots, spot, spot);
    }
    return spot;
}

static struct hotline_listing *find_inlined(const struct counter *counter,
                                            struct hotline_spot *line,
                                            const struct hotline_call_function *function)
{
    if (!line->inlined)
        line->inlined = g_ptr_array_new_with_free_func(free_listing);
    for (guint i = 0; i < line->inlined->len; i++)
        if (((struct hotline_listing *)line->inlined->pdata[i])->function == function)
            return line->inlined->pdata[i];
    struct hotline_listing *listing = create_listing(counter->calls, function);
    g_ptr_array_add(line->inlined, listing);
    return listing;
}

/* Stacks are walked from the inside, so a place is met as "self" first if at all. */
static void count(const struct counter *counter, struct hotline_heat *heats, bool is_self)
{
    const struct hotline_call_entry *entry = &counter->entry;
    struct hotline_heat *heat = &heats[entry->column];
    if (heat->last_entry == counter->entry_number)
        return;
    heat->last_entry = counter->entry_number;
    heat->total += entry->tally.value;
    heat->self += is_self ? entry->tally.value : 0;
}

/* Counts the outermost site on the stack so far, and the code inlined there. */
static void count_frame(const struct counter *counter, struct hotline_listing *listing,
                        bool is_self)
{
    const struct hotline_call_site *const *sites = (const void *)counter->stack->pdata;
    size_t at = counter->stack->len - 1;
    count(counter, find_spot(counter, listing->addresses, NULL, sites[at]->address)->heat, is_self);
    for (;; at--) {
        const bool has_line = sites[at]->file && sites[at]->line;
        struct hotline_spot *line =
            find_spot(counter, listing->lines, has_line ? sites[at]->file : NULL,
                      has_line ? sites[at]->line : 0);
        count(counter, listing->heat, is_self);
        count(counter, line->heat, is_self);
        if (!at)
            return;
        listing = find_inlined(counter, line, sites[at - 1]->function);
    }
}

static void count_entry(const struct counter *counter)
{
    const struct hotline_calls *calls = counter->calls;
    const uint32_t leaf = hotline_credited_node(calls, counter->credits, &counter->entry);
    for (uint32_t node = counter->nearest[leaf]; node != HOTLINE_NO_NODE;) {
        const bool is_self = node == leaf;
        g_ptr_array_set_size(counter->stack, 0);
        for (bool goes_on = true; goes_on && node != HOTLINE_NO_NODE;) {
            const struct hotline_call_site *site = hotline_calls_site_of(calls, node);
            g_ptr_array_add(counter->stack, (void *)site);
            if (counter->by_function[site->function->index])
                count_frame(counter, counter->by_function[site->function->index], is_self);
            goes_on = site->function->is_inlined;
            node = hotline_calls_node(calls, node).parent;
        }
        node = node == HOTLINE_NO_NODE ? node : counter->nearest[node];
    }
}

/* By node, the nearest one at or above it that is in one of the functions, or inlined into one.
 * All other frames can then be skipped. */
static uint32_t *find_nearest(const struct hotline_calls *calls,
                              struct hotline_listing *const *by_function)
{
    enum {
        IS_CHOSEN = 1,
        IS_INLINED = 2
    };
    uint8_t *flags = g_new(uint8_t, calls->sites->len);
    for (guint i = 0; i < calls->sites->len; i++) {
        const struct hotline_call_function *function = hotline_calls_site(calls, i)->function;
        flags[i] = (by_function[function->index] ? IS_CHOSEN : 0) |
                   (function->is_inlined ? IS_INLINED : 0);
    }
    const struct hotline_call_node *nodes = (const void *)calls->nodes->data;
    const guint count = calls->nodes->len;
    uint32_t *nearest = g_new(uint32_t, count + 1);
    for (guint i = 0; i < count; i++) {
        const uint32_t parent = nodes[i].parent;
        const uint32_t above = parent == HOTLINE_NO_NODE ? parent : nearest[parent];
        const uint8_t own = flags[nodes[i].site];
        nearest[i] = own & IS_CHOSEN || (own & IS_INLINED && above == parent) ? i : above;
    }
    g_free(flags);
    return nearest;
}

static void count_entries(const struct hotline_calls *calls, struct hotline_listing **by_function)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    uint32_t *nearest = find_nearest(calls, by_function);
    g_autofree uint32_t *credits = hotline_wait_credits_create(calls);
    for (struct counter counter = {calls, by_function, stack, nearest, credits, .entry_number = 1};
         hotline_calls_next(calls, &counter.entry); counter.entry_number++)
        count_entry(&counter);
    g_free(nearest);
}

struct hotline_listing *hotline_listing_create(const struct hotline_calls *calls,
                                               const struct hotline_call_function *function)
{
    struct hotline_listing **by_function = g_new0(struct hotline_listing *, calls->functions->len);
    struct hotline_listing *listing = by_function[function->index] =
        create_listing(calls, function);
    count_entries(calls, by_function);
    g_free(by_function);
    return listing;
}

static bool passes(const struct hotline_filter *filter, const struct hotline_call_site *site)
{
    const struct hotline_call_function *function = site->function;
    return function->module && !function->module->is_unplaced && function->name &&
           !hotline_site_is_state(site) &&
           (!function->is_inlined || filter->patterns[HOTLINE_FILTER_FUNCTION]) &&
           hotline_filter_passes_module(filter, function->module) &&
           hotline_filter_passes_file(filter, site->file) &&
           (hotline_filter_passes_function(filter, function->name) ||
            hotline_filter_passes_function(filter, site->source_name));
}

static int hottest_first(const void *left, const void *right, void *context)
{
    const struct hotline_calls *calls = context;
    const struct hotline_heat *a = (*(struct hotline_listing *const *)left)->heat;
    const struct hotline_heat *b = (*(struct hotline_listing *const *)right)->heat;
    for (size_t i = 0; i < calls->event_count; i++)
        if (a[i].self != b[i].self)
            return a[i].self < b[i].self ? 1 : -1;
    return (a->total < b->total) - (a->total > b->total);
}

GPtrArray *hotline_listings_create(const struct hotline_calls *calls,
                                   const struct hotline_filter *filter, bool machine_only)
{
    GPtrArray *listings = g_ptr_array_new_with_free_func(free_listing);
    struct hotline_listing **by_function = g_new0(struct hotline_listing *, calls->functions->len);
    for (guint i = 0; i < calls->nodes->len; i++) {
        const struct hotline_call_site *site = hotline_calls_site_of(calls, i);
        const struct hotline_call_function *function =
            (machine_only ? hotline_site_outermost(site) : site)->function;
        if (!by_function[function->index] && function->name && passes(filter, site)) {
            by_function[function->index] = create_listing(calls, function);
            g_ptr_array_add(listings, by_function[function->index]);
        }
    }
    count_entries(calls, by_function);
    g_free(by_function);
    g_ptr_array_sort_with_data(listings, hottest_first, (void *)calls);
    return listings;
}

char *hotline_listings_suggest(const struct hotline_calls *calls, const char *pattern)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < calls->functions->len; i++) {
        const struct hotline_call_function *function = calls->functions->pdata[i];
        if (!function->module || function->module->is_unplaced || !function->name)
            continue;
        g_autofree char *bare = hotline_function_name_bare(function->name);
        g_ptr_array_add(names, (char *)hotline_intern(bare));
    }
    return hotline_suggest(names, pattern);
}
