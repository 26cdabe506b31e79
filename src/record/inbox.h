/* The recorder's end of the agents' channel: reads their slots, and frees those of threads and
 * processes that are gone. The program can write anything there, so nothing is trusted. */
#ifndef HOTLINE_RECORD_INBOX_H
#define HOTLINE_RECORD_INBOX_H

#include "agent/channel.h"
#include "record/collector.h"

struct hotline_slot_memory {
    uint64_t checked_ns; /* when its owner was last known to be alive */
    uint64_t named_ns;
};

/* Zero it, and set the first three. */
struct hotline_inbox {
    struct hotline_channel channel;
    uint32_t event_count;
    const struct hotline_burst_plan *bursts;
    bool ignores_changes; /* the kernel reports them instead */
    bool heard_from_agent;
    bool saw_corruption;
    struct hotline_slot_memory slots[HOTLINE_CHANNEL_SLOTS];
};

void hotline_inbox_drain(struct hotline_inbox *inbox, struct hotline_collector *collector);

/* The header with the agents' accounts, or an empty one if it shows signs of being overwritten. */
const struct hotline_channel_header *hotline_inbox_accounts(struct hotline_inbox *inbox);

#endif
