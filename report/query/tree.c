/* A tree of rows is the tree of calls with equal keys joined and recursion folded. It can have
 * millions of nodes, of which a few dozen are shown, so only those become rows. */
#include "query/tree.h"

#include "base/array.h"
#include "query/subtree_sums.h"

/* In frames. Longer cycles of recursion are not folded. */
#define LONGEST_CYCLE 64
/* The node above the roots. It also stands for no node. */
#define TOP 0

enum node_flag {
    NODE_IS_FOLDED = 1, /* it would only repeat a cycle, and has no row */
    NODE_IS_RECURSIVE = 2,
};

struct tree_builder {
    const struct hotline_calls *calls;
    const struct hotline_query *query;
    struct hotline_grouper keys;
    const struct hotline_row **site_keys;
    bool *in_focus; /* by function */
    bool is_upwards;
    struct hotline_trie nodes; /* their keys are the indexes of the grouper's rows */
    GByteArray *flags;         /* by node */
    GArray *inclusive;         /* of the nodes that may be shown, by event */
};

/* A node that is shown. The links are places in the array of them, plus 1. */
struct shown_node {
    uint32_t node;
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t depth;
    uint32_t sums; /* its place in the builder's `inclusive` */
    uint64_t value;
    struct hotline_row *row;
};

static const struct hotline_trie_node *node_at(const struct tree_builder *builder, uint32_t index)
{
    return &builder->nodes.items[index];
}

static const struct hotline_row *key_of(struct tree_builder *builder, uint32_t call_node)
{
    const uint32_t site = hotline_calls_node(builder->calls, call_node).site;
    if (!builder->site_keys[site])
        builder->site_keys[site] = hotline_grouper_tree_row(
            &builder->keys, hotline_calls_site(builder->calls, site), builder->query->grouping);
    return builder->site_keys[site];
}

/* Where a path ends with the same frames twice over, the end of their first turn. Leaving out a
 * whole turn keeps every caller, every callee and the innermost frame true. */
static uint32_t end_of_first_turn(const struct hotline_trie_node *nodes, uint32_t last)
{
    uint32_t earlier = nodes[last].parent;
    for (size_t length = 1; earlier && length <= LONGEST_CYCLE; length++) {
        size_t matched = 0;
        for (uint32_t a = last, b = earlier; b && matched < length && nodes[a].key == nodes[b].key;
             a = nodes[a].parent, b = nodes[b].parent)
            matched++;
        if (matched == length)
            return earlier;
        earlier = nodes[earlier].parent;
    }
    return TOP;
}

static uint32_t step(struct tree_builder *builder, uint32_t parent, const struct hotline_row *key)
{
    const uint32_t index = hotline_trie_add(&builder->nodes, parent, key->index);
    const bool is_new = index == builder->flags->len;
    if (!is_new && !(builder->flags->data[index] & NODE_IS_FOLDED))
        return index;
    const uint32_t turn = end_of_first_turn(builder->nodes.items, index);
    if (is_new)
        g_byte_array_append(builder->flags, &(guint8){turn ? NODE_IS_FOLDED : 0}, 1);
    if (turn && key->key.function)
        builder->flags->data[turn] |= NODE_IS_RECURSIVE;
    return turn ? turn : index;
}

static bool is_in_focus(const struct tree_builder *builder, uint32_t call_node)
{
    return builder->in_focus[hotline_calls_site_of(builder->calls, call_node)->function->index];
}

/* Gives each call node its tree node, or none above the outermost frame in focus. */
static void build_downwards(struct tree_builder *builder, uint32_t *ends)
{
    for (guint i = 0; i < builder->calls->nodes->len; i++) {
        const uint32_t caller = hotline_calls_node(builder->calls, i).parent;
        const uint32_t parent = caller == HOTLINE_NO_NODE ? TOP : ends[caller];
        if (parent || is_in_focus(builder, i))
            ends[i] = step(builder, parent, key_of(builder, i));
    }
}

/* Gives each leaf the tree node at the end of the way out from the innermost frame in focus. */
static void build_upwards(struct tree_builder *builder, uint32_t *ends)
{
    const struct hotline_calls *calls = builder->calls;
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        uint32_t start = entry.node;
        while (start != HOTLINE_NO_NODE && !ends[start] && !is_in_focus(builder, start))
            start = hotline_calls_node(calls, start).parent;
        if (start == HOTLINE_NO_NODE)
            continue;
        if (!ends[start]) {
            uint32_t end =
                step(builder, TOP,
                     hotline_grouper_tree_row(&builder->keys, hotline_calls_site_of(calls, start),
                                              HOTLINE_BY_FUNCTION));
            for (uint32_t at = start;
                 (at = hotline_calls_node(calls, at).parent) != HOTLINE_NO_NODE;)
                end = step(builder, end, key_of(builder, at));
            ends[start] = end;
        }
        ends[entry.node] = ends[start];
    }
}

