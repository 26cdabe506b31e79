/* sharing CASE MILLISECONDS: two threads on two cores use memory in the way that the case names,
 * until one has had that much CPU time. Prints the rounds that they made. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define STEPS 10000
#define BINS 256
#define LINE _Alignas(64)
#define REPEAT for (long step = 0; step < STEPS; step++)

struct stats {
    atomic_long hits;
    atomic_long misses;
};

struct padded {
    LINE atomic_long count;
};

struct settings {
    volatile long limit;
    volatile long served;
};

LINE struct stats stats;
LINE struct padded padded[2];
LINE struct settings settings;
LINE volatile long sums[2];
LINE atomic_long total;
LINE atomic_int bins[BINS];
LINE pthread_spinlock_t spin_locks[2];
LINE pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
LINE struct stats *on_heap;
LINE struct padded rounds[2];
LINE long length_ns;
pthread_barrier_t barrier;

static void count_in(struct stats *counts, long id)
{
    if (id)
        REPEAT counts->misses++; /* PLANTED misses */
    else
        REPEAT counts->hits++; /* PLANTED hits */
}

static void members(long id)
{
    count_in(&stats, id);
}

static void heap(long id)
{
    count_in(on_heap, id);
}

static void apart(long id)
{
    REPEAT padded[id].count++;
}

static void elements(long id)
{
    REPEAT sums[id] += step; /* PLANTED elements */
}

static void neighbour(long id)
{
    if (id)
        REPEAT settings.served = step;
    else
        REPEAT(void) settings.limit; /* PLANTED neighbour */
}

static void locks(long id)
{
    REPEAT
    {
        pthread_spin_lock(&spin_locks[id]); /* PLANTED locks */
        pthread_spin_unlock(&spin_locks[id]);
    }
}

static void counter(long id)
{
    REPEAT total += id + 1; /* PLANTED counter */
}

static void reader(long id)
{
    if (id)
        REPEAT settings.served = step;
    else
        REPEAT(void) settings.served;
}

static void lock(long id)
{
    REPEAT
    {
        pthread_mutex_lock(&mutex); /* PLANTED lock */
        sums[0] += id;
        pthread_mutex_unlock(&mutex);
    }
}

static void histogram(long id)
{
    unsigned random = (unsigned)(rounds[id].count * 2 + id);
    REPEAT bins[(random = random * 1664525 + 1013904223) >> 24]++;
}

static void read_only(long id)
{
    REPEAT(void) sums[id];
}

/* For some milliseconds each, while the other sleeps. */
static void in_turn(long id)
{
    for (long turn = 0; turn < 2; turn++) {
        for (int i = 0; turn == id && i < 100; i++)
            members(id);
        pthread_barrier_wait(&barrier);
    }
}

/* Each works on a block while the other works on another, and then frees the other's. */
static void reused(long id)
{
    static struct stats *blocks[2];
    blocks[id] = calloc(1, 256);
    for (int i = 0; i < 100; i++)
        count_in(blocks[id] + 8, id);
    pthread_barrier_wait(&barrier);
    free(blocks[!id]);
    pthread_barrier_wait(&barrier);
}

#define CASE(name)  \
    {               \
#name, name \
    }
static const struct {
    const char *name;
    void (*round)(long id);
} cases[] = {CASE(members),   CASE(heap),    CASE(apart),  CASE(elements), CASE(neighbour),
             CASE(locks),     CASE(counter), CASE(reader), CASE(lock),     CASE(histogram),
             CASE(read_only), CASE(in_turn), CASE(reused)},
  *chosen = cases;

static long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void keep_to_own_core(long id)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (int core = 0, seen = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores) && seen++ != id)
            CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

static void *work(void *argument)
{
    const long id = (long)argument;
    const int waits = chosen->round == in_turn || chosen->round == reused;
    static atomic_long last_round = -1;
    keep_to_own_core(id);
    while (last_round < 0 || (waits && rounds[id].count < last_round)) {
        for (int i = 0; i < (waits ? 1 : 8); i++, rounds[id].count++)
            chosen->round(id);
        if (!(waits && id) && cpu_ns() > length_ns && last_round < 0)
            last_round = rounds[id].count + 1;
    }
    return NULL;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    while (strcmp(chosen->name, arguments[1]) != 0)
        if (++chosen == cases + sizeof cases / sizeof *cases)
            return 2;
    length_ns = strtol(arguments[2], NULL, 10) * 1000000;
    on_heap = memset(aligned_alloc(64, 64), 0, 64); /* PLANTED allocation */
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t threads[2];
    for (long id = 0; id < 2; id++)
        pthread_spin_init(&spin_locks[id], PTHREAD_PROCESS_PRIVATE);
    for (long id = 0; id < 2; id++)
        pthread_create(&threads[id], NULL, work, (void *)id);
    for (long id = 0; id < 2; id++)
        pthread_join(threads[id], NULL);
    printf("%ld\n", rounds[0].count + rounds[1].count);
    return 0;
}
