#include "fdo/copies.h"

#include "base/array.h"

#include <stdlib.h>

/* A piece of a line that runs less often than this, for each run of its test, is uneven. */
#define EVEN_SHARE 0.7

struct arc {
    guint to;
    double count;
};

struct copy_node {
    guint first_arc, end_arc;
    guint next_arc; /* while ordering */
    guint rank;     /* from 1, in reverse postorder; 0 if no flow reaches it */
    bool is_visited;
    bool bounds_loop; /* an arc that goes round a loop starts or ends here */
    double count;
    double passed;   /* during one count: the flow into it that has already run the line */
    uint32_t factor; /* during one count: 0 unless it holds the line */
};

struct hotline_copies {
    const GArray *blocks;
    struct copy_node *nodes;
    GArray *arcs;
    guint *by_rank;
};

static void add_arcs(struct hotline_copies *copies, const struct hotline_counted_function *function)
{
    for (guint i = 0; i < function->edges->len; i++) {
        const struct hotline_counted_edge *edge =
            &g_array_index(function->edges, struct hotline_counted_edge, i);
        if (edge->transfer == HOTLINE_TRANSFER_CALL)
            continue;
        struct copy_node *from =
            &copies->nodes[hotline_counted_block_at(function->blocks, edge->from)];
        if (!from->end_arc)
            from->first_arc = from->next_arc = copies->arcs->len;
        const struct arc arc = {hotline_counted_block_at(function->blocks, edge->to),
                                (double)edge->count};
        g_array_append_val(copies->arcs, arc);
        from->end_arc = copies->arcs->len;
    }
}

static void rank_from(struct hotline_copies *copies, guint entry, guint rank)
{
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(path, entry);
    while (path->len) {
        const guint index = g_array_index(path, guint, path->len - 1);
        struct copy_node *node = &copies->nodes[index];
        node->is_visited = true;
        if (node->next_arc == node->end_arc) {
            copies->by_rank[rank] = index;
            node->rank = rank--;
            g_array_set_size(path, path->len - 1);
            continue;
        }
        const guint to = g_array_index(copies->arcs, struct arc, node->next_arc++).to;
        if (!copies->nodes[to].is_visited)
            g_array_append_val(path, to);
    }
}

static void find_loops(struct hotline_copies *copies)
{
    for (guint i = 0; i < copies->blocks->len; i++) {
        struct copy_node *from = &copies->nodes[i];
        for (guint j = from->first_arc; j < from->end_arc; j++) {
            struct copy_node *to = &copies->nodes[g_array_index(copies->arcs, struct arc, j).to];
            if (to->rank <= from->rank)
                from->bounds_loop = to->bounds_loop = true;
        }
    }
}

struct hotline_copies *hotline_copies_create(const struct hotline_counted_function *function)
{
    const GArray *blocks = function->blocks;
    struct hotline_copies *copies = g_new0(struct hotline_copies, 1);
    copies->blocks = blocks;
    copies->nodes = g_new0(struct copy_node, blocks->len);
    copies->by_rank = g_new0(guint, blocks->len + 1);
    copies->arcs = g_array_new(FALSE, FALSE, sizeof(struct arc));
    for (guint i = 0; i < blocks->len; i++)
        copies->nodes[i].count =
            (double)g_array_index(blocks, struct hotline_counted_block, i).count;
    if (blocks->len)
        add_arcs(copies, function);
    if (copies->arcs->len)
        rank_from(copies, hotline_counted_block_at(blocks, function->entry), blocks->len);
    find_loops(copies);
    return copies;
}

void hotline_copies_destroy(struct hotline_copies *copies)
{
    if (!copies)
        return;
    g_free(copies->nodes);
    g_free(copies->by_rank);
    g_array_unref(copies->arcs);
    g_free(copies);
}

/* Takes the way out of a block to be independent of the way in. */
static void pass_on(struct hotline_copies *copies, const struct copy_node *node, guint last_rank)
{
    const double share =
        node->factor || node->passed >= node->count ? 1 : node->passed / node->count;
    for (guint i = node->first_arc; i < node->end_arc; i++) {
        const struct arc *arc = &g_array_index(copies->arcs, struct arc, i);
        struct copy_node *to = &copies->nodes[arc->to];
        if (to->rank > node->rank && to->rank <= last_rank)
            to->passed += share * arc->count;
    }
}

double hotline_copies_count(struct hotline_copies *copies, const struct hotline_copy *blocks,
                            size_t count)
{
    guint first_rank = G_MAXUINT, last_rank = 0;
    for (size_t i = 0; i < count; i++) {
        struct copy_node *node = &copies->nodes[blocks[i].block];
        if (!node->rank)
            continue;
        node->factor = blocks[i].factor;
        first_rank = MIN(first_rank, node->rank);
        last_rank = MAX(last_rank, node->rank);
    }
    double runs = 0;
    for (guint rank = first_rank; rank <= last_rank; rank++) {
        struct copy_node *node = &copies->nodes[copies->by_rank[rank]];
        if (!node->factor && node->passed == 0)
            continue;
        runs += node->factor * MAX(node->count - node->passed, 0);
        pass_on(copies, node, last_rank);
        node->passed = 0;
        node->factor = 0;
    }
    return runs;
}

static int compare_copies(const void *left, const void *right)
{
    const struct hotline_copy *a = left, *b = right;
    return HOTLINE_COMPARE(a->block, b->block);
}

/* Whether a way out of the block leads to a much rarer one of the line's. */
static bool skips_piece(const struct hotline_copies *copies, guint from,
                        const struct hotline_copy *blocks, size_t count)
{
    const struct hotline_counted_block *all = (const void *)copies->blocks->data;
    const uint64_t successors[] = {all[from].end, all[from].branch_target};
    for (size_t i = 0; i < G_N_ELEMENTS(successors); i++) {
        const struct hotline_copy to = {
            .block = hotline_counted_block_at(copies->blocks, successors[i])};
        if (all[to.block].instructions[0] == successors[i] &&
            copies->nodes[to.block].count < EVEN_SHARE * copies->nodes[from].count &&
            bsearch(&to, blocks, count, sizeof to, compare_copies))
            return true;
    }
    return false;
}

bool hotline_copies_are_uneven(const struct hotline_copies *copies,
                               const struct hotline_copy *blocks, size_t count)
{
    double busiest = 0;
    for (size_t i = 0; i < count; i++) {
        const struct copy_node *node = &copies->nodes[blocks[i].block];
        if (blocks[i].branches && node->bounds_loop)
            return false;
        if (blocks[i].branches)
            busiest = MAX(busiest, node->count);
    }
    for (size_t i = 0; i < count; i++)
        if (blocks[i].branches && copies->nodes[blocks[i].block].count > busiest / 2 &&
            skips_piece(copies, blocks[i].block, blocks, count))
            return true;
    return false;
}