/* Also takes the tree nodes from the leaves that do not pass the filter. */
static void add_entries(struct tree_builder *builder, uint32_t *ends,
                        struct hotline_subtree_sums *below, struct hotline_row_sums *sums)
{
    const struct hotline_calls *calls = builder->calls;
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        if (!hotline_site_passes(hotline_calls_site_of(calls, entry.node), &builder->query->filter))
            ends[entry.node] = TOP;
        if (!ends[entry.node])
            continue;
        struct hotline_row_sums *sum = &sums[entry.column];
        hotline_tally_add(&sum->matched, entry.tally);
        sum->corrected_value += entry.is_corrected ? entry.tally.value : 0;
        if (!hotline_row_key_is_attributed(builder->query->grouping,
                                           &key_of(builder, entry.node)->key))
            hotline_tally_add(&sum->unattributed, entry.tally);
        hotline_subtree_sums_add(below, ends[entry.node], entry.column, entry.tally);
    }
}

/* A parent comes before its children. */
static int heaviest_first(const void *left, const void *right)
{
    const struct shown_node *a = left, *b = right;
    return a->value != b->value ? HOTLINE_COMPARE(b->value, a->value)
                                : HOTLINE_COMPARE(a->node, b->node);
}

/* Lists the nodes that have a large enough share, from the last to the first. Their parents have
 * one too. Returns the number of nodes with values. */
static size_t find_heavy(const struct tree_builder *builder, struct hotline_subtree_sums *below,
                         uint64_t matched_value, GArray *heavy)
{
    const struct hotline_query *query = builder->query;
    const uint64_t whole = query->min_percent_is_of_matched
                               ? matched_value
                               : builder->calls->events->event->total.value;
    size_t count = 0;
    for (uint32_t i = builder->nodes.count; --i;) {
        const struct hotline_tally *tallies =
            hotline_subtree_sums_take(below, i, node_at(builder, i)->parent);
        bool has_values = false;
        for (size_t event = 0; event < builder->calls->event_count; event++)
            has_values |= tallies[event].samples || tallies[event].value;
        count += has_values;
        if (!has_values || hotline_percent(tallies->value, whole) < query->min_percent)
            continue;
        const struct shown_node node = {i, .sums = heavy->len, .value = tallies->value};
        g_array_append_val(heavy, node);
        g_array_append_vals(builder->inclusive, tallies, 1);
    }
    return count;
}

static void choose_shown(const struct tree_builder *builder, GArray *heavy)
{
    struct shown_node *nodes = (struct shown_node *)heavy->data;
    uint32_t *levels = g_new0(uint32_t, builder->nodes.count); /* the depth plus 1 */
    for (guint i = heavy->len; i--;) {
        nodes[i].depth = levels[node_at(builder, nodes[i].node)->parent];
        levels[nodes[i].node] = nodes[i].depth + 1;
    }
    guint count = 0;
    for (guint i = 0; i < heavy->len; i++)
        if (nodes[i].depth <= builder->query->most_depth)
            nodes[count++] = nodes[i];
    g_array_set_size(heavy, count);
    g_array_sort(heavy, heaviest_first);
    g_array_set_size(heavy, (guint)MIN(heavy->len, builder->query->most_rows));
    g_free(levels);
}

static struct hotline_row *create_row(const struct tree_builder *builder,
                                      const struct shown_node *shown)
{
    const size_t events = builder->calls->event_count;
    const struct hotline_row *key = builder->keys.rows->pdata[node_at(builder, shown->node)->key];
    struct hotline_row *row = hotline_row_create(key->key, events);
    row->depth = shown->depth;
    row->is_recursive = builder->flags->data[shown->node] & NODE_IS_RECURSIVE;
    memcpy(row->inclusive,
           (const struct hotline_tally *)builder->inclusive->data + shown->sums * events,
           events * sizeof *row->inclusive);
    return row;
}

/* Among callers, the self tally is the function's own as reached that way, so it adds up too. */
static void add_self(const struct tree_builder *builder, const uint32_t *ends,
                     const struct shown_node *shown, const uint32_t *places)
{
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(builder->calls, &entry);) {
        if (builder->is_upwards && !is_in_focus(builder, entry.node))
            continue;
        for (uint32_t at = ends[entry.node]; at;
             at = builder->is_upwards ? node_at(builder, at)->parent : TOP)
            if (places[at])
                hotline_tally_add(&shown[places[at]].row->tallies[entry.column], entry.tally);
    }
}

