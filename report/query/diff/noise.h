/* How far two values can differ by chance: from sampling, and from one run to the next.
 * docs/guides/compare.md gives the formulas. */
#ifndef HOTLINE_QUERY_DIFF_NOISE_H
#define HOTLINE_QUERY_DIFF_NOISE_H

#include "query/diff/side.h"

/* That no row of a table is called a change by chance alone. */
#define HOTLINE_DIFF_CONFIDENCE_PERCENT 99

/* What was seen of one row, or of the total. */
struct hotline_diff_evidence {
    struct hotline_tally sums[HOTLINE_SIDES]; /* over the runs */
    uint64_t unplaced[HOTLINE_SIDES];         /* the part of those that no sample stands for */
    double squares[HOTLINE_SIDES]; /* of each run's value, added up; 0 if there is one run */
    double share;                  /* of both sides' totals together */
};

struct hotline_noise {
    const struct hotline_profile_event *events[HOTLINE_SIDES];
    size_t run_counts[HOTLINE_SIDES];
    bool is_exact; /* both sides counted every event */
};

struct hotline_noise hotline_noise_of(const struct hotline_diff_side sides[HOTLINE_SIDES]);

static inline bool hotline_noise_covers_runs(const struct hotline_noise *noise)
{
    return noise->run_counts[HOTLINE_BEFORE] + noise->run_counts[HOTLINE_AFTER] > HOTLINE_SIDES;
}

static inline void hotline_diff_evidence_add(struct hotline_diff_evidence *evidence,
                                             enum hotline_side side, struct hotline_tally tally)
{
    hotline_tally_add(&evidence->sums[side], tally);
    evidence->unplaced[side] += tally.samples ? 0 : tally.value;
}

/* Of the difference between the sides' means, in the events' unit. */
double hotline_noise_margin(const struct hotline_noise *noise,
                            const struct hotline_diff_evidence *evidence);

/* The total that each run needs for sampling's margin to be this fraction of it. */
double hotline_noise_needed_value(const struct hotline_noise *noise,
                                  const struct hotline_diff_evidence *total, double fraction);

/* The runs that each side needs for the margin of their variation to fall to `margin`. 0 if it is
 * there already, and SIZE_MAX if no sensible number would do. */
size_t hotline_noise_needed_runs(const struct hotline_noise *noise,
                                 const struct hotline_diff_evidence *total, double margin);

#endif
