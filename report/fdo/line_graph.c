#include "fdo/line_graph.h"

#include "base/array.h"

#include <math.h>

/* What is left of a line's nearness after each other line, and after each branch. */
#define PAST_LINE 0.8f
#define PAST_BRANCH 0.6f
#define LEAST_NEARNESS 0.05f
#define MOST_BLOCKS_DEEP 24
#define MOST_BLOCKS_WALKED 200
#define MOST_WAYS 4
#define MOST_TESTS 8
/* How much it tells that one way leads to more tests of the line than the other. */
#define CHAIN_CONTRAST 0.7f
/* Likeness that is lost for each test by which two chains differ. */
#define CHAIN_MISMATCH 0.15
#define SHARE_OF_CHAIN_AFTER 0.3                    /* jump threading changes that one more */
#define CHAIN_SLOT (HOTLINE_SURROUNDINGS_SLOTS - 1) /* the lines have the others */

enum direction {
    FORWARDS,
    BACKWARDS,
};

struct owned_place {
    const void *owner;
    hotline_gcov_place place;
};

struct line_node {
    GArray *places;
    guint way_count[2]; /* by direction */
    guint ways[2][MOST_WAYS];
    guint busiest[2];
    double busiest_count[2];
};

struct hotline_line_graph {
    guint block_count;
    struct line_node *nodes;
};

struct line_walk {
    const struct hotline_line_graph *graph;
    const void *owner;
    enum direction direction;
    float *nearness;
    guint blocks_left;
};

struct hotline_line_graph *hotline_line_graph_create(guint block_count)
{
    struct hotline_line_graph *graph = g_new(struct hotline_line_graph, 1);
    *graph = (struct hotline_line_graph){block_count, g_new0(struct line_node, block_count)};
    for (guint i = 0; i < block_count; i++)
        graph->nodes[i].places = g_array_new(FALSE, FALSE, sizeof(struct owned_place));
    return graph;
}

void hotline_line_graph_destroy(struct hotline_line_graph *graph)
{
    if (!graph)
        return;
    for (guint i = 0; i < graph->block_count; i++)
        g_array_unref(graph->nodes[i].places);
    g_free(graph->nodes);
    g_free(graph);
}

static void add_way(struct line_node *node, enum direction direction, guint to, double count)
{
    if (!node->way_count[direction] || count > node->busiest_count[direction]) {
        node->busiest[direction] = to;
        node->busiest_count[direction] = count;
    }
    if (node->way_count[direction] < MOST_WAYS)
        node->ways[direction][node->way_count[direction]++] = to;
}

void hotline_line_graph_link(struct hotline_line_graph *graph, guint from, guint to, double count)
{
    add_way(&graph->nodes[from], FORWARDS, to, count);
    add_way(&graph->nodes[to], BACKWARDS, from, count);
}

