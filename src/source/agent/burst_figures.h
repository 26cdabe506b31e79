#ifndef HOTLINE_SOURCE_AGENT_BURST_FIGURES_H
#define HOTLINE_SOURCE_AGENT_BURST_FIGURES_H

#include "collect/collector.h"
#include "plan/plan.h"

/* Puts in the profile, as details, how far look-ahead got and what it cost. */
void hotline_bursts_note_figures(const struct hotline_plan *plan,
                                 const uint64_t totals[HOTLINE_BURST_TOTALS],
                                 struct hotline_collector *collector);

uint64_t hotline_bursts_count(const uint64_t totals[HOTLINE_BURST_TOTALS]);

#endif
