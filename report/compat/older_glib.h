/* What GLib has gained between 2.56 and 2.68, as far as Hotline uses it. With an older GLib,
 * configure has the compiler read this before every file, so the rest of the source uses today's
 * names. Each function does what GLib documents for the name that it stands in for. */
#ifndef HOTLINE_COMPAT_OLDER_GLIB_H
#define HOTLINE_COMPAT_OLDER_GLIB_H

#include <glib.h>

void *hotline_glib_memdup(const void *bytes, size_t size_bytes);
char *hotline_glib_canonicalize_filename(const char *path, const char *relative_to);
char *hotline_glib_get_os_info(const char *key);
guint hotline_glib_string_replace(GString *text, const char *old, const char *new, guint limit);
void *hotline_glib_ptr_array_steal_index(GPtrArray *array, guint index);
void hotline_glib_ptr_array_extend(GPtrArray *array, GPtrArray *more, GCopyFunc copy,
                                   void *context);
void hotline_glib_ptr_array_extend_and_steal(GPtrArray *array, GPtrArray *more);

/* An older GTree cannot be walked from node to node, so this takes its place. */
struct hotline_glib_tree;
struct hotline_glib_node {
    void *key;
    void *value;
    struct hotline_glib_node *previous;
    struct hotline_glib_node *next;
};

struct hotline_glib_tree *hotline_glib_tree_new_full(GCompareDataFunc compare, void *context,
                                                     GDestroyNotify free_key,
                                                     GDestroyNotify free_value);
void hotline_glib_tree_destroy(struct hotline_glib_tree *tree);
void hotline_glib_tree_insert(struct hotline_glib_tree *tree, void *key, void *value);
void hotline_glib_tree_replace(struct hotline_glib_tree *tree, void *key, void *value);
gboolean hotline_glib_tree_remove(struct hotline_glib_tree *tree, const void *key);
gboolean hotline_glib_tree_steal(struct hotline_glib_tree *tree, const void *key);
void *hotline_glib_tree_lookup(struct hotline_glib_tree *tree, const void *key);
int hotline_glib_tree_nnodes(struct hotline_glib_tree *tree);
struct hotline_glib_node *hotline_glib_tree_node_first(struct hotline_glib_tree *tree);
struct hotline_glib_node *hotline_glib_tree_lower_bound(struct hotline_glib_tree *tree,
                                                        const void *key);

#if !GLIB_CHECK_VERSION(2, 58, 0)
#define g_canonicalize_filename hotline_glib_canonicalize_filename
#define g_ptr_array_steal_index hotline_glib_ptr_array_steal_index
#endif

#if !GLIB_CHECK_VERSION(2, 62, 0)
#define g_ptr_array_extend hotline_glib_ptr_array_extend
#define g_ptr_array_extend_and_steal hotline_glib_ptr_array_extend_and_steal
#endif

#if !GLIB_CHECK_VERSION(2, 64, 0)
#define g_get_os_info hotline_glib_get_os_info
#endif

#if !GLIB_CHECK_VERSION(2, 68, 0)
#define g_memdup2 hotline_glib_memdup
#define g_string_replace hotline_glib_string_replace

#define GTree struct hotline_glib_tree
#define GTreeNode struct hotline_glib_node
#define g_tree_new_full hotline_glib_tree_new_full
#define g_tree_destroy hotline_glib_tree_destroy
#define g_tree_unref hotline_glib_tree_destroy
#define g_tree_insert hotline_glib_tree_insert
#define g_tree_replace hotline_glib_tree_replace
#define g_tree_remove hotline_glib_tree_remove
#define g_tree_steal hotline_glib_tree_steal
#define g_tree_lookup hotline_glib_tree_lookup
#define g_tree_nnodes hotline_glib_tree_nnodes
#define g_tree_node_first hotline_glib_tree_node_first
#define g_tree_lower_bound hotline_glib_tree_lower_bound
#define g_tree_node_key(node) ((node)->key)
#define g_tree_node_value(node) ((node)->value)
#define g_tree_node_next(node) ((node)->next)
#define g_tree_node_previous(node) ((node)->previous)
#endif

#endif
