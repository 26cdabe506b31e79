#include "event/generic.h"

#include "base/array.h"

#include <stdio.h>

struct words {
    const char *name;
    const char *description;
};

static const struct words hardware[] = {
    [PERF_COUNT_HW_CPU_CYCLES] = {"cycles", "Core clock cycles, at whatever speed the core runs"},
    [PERF_COUNT_HW_INSTRUCTIONS] = {"instructions", "Instructions completed"},
    [PERF_COUNT_HW_CACHE_REFERENCES] = {"cache-references",
                                        "Accesses to the cache that cache-misses means"},
    [PERF_COUNT_HW_CACHE_MISSES] =
        {"cache-misses", "Misses in the last level on Intel, level 2 on AMD and level 1 on Arm"},
    [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = {"branches", "Branch instructions"},
    [PERF_COUNT_HW_BRANCH_MISSES] = {"branch-misses", "Mispredicted branches"},
    [PERF_COUNT_HW_BUS_CYCLES] = {"bus-cycles", "Cycles of the bus clock"},
    [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = {"stalled-cycles-frontend",
                                               "Cycles stalled for want of decoded instructions"},
    [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = {"stalled-cycles-backend",
                                              "Cycles stalled for want of data or execution units"},
    [PERF_COUNT_HW_REF_CPU_CYCLES] = {"ref-cycles", "Cycles at a constant reference rate"},
};

/* In the order of perf_hw_cache_id, and of perf_hw_cache_op_id within each result. */
static const struct words caches[] = {
    {"L1-dcache", "Level-1 data cache"}, {"L1-icache", "Level-1 instruction cache"},
    {"LLC", "Last-level cache"},         {"dTLB", "Data TLB"},
    {"iTLB", "Instruction TLB"},         {"branch", "Branch predictor"},
    {"node", "This NUMA node's memory"},
};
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
        snprintf(name, HOTLINE_EVENT_NAME_BYTES, "%s", hardware[attr->config].name);
    else if (attr->type == PERF_TYPE_HW_CACHE && cache < HOTLINE_COUNT_OF(caches) &&
             operation < PERF_COUNT_HW_CACHE_OP_MAX && result < PERF_COUNT_HW_CACHE_RESULT_MAX)
        snprintf(name, HOTLINE_EVENT_NAME_BYTES, "%s-%s", caches[cache].name,
                 outcomes[result][operation]);
}

bool hotline_generic_describe(size_t index, struct hotline_generic_event *event)
{
    if (index < HOTLINE_COUNT_OF(hardware)) {
        snprintf(event->name, sizeof event->name, "%s", hardware[index].name);
        snprintf(event->description, sizeof event->description, "%s", hardware[index].description);
        return true;
    }
    index -= HOTLINE_COUNT_OF(hardware);
    const size_t result = index % PERF_COUNT_HW_CACHE_RESULT_MAX;
    index /= PERF_COUNT_HW_CACHE_RESULT_MAX;
    const size_t operation = index % PERF_COUNT_HW_CACHE_OP_MAX;
    const size_t cache = index / PERF_COUNT_HW_CACHE_OP_MAX;
    if (cache >= HOTLINE_COUNT_OF(caches))
        return false;
    snprintf(event->name, sizeof event->name, "%s-%s", caches[cache].name,
             outcomes[result][operation]);
    snprintf(event->description, sizeof event->description, "%s: %s%s", caches[cache].description,
             outcomes[PERF_COUNT_HW_CACHE_RESULT_ACCESS][operation],
             result == PERF_COUNT_HW_CACHE_RESULT_MISS ? " that missed" : "");
    return true;
}
