/* What programs may ask about the components. */
#include "papi/component_info.h"

#include "event/catalog.h"
#include "event/open.h"
#include "event/pfm.h"
#include "event/presets.h"
#include "event/probed.h"
#include "overflow/trigger.h"
#include "papi/component.h"
#include "papi/event_codes.h"
#include "papi/sets.h"
#include "papi/system/devices.h"
#include "papi/versions.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static PAPI_component_info_t info = {
    .name = "perf_event",
    .short_name = "perf",
    .description = "Linux perf_event counters, through Hotline",
    .version = PACKAGE_VERSION,
    .CmpIdx = PAPI_THE_COMPONENT,
    .num_mpx_cntrs = PAPI_SET_MAX_COUNTERS,
    .default_domain = PAPI_DOM_USER,
    .available_domains = PAPI_DOMAINS,
    .default_granularity = PAPI_GRN_THR,
    .available_granularities = PAPI_GRN_THR | PAPI_GRN_SYS,
    .hardware_intr_sig = HOTLINE_SAMPLE_SIGNAL,
    .initialized = true,
    .hardware_intr = true,
    .kernel_profile = true,
    .kernel_multiplex = true,
    .fast_real_timer = true,
    .attach = true,
    /* Not needed, but PAPI says so, and programs rely on it to hold their target until the start.
     */
    .attach_must_ptrace = true,
    .cntr_umasks = true,
    .cpu = true,
    .inherit = true,
};

/* For a model that libpfm4 does not know. No supported processor has fewer. */
#define FEWEST_COUNTERS 4

static bool can_use_hardware_counters(void)
{
    struct hotline_event cycles;
    return hotline_event_parse("cycles", &cycles, NULL) && hotline_event_probe(&cycles, NULL);
}

static void describe_machine(void)
{
    size_t names = 0;
    hotline_pfm_initialize();
    for (int pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX && names < PAPI_PMU_MAX - 1; pmu++) {
        pfm_pmu_info_t found;
        if (!hotline_pfm_present((pfm_pmu_t)pmu, &found))
            continue;
        info.pmu_names[names++] = (char *)found.name;
        if (found.type == PFM_PMU_TYPE_CORE &&
            found.num_cntrs + found.num_fixed_cntrs > info.num_cntrs)
            info.num_cntrs = found.num_cntrs + found.num_fixed_cntrs;
    }
    if (!info.num_cntrs)
        info.num_cntrs = FEWEST_COUNTERS;
    for (int i = hotline_catalog_first(); i != HOTLINE_CATALOG_END; i = hotline_catalog_next(i))
        info.num_native_events++;
    info.num_native_events += HOTLINE_PROBED_KINDS;
    for (size_t i = 0; i < HOTLINE_PRESET_COUNT; i++)
        info.num_preset_events += papi_event_probe((int)hotline_presets[i].code) == PAPI_OK;
    /* Programs give up when they have fewer counters than presets to count. Without hardware, the
     * presets that open are the user's own, and all of them fit in a set. */
    if (!can_use_hardware_counters())
        info.num_cntrs = info.num_preset_events;
}

static PAPI_component_info_t *const components[PAPI_COMPONENT_COUNT] = {
    [PAPI_THE_COMPONENT] = &info,
    [PAPI_DEVICES_COMPONENT] = &papi_devices_component,
};

const PAPI_component_info_t *papi_describe_component(int component)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (component != PAPI_THE_COMPONENT)
        return component == PAPI_DEVICES_COMPONENT ? &papi_devices_component : NULL;
    pthread_once(&once, describe_machine);
    info.default_domain = papi_defaults.domain;
    info.default_granularity = papi_defaults.granularity;
    return &info;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    const PAPI_component_info_t *found = papi_describe_component(component);
    return found ? papi_version_export_component(found) : NULL;
}

int PAPI_num_components(void)
{
    return PAPI_COMPONENT_COUNT;
}

int PAPI_get_component_index(const char *name)
{
    if (!name)
        return papi_result(PAPI_EINVAL);
    for (int component = 0; component < PAPI_COMPONENT_COUNT; component++)
        if (strcmp(name, components[component]->name) == 0)
            return component;
    return papi_result(PAPI_ENOCMP);
}

int PAPI_disable_component(int component)
{
    if (papi_is_ready)
        return papi_result(PAPI_ENOINIT); /* PAPI's code for "too late" */
    if (component < 0 || component >= PAPI_COMPONENT_COUNT)
        return papi_result(PAPI_ENOCMP);
    papi_component_is_disabled |= component == PAPI_THE_COMPONENT;
    PAPI_component_info_t *chosen = components[component];
    chosen->disabled = PAPI_ECMP_DISABLED;
    snprintf(chosen->disabled_reason, sizeof chosen->disabled_reason, "The program disabled it");
    return PAPI_OK;
}

int PAPI_disable_component_by_name(const char *name)
{
    const int component = PAPI_get_component_index(name);
    return component < 0 ? component : PAPI_disable_component(component);
}
