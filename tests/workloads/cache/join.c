/* A pointer chase whose load is followed by a join of two paths, where its samples fall. */
#include <stdint.h>
#include <stdlib.h>

#define NODES (UINT64_C(1) << 21)

struct node {
    _Alignas(64) struct node *next;
};

static struct node nodes[NODES];

int main(void)
{
    for (uint64_t i = 0; i < NODES; i++)
        nodes[i].next = &nodes[(i * UINT64_C(6364136223846793005) + 1) % NODES];
    const struct node *node = nodes;
    for (uint64_t i = 0; i < NODES; i++)
        __asm__ volatile("test %1, %1; jz 1f; mov (%0), %0; 1: nop"
                         : "+r"(node)
                         : "r"(i)
                         : "cc", "memory");
    return node ? EXIT_SUCCESS : EXIT_FAILURE;
}
