/* PAPI's list of devices. It holds the processors, one device to a socket. */
#include "papi/system/devices.h"

#include "papi/component.h"
#include "papi/library.h"
#include "papi/system/numa.h"

#include <papi.h>
#include <stdbool.h>
#include <stddef.h>

PAPI_component_info_t papi_devices_component = {
    .name = "sysdetect",
    .short_name = "sysdetect",
    .description = "The processors, their caches and NUMA nodes",
    .version = PACKAGE_VERSION,
    .CmpIdx = PAPI_DEVICES_COMPONENT,
    .initialized = true,
};

/* Its address is the handle. */
static char processors;

int PAPI_enum_dev_type(int filter, void **handle)
{
    static _Thread_local bool listed;
    if (!handle)
        return papi_result(PAPI_EINVAL);
    if (papi_devices_component.disabled)
        return papi_result(PAPI_ECMP_DISABLED);
    listed = filter == PAPI_DEV_TYPE_ENUM__FIRST || (!listed && (filter & PAPI_DEV_TYPE_ENUM__CPU));
    if (!listed)
        return PAPI_EINVAL; /* the end of the list, after which it starts again */
    *handle = &processors;
    return PAPI_OK;
}

static int give_int(void *value, int number)
{
    *(int *)value = number;
    return PAPI_OK;
}

static int give_text(void *value, const char *text)
{
    *(const char **)value = text;
    return PAPI_OK;
}

int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value)
{
    if (handle != &processors || !value)
        return papi_result(PAPI_EINVAL);
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    switch (attribute) {
    case PAPI_DEV_TYPE_ATTR__INT_PAPI_ID:
        return give_int(value, PAPI_DEV_TYPE_ID__CPU);
    case PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID:
        return give_int(value, hardware->vendor);
    case PAPI_DEV_TYPE_ATTR__CHAR_NAME:
        return give_text(value, hardware->vendor_string);
    case PAPI_DEV_TYPE_ATTR__INT_COUNT:
        return give_int(value, hardware->sockets);
    case PAPI_DEV_TYPE_ATTR__CHAR_STATUS:
        return give_text(value, "Device Initialized");
    }
    return papi_result(PAPI_ENOSUPP);
}

/* The cache attributes run through these four caches for each of four properties in turn. */
static int cache_attribute(const PAPI_mh_info_t *hierarchy, int index)
{
    enum {
        CACHES = 4
    };
    static const struct {
        int level, type;
    } caches[CACHES] = {{0, PAPI_MH_TYPE_INST},
                        {0, PAPI_MH_TYPE_DATA},
                        {1, PAPI_MH_TYPE_UNIFIED},
                        {2, PAPI_MH_TYPE_UNIFIED}};
    for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
        PAPI_mh_cache_info_t cache = hierarchy->level[caches[index % CACHES].level].cache[i];
        const int properties[] = {cache.size, cache.line_size, cache.num_lines,
                                  cache.associativity};
        if (cache.type == caches[index % CACHES].type)
            return properties[index / CACHES];
    }
    return 0;
}

static int give_if_found(void *value, int number)
{
    return number < 0 ? papi_result(PAPI_EINVAL) : give_int(value, number);
}

int PAPI_get_dev_attr(void *handle, int device, PAPI_dev_attr_e attribute, void *value)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    if (handle != &processors || !value || device < 0)
        return papi_result(PAPI_EINVAL);
    /* For these three, `device` is a logical processor or a node. */
    if (attribute == PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY)
        return give_if_found(value, papi_numa_node_of(device));
    if (attribute == PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA)
        return give_if_found(value, papi_numa_cpu_count(device));
    if (attribute == PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE)
        return give_if_found(value, papi_numa_memory_mib(device));
    if (device >= hardware->sockets)
        return papi_result(PAPI_EINVAL);
    switch (attribute) {
    case PAPI_DEV_ATTR__CPU_CHAR_NAME:
        return give_text(value, hardware->model_string);
    case PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE ... PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_ASSOC:
        return give_int(value,
                        cache_attribute(&hardware->mem_hierarchy,
                                        (int)attribute - PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE));
    case PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT:
        return give_int(value, hardware->sockets);
    case PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT:
        return give_int(value, hardware->nnodes);
    case PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT:
        return give_int(value, hardware->cores);
    case PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT:
        return give_int(value, hardware->totalcpus);
    case PAPI_DEV_ATTR__CPU_UINT_FAMILY:
        return give_int(value, hardware->cpuid_family);
    case PAPI_DEV_ATTR__CPU_UINT_MODEL:
        return give_int(value, hardware->cpuid_model);
    case PAPI_DEV_ATTR__CPU_UINT_STEPPING:
        return give_int(value, hardware->cpuid_stepping);
    default:
        return papi_result(PAPI_ENOSUPP);
    }
}
