/* The probe's plan for a program that probes itself. Calibration forks, takes over signals and
 * clears the caches, so a helper process does it and leaves this in a segment. */
#ifndef HOTLINE_PLAN_PROBE_SETUP_H
#define HOTLINE_PLAN_PROBE_SETUP_H

#include "channel/burst_plan.h"
#include "overflow/trigger.h"
#include "plan/lookahead_trial.h"

#define HOTLINE_PROBE_SETUP_MARK "--probe-setup"

struct hotline_probe_setup {
    char release[32]; /* of the library; the helper must be of the same */
    bool is_ready;
    struct hotline_error obstacle; /* if it is not */
    struct hotline_lookahead_trial trial;
    struct hotline_burst_plan bursts;
    struct hotline_trigger_plan clock;
};

#endif
