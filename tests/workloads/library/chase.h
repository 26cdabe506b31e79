/* A list in random order, in which nearly every step misses all caches, and a loop with no miss. */
#ifndef HOTLINE_TESTS_CHASE_H
#define HOTLINE_TESTS_CHASE_H

#include "../record/workload.h"

#include <stdint.h>
#include <sys/mman.h>

#define NODES ((uint64_t)1 << 22)
#define STEPS 2000000

struct node {
    _Alignas(64) const struct node *next;
};

/* One to one, so a prefetcher cannot follow, and the list is a single ring. */
static inline uint64_t scatter(uint64_t number)
{
    number = number * 0x9e3779b97f4a7c15 % NODES;
    number ^= number >> 11;
    return number * 0xbf58476d1ce4e5b9 % NODES;
}

static inline const struct node *make_list(void)
{
    struct node *nodes = mmap(NULL, NODES * sizeof *nodes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    CHECK(nodes != MAP_FAILED);
    for (uint64_t i = 0; i < NODES; i++)
        nodes[scatter(i)].next = &nodes[scatter(i + 1)];
    return nodes;
}

DISTINCT static const struct node *chase(const struct node *node)
{
    for (long i = 0; i < STEPS; i++)
        node = node->next; /* the missing line */
    return node;
}

HOT_FUNCTION(hot_without_misses)

#endif
