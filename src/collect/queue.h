/* Observations that wait for their turn. */
#ifndef HOTLINE_COLLECT_QUEUE_H
#define HOTLINE_COLLECT_QUEUE_H

#include "base/array.h"
#include "collect/observation.h"
#include "overflow/arch.h"

/* A recorder that was held up has many at once, and most need only a few words. */
struct hotline_queued_sample {
    uint64_t time_ns;
    uint64_t ip;
    uint64_t weight;
    uint32_t pid;
    uint32_t tid;
    uint16_t event;
    uint16_t cpu;
    bool in_kernel;
    bool is_only_trace;
    bool is_modelled;
    bool is_steady;
    struct hotline_sample_extras *extras; /* NULL with no access, stack, chain or trace */
};

struct hotline_queued_change {
    struct hotline_change change;
    void *copy;     /* of what it points to */
    size_t arrival; /* orders changes of the same nanosecond */
};

/* All zero is empty. */
struct hotline_queue {
    HOTLINE_ARRAY(struct hotline_queued_sample) samples;
    HOTLINE_ARRAY(struct hotline_queued_change) changes;
    size_t arrivals;
    size_t next_sample; /* while it is drained */
    size_t stack_bytes; /* added since then */
};

/* Neither may add to the queue. */
struct hotline_queue_reader {
    void (*take_sample)(void *context, const struct hotline_sample *sample);
    void (*take_change)(void *context, const struct hotline_change *change);
    void *context;
};

void hotline_queue_fini(struct hotline_queue *queue);

/* These copy all that their argument points to. False when memory runs out. */
bool hotline_queue_add_sample(struct hotline_queue *queue, const struct hotline_sample *sample);
bool hotline_queue_add_change(struct hotline_queue *queue, const struct hotline_change *change);

/* The thread's sample of this event and time, or NULL if it is no longer there. What look-ahead
 * derives from a sample is dated a nanosecond later, and finds it too. */
struct hotline_queued_sample *hotline_queue_find_sample(const struct hotline_queue *queue,
                                                        const struct hotline_sample *sample);

/* 0 if there is no copy. */
static inline uint64_t hotline_stack_pointer_of(const struct hotline_stack_copy *copy)
{
    return copy->registers ? copy->registers[HOTLINE_PERF_REG_SP] : 0;
}

/* Among the thread's samples that have yet to be passed on; 0 if there are none. */
uint64_t hotline_queue_highest_stack_pointer(const struct hotline_queue *queue, uint32_t tid);

/* Passes on what happened up to this time, each sample after the changes that came before it. */
void hotline_queue_drain(struct hotline_queue *queue, uint64_t until_ns,
                         const struct hotline_queue_reader *reader);

#endif