void hotline_line_graph_add(struct hotline_line_graph *graph, const void *owner, guint block,
                            hotline_gcov_place place)
{
    g_array_append_val(graph->nodes[block].places, ((struct owned_place){owner, place}));
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_BLOCKS_DEEP */
static void walk_from(struct line_walk *walk, guint block, float nearness, guint depth)
{
    if (nearness < LEAST_NEARNESS || depth == MOST_BLOCKS_DEEP || !walk->blocks_left)
        return;
    walk->blocks_left--;
    const struct line_node *node = &walk->graph->nodes[block];
    const guint length = node->places->len;
    bool is_foreign = length > 0;
    for (guint i = 0; i < length; i++) {
        const struct owned_place *owned = &g_array_index(
            node->places, struct owned_place, walk->direction == FORWARDS ? i : length - 1 - i);
        if (owned->owner != walk->owner)
            continue;
        is_foreign = false;
        const uint64_t slot = (owned->place + (owned->place >> 32)) % CHAIN_SLOT;
        if (walk->nearness[slot] < nearness) {
            walk->nearness[slot] = nearness;
            nearness *= PAST_LINE;
        }
    }
    /* The branches of a function that was inlined later are not in the other graph. */
    const guint way_count = node->way_count[walk->direction];
    if (way_count == 1 || (way_count && is_foreign)) {
        walk_from(walk, node->busiest[walk->direction], nearness, depth + 1);
        return;
    }
    for (guint i = 0; i < way_count; i++)
        walk_from(walk, node->ways[walk->direction][i], nearness * PAST_BRANCH, depth + 1);
}

/* The most branches of the line that one path meets from this block on, before it leaves the line.
 */
/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_BLOCKS_DEEP */
static guint count_tests(struct line_walk *walk, guint block, hotline_gcov_place place, guint depth)
{
    if (depth == MOST_BLOCKS_DEEP || !walk->blocks_left)
        return 0;
    walk->blocks_left--;
    const struct line_node *node = &walk->graph->nodes[block];
    bool has_line = false, has_other = false;
    for (guint i = 0; i < node->places->len; i++) {
        const struct owned_place *owned = &g_array_index(node->places, struct owned_place, i);
        has_line |= owned->place == place;
        has_other |= owned->place != place && owned->owner == walk->owner;
    }
    const bool branches = node->way_count[FORWARDS] > 1;
    if (!has_line && (has_other || branches))
        return 0;
    guint most = 0;
    for (guint i = 0; i < node->way_count[walk->direction]; i++) {
        const guint tests = count_tests(walk, node->ways[walk->direction][i], place, depth + 1);
        most = MAX(most, tests);
    }
    return MIN(most + branches, MOST_TESTS);
}

static float product(const float *one, const float *other)
{
    float sum = 0;
    for (size_t i = 0; i < HOTLINE_SURROUNDINGS_SLOTS; i++)
        sum += one[i] * other[i];
    return sum;
}

static void normalize(float *vector)
{
    const float length = sqrtf(product(vector, vector));
    for (size_t i = 0; length > 0 && i < HOTLINE_SURROUNDINGS_SLOTS; i++)
        vector[i] /= length;
}

void hotline_line_graph_survey(const struct hotline_line_graph *graph, const void *owner,
                               guint block, hotline_gcov_place place, const guint ways[2],
                               struct hotline_surroundings *surroundings)
{
    *surroundings = (struct hotline_surroundings){0};
    walk_from(
        &(struct line_walk){graph, owner, BACKWARDS, surroundings->before, MOST_BLOCKS_WALKED},
        block, 1, 0);
    surroundings->tests_before = count_tests(
        &(struct line_walk){graph, owner, BACKWARDS, NULL, MOST_BLOCKS_WALKED}, block, place, 0);
    guint tests[2];
    for (size_t way = 0; way < 2; way++) {
        tests[way] =
            count_tests(&(struct line_walk){graph, owner, FORWARDS, NULL, MOST_BLOCKS_WALKED},
                        ways[way], place, 0);
        float nearness[HOTLINE_SURROUNDINGS_SLOTS] = {0};
        walk_from(&(struct line_walk){graph, owner, FORWARDS, nearness, MOST_BLOCKS_WALKED},
                  ways[way], 1, 0);
        for (size_t i = 0; i < HOTLINE_SURROUNDINGS_SLOTS; i++) {
            surroundings->after[i] += nearness[i];
            surroundings->contrast[i] += way ? -nearness[i] : nearness[i];
        }
    }
    surroundings->tests_after = MAX(tests[0], tests[1]);
    surroundings->contrast[CHAIN_SLOT] =
        CHAIN_CONTRAST * (float)HOTLINE_COMPARE(tests[0], tests[1]);
    normalize(surroundings->before);
    normalize(surroundings->after);
    normalize(surroundings->contrast);
}

struct hotline_likeness hotline_surroundings_compare(const struct hotline_surroundings *one,
                                                     const struct hotline_surroundings *other)
{
    const double of_ways = product(one->contrast, other->contrast);
    const double around = product(one->before, other->before) + product(one->after, other->after);
    const double mismatch =
        fabs((double)one->tests_before - other->tests_before) +
        SHARE_OF_CHAIN_AFTER * fabs((double)one->tests_after - other->tests_after);
    return (struct hotline_likeness){(around + fabs(of_ways)) / 3 / (1 + CHAIN_MISMATCH * mismatch),
                                     of_ways};
}
