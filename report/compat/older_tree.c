/* The nodes are in a list, in order, and a GTree of any age finds them by key. Its functions are
 * needed under their own names here. */
#include "compat/older_glib.h"

#undef GTree
#undef g_tree_destroy
#undef g_tree_insert
#undef g_tree_lookup
#undef g_tree_new_full
#undef g_tree_nnodes
#undef g_tree_remove
#undef g_tree_replace

struct hotline_glib_tree {
    GTree *index; /* from keys to nodes */
    struct hotline_glib_node *first;
    struct hotline_glib_node *last;
    GCompareDataFunc compare;
    void *context;
    GDestroyNotify free_key;
    GDestroyNotify free_value;
};

struct bound_search {
    const struct hotline_glib_tree *tree;
    const void *wanted;
    const void *bound;
    gboolean has_bound;
};

struct hotline_glib_tree *hotline_glib_tree_new_full(GCompareDataFunc compare, void *context,
                                                     GDestroyNotify free_key,
                                                     GDestroyNotify free_value)
{
    struct hotline_glib_tree *tree = g_new(struct hotline_glib_tree, 1);
    *tree = (struct hotline_glib_tree){.index = g_tree_new_full(compare, context, NULL, NULL),
                                       .compare = compare,
                                       .context = context,
                                       .free_key = free_key,
                                       .free_value = free_value};
    return tree;
}

static void free_pair(const struct hotline_glib_tree *tree, void *key, void *value)
{
    if (tree->free_key)
        tree->free_key(key);
    if (tree->free_value)
        tree->free_value(value);
}

void hotline_glib_tree_destroy(struct hotline_glib_tree *tree)
{
    g_tree_destroy(tree->index);
    for (struct hotline_glib_node *node = tree->first, *next; node; node = next) {
        next = node->next;
        free_pair(tree, node->key, node->value);
        g_free(node);
    }
    g_free(tree);
}

static int narrow_bound(const void *key, const void *context)
{
    struct bound_search *search = (struct bound_search *)context;
    const int order = search->tree->compare(search->wanted, key, search->tree->context);
    if (order <= 0) {
        search->bound = key;
        search->has_bound = TRUE;
    }
    return order;
}

struct hotline_glib_node *hotline_glib_tree_lower_bound(struct hotline_glib_tree *tree,
                                                        const void *key)
{
    struct bound_search search = {.tree = tree, .wanted = key};
    g_tree_search(tree->index, narrow_bound, &search);
    return search.has_bound ? g_tree_lookup(tree->index, search.bound) : NULL;
}

static void add_node(struct hotline_glib_tree *tree, void *key, void *value)
{
    struct hotline_glib_node *next = hotline_glib_tree_lower_bound(tree, key);
    struct hotline_glib_node **link_back = next ? &next->previous : &tree->last;
    struct hotline_glib_node *node = g_new(struct hotline_glib_node, 1);
    *node = (struct hotline_glib_node){key, value, *link_back, next};
    *(node->previous ? &node->previous->next : &tree->first) = node;
    *link_back = node;
    g_tree_insert(tree->index, key, node);
}

static void put(struct hotline_glib_tree *tree, void *key, void *value, gboolean replaces_key)
{
    struct hotline_glib_node *node = g_tree_lookup(tree->index, key);
    if (!node) {
        add_node(tree, key, value);
        return;
    }
    const struct hotline_glib_node old = *node;
    node->value = value;
    node->key = replaces_key ? key : old.key;
    g_tree_replace(tree->index, node->key, node);
    free_pair(tree, replaces_key ? old.key : key, old.value);
}

void hotline_glib_tree_insert(struct hotline_glib_tree *tree, void *key, void *value)
{
    put(tree, key, value, FALSE);
}

void hotline_glib_tree_replace(struct hotline_glib_tree *tree, void *key, void *value)
{
    put(tree, key, value, TRUE);
}

static gboolean take_out(struct hotline_glib_tree *tree, const void *key, gboolean frees)
{
    struct hotline_glib_node *node = g_tree_lookup(tree->index, key);
    if (!node)
        return FALSE;
    g_tree_remove(tree->index, key);
    *(node->previous ? &node->previous->next : &tree->first) = node->next;
    *(node->next ? &node->next->previous : &tree->last) = node->previous;
    if (frees)
        free_pair(tree, node->key, node->value);
    g_free(node);
    return TRUE;
}

gboolean hotline_glib_tree_remove(struct hotline_glib_tree *tree, const void *key)
{
    return take_out(tree, key, TRUE);
}

gboolean hotline_glib_tree_steal(struct hotline_glib_tree *tree, const void *key)
{
    return take_out(tree, key, FALSE);
}

void *hotline_glib_tree_lookup(struct hotline_glib_tree *tree, const void *key)
{
    const struct hotline_glib_node *node = g_tree_lookup(tree->index, key);
    return node ? node->value : NULL;
}

int hotline_glib_tree_nnodes(struct hotline_glib_tree *tree)
{
    return g_tree_nnodes(tree->index);
}

struct hotline_glib_node *hotline_glib_tree_node_first(struct hotline_glib_tree *tree)
{
    return tree->first;
}
