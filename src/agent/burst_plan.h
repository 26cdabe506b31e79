/* What the recorder asks of look-ahead, and the account that the agents keep of it. */
#ifndef HOTLINE_AGENT_BURST_PLAN_H
#define HOTLINE_AGENT_BURST_PLAN_H

#include "lookahead/burst.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#define HOTLINE_PPM 1000000
/* A burst that gets this far counts as long. */
#define HOTLINE_LONG_BURST_INSTRUCTIONS 500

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

/* 0 before Linux 5.9, and without /proc. */
static inline int hotline_seccomp_filter_count(void)
{
    static const char key[] = "Seccomp_filters:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    int count = 0;
    for (char line[64]; fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0)
            count = (int)strtol(line + strlen(key), NULL, 10);
    fclose(status);
    return count;
}

/* 0 without a seccomp filter, and higher with each that is added. Where they cannot be counted, it
 * still shows the usual first step to one: giving up new privileges. */
static inline int hotline_confinement(void)
{
    const int mode = prctl(PR_GET_SECCOMP, 0, 0, 0, 0);
    if (mode <= 0)
        return 0;
    const bool is_unprivileged = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) > 0;
    return 2 * (mode + hotline_seccomp_filter_count()) + is_unprivileged;
}

#endif
