/* The NUMA nodes that have processors, numbered from 0 without gaps: programs use the number as an
 * index. A kernel without NUMA has one node. Any thread may ask. */
#ifndef HOTLINE_PAPI_SYSTEM_NUMA_H
#define HOTLINE_PAPI_SYSTEM_NUMA_H

int papi_numa_node_count(void);

/* Each returns -1 if there is no such processor or node. */
int papi_numa_node_of(int cpu);
int papi_numa_cpu_count(int node);
int papi_numa_memory_mib(int node);

#endif
