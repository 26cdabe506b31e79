#include "event/software.h"

#include <linux/perf_event.h>

const struct hotline_software_event hotline_software_events[] = {
    {"task-clock", PERF_COUNT_SW_TASK_CLOCK, HOTLINE_UNIT_NS, false},
    {"cpu-clock", PERF_COUNT_SW_CPU_CLOCK, HOTLINE_UNIT_NS, false},
    {"page-faults", PERF_COUNT_SW_PAGE_FAULTS, HOTLINE_UNIT_COUNT, false},
    {"minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN, HOTLINE_UNIT_COUNT, false},
    {"major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ, HOTLINE_UNIT_COUNT, false},
    {"context-switches", PERF_COUNT_SW_CONTEXT_SWITCHES, HOTLINE_UNIT_COUNT, true},
    {"cpu-migrations", PERF_COUNT_SW_CPU_MIGRATIONS, HOTLINE_UNIT_COUNT, true},
    {"cgroup-switches", PERF_COUNT_SW_CGROUP_SWITCHES, HOTLINE_UNIT_COUNT, true},
    {0},
};

const struct hotline_software_event *hotline_software_event(uint64_t config)
{
    for (const struct hotline_software_event *event = hotline_software_events; event->name; event++)
        if (event->config == config)
            return event;
    return NULL;
}
