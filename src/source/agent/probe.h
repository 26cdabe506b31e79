/* Turns the probe's bursts into samples of misses, accesses and time lost. */
#ifndef HOTLINE_SOURCE_AGENT_PROBE_H
#define HOTLINE_SOURCE_AGENT_PROBE_H

#include "collect/collector.h"
#include "source/agent/pace.h"

/* What earlier bursts have shown. All zero is new. */
struct hotline_probe {
    struct hotline_loop_pace *pace;
    struct hotline_stall *stalls;
    uint64_t last_lost_ip; /* of the access that the last sample waited for, or 0 */
    uint32_t bursts;
};

void hotline_probe_fini(struct hotline_probe *probe);

/* `sample` has the time and the thread. False if the message is malformed. */
bool hotline_probe_accept(struct hotline_probe *probe,
                          const struct hotline_calibration *calibration,
                          const struct hotline_burst_message *message, struct hotline_sample sample,
                          struct hotline_collector *collector);

#endif
