/* Ways to reach a member. Each `FUNCTION accesses` comment lists all that the function may be said
 * to access, as TYPE.FIELD@OFFSET. It needs no library, so that it links for any processor. */
#include <stddef.h>

#define KEPT __attribute__((noinline, used))

struct point {
    int x, y;
};

/* 56 bytes, which compilers multiply by with a shift and a subtraction. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the holes are under test */
struct order {
    char state;
    long price;
    struct point where;
    struct order *next;
    short counts[10];
};

typedef struct {
    size_t count;
    struct order *orders;
    double *weights;
    union {
        long number;
        struct order *best;
    } u;
    unsigned low : 3, high : 5;
    struct point corners[4];
    long tail[];
} book;

struct link {
    struct link *next;
};

struct item {
    long key;
    struct link link;
    long value;
};

struct order table[1 << 16];
struct point origin;
void *(*volatile allocate)(size_t);

/* in_variable accesses order.price@8 */
KEPT long in_variable(const struct order *order)
{
    return order->price;
}

/* through_members accesses book.orders@8 order.next@24 order.where.y@20 */
KEPT int through_members(const book *b)
{
    return b->orders->next->next->where.y;
}

/* by_index accesses order.price@8 */
KEPT long by_index(const struct order *orders, int i)
{
    return orders[i].price;
}

/* in_loop accesses book.count@0 book.orders@8 order.price@8 */
KEPT long in_loop(const book *b)
{
    long sum = 0;
    for (size_t i = 0; i < b->count; i++)
        sum += b->orders[i].price;
    return sum;
}

/* in_list accesses order.next@24 order.state@0 */
KEPT int in_list(const struct order *order)
{
    int sum = 0;
    for (; order; order = order->next)
        sum += order->state;
    return sum;
}

/* in_inner_array accesses order.counts@32 */
KEPT int in_inner_array(const struct order *orders, size_t i, size_t j)
{
    return orders[i].counts[j];
}

/* in_array_of_structs accesses point.y@4 book.tail@72 */
KEPT long in_array_of_structs(const book *b, size_t i)
{
    return b->corners[i].y + b->tail[i];
}

/* in_shared_bytes accesses book.u@24 book.low|high@32 */
KEPT long in_shared_bytes(const book *b)
{
    return b->u.number + b->high;
}

/* in_plain_array accesses book.weights@16 double */
KEPT double in_plain_array(const book *b, size_t i)
{
    return b->weights[i];
}

static inline __attribute__((always_inline)) int height(const struct point *point)
{
    return point->y;
}

/* in_globals accesses order.where.x@16 point.y@4 */
KEPT int in_globals(size_t i)
{
    return table[i].where.x + height(&origin);
}

/* after_cast accesses item.value@16 */
KEPT long after_cast(struct link *link)
{
    const struct item *item = (const struct item *)((char *)link - offsetof(struct item, link));
    return item->value;
}

/* Nothing says that this is an item, and it must not pass for the next link of an array. */
/* past_the_end accesses */
KEPT long past_the_end(struct link *link)
{
    return ((struct item *)link)->value;
}

struct longer_point {
    int x, y;
    short z;
};

/* in_longer_struct accesses longer_point.y@4 longer_point.z@8 */
KEPT int in_longer_struct(const struct longer_point *point)
{
    return height((const struct point *)point) * point->z;
}

/* after_allocation accesses book.orders@8 order.price@8 */
KEPT void after_allocation(book *b, long count)
{
    b->orders = allocate((size_t)count * sizeof *b->orders);
    for (long i = 0; i < count; i++)
        b->orders[i].price = i;
}

/* Either member is possible, so the long is all that is known. */
/* either_member accesses long */
KEPT long either_member(struct order *order, struct item *item, int which)
{
    volatile long *volatile chosen = which ? &order->price : &item->value;
    return *chosen;
}

struct header {
    struct header *next;
    long flags;
};

/* The load may come before the variable has a place. */
/* after_header accesses header.next@0 order.price@8 */
KEPT void after_header(const struct header *header, void (*visit)(const struct order *, long))
{
    for (; header; header = header->next) {
        const struct order *order = (const struct order *)(header + 1);
        visit(order, order->price);
    }
}
