/* The kernel's PMUs, as sysfs describes them. Their names are matched in any letter case. */
#ifndef HOTLINE_EVENT_PMU_H
#define HOTLINE_EVENT_PMU_H

#include "event/encoding.h"

#include <sched.h>

#define HOTLINE_MAX_CORE_PMUS 8

/* Tests point this at a tree of their own. */
extern const char *hotline_pmu_directory;

struct hotline_pmu {
    char name[HOTLINE_PMU_NAME_BYTES];
    uint32_t type;
    bool is_core;   /* it counts what the processor's cores do */
    cpu_set_t cpus; /* all, unless it serves one kind of core */
};

struct hotline_core_pmus {
    uint32_t count; /* 0 without hardware counters, and above 1 on a hybrid processor */
    struct hotline_pmu items[HOTLINE_MAX_CORE_PMUS]; /* in the order of their types */
};

/* The kernel's are read once. */
void hotline_core_pmus(struct hotline_core_pmus *cores);

/* False if sysfs is not mounted, since nothing is known then. */
bool hotline_lacks_counters(void);

bool hotline_pmu_find(const char *name, struct hotline_pmu *pmu);
bool hotline_pmu_has_event(const struct hotline_pmu *pmu, const char *name);

/* A file in the PMU's folder "caps", such as "pmu_name". */
bool hotline_pmu_capability(const struct hotline_pmu *pmu, const char *name, char *text,
                            size_t size_bytes);

/* Sets the type and the configs from terms such as "event=0x3c:edge" or "mem-loads:ldlat=30". */
bool hotline_pmu_encode(const struct hotline_pmu *pmu, const char *terms,
                        struct perf_event_attr *attr, struct hotline_error *error);

#endif
