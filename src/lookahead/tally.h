/* Counts a burst's stretches or loads into its result. */
#ifndef HOTLINE_LOOKAHEAD_TALLY_H
#define HOTLINE_LOOKAHEAD_TALLY_H

#include "channel/burst.h"

#define HOTLINE_TALLY_ENTRIES (2 * HOTLINE_BURST_MAX_STRETCHES)

struct hotline_burst_tally {
    uint16_t index[HOTLINE_TALLY_ENTRIES]; /* from 1 */
    struct hotline_burst burst;
};

static inline size_t hotline_tally_home(uint64_t key)
{
    return (key * UINT64_C(0x9e3779b97f4a7c15) >> 48) % HOTLINE_TALLY_ENTRIES;
}

/* There must be room for another. */
static inline struct hotline_burst_stretch *hotline_tally_stretch(struct hotline_burst_tally *tally,
                                                                  uint64_t first, uint64_t last,
                                                                  uint64_t target)
{
    struct hotline_burst *burst = &tally->burst;
    size_t place = hotline_tally_home(first ^ target << 16);
    for (; tally->index[place]; place = (place + 1) % HOTLINE_TALLY_ENTRIES) {
        struct hotline_burst_stretch *known = &burst->stretches[tally->index[place] - 1];
        if (known->first == first && known->target == target &&
            known->last_offset == last - first) {
            known->repeats++;
            return known;
        }
    }
    burst->stretches[burst->stretch_count++] =
        (struct hotline_burst_stretch){first, target, (uint32_t)(last - first), 1};
    tally->index[place] = (uint16_t)burst->stretch_count;
    return &burst->stretches[burst->stretch_count - 1];
}

/* Likewise. */
static inline struct hotline_burst_load *hotline_tally_load(struct hotline_burst_tally *tally,
                                                            uint64_t ip, uint16_t call)
{
    struct hotline_burst *burst = &tally->burst;
    size_t place = hotline_tally_home(ip ^ (uint64_t)call << 32);
    for (; tally->index[place]; place = (place + 1) % HOTLINE_TALLY_ENTRIES) {
        struct hotline_burst_load *known = &burst->loads[tally->index[place] - 1];
        if (known->ip == ip && known->call == call)
            return known;
    }
    tally->index[place] = (uint16_t)(burst->load_count + 1);
    burst->loads[burst->load_count] = (struct hotline_burst_load){.ip = ip, .call = call};
    return &burst->loads[burst->load_count++];
}

#endif
