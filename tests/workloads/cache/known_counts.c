/* Usage: known_counts KIND MIB PERCENT. Runs one kind of access over so much data, for PERCENT of
 * about a second. The data is far larger than a cache and is visited in no order that keeps it
 * there, so every marked access misses. Prints each marker with its event and its true count. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) static uint64_t
#define LOADS "llc-load-misses"
#define STORES "llc-store-misses"
#define TREE_NODES 31
#define FANOUT 6

struct node {
    struct node *links[FANOUT];
    uint64_t key, value;
};

struct wide_node {
    struct wide_node *next;
    char other[112];
    uint64_t weight;
};

static struct node *nodes;
static uint64_t node_count; /* a power of two */

static void tell(const char *marker, const char *event, uint64_t count)
{
    printf("%s %s %lu\n", marker, event, (unsigned long)count);
}

static inline uint64_t mix(uint64_t x)
{
    x *= UINT64_C(0x9e3779b97f4a7c15);
    return (x ^ x >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 24;
}

/* A permutation of the numbers below `count`. */
static inline uint64_t scatter(uint64_t x, uint64_t count)
{
    x = x * 0x2545f491 & (count - 1);
    return (x ^ x >> 11) * 0x9e3779b1 & (count - 1);
}

static struct node *node_at(uint64_t number)
{
    return &nodes[scatter(number, node_count)];
}

static void link_ring(void)
{
    for (uint64_t i = 0; i < node_count; i++)
        node_at(i)->links[0] = node_at(i + 1);
}

KERNEL chase(uint64_t count)
{
    link_ring();
    const struct node *node = nodes;
    for (uint64_t i = 0; i < count; i++)
        node = node->links[0]; /* PLANTED chase */
    tell("chase", LOADS, count);
    return node->key;
}

KERNEL gather(uint64_t count)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < count; i++)
        sum += nodes[mix(i) & (node_count - 1)].value; /* PLANTED gather */
    tell("gather", LOADS, count);
    return sum;
}

/* Open addressing. Half the keys are there, so the branch after the miss cannot be predicted. */
KERNEL hash(uint64_t count)
{
    for (uint64_t i = 0; i < node_count; i++)
        nodes[i].key = mix(i) & 1;
    volatile uint64_t found = 0;
    for (uint64_t i = 0; i < count; i++) {
        const struct node *slot = &nodes[mix(i) & (node_count - 1)];
        if (slot->key) /* PLANTED hash */
            found += slot->value;
    }
    tell("hash", LOADS, count);
    return found;
}

/* Many small trees, as the top of one large tree would stay in the cache. */
KERNEL tree(uint64_t count)
{
    const uint64_t trees = node_count / (TREE_NODES + 1);
    if (!trees)
        abort();
    for (uint64_t first = 0; first < node_count; first += TREE_NODES + 1)
        for (uint64_t i = 1; i <= TREE_NODES / 2; i++)
            for (uint64_t side = 0; side < 2; side++)
                node_at(first + i)->links[side] = node_at(first + 2 * i + side);
    uint64_t visits = 0;
    for (uint64_t i = 0; i < count; i++) {
        const struct node *node = node_at(i % trees * (TREE_NODES + 1) + 1);
        for (uint64_t path = mix(i); node; path >>= 1, visits++)
            node = node->links[path & 1]; /* PLANTED tree */
    }
    tell("tree", LOADS, visits);
    return visits;
}

KERNEL stride(uint64_t count)
{
    const uint64_t step = 67;
    uint64_t sum = 0, done = 0;
    for (uint64_t first = 0; done < count; first = (first + 29) % step)
        for (uint64_t i = first; i < node_count; i += step, done++)
            sum += nodes[i].value; /* PLANTED stride */
    tell("stride", LOADS, done);
    return sum;
}

KERNEL two_lines(uint64_t count)
{
    struct wide_node *wide = (struct wide_node *)nodes;
    const uint64_t length = node_count / 2;
    for (uint64_t i = 0; i + 1 < length; i++)
        wide[scatter(i, length)].next = &wide[scatter(i + 1, length)];
    uint64_t sum = 0, done = 0;
    for (; done < count; done += length)
        for (const volatile struct wide_node *node = wide; node;) {
            sum += node->weight; /* PLANTED far_field */
            node = node->next;   /* PLANTED near_field */
        }
    tell("far_field", LOADS, done);
    tell("near_field", LOADS, done);
    return sum;
}

KERNEL store(uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        nodes[mix(i) & (node_count - 1)].value = i; /* PLANTED store */
    tell("store", STORES, count);
    return nodes->value;
}

