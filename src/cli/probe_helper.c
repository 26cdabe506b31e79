#include "cli/probe_helper.h"

#include "channel/segment.h"
#include "cli/locate.h"
#include "plan/plan.h"
#include "plan/probe_setup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int hotline_probe_helper_main(int segment, pid_t caller)
{
    struct hotline_probe_setup *setup = hotline_segment_attach(segment, sizeof *setup);
    if (!setup || strcmp(setup->release, PACKAGE_VERSION) != 0)
        return EXIT_FAILURE;
    static struct hotline_plan plan;
    char link[64], program[PATH_MAX];
    snprintf(link, sizeof link, "/proc/%d/exe", caller);
    hotline_locate_lookahead(plan.bursts.library);
    if (!hotline_plan_lookahead(&plan, HOTLINE_BURSTS_FOR_LOADS,
                                realpath(link, program) ? program : link, &setup->obstacle) ||
        !hotline_plan_settle(&plan, &setup->obstacle))
        return EXIT_FAILURE;
    setup->trial = (struct hotline_lookahead_trial){.calibration = plan.bursts.calibration,
                                                    .errors = plan.calibration_errors,
                                                    .signal_ns = plan.bursts.signal_ns};
    setup->bursts = plan.bursts;
    setup->clock = (struct hotline_trigger_plan){.attr = plan.attrs[plan.bursts.clock_event],
                                                 .is_clock = true,
                                                 .use_timer = plan.use_timers};
    setup->clock.attr.sample_type |= PERF_SAMPLE_READ;
    setup->is_ready = true;
    return EXIT_SUCCESS;
}
