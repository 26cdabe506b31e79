#include "lookahead/residence.h"

#include "base/map.h"
#include "format/pattern.h"

#include <string.h>

#define PAGE_SET_BITS 16384
/* A mean of fewer is mostly the noise of the timer. */
#define FEWEST_LINES 8
/* Added to a count of rare events, it gives about the most that chance could have hidden. */
#define CHANCE_REVISITS 3
/* Data of so many times the second level is mostly outside it. */
#define BEYOND_FACTOR 2

/* An instruction's new lines in the second half of a burst. */
struct late_lines {
    uint16_t count;
    uint16_t revisits; /* those on a page of the first half */
};

bool hotline_recent_lines_add(struct hotline_recent_lines *recent, uint64_t address,
                              uint32_t cache_bytes)
{
    uint32_t *set = recent->pages[address / HOTLINE_LINE_BYTES % HOTLINE_FIRST_LEVEL_SETS];
    const uint32_t page = (uint32_t)(address / HOTLINE_PAGE_BYTES);
    const size_t ways =
        HOTLINE_MIN(cache_bytes / HOTLINE_PAGE_BYTES, HOTLINE_MOST_FIRST_LEVEL_WAYS);
    uint32_t moved = page;
    for (size_t way = 0; way < ways; way++) {
        const uint32_t older = set[way];
        set[way] = moved;
        if (older == page)
            return true;
        moved = older;
    }
    return false;
}

/* Returns how many pages the first half of the burst touched. */
static uint32_t count_revisits(const struct hotline_memory *memory, struct late_lines *late)
{
    uint8_t seen[PAGE_SET_BITS / 8] = {0};
    uint32_t pages = 0;
    for (size_t i = 1; i < memory->line_count; i++) {
        const struct hotline_line *line = &memory->lines[i];
        const size_t page = hotline_hash(line->address / HOTLINE_PAGE_BYTES) % PAGE_SET_BITS;
        const bool is_seen = seen[page / 8] >> page % 8 & 1;
        if (i < memory->line_count / 2) {
            pages += !is_seen;
            seen[page / 8] |= (uint8_t)(1 << page % 8);
        } else if (line->first_load) {
            late[line->first_load - 1].count++;
            late[line->first_load - 1].revisits += is_seen;
        }
    }
    return pages;
}

static enum hotline_level level_of(const struct hotline_memory *memory,
                                   const struct hotline_burst_load *load, struct late_lines late,
                                   uint64_t early_bytes)
{
    const struct hotline_calibration *calibration = memory->calibration;
    if (late.count < FEWEST_LINES)
        return HOTLINE_LEVEL_L2_OR_L3;
    const bool is_fast = load->hit_cycles <= calibration->second_level_cycles * 3 / 2;
    if (is_fast && memory->line_count > calibration->first_level_bytes / HOTLINE_LINE_BYTES)
        return HOTLINE_LEVEL_L2;
    /* A walk in order never comes back within a burst, however small its data. */
    if (load->jumps <= load->lines / 2)
        return HOTLINE_LEVEL_L2_OR_L3;
    /* The early pages are to all pages as the revisits are to all late lines. */
    const uint64_t bytes = early_bytes * late.count / (late.revisits + CHANCE_REVISITS);
    if (late.revisits >= FEWEST_LINES && bytes > calibration->first_level_bytes &&
        bytes <= (uint64_t)calibration->second_level_bytes * 3 / 4)
        return HOTLINE_LEVEL_L2;
    return !is_fast && bytes >= (uint64_t)BEYOND_FACTOR * calibration->second_level_bytes
               ? HOTLINE_LEVEL_L3
               : HOTLINE_LEVEL_L2_OR_L3;
}

void hotline_residence_judge(const struct hotline_memory *memory, struct hotline_burst *burst)
{
    struct late_lines late[HOTLINE_BURST_MAX_LOADS];
    memset(late, 0, burst->load_count * sizeof *late);
    const uint64_t early_bytes = (uint64_t)count_revisits(memory, late) * HOTLINE_PAGE_BYTES;
    for (size_t i = 0; i < burst->load_count; i++) {
        struct hotline_burst_load *load = &burst->loads[i];
        const int32_t hits =
            (int32_t)(load->lines - load->recent_lines - load->load_misses - load->store_misses);
        const int32_t cycles = load->latency_cycles - load->miss_cycles;
        if (hits <= 0 || cycles <= 0)
            continue;
        load->hit_cycles = (uint16_t)(HOTLINE_LOAD_TIME / HOTLINE_CYCLE + cycles / hits);
        load->hit_level = (uint8_t)level_of(memory, load, late[i], early_bytes);
        if (load->hit_level == HOTLINE_LEVEL_L2)
            load->hit_cycles = (uint16_t)memory->calibration->second_level_cycles;
    }
}
