/* Tells from a sampled operation's data source whether it was a load or a store, and how far it
 * went. */
#ifndef HOTLINE_COLLECT_LOADS_H
#define HOTLINE_COLLECT_LOADS_H

#include "format/pattern.h"
#include "plan/event_use.h"

/* `source` is a union perf_mem_data_src. A load whose level is not known has missed nothing. */
bool hotline_load_filter_passes(enum hotline_load_filter filter, uint64_t source);

enum hotline_level hotline_load_level(uint64_t source);

#endif
