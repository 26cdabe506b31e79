/* The processor, as the kernel describes it. The first processor stands for all. */
#include "base/array.h"
#include "papi/system/kernel_text.h"
#include "papi/system/numa.h"
#include "papi/system/timers.h"

#include <errno.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#define FIRST_CPU "/sys/devices/system/cpu/cpu0/"

enum {
    KHZ_PER_MHZ = 1000,
    KIB = 1024
};

static PAPI_hw_info_t hardware;

static int as_int(const char *text)
{
    return (int)strtol(text, NULL, 0);
}

static int x86_vendor(const char *name)
{
    if (!strcmp(name, "GenuineIntel"))
        return PAPI_VENDOR_INTEL;
    return !strcmp(name, "AuthenticAMD") ? PAPI_VENDOR_AMD : PAPI_VENDOR_UNKNOWN;
}

/* The keys are those of x86, then of Arm. */
static void take_cpuinfo_field(const char *key, const char *value, void *argument)
{
    PAPI_hw_info_t *info = argument;
    if (!strcmp(key, "vendor_id")) {
        info->vendor = x86_vendor(value);
        snprintf(info->vendor_string, sizeof info->vendor_string, "%s", value);
    } else if (!strcmp(key, "CPU implementer")) {
        info->vendor = as_int(value);
        snprintf(info->vendor_string, sizeof info->vendor_string, "Arm implementer %s", value);
    } else if (!strcmp(key, "model name")) {
        snprintf(info->model_string, sizeof info->model_string, "%s", value);
    } else if (!strcmp(key, "cpu family") || !strcmp(key, "CPU architecture")) {
        info->cpuid_family = as_int(value);
    } else if (!strcmp(key, "model") || !strcmp(key, "CPU part")) {
        info->model = info->cpuid_model = as_int(value);
    } else if (!strcmp(key, "stepping") || !strcmp(key, "CPU revision")) {
        info->cpuid_stepping = as_int(value);
        info->revision = (float)info->cpuid_stepping;
    } else if (!strcmp(key, "cpu MHz")) {
        info->cpu_max_mhz = info->cpu_min_mhz = as_int(value);
    }
}

/* Where there is no frequency scaling, the present rate from cpuinfo stays. */
static void describe_clock(PAPI_hw_info_t *info)
{
    int max_khz = as_int(papi_kernel_line(FIRST_CPU "cpufreq/cpuinfo_max_freq").text);
    int min_khz = as_int(papi_kernel_line(FIRST_CPU "cpufreq/cpuinfo_min_freq").text);
    if (max_khz > 0) {
        info->cpu_max_mhz = max_khz / KHZ_PER_MHZ;
        info->cpu_min_mhz = min_khz / KHZ_PER_MHZ;
    }
    info->clock_mhz = info->cpu_max_mhz;
    info->mhz = (float)info->cpu_max_mhz;
}

static void describe_topology(PAPI_hw_info_t *info)
{
    int in_socket = papi_list_size(papi_kernel_line(FIRST_CPU "topology/core_siblings_list").text);
    info->totalcpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    info->threads =
        papi_list_size(papi_kernel_line(FIRST_CPU "topology/thread_siblings_list").text);
    if (info->threads > 0 && in_socket > 0) {
        info->cores = in_socket / info->threads;
        info->sockets = (info->totalcpus + in_socket - 1) / in_socket;
    }
    info->nnodes = papi_numa_node_count();
    info->ncpu = info->totalcpus / info->nnodes;
}

static struct papi_kernel_value cache_property(int cache, const char *name)
{
    return papi_kernel_line(FIRST_CPU "cache/index%d/%s", cache, name);
}

static PAPI_mh_cache_info_t describe_cache(int cache)
{
    struct papi_kernel_value type = cache_property(cache, "type");
    PAPI_mh_cache_info_t info = {
        .type = !strcmp(type.text, "Data")          ? PAPI_MH_TYPE_DATA
                : !strcmp(type.text, "Instruction") ? PAPI_MH_TYPE_INST
                                                    : PAPI_MH_TYPE_UNIFIED,
        .size = as_int(cache_property(cache, "size").text) * KIB,
        .line_size = as_int(cache_property(cache, "coherency_line_size").text),
        .associativity = as_int(cache_property(cache, "ways_of_associativity").text),
    };
    if (info.line_size > 0)
        info.num_lines = info.size / info.line_size;
    return info;
}

static void describe_caches(PAPI_mh_info_t *hierarchy)
{
    int used[PAPI_MAX_MEM_HIERARCHY_LEVELS] = {0};
    for (int cache = 0, level; (level = as_int(cache_property(cache, "level").text)) > 0; cache++) {
        if (level > PAPI_MAX_MEM_HIERARCHY_LEVELS || used[level - 1] == PAPI_MH_MAX_LEVELS)
            continue;
        hierarchy->level[level - 1].cache[used[level - 1]++] = describe_cache(cache);
        hierarchy->levels = HOTLINE_MAX(hierarchy->levels, level);
    }
}

static void describe_hypervisor(__attribute__((unused)) PAPI_hw_info_t *info)
{
#if defined(__x86_64__) || defined(__i386__)
    const unsigned hypervisor_present = 1U << 31, hypervisor_leaf = 0x40000000;
    unsigned eax, ebx, ecx, edx;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & hypervisor_present))
        return;
    unsigned name[3];
    __cpuid(hypervisor_leaf, eax, name[0], name[1], name[2]);
    memcpy(info->virtual_vendor_string, name, sizeof name);
    info->virtualized = 1;
#endif
}

static void describe_hardware(void)
{
    int saved_errno = errno;
    papi_kernel_fields("/proc/cpuinfo", take_cpuinfo_field, &hardware);
    describe_clock(&hardware);
    describe_topology(&hardware);
    describe_caches(&hardware.mem_hierarchy);
    describe_hypervisor(&hardware);
    errno = saved_errno;
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_hardware);
    return &hardware;
}

/* The cycle timers need the clock rate, and their first call may come from a signal handler. */
__attribute__((constructor)) static void describe_at_load(void)
{
    papi_clock_rate_mhz = PAPI_get_hardware_info()->cpu_max_mhz;
}
