/* The call stacks of both sides in one tree, whose nodes are judged as the table's rows are. */
#ifndef HOTLINE_QUERY_DIFF_CALL_TREE_H
#define HOTLINE_QUERY_DIFF_CALL_TREE_H

#include "query/diff/names.h"
#include "query/diff/noise.h"

/* A function under one chain of callers, with all that it calls. */
struct hotline_diff_node {
    const struct hotline_diff_node *parent; /* NULL if it is outermost */
    const char *function;                   /* interned */
    bool is_unplaced;
    uint64_t run_value; /* only while the runs are read */
    struct hotline_diff_evidence evidence;
};

struct hotline_diff_tree {
    bool has_callers; /* not unless both sides have stacks of the same kind */
    GPtrArray *nodes; /* each after its parent */
    GHashTable *known;
    double weight; /* the values of all nodes on both sides */
};

struct hotline_diff_tree *
hotline_diff_tree_create(const struct hotline_diff_side sides[HOTLINE_SIDES]);
void hotline_diff_tree_destroy(struct hotline_diff_tree *tree);

/* `flat` is of all the side's runs together. If there are several, each is then added with
 * `is_one_run`, for their variation. `modules` is solved. */
void hotline_diff_tree_add(struct hotline_diff_tree *tree,
                           const struct hotline_diff_side sides[HOTLINE_SIDES],
                           const struct hotline_pairing *modules, enum hotline_side side,
                           const struct hotline_flat *flat, bool is_one_run);

#endif
