#include "papi/system/numa.h"

#include "base/array.h"
#include "papi/system/kernel_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NODES "/sys/devices/system/node/"

enum {
    KIB = 1024
};

/* Empty without NUMA. */
static struct papi_kernel_value node_ids(void)
{
    return papi_kernel_line(NODES "has_cpu");
}

int papi_numa_node_count(void)
{
    const int count = papi_list_size(node_ids().text);
    return HOTLINE_MAX(count, 1);
}

int papi_numa_node_of(int cpu)
{
    const struct papi_kernel_value ids = node_ids();
    if (!*ids.text)
        return cpu < sysconf(_SC_NPROCESSORS_CONF) ? 0 : -1;
    for (int node = 0, id; (id = papi_list_member(ids.text, node)) >= 0; node++) {
        char path[sizeof NODES "node-2147483648/cpu-2147483648"];
        snprintf(path, sizeof path, NODES "node%d/cpu%d", id, cpu);
        if (access(path, F_OK) == 0)
            return node;
    }
    return -1;
}

int papi_numa_cpu_count(int node)
{
    const int id = papi_list_member(node_ids().text, node);
    if (id < 0)
        return node == 0 ? (int)sysconf(_SC_NPROCESSORS_ONLN) : -1;
    return papi_list_size(papi_kernel_line(NODES "node%d/cpulist", id).text);
}

int papi_numa_memory_mib(int node)
{
    const int id = papi_list_member(node_ids().text, node);
    if (id < 0)
        return node == 0 ? (int)(sysconf(_SC_PHYS_PAGES) * (getpagesize() / KIB) / KIB) : -1;
    const struct papi_kernel_value first_line = papi_kernel_line(NODES "node%d/meminfo", id);
    const char *total = strstr(first_line.text, "MemTotal:");
    return total ? (int)(strtoll(total + strlen("MemTotal:"), NULL, 10) / KIB) : -1;
}
