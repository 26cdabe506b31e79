/* Follows a list whose nodes lie in random order, one to a cache line. */
#include "planted.h"

struct node {
    _Alignas(LINE_BYTES) const struct node *next;
};

/* Sattolo's shuffle leaves one cycle through all the nodes. */
static SEPARATE void link_randomly(struct node *nodes, size_t count)
{
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++)
        nodes[i].next = &nodes[i];
    for (size_t i = count; i-- > 1;) {
        struct node *other = &nodes[next_random(&state) % i];
        const struct node *next = other->next;
        other->next = nodes[i].next;
        nodes[i].next = next;
    }
}

static SEPARATE const struct node *chase(const struct node *node, size_t steps)
{
    for (size_t i = 0; i < steps; i++)
        node = node->next; /* PLANTED */
    return node;
}

int main(int argc, char **argv)
{
    const size_t bytes = data_bytes(argc, argv), count = bytes / sizeof(struct node);
    struct node *nodes = allocate(bytes);
    link_randomly(nodes, count);
    const uint64_t last = (uint64_t)(chase(nodes, count * PASSES) - nodes);
    free(nodes);
    return finish(last, bytes);
}