static void list_rows(const struct tree_builder *builder, const uint32_t *ends, GArray *chosen,
                      GPtrArray *rows)
{
    g_array_prepend_vals(chosen, &(struct shown_node){.node = TOP}, 1);
    struct shown_node *shown = (struct shown_node *)chosen->data;
    uint32_t *places = g_new0(uint32_t, builder->nodes.count);
    for (guint i = 1; i < chosen->len; i++) {
        places[shown[i].node] = i;
        shown[i].row = create_row(builder, &shown[i]);
    }
    add_self(builder, ends, shown, places);
    for (guint i = chosen->len; --i;) {
        struct shown_node *parent = &shown[places[node_at(builder, shown[i].node)->parent]];
        shown[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
    for (uint32_t at = shown->first_child; at;) {
        g_ptr_array_add(rows, shown[at].row);
        uint32_t next = shown[at].first_child;
        for (; !next && at; at = places[node_at(builder, shown[at].node)->parent])
            next = shown[at].next_sibling;
        at = next;
    }
    g_free(places);
}

static bool is_the_focus(const struct hotline_call_function *function,
                         const struct hotline_query *query)
{
    return function->module && g_strcmp0(function->name, query->focus) == 0 &&
           g_strcmp0(function->module->identity, query->focus_module) == 0 &&
           (!query->focus_address || function->is_inlined ||
            function->address == query->focus_address);
}

static bool *find_focus(const struct hotline_calls *calls, const struct hotline_query *query)
{
    struct hotline_filter filter = {0};
    if (query->focus)
        hotline_filter_add(&filter, HOTLINE_FILTER_FUNCTION, query->focus);
    bool *in_focus = g_new(bool, calls->functions->len);
    for (guint i = 0; i < calls->functions->len; i++) {
        const struct hotline_call_function *function = calls->functions->pdata[i];
        in_focus[i] = query->focus_module ? is_the_focus(function, query)
                                          : hotline_filter_passes_function(&filter, function->name);
    }
    hotline_filter_fini(&filter);
    return in_focus;
}

size_t hotline_tree_add_rows(const struct hotline_calls *calls, const struct hotline_query *query,
                             GPtrArray *rows, struct hotline_row_sums *sums)
{
    struct tree_builder builder = {
        .calls = calls,
        .query = query,
        .site_keys = g_new0(const struct hotline_row *, calls->sites->len),
        .in_focus = find_focus(calls, query),
        .flags = g_byte_array_new(),
        .inclusive =
            g_array_new(false, false, (guint)(calls->event_count * sizeof(struct hotline_tally))),
        .is_upwards = query->shape == HOTLINE_SHAPE_CALLERS,
    };
    hotline_grouper_init(&builder.keys, calls, query->grouping);
    hotline_trie_append(&builder.nodes, TOP, UINT32_MAX);
    g_byte_array_append(builder.flags, &(guint8){0}, 1);
    uint32_t *ends = g_new0(uint32_t, calls->nodes->len); /* by call node */
    (builder.is_upwards ? build_upwards : build_downwards)(&builder, ends);
    hotline_trie_seal(&builder.nodes);
    struct hotline_subtree_sums below;
    hotline_subtree_sums_init(&below, builder.nodes.count, calls->event_count);
    add_entries(&builder, ends, &below, sums);
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof(struct shown_node));
    const size_t count = find_heavy(&builder, &below, sums->matched.value, shown);
    hotline_subtree_sums_fini(&below);
    choose_shown(&builder, shown);
    list_rows(&builder, ends, shown, rows);
    hotline_grouper_fini(&builder.keys);
    hotline_trie_fini(&builder.nodes);
    g_free(builder.site_keys);
    g_free(builder.in_focus);
    g_byte_array_unref(builder.flags);
    g_array_unref(builder.inclusive);
    g_free(ends);
    return count - rows->len;
}

uint32_t hotline_tree_find_forks(const GPtrArray *rows)
{
    struct hotline_row **path = g_new0(struct hotline_row *, rows->len + 1); /* by depth */
    uint32_t deepest = 0;
    for (guint i = 0; i < rows->len; i++) {
        struct hotline_row *row = rows->pdata[i], *sibling = path[row->depth];
        if (sibling)
            sibling->forks.have_next = sibling->forks.is_one_of_them = row->forks.is_one_of_them =
                true;
        path[row->depth] = row;
        path[row->depth + 1] = NULL;
        deepest = MAX(deepest, row->depth);
    }
    for (guint i = 0; i < rows->len; i++) {
        struct hotline_row *row = rows->pdata[i];
        const struct hotline_row_forks above =
            row->depth ? path[row->depth - 1]->forks : (struct hotline_row_forks){0};
        row->forks.count = above.count + row->forks.is_one_of_them;
        row->forks.have_next |= (uint16_t)(above.have_next << row->forks.is_one_of_them);
        path[row->depth] = row;
    }
    g_free(path);
    return deepest;
}
