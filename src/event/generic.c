#include "event/generic.h"

#include "base/array.h"

#include <stdio.h>

static const char *const hardware[] = {
    [PERF_COUNT_HW_CPU_CYCLES] = "cycles",
    [PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
    [PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
    [PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
    [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branches",
    [PERF_COUNT_HW_BRANCH_MISSES] = "branch-misses",
    [PERF_COUNT_HW_BUS_CYCLES] = "bus-cycles",
    [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stalled-cycles-frontend",
    [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stalled-cycles-backend",
    [PERF_COUNT_HW_REF_CPU_CYCLES] = "ref-cycles",
};

/* In the order of perf_hw_cache_id, and of perf_hw_cache_op_id within each result. */
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const outcomes[PERF_COUNT_HW_CACHE_RESULT_MAX][PERF_COUNT_HW_CACHE_OP_MAX] = {
    {"loads", "stores", "prefetches"},
    {"load-misses", "store-misses", "prefetch-misses"},
};

void hotline_generic_name(const struct perf_event_attr *attr, char name[HOTLINE_EVENT_NAME_BYTES])
{
    const uint64_t cache = attr->config & 0xff;
    const uint64_t operation = attr->config >> 8 & 0xff;
    const uint64_t result = attr->config >> 16;
    if (attr->type == PERF_TYPE_HARDWARE && attr->config < HOTLINE_COUNT_OF(hardware))
        snprintf(name, HOTLINE_EVENT_NAME_BYTES, "%s", hardware[attr->config]);
    else if (attr->type == PERF_TYPE_HW_CACHE && cache < HOTLINE_COUNT_OF(caches) &&
             operation < PERF_COUNT_HW_CACHE_OP_MAX && result < PERF_COUNT_HW_CACHE_RESULT_MAX)
        snprintf(name, HOTLINE_EVENT_NAME_BYTES, "%s-%s", caches[cache],
                 outcomes[result][operation]);
}
