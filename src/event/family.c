#include "event/family.h"

#include "base/array.h"
#include "base/descriptor.h"
#include "event/pfm.h"
#include "event/pmu.h"
#include "event/text.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FACT_BYTES 64
#define EVENT_CODE_MASK 0xff

#define INTEL(name)                                               \
    {                                                             \
        name, &hotline_intel_processor, .taken_branches = "r20c4" \
    }
#define HYBRID(name) name, &hotline_hybrid_processor, "cpu_core/event=0xc4,umask=0x20/"

static const struct hotline_core_family families[] = {
    INTEL("haswell"),
    INTEL("broadwell"),
    INTEL("skylake"),
    INTEL("icelake"),
    INTEL("sapphire_rapids"), /* Emerald Rapids too */
    INTEL("granite_rapids"),
    {HYBRID("alderlake_hybrid"), 0xc0c4, {0, 0x84d1, 0x80d1}},
    {HYBRID("meteorlake_hybrid"), 0, {0x40d1, 0x80d1, 0x02d4}},
    {HYBRID("lunarlake_hybrid"), 0, {0}},
    {"AuthenticAMD 23", &hotline_zen1_processor, .taken_branches = "rc4"},
    /* libpfm4 knows every Zen 3, which is of family 25 too. */
    {"AuthenticAMD 25", &hotline_zen4_processor, .taken_branches = "rc4"},
    {"AuthenticAMD 26", &hotline_zen4_processor, .taken_branches = "rc4"},
};

/* Appends the first processor's value. */
static void append_cpuinfo(const char *key, char fact[FACT_BYTES])
{
    FILE *file = hotline_open_to_read("/proc/cpuinfo");
    if (!file)
        return;
    for (char line[256]; fgets(line, sizeof line, file) && line[0] != '\n';) {
        char *value = line;
        if (strcmp(hotline_event_trim(strsep(&value, ":")), key) == 0 && value) {
            hotline_event_append(fact, FACT_BYTES, "%s%s", *fact ? " " : "",
                                 hotline_event_trim(value));
            break;
        }
    }
    fclose(file);
}

/* Only Intel's driver gives one. */
static bool read_pmu_name(char name[FACT_BYTES])
{
    struct hotline_core_pmus cores;
    hotline_core_pmus(&cores);
    return cores.count && hotline_pmu_capability(&cores.items[0], "pmu_name", name, FACT_BYTES);
}

const struct hotline_core_family *hotline_family_here(void)
{
    struct hotline_pmu pmu;
    char id[FACT_BYTES] = "";
    if (!read_pmu_name(id) && hotline_pmu_find("cpu", &pmu)) {
        append_cpuinfo("vendor_id", id);
        append_cpuinfo("cpu family", id);
    }
    for (size_t i = 0; i < HOTLINE_COUNT_OF(families); i++)
        if (strcmp(families[i].id, id) == 0)
            return &families[i];
    return NULL;
}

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
    const struct hotline_core_family *family = hotline_family_here();
    if (family)
        here = family->processor;
    else if (cores.count && strncmp(cores.items[0].name, "armv", strlen("armv")) == 0)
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

bool hotline_precision_is_pebs(void)
{
    char name[FACT_BYTES];
    return read_pmu_name(name);
}

/* Before Ice Lake, the codes that the kernel uses for all branches and mispredictions lack it. */
static bool has_precise_generic_branches(const char *pmu_name)
{
    static const char *const older[] = {"nehalem", "westmere",  "sandybridge", "ivybridge",
                                        "haswell", "broadwell", "skylake"};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(older); i++)
        if (strcmp(older[i], pmu_name) == 0)
            return false;
    return true;
}

bool hotline_event_can_be_precise(const struct hotline_event *event)
{
    /* The events that are counted as an instruction retires: instructions, operations, branches,
     * front-end stalls, and loads and stores. The driver turns cycles (0x3c) into one of them. */
    static const uint8_t at_retirement[] = {0x3c, 0xc0, 0xc2, 0xc4, 0xc5, 0xc6,
                                            0xcd, 0xd0, 0xd1, 0xd2, 0xd3, 0xd4};
    char name[FACT_BYTES];
    if (!read_pmu_name(name))
        return true;
    const uint64_t config = event->attr.config & PERF_HW_EVENT_MASK;
    if (event->attr.type == PERF_TYPE_HW_CACHE) /* all loads, or all stores */
        return config == PERF_COUNT_HW_CACHE_L1D ||
               config == (PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_OP_WRITE << 8);
    if (event->attr.type != PERF_TYPE_HARDWARE)
        return memchr(at_retirement, (int)(config & EVENT_CODE_MASK), sizeof at_retirement) != NULL;
    if (config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS || config == PERF_COUNT_HW_BRANCH_MISSES)
        return has_precise_generic_branches(name);
    return config == PERF_COUNT_HW_CPU_CYCLES || config == PERF_COUNT_HW_INSTRUCTIONS;
}

bool hotline_cores_are_arms_own(void)
{
    char implementer[FACT_BYTES] = "";
    append_cpuinfo("CPU implementer", implementer);
    return strcmp(implementer, "0x41") == 0;
}
