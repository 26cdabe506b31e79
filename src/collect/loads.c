#include "collect/loads.h"

#include <linux/perf_event.h>

/* Newer than some headers. */
#define LEVEL_NUMBER_CXL 0x09

/* Kernels fill in the older bits, the newer number, or both. A load that is served by a miss
 * already under way (LFB) has missed the first level, and is not known to have missed more. */
static enum hotline_load_filter farthest(union perf_mem_data_src source)
{
    const uint64_t bits = source.mem_lvl & PERF_MEM_LVL_HIT ? source.mem_lvl : 0;
    const uint64_t number = source.mem_lvl_num;
    if (bits & (PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2) ||
        number == PERF_MEM_LVLNUM_RAM || number == PERF_MEM_LVLNUM_PMEM ||
        number == LEVEL_NUMBER_CXL)
        return HOTLINE_LOADS_PAST_LLC;
    if (bits & (PERF_MEM_LVL_L3 | PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2) ||
        number == PERF_MEM_LVLNUM_L3 || number == PERF_MEM_LVLNUM_ANY_CACHE)
        return HOTLINE_LOADS_PAST_L2;
    if (bits & (PERF_MEM_LVL_L2 | PERF_MEM_LVL_LFB) || number == PERF_MEM_LVLNUM_L2 ||
        number == PERF_MEM_LVLNUM_LFB)
        return HOTLINE_LOADS_PAST_L1;
    return HOTLINE_LOADS_ALL;
}

bool hotline_load_filter_passes(enum hotline_load_filter filter, uint64_t source)
{
    const union perf_mem_data_src fields = {.val = source};
    if (filter < HOTLINE_STORES_ALL)
        return filter == HOTLINE_NO_FILTER ||
               (fields.mem_op & PERF_MEM_OP_LOAD && farthest(fields) >= filter);
    /* IBS gives no level for a store that has missed the second too. */
    const bool hit_l1 = fields.mem_lvl & PERF_MEM_LVL_L1 && fields.mem_lvl & PERF_MEM_LVL_HIT;
    return fields.mem_op & PERF_MEM_OP_STORE && (filter == HOTLINE_STORES_ALL || !hit_l1);
}

enum hotline_level hotline_load_level(uint64_t source)
{
    const union perf_mem_data_src fields = {.val = source};
    const uint64_t bits = fields.mem_lvl & PERF_MEM_LVL_HIT ? fields.mem_lvl : 0;
    switch (farthest(fields)) {
    case HOTLINE_LOADS_PAST_LLC:
        return HOTLINE_LEVEL_MEMORY;
    case HOTLINE_LOADS_PAST_L2:
        return HOTLINE_LEVEL_L3;
    case HOTLINE_LOADS_PAST_L1:
        return bits & PERF_MEM_LVL_L2 || fields.mem_lvl_num == PERF_MEM_LVLNUM_L2
                   ? HOTLINE_LEVEL_L2
                   : HOTLINE_LEVEL_UNKNOWN;
    default:
        return bits & PERF_MEM_LVL_L1 ? HOTLINE_LEVEL_L1 : HOTLINE_LEVEL_UNKNOWN;
    }
}
