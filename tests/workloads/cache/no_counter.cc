/* Usage: no_counter KIND MIB PERCENT. As known_counts.c, but no loop has a counter that lasts from
 * one burst to the next, or only an outer one. Each node is one cache line, in a scattered place,
 * and is visited once in a pass. Prints the functions that walk them, with their true misses. */
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <unordered_map>
#include <vector>

#define KERNEL extern "C" __attribute__((noipa, flatten)) uint64_t
#define RECURSIVE extern "C" __attribute__((noipa)) uint64_t

struct alignas(64) Node {
    Node *next, *left, *right;
    uint64_t key;
};

static Node *nodes;
static uint64_t node_count; /* a power of two */
static uint64_t used_nodes;

static uint64_t mix(uint64_t x)
{
    x *= UINT64_C(0x9e3779b97f4a7c15);
    return (x ^ x >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 24;
}

static Node *node_at(uint64_t number)
{
    const uint64_t x = number * 0x2545f491 & (node_count - 1);
    return &nodes[(x ^ x >> 11) * 0x9e3779b1 & (node_count - 1)];
}

/* Scatters the nodes of standard containers, as a long life does. */
template <class T> struct Scattered {
    using value_type = T;
    Scattered() = default;
    template <class U> Scattered(const Scattered<U> &)
    {
    }
    T *allocate(size_t count)
    {
        return static_cast<T *>(count == 1 ? node_at(used_nodes++) : malloc(count * sizeof(T)));
    }
    void deallocate(T *, size_t)
    {
    }
    bool operator==(const Scattered &) const
    {
        return true;
    }
    bool operator!=(const Scattered &) const
    {
        return false;
    }
};

using Pair = std::pair<const uint64_t, uint64_t>;
using Map = std::map<uint64_t, uint64_t, std::less<uint64_t>, Scattered<Pair>>;
using HashMap = std::unordered_map<uint64_t, uint64_t, std::hash<uint64_t>, std::equal_to<uint64_t>,
                                   Scattered<Pair>>;

/* Runs a pass of so many misses until there have been about `wanted`. */
template <class Pass>
static void repeat(const char *functions, uint64_t wanted, uint64_t misses, Pass pass)
{
    uint64_t done = 0;
    for (; done < wanted; done += misses)
        pass();
    printf("%s llc-load-misses %lu\n", functions, static_cast<unsigned long>(done));
}

static Node *link_list(uint64_t first, uint64_t count)
{
    for (uint64_t i = first; i < first + count; i++)
        *node_at(i) = {i + 1 < first + count ? node_at(i + 1) : nullptr, nullptr, nullptr, mix(i)};
    return node_at(first);
}

/* A search tree of the keys from `first`, shaped as if they had come in no order. */
static Node *link_tree(uint64_t first, uint64_t count, bool is_balanced)
{
    if (!count)
        return nullptr;
    const uint64_t below = is_balanced ? count / 2 : mix(first * 31 + count) % count;
    Node *root = node_at(first + below);
    *root = {nullptr, link_tree(first, below, is_balanced),
             link_tree(first + below + 1, count - below - 1, is_balanced), first + below};
    return root;
}

KERNEL walk_list(const Node *node)
{
    while (node->next)
        node = node->next;
    return node->key;
}

static void list(uint64_t wanted)
{
    const Node *head = link_list(0, node_count);
    repeat("walk_list", wanted, node_count, [&] { walk_list(head); });
}

KERNEL walk_lists(const Node *owner)
{
    uint64_t sum = 0;
    for (; owner; owner = owner->left)
        for (const Node *node = owner->next; node; node = node->next)
            sum += node->key;
    return sum;
}

static void lists(uint64_t wanted)
{
    Node *owner = nullptr;
    for (uint64_t first = 0, count; first < node_count; first += count) {
        count = std::min(1 + mix(first) % 6, node_count - first);
        link_list(first, count)->left = owner;
        owner = node_at(first);
    }
    repeat("walk_lists", wanted, node_count, [&] { walk_lists(owner); });
}

RECURSIVE sum_tree(const Node *node)
{
    return node ? sum_tree(node->left) + node->key + sum_tree(node->right) : 0;
}

static void tree(uint64_t wanted)
{
    const Node *root = link_tree(0, node_count, false);
    repeat("sum_tree", wanted, node_count, [&] { sum_tree(root); });
}

static void balanced(uint64_t wanted)
{
    const Node *root = link_tree(0, node_count - 1, true);
    repeat("sum_tree", wanted, node_count - 1, [&] { sum_tree(root); });
}

KERNEL sum_batch(Node *const *batch, uint64_t count)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < count; i++)
        sum += batch[i]->key;
    return sum;
}

/* Independent loads in a short loop, whose caller has no counter in sight. */
static void batches(uint64_t wanted)
{
    const uint64_t length = 4096;
    std::vector<Node *> all(node_count);
    for (uint64_t i = 0; i < node_count; i++)
        all[i] = node_at(i);
    repeat("sum_batch", wanted, node_count, [&] {
        for (uint64_t first = 0; first < node_count; first += length)
            sum_batch(&all[first], length);
    });
}

KERNEL mark_until(uint64_t state, uint64_t last)
{
    do {
        state = (state * UINT64_C(6364136223846793005) + 1) & (node_count - 1);
        node_at(state)->key ^= state;
    } while (state != last);
    return state;
}

