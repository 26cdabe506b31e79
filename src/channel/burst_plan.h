/* What the recorder asks of look-ahead, and the account that the agents keep of it. */
#ifndef HOTLINE_CHANNEL_BURST_PLAN_H
#define HOTLINE_CHANNEL_BURST_PLAN_H

#include "base/quantity.h"
#include "channel/burst.h"

#include <limits.h>

#define HOTLINE_PPM 1000000
/* A burst that gets this far counts as long. */
#define HOTLINE_LONG_BURST_INSTRUCTIONS 500
/* Shorter bursts say too little about the branches around a sample. */
#define HOTLINE_LEAST_BRANCH_INSTRUCTIONS 1000
#define HOTLINE_MOST_BURST_INSTRUCTIONS 200000

enum hotline_burst_use {
    HOTLINE_NO_BURSTS,
    HOTLINE_BURSTS_FOR_BRANCHES,
    HOTLINE_BURSTS_FOR_LOADS,
};

struct hotline_burst_plan {
    enum hotline_burst_use use;
    uint32_t clock_event;  /* whose samples start the bursts */
    uint32_t overhead_ppm; /* the budget, in millionths of each thread's CPU time */
    uint32_t signal_ns;    /* what one sample costs before its burst begins */
    bool pays_for_signals; /* out of the budget; not if the user has set their rate */
    uint32_t burst_ns;     /* the usual cost of a burst */
    int confinement; /* the recorder's, under which a burst's system calls are known to work */
    struct hotline_calibration calibration;
    char library[PATH_MAX];
};

static inline struct hotline_burst_request
hotline_burst_request_for(const struct hotline_burst_plan *plan, uint64_t credit_ns)
{
    const bool counts_loads = plan->use == HOTLINE_BURSTS_FOR_LOADS;
    return (struct hotline_burst_request){
        .least_instructions = counts_loads ? 0 : HOTLINE_LEAST_BRANCH_INSTRUCTIONS,
        .most_instructions = HOTLINE_MOST_BURST_INSTRUCTIONS,
        .timed_instructions = HOTLINE_BURST_TIMED_INSTRUCTIONS,
        .most_ticks = credit_ns * plan->calibration.ticks_per_second / HOTLINE_NS_PER_SECOND,
        .counts_loads = counts_loads};
}

/* The first entries count the bursts by enum hotline_stop. */
enum hotline_burst_total {
    HOTLINE_TOTAL_LONG_BURSTS = HOTLINE_STOP_LIMIT,
    HOTLINE_TOTAL_LOST_BURSTS, /* to a full ring */
    HOTLINE_TOTAL_INSTRUCTIONS,
    HOTLINE_TOTAL_BURST_NS,
    HOTLINE_TOTAL_SIGNALS,
    HOTLINE_TOTAL_SAMPLED_NS, /* the program's time that those signals stand for */
    HOTLINE_TOTAL_BLIND_NS,   /* the part of it that was due a burst and has no counts yet */
    HOTLINE_BURST_TOTALS,
};

#endif
