/* Stacks are matched by the names of their functions. Inlined ones are left out, as in the table,
 * since two builds seldom inline alike. A sample counts in every node of its stack, so the nodes
 * share the risk of a false alarm by their part of all nodes' values, and not of the total. */
#include "query/diff/call_tree.h"

#include "base/map.h"
#include "symbol/intern.h"

static guint hash_node(const void *item)
{
    const struct hotline_diff_node *node = item;
    return (guint)hotline_hash(hotline_hash((uintptr_t)node->parent) + (uintptr_t)node->function);
}

static gboolean nodes_equal(const void *left, const void *right)
{
    const struct hotline_diff_node *a = left, *b = right;
    return a->parent == b->parent && a->function == b->function;
}

struct hotline_diff_tree *
hotline_diff_tree_create(const struct hotline_diff_side sides[HOTLINE_SIDES])
{
    const struct hotline_profile_event *before = sides[HOTLINE_BEFORE].event;
    const struct hotline_profile_event *after = sides[HOTLINE_AFTER].event;
    struct hotline_diff_tree *tree = g_new(struct hotline_diff_tree, 1);
    *tree = (struct hotline_diff_tree){
        .has_callers = before->has_stacks && after->has_stacks &&
                       before->has_running_stacks == after->has_running_stacks,
        .nodes = g_ptr_array_new_with_free_func(g_free),
        .known = g_hash_table_new(hash_node, nodes_equal),
    };
    return tree;
}

void hotline_diff_tree_destroy(struct hotline_diff_tree *tree)
{
    if (!tree)
        return;
    g_hash_table_unref(tree->known);
    g_ptr_array_unref(tree->nodes);
    g_free(tree);
}

static const char *common_name(const struct hotline_diff_side sides[HOTLINE_SIDES],
                               const struct hotline_pairing *modules, enum hotline_side side,
                               const struct hotline_call_function *function)
{
    const char *name =
        hotline_diff_common_function(function->name, function->module, sides[!side].profile);
    if (name)
        return name;
    g_autofree char *module = g_path_get_basename(
        hotline_pairing_common(modules, side, hotline_intern(function->module->path)));
    g_autofree char *unknown = g_strdup_printf("[unknown in %s]", module);
    return hotline_intern(unknown);
}

static struct hotline_diff_node *find_or_add(struct hotline_diff_tree *tree,
                                             struct hotline_diff_node key)
{
    struct hotline_diff_node *node = g_hash_table_lookup(tree->known, &key);
    if (!node) {
        node = g_memdup2(&key, sizeof key);
        g_hash_table_add(tree->known, node);
        g_ptr_array_add(tree->nodes, node);
    }
    return node;
}

/* By node of `calls`, what passes the filter in it, and in what it calls. */
static struct hotline_tally *sum_nodes(const struct hotline_calls *calls, bool has_callers)
{
    struct hotline_tally *sums = g_new0(struct hotline_tally, calls->nodes->len);
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);)
        hotline_tally_add(&sums[entry.node], entry.tally);
    for (guint i = calls->nodes->len; has_callers && i--;) {
        const uint32_t parent = hotline_calls_node(calls, i).parent;
        if (parent != HOTLINE_NO_NODE)
            hotline_tally_add(&sums[parent], sums[i]);
    }
    return sums;
}

static void close_run(struct hotline_diff_tree *tree, enum hotline_side side)
{
    for (guint i = 0; i < tree->nodes->len; i++) {
        struct hotline_diff_node *node = tree->nodes->pdata[i];
        node->evidence.squares[side] += (double)node->run_value * (double)node->run_value;
        node->run_value = 0;
    }
}

void hotline_diff_tree_add(struct hotline_diff_tree *tree,
                           const struct hotline_diff_side sides[HOTLINE_SIDES],
                           const struct hotline_pairing *modules, enum hotline_side side,
                           const struct hotline_flat *flat, bool is_one_run)
{
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    g_ptr_array_add(events, (void *)flat->events[0].event);
    struct hotline_query query = *flat->query;
    query.grouping = HOTLINE_BY_FUNCTION;
    struct hotline_calls *calls =
        hotline_calls_create_unsummed(flat->profile, &query, events, hotline_query_depth(&query));
    struct hotline_tally *sums = sum_nodes(calls, tree->has_callers);
    const char **names = g_new0(const char *, calls->functions->len);
    struct hotline_diff_node **nodes = g_new0(struct hotline_diff_node *, calls->nodes->len);
    for (guint i = 0; i < calls->nodes->len; i++) {
        const uint32_t caller = hotline_calls_node(calls, i).parent;
        const struct hotline_call_site *site = hotline_calls_site_of(calls, i);
        const struct hotline_call_function *function = hotline_site_outermost(site)->function;
        nodes[i] = tree->has_callers && caller != HOTLINE_NO_NODE ? nodes[caller] : NULL;
        if (!sums[i].value || (nodes[i] && site->function->is_inlined))
            continue;
        if (!names[function->index])
            names[function->index] = common_name(sides, modules, side, function);
        nodes[i] = find_or_add(
            tree,
            (struct hotline_diff_node){nodes[i], names[function->index],
                                       .is_unplaced = hotline_call_function_is_unplaced(function)});
        if (is_one_run) {
            nodes[i]->run_value += sums[i].value;
        } else {
            hotline_diff_evidence_add(&nodes[i]->evidence, side, sums[i]);
            tree->weight += (double)sums[i].value;
        }
    }
    if (is_one_run)
        close_run(tree, side);
    g_free(nodes);
    g_free(sums);
    g_free((void *)names);
    hotline_calls_destroy(calls);
}
