#ifndef HOTLINE_EVENT_PFM_H
#define HOTLINE_EVENT_PFM_H

/* libpfm4's headers do not compile unless the kernel's come first. */
#include <linux/perf_event.h>

#include <perfmon/pfmlib_perf_event.h>

#include <stdbool.h>

/* Any thread may call this, any number of times. */
void hotline_pfm_initialize(void);

/* Whether libpfm4 believes that this machine has the PMU. */
bool hotline_pfm_present(pfm_pmu_t pmu, pfm_pmu_info_t *info);

#endif
