/* Usage: levels chase|gather KIB MILLISECONDS. Reads so much data in no order for so much CPU time,
 * and prints the nanoseconds that a load took. The size decides which level serves the loads. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline)) static uint64_t
#define ROUND_LOADS 1000000

struct node {
    struct node *next;
    uint64_t values[7];
};

static struct node *nodes;
static uint64_t node_count;

static inline uint64_t pick(uint64_t seed, uint64_t limit)
{
    seed *= UINT64_C(0x9e3779b97f4a7c15);
    return ((seed ^ seed >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32) * limit >> 32;
}

/* Sattolo's shuffle, which gives one ring. */
static void link_ring(void)
{
    for (uint64_t i = node_count - 1; i; i--) {
        struct node *other = &nodes[pick(i, i)], *next = other->next;
        other->next = nodes[i].next;
        nodes[i].next = next;
    }
}

KERNEL chase(uint64_t first)
{
    static const struct node *last;
    const struct node *node = first ? last : nodes;
    for (uint64_t i = first; i < first + ROUND_LOADS; i++)
        node = node->next; /* PLANTED chase */
    last = node;
    return node->values[0];
}

KERNEL gather(uint64_t first)
{
    uint64_t sum = 0;
    for (uint64_t i = first; i < first + ROUND_LOADS; i++)
        sum += nodes[pick(i, node_count)].values[0]; /* PLANTED gather */
    return sum;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    node_count = (strtoul(argv[2], NULL, 10) << 10) / sizeof *nodes;
    if (!node_count || !(nodes = aligned_alloc(sizeof *nodes, node_count * sizeof *nodes)))
        return 2;
    for (uint64_t i = 0; i < node_count; i++)
        nodes[i] = (struct node){.next = &nodes[i]};
    uint64_t (*const run)(uint64_t) = strcmp(argv[1], "chase") ? gather : chase;
    if (run == chase)
        link_ring();
    const clock_t start = clock(), length = strtol(argv[3], NULL, 10) * (CLOCKS_PER_SEC / 1000);
    uint64_t loads = 0, sum = 0;
    for (; clock() - start < length; loads += ROUND_LOADS)
        sum += run(loads);
    printf("%.2f ns a load\n", 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / (double)loads);
    return sum != 0;
}