/* The prefetcher hides this one. */
KERNEL scan(uint64_t count)
{
    const volatile uint64_t *words = (const volatile uint64_t *)nodes;
    const uint64_t length = node_count * sizeof *nodes / sizeof *words;
    uint64_t sum = 0;
    for (uint64_t done = 0; done < count; done += length)
        for (uint64_t i = 0; i < length; i++)
            sum = sum * 3 + words[i]; /* PLANTED scan */
    return sum;
}

/* A pass is over before the next burst, so its counter tells nothing. */
KERNEL stream(uint64_t count)
{
    const volatile struct node *all = nodes;
    uint64_t sum = 0, done = 0;
    for (; done < count; done += node_count)
        for (uint64_t i = 0; i < node_count; i++)
            sum += all[i].value; /* PLANTED stream */
    tell("stream", "loads", done);
    return sum;
}

/* The probe was not tuned on the kinds from here on. Keep it so. */

KERNEL chains(uint64_t count)
{
    const uint64_t buckets = node_count / 4;
    for (uint64_t i = 0; i < buckets; i++)
        for (uint64_t link = 0; link <= mix(i) % 3; link++)
            node_at(4 * i + link)->links[0] = node_at(4 * i + link + 1);
    uint64_t visits = 0;
    for (uint64_t i = 0; i < count; i++) {
        const volatile struct node *bucket = node_at(4 * (mix(i) & (buckets - 1)));
        const struct node *node = bucket->links[0]; /* PLANTED bucket */
        for (; node; visits++)
            node = node->links[0]; /* PLANTED chain */
    }
    tell("bucket", LOADS, count);
    tell("chain", LOADS, visits);
    return visits;
}

KERNEL histogram(uint64_t count)
{
    for (uint64_t left = count, state = 1; left; left--) {
        state = state * UINT64_C(6364136223846793005) + 1;
        nodes[state >> 33 & (node_count - 1)].value++; /* PLANTED histogram */
    }
    tell("histogram", LOADS, count);
    return nodes->value;
}

KERNEL column(uint64_t count)
{
    const uint64_t step = 5;
    uint64_t sum = 0, done = 0;
    while (done < count)
        for (uint64_t i = 0; i < node_count; i += step, done++)
            sum += nodes[i].value; /* PLANTED column */
    tell("column", LOADS, done);
    return sum;
}

KERNEL look_up(uint64_t key)
{
    for (int round = 0; round < 6; round++)
        key = mix(key + 1);
    const volatile struct node *node = &nodes[key & (node_count - 1)];
    return node->value; /* PLANTED calls */
}

KERNEL calls(uint64_t count)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < count; i++)
        sum += look_up(i);
    tell("calls", LOADS, count);
    return sum;
}

KERNEL two_chases(uint64_t count)
{
    link_ring();
    const struct node *first = node_at(0), *second = node_at(node_count / 2);
    for (uint64_t i = 0; i < count; i++) {
        first = first->links[0];   /* PLANTED first_chase */
        second = second->links[0]; /* PLANTED second_chase */
    }
    tell("first_chase", LOADS, count);
    tell("second_chase", LOADS, count);
    return first->key + second->key;
}

KERNEL copy(uint64_t count)
{
    volatile struct node *all = nodes;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t value = all[mix(i) & (node_count - 1)].value; /* PLANTED copy_from */
        all[mix(~i) & (node_count - 1)].key = value;                 /* PLANTED copy_to */
    }
    tell("copy_from", LOADS, count);
    tell("copy_to", STORES, count);
    return all->key;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint64_t (*run)(uint64_t count);
        uint64_t millions;
    } kinds[] = {
        {"chase", chase, 7},   {"gather", gather, 100},       {"hash", hash, 30},
        {"tree", tree, 4},     {"stride", stride, 100},       {"two_lines", two_lines, 7},
        {"store", store, 100}, {"scan", scan, 1000},          {"stream", stream, 400},
        {"chains", chains, 5}, {"histogram", histogram, 80},  {"column", column, 200},
        {"calls", calls, 25},  {"two_chases", two_chases, 7}, {"copy", copy, 40},
    };
    if (argc != 4)
        return 2;
    const size_t bytes = strtoul(argv[2], NULL, 10) << 20;
    node_count = bytes / sizeof *nodes;
    if (!(nodes = aligned_alloc(sizeof(struct wide_node), bytes)))
        return 2;
    for (volatile struct node *node = nodes; node < nodes + node_count; node++)
        *node = (struct node){0};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (!strcmp(argv[1], kinds[i].name))
            return kinds[i].run(kinds[i].millions * 10000 * strtoul(argv[3], NULL, 10)) == 12345;
    return 2;
}
