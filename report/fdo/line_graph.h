/* A flow graph whose blocks are known only by their source lines. That is all that GCC's graph of
 * a function and its machine code have in common. */
#ifndef HOTLINE_FDO_LINE_GRAPH_H
#define HOTLINE_FDO_LINE_GRAPH_H

#include "fdo/gcov_file.h"

#define HOTLINE_SURROUNDINGS_SLOTS 128

struct hotline_line_graph;

struct hotline_line_graph *hotline_line_graph_create(guint block_count);
void hotline_line_graph_destroy(struct hotline_line_graph *graph);

void hotline_line_graph_link(struct hotline_line_graph *graph, guint from, guint to, double count);

/* One graph may hold the code of several functions, each with its own `owner`. */
void hotline_line_graph_add(struct hotline_line_graph *graph, const void *owner, guint block,
                            hotline_gcov_place place);

/* How near the lines around a two-way branch are. Each array is indexed by a hash of the line, and
 * has the length 1 or 0. */
struct hotline_surroundings {
    float before[HOTLINE_SURROUNDINGS_SLOTS];
    float after[HOTLINE_SURROUNDINGS_SLOTS];
    float contrast[HOTLINE_SURROUNDINGS_SLOTS]; /* the first way less the second */
    guint tests_before, tests_after; /* the longest chains of other branches of its line */
};

void hotline_line_graph_survey(const struct hotline_line_graph *graph, const void *owner,
                               guint block, hotline_gcov_place place, const guint ways[2],
                               struct hotline_surroundings *surroundings);

struct hotline_likeness {
    double overall; /* from 0 to 1 */
    double of_ways; /* from -1, if they are the same but exchanged, to 1 */
};

struct hotline_likeness hotline_surroundings_compare(const struct hotline_surroundings *one,
                                                     const struct hotline_surroundings *other);

#endif
