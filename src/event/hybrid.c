#include "event/hybrid.h"

#include "event/native.h"

#include <string.h>

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static bool has_type(const struct hotline_core_pmus *cores, uint32_t type)
{
    for (uint32_t i = 0; i < cores->count; i++)
        if (cores->items[i].type == type)
            return true;
    return false;
}

/* False if this kind of core does not count the event. */
static bool adapt(const struct hotline_event *event, const struct hotline_core_pmus *cores,
                  const struct hotline_pmu *pmu, struct perf_event_attr *attr)
{
    *attr = event->attr;
    if (is_generic(attr)) {
        const uint64_t named_type = attr->config >> PERF_PMU_TYPE_SHIFT;
        attr->config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
        return !named_type || named_type == pmu->type;
    }
    if (event->origin == HOTLINE_ORIGIN_CORE_NAME)
        return hotline_native_encode_on(event, pmu, attr);
    attr->type = pmu->type;
    /* On Arm no PMU has the raw type, and the kinds of core share their event numbers. */
    return event->origin == HOTLINE_ORIGIN_RAW_CODE || event->attr.type == pmu->type ||
           !has_type(cores, event->attr.type);
}

void hotline_event_expand(const struct hotline_event *event, struct hotline_event_parts *parts)
{
    struct hotline_core_pmus cores;
    hotline_core_pmus(&cores);
    memset(parts, 0, sizeof *parts);
    const bool on_cores = is_generic(&event->attr) || event->attr.type == PERF_TYPE_RAW ||
                          has_type(&cores, event->attr.type);
    if (cores.count < 2 || !on_cores) {
        parts->count = 1;
        parts->covers_every_cpu = true;
        parts->items[0].attr = event->attr;
        memset(&parts->items[0].cpus, 0xff, sizeof parts->items[0].cpus);
        return;
    }
    for (uint32_t i = 0; i < cores.count; i++) {
        const struct hotline_pmu *pmu = &cores.items[i];
        struct hotline_event_part *part = &parts->items[parts->count];
        if (adapt(event, &cores, pmu, &part->attr)) {
            memcpy(part->pmu, pmu->name, sizeof part->pmu);
            part->cpus = pmu->cpus;
            parts->count++;
        }
    }
    parts->covers_every_cpu = parts->count == cores.count;
}

const struct hotline_event_part *hotline_event_part_on(const struct hotline_event_parts *parts,
                                                       int cpu)
{
    for (uint32_t i = 0; i < parts->count; i++)
        if (!parts->items[i].pmu[0] || CPU_ISSET((size_t)cpu, &parts->items[i].cpus))
            return &parts->items[i];
    return NULL;
}
