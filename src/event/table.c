#include "event/table.h"

#include "base/array.h"
#include "event/pfm.h"
#include "event/pmu.h"
#include "event/suggest.h"
#include "event/sum.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct hotline_processor *with_prefix(const char *prefix)
{
    const struct hotline_processor *const vendors[] = {
        hotline_intel_processors, hotline_amd_processors, hotline_arm_processors};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(vendors); i++)
        for (const struct hotline_processor *processor = vendors[i]; processor->name; processor++)
            if (strcmp(processor->prefix, prefix) == 0)
                return processor;
    return NULL;
}

static const struct hotline_processor *known_to_pfm(void)
{
    const struct hotline_processor *processor = NULL;
    for (int pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX && !processor; pmu++) {
        pfm_pmu_info_t info;
        char prefix[HOTLINE_EVENT_NAME_BYTES];
        if (hotline_pfm_present((pfm_pmu_t)pmu, &info)) {
            snprintf(prefix, sizeof prefix, "%s::", info.name);
            processor = with_prefix(prefix);
        }
    }
    return processor;
}

static const struct hotline_processor *here;

static void identify(void)
{
    struct hotline_core_pmus cores;
    hotline_core_pmus(&cores);
    /* On a hybrid processor libpfm4 describes only one kind of core. */
    here = cores.count > 1 ? NULL : known_to_pfm();
    if (here)
        return;
    if (cores.count && strncmp(cores.items[0].name, "armv", strlen("armv")) == 0)
        here = &hotline_armv8_processor;
    else if (sysconf(_SC_LEVEL3_CACHE_SIZE) > 0)
        here = &hotline_generic_l3_processor;
    else
        here = &hotline_generic_processor;
}

const struct hotline_processor *hotline_processor_here(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
    return here;
}

static const char *sum_in(const struct hotline_definition *layer,
                          const struct hotline_preset *preset)
{
    for (; layer && layer->preset; layer++)
        if (strcmp(layer->preset, preset->name) == 0)
            return layer->sum;
    return NULL;
}

bool hotline_processor_formula(const struct hotline_processor *processor,
                               const struct hotline_preset *preset, const char *modifiers,
                               struct hotline_formula *formula, struct hotline_error *error)
{
    for (size_t i = 0; i <= HOTLINE_MAX_LAYERS; i++) {
        const bool own = i < HOTLINE_MAX_LAYERS;
        const char *sum =
            sum_in(own ? processor->layers[i] : hotline_universal_definitions, preset);
        const char *prefix = own ? processor->prefix : "";
        /* A definition does not apply if this core or this libpfm4 lacks one of its events. */
        if (sum && hotline_sum_parse(sum, prefix, "", formula, NULL))
            return !*modifiers || hotline_sum_parse(sum, prefix, modifiers, formula, error);
    }
    return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                        "%s is not defined for %s, as no event is known to count it; name a "
                        "native event, or define it with HOTLINE_PRESETS=%s=EVENT%s",
                        preset->name, processor->name, preset->name,
                        hotline_name_suggests_cache(preset->name) ? "; " HOTLINE_CACHE_HINT : "");
}
