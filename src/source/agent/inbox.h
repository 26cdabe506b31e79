/* The recorder's end of the agents' channel: reads their slots, and frees those of threads and
 * processes that are gone. The program can write anything there, so nothing is trusted. */
#ifndef HOTLINE_SOURCE_AGENT_INBOX_H
#define HOTLINE_SOURCE_AGENT_INBOX_H

#include "channel/channel.h"
#include "collect/collector.h"
#include "source/agent/probe.h"

struct hotline_slot_memory {
    uint64_t checked_ns; /* when its owner was last known to be alive */
    uint64_t named_ns;
    pid_t process; /* if it is a process's own slot */
};

/* Zero it, and set the first three. */
struct hotline_inbox {
    struct hotline_channel channel;
    uint32_t event_count;
    const struct hotline_burst_plan *bursts;
    bool ignores_changes;     /* the kernel reports them instead */
    uint32_t modelled_events; /* a bit for each whose samples' weights are estimates */
    bool heard_from_agent;
    bool saw_corruption;
    struct hotline_probe probe;
    struct hotline_slot_memory slots[HOTLINE_CHANNEL_SLOTS];
};

void hotline_inbox_drain(struct hotline_inbox *inbox, struct hotline_collector *collector);

/* The processes that have an agent, from `*index`, which starts at 0. Then 0. */
pid_t hotline_inbox_next_process(const struct hotline_inbox *inbox, size_t *index);

/* Whether the agent samples the thread, or did until after the last drain. */
bool hotline_inbox_has_thread(const struct hotline_inbox *inbox, pid_t tid);

/* Those that it still samples. */
size_t hotline_inbox_count_threads(const struct hotline_inbox *inbox, pid_t pid);

/* The header with the agents' accounts, or an empty one if it shows signs of being overwritten. */
const struct hotline_channel_header *hotline_inbox_accounts(struct hotline_inbox *inbox);

#endif
