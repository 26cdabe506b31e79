/* What the counts of a binary say about the blocks and arcs of GCC's own flow graphs. */
#ifndef HOTLINE_FDO_GCOV_EVIDENCE_H
#define HOTLINE_FDO_GCOV_EVIDENCE_H

#include "fdo/copies.h"
#include "fdo/line_graph.h"

/* Runs are added up over all copies of the function, inlined or not. */
struct hotline_gcov_line {
    hotline_gcov_place place;
    GArray *blocks; /* a hotline_copy for each that holds it */
    bool has_marker, has_code;
    double marker_runs; /* of the points where its statements begin */
    double code_runs;
};

struct hotline_gcov_branch {
    double runs[2];   /* of the block's two arcs, by the machine branches that resemble it */
    double sure_runs; /* both, weighted by that resemblance */
    bool was_matched;
    struct hotline_surroundings *surroundings; /* NULL until needed */
    hotline_gcov_place surveyed_for;
};

struct hotline_gcov_evidence {
    const struct hotline_gcov_function *function;
    GPtrArray *twins; /* that, and the same function in other compilations */
    /* The rest is 0 unless the function was found in code that ran. */
    GHashTable *lines;                    /* by place */
    struct hotline_gcov_branch *branches; /* for each block */
    struct hotline_line_graph *graph;
    double entries;
    bool was_inlined; /* so that `entries` lacks some */
};

struct hotline_gcov_survey {
    GPtrArray *evidence;
    GHashTable *by_name, *by_start; /* arrays of those */
    GPtrArray *lambdas;             /* hotline_gcov_function */
    double instructions_run;
    double instructions_placed; /* those that are in one of the functions */
};

/* Borrows the functions of the hotline_gcov_units. */
struct hotline_gcov_survey *hotline_gcov_survey_create(const GPtrArray *units);
void hotline_gcov_survey_destroy(struct hotline_gcov_survey *survey);

void hotline_gcov_survey_add(struct hotline_gcov_survey *survey,
                             struct hotline_symbolizer *symbolizer,
                             const struct hotline_counts *counts);

#endif
