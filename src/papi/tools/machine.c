/* papi_component_avail, papi_hardware_avail and papi_version. */
#include "papi/tools/tools.h"

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

#define KIB 1024

int papi_tool_version(const struct papi_tool_options *options)
{
    (void)options;
    const int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL);
    printf("PAPI Version: %d.%d.%d.%d\n", PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
           PAPI_VERSION_REVISION(version), PAPI_VERSION_INCREMENT(version));
    return EXIT_SUCCESS;
}

int papi_tool_components(const struct papi_tool_options *options)
{
    papi_tool_version(options);
    puts("\nActive components:");
    for (int i = 0; i < PAPI_num_components(); i++) {
        const PAPI_component_info_t *info = PAPI_get_component_info(i);
        printf("Name:   %-23s %s\n", info->name, info->description);
        printf("%32sNative: %d, Preset: %d, Counters: %d\n", "", info->num_native_events,
               info->num_preset_events, info->num_cntrs);
    }
    return EXIT_SUCCESS;
}

static void print_caches(const PAPI_mh_info_t *hierarchy)
{
    for (int level = 0; level < hierarchy->levels; level++) {
        for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
            const PAPI_mh_cache_info_t *cache = &hierarchy->level[level].cache[i];
            const int type = PAPI_MH_CACHE_TYPE(cache->type);
            if (type == PAPI_MH_TYPE_EMPTY)
                continue;
            printf("L%d%-19s: %d KiB, lines of %d bytes, %d ways\n", level + 1,
                   type == PAPI_MH_TYPE_INST   ? "i cache"
                   : type == PAPI_MH_TYPE_DATA ? "d cache"
                                               : " cache",
                   cache->size / KIB, cache->line_size, cache->associativity);
        }
    }
}

static void print_nodes(int count)
{
    void *handle;
    if (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__FIRST, &handle) != PAPI_OK)
        return;
    for (int node = 0; node < count; node++) {
        unsigned cpus, mib;
        if (!PAPI_get_dev_attr(handle, node, PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA, &cpus) &&
            !PAPI_get_dev_attr(handle, node, PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE, &mib))
            printf("NUMA node %-11d: %u logical processors, %u MiB\n", node, cpus, mib);
    }
}

int papi_tool_hardware(const struct papi_tool_options *options)
{
    (void)options;
    const PAPI_hw_info_t *info = PAPI_get_hardware_info();
    printf("Vendor               : %s\n", info->vendor_string);
    printf("Name                 : %s\n", info->model_string);
    printf("Family/Model/Stepping: %d/%d/%d\n", info->cpuid_family, info->cpuid_model,
           info->cpuid_stepping);
    printf("Sockets              : %d\n", info->sockets);
    printf("Cores per socket     : %d\n", info->cores);
    printf("SMT threads per core : %d\n", info->threads);
    if (info->virtualized)
        printf("Hypervisor           : %s\n", info->virtual_vendor_string);
    print_caches(&info->mem_hierarchy);
    print_nodes(info->nnodes);
    return EXIT_SUCCESS;
}
