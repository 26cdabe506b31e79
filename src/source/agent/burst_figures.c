#include "source/agent/burst_figures.h"

#include "base/quantity.h"

#include <stdio.h>
#include <string.h>

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static void note_early_ends(const uint64_t totals[HOTLINE_BURST_TOTALS],
                            struct hotline_collector *collector)
{
    static const char *const reasons[HOTLINE_BURST_TOTALS] = {
        [HOTLINE_STOP_SYSTEM_CALL] = "at a system call",
        [HOTLINE_STOP_UNKNOWN_BRANCH] = "at a branch on an unknown value",
        [HOTLINE_STOP_UNKNOWN_STORE] = "at a store to an unknown address",
        [HOTLINE_STOP_UNSAFE_MEMORY] = "at memory that was not safe to read",
        [HOTLINE_STOP_UNSUPPORTED] = "at an instruction that cannot be followed",
        [HOTLINE_STOP_DECLINED] = "before they began",
        [HOTLINE_TOTAL_LOST_BURSTS] = "in a full ring",
    };
    char line[512] = "", count[HOTLINE_QUANTITY_TEXT_BYTES];
    for (size_t i = 0; i < HOTLINE_BURST_TOTALS; i++)
        if (reasons[i] && totals[i])
            snprintf(line + strlen(line), sizeof line - strlen(line), "%s%s %s", *line ? ", " : "",
                     hotline_count_text(totals[i], count), reasons[i]);
    if (*line)
        hotline_collector_detail(collector, "bursts that ended early: %s", line);
}

uint64_t hotline_bursts_count(const uint64_t totals[HOTLINE_BURST_TOTALS])
{
    uint64_t bursts = 0;
    for (size_t i = 0; i < HOTLINE_STOP_LIMIT; i++)
        bursts += totals[i];
    return bursts;
}

void hotline_bursts_note_figures(const struct hotline_plan *plan,
                                 const uint64_t totals[HOTLINE_BURST_TOTALS],
                                 struct hotline_collector *collector)
{
    const uint64_t bursts = hotline_bursts_count(totals);
    const uint64_t burst_ns = totals[HOTLINE_TOTAL_BURST_NS];
    const uint64_t signal_ns = totals[HOTLINE_TOTAL_SIGNALS] * plan->bursts.signal_ns;
    char count[HOTLINE_QUANTITY_TEXT_BYTES], instructions[HOTLINE_QUANTITY_TEXT_BYTES];
    if (bursts)
        hotline_collector_detail(
            collector,
            "look-ahead: %s instructions at %.1f ns in %s burst%s, %.1f%% of which reached "
            "%d; overhead %.2f%% (bursts timed, signals calibrated)",
            hotline_count_text(totals[HOTLINE_TOTAL_INSTRUCTIONS], instructions),
            ratio(burst_ns, totals[HOTLINE_TOTAL_INSTRUCTIONS]), hotline_count_text(bursts, count),
            bursts == 1 ? "" : "s", 100 * ratio(totals[HOTLINE_TOTAL_LONG_BURSTS], bursts),
            HOTLINE_LONG_BURST_INSTRUCTIONS,
            100 * ratio(burst_ns + signal_ns, totals[HOTLINE_TOTAL_SAMPLED_NS]));
    if (bursts && plan->is_delayed)
        hotline_collector_detail(
            collector,
            "look-ahead's figures include the delay, whose bursts are not in the profile");
    note_early_ends(totals, collector);
}