static void marks(uint64_t wanted)
{
    repeat("mark_until", wanted, node_count, [] { mark_until(1, 1); });
}

/* Only a branch says which address is next, so a wrong path fetches nothing of use. */
KERNEL bisect(uint64_t low, uint64_t high, uint64_t key)
{
    uint64_t probes = 0;
    for (; low < high; probes++) {
        const uint64_t middle = (low + high) / 2;
        if (node_at(middle)->key < key)
            __asm__ volatile("" : "=r"(low) : "0"(middle + 1)); /* keeps the branch */
        else
            high = middle;
    }
    return probes;
}

static void bisection(uint64_t wanted)
{
    const uint64_t size = 256;
    for (uint64_t i = 0; i < node_count; i++)
        node_at(i)->key = i;
    uint64_t probes = 0;
    while (probes < wanted) {
        const uint64_t first = mix(probes) % (node_count - size);
        probes += bisect(first, first + size, first + mix(~probes) % size);
    }
    repeat("bisect", 1, probes, [] {});
}

/* The probe was not tuned on the kinds from here on. Keep it so. */

KERNEL sum_map(const Map &map)
{
    uint64_t sum = 0;
    for (const Pair &pair : map)
        sum += pair.second;
    return sum;
}

static void map(uint64_t wanted)
{
    static Map map;
    for (uint64_t i = 0; i < node_count; i++)
        map.emplace_hint(map.end(), i, mix(i));
    repeat("sum_map|_Rb_tree_increment", wanted, node_count, [&] { sum_map(map); });
}

KERNEL count_odd(const HashMap &map)
{
    uint64_t odd = 0;
    for (const Pair &pair : map)
        odd += pair.second & 1;
    return odd;
}

static void hash_map(uint64_t wanted)
{
    static HashMap map(node_count);
    for (uint64_t i = 0; i < node_count; i++)
        map.emplace(i, mix(i));
    repeat("count_odd", wanted, node_count, [&] { count_odd(map); });
}

KERNEL hash_items(const std::list<Node *, Scattered<Node *>> &items)
{
    uint64_t hash = 0;
    for (const Node *item : items)
        hash = mix(hash + item->key);
    return hash;
}

static void items(uint64_t wanted)
{
    static std::list<Node *, Scattered<Node *>> items;
    for (uint64_t i = 0; i < node_count / 2; i++)
        items.push_back(node_at(node_count - 1 - i));
    repeat("hash_items", wanted, node_count, [&] { hash_items(items); });
}

RECURSIVE depth_of(const Node *node, uint64_t key)
{
    if (node->key == key)
        return 1;
    return 1 + depth_of(key < node->key ? node->left : node->right, key);
}

/* Many small trees, as the top of one large tree would stay in the cache. */
static void search(uint64_t wanted)
{
    const uint64_t size = 16, trees = node_count / size;
    std::vector<const Node *> roots(trees);
    for (uint64_t i = 0; i < trees; i++)
        roots[i] = link_tree(i * size, size, false);
    uint64_t visits = 0;
    for (uint64_t tree = 0; visits < wanted; tree = tree + 1 < trees ? tree + 1 : 0)
        visits += depth_of(roots[tree], tree * size + mix(visits) % size);
    repeat("depth_of", 1, visits, [] {});
}

KERNEL merge(const Node *a, const Node *b)
{
    uint64_t hash = 0;
    while (a || b) {
        const Node *&least = !b || (a && a->key < b->key) ? a : b;
        hash = hash * 31 + least->key;
        least = least->next;
    }
    return hash;
}

static void merged(uint64_t wanted)
{
    const Node *a = link_list(0, node_count / 2), *b = link_list(node_count / 2, node_count / 2);
    for (uint64_t i = 0; i < node_count; i++)
        node_at(i)->key = i % (node_count / 2) * 4 + mix(i) % 4;
    repeat("merge", wanted, node_count, [&] { merge(a, b); });
}

RECURSIVE height_of(const Node *node)
{
    return node ? 1 + std::max(height_of(node->left), height_of(node->right)) : 0;
}

static void height(uint64_t wanted)
{
    const Node *root = link_tree(0, node_count, false);
    repeat("height_of", wanted, node_count, [&] { height_of(root); });
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(uint64_t wanted);
        uint64_t millions;
    } kinds[] = {
        {"list", list, 8},           {"lists", lists, 8},      {"tree", tree, 12},
        {"balanced", balanced, 12},  {"batches", batches, 80}, {"marks", marks, 80},
        {"bisection", bisection, 6}, {"map", map, 8},          {"hash_map", hash_map, 8},
        {"items", items, 12},        {"search", search, 8},    {"merged", merged, 12},
        {"height", height, 12},
    };
    if (argc != 4)
        return 2;
    const size_t bytes = strtoul(argv[2], nullptr, 10) << 20;
    node_count = bytes / sizeof(Node);
    if (!(nodes = static_cast<Node *>(aligned_alloc(sizeof(Node), bytes))))
        return 2;
    memset(nodes, 1, bytes);
    for (const auto &kind : kinds)
        if (!strcmp(argv[1], kind.name)) {
            kind.run(kind.millions * 10000 * strtoul(argv[3], nullptr, 10));
            /* The containers would take as long again to free. */
            fflush(stdout);
            _Exit(0);
        }
    return 2;
}
