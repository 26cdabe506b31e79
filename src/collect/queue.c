#include "collect/queue.h"

#include <stdlib.h>
#include <string.h>

#define CACHE_LINE_BYTES 64
#define PREFETCHED_BYTES 8192

struct hotline_sample_extras {
    struct hotline_memory_access access;
    uint64_t pattern;
    struct hotline_stack_copy stack;
    struct hotline_call_chains chains;
    struct hotline_trace trace;
    struct hotline_line_bytes shared;
    uint16_t returns;
    uint64_t contents[]; /* the stretches, the chains, the registers and the stack */
};

static void *append(char **end, const void *from, size_t size_bytes)
{
    char *copy = *end;
    *end += size_bytes;
    return size_bytes ? memcpy(copy, from, size_bytes) : NULL;
}

static struct hotline_sample_extras *extras_create(const struct hotline_sample *sample)
{
    const struct hotline_stack_copy *stack = &sample->stack;
    const size_t trace_bytes = sample->trace.count * sizeof *sample->trace.stretches;
    const size_t register_bytes =
        stack->registers ? HOTLINE_REGISTER_COUNT * sizeof *stack->registers : 0;
    const size_t stack_bytes = stack->registers ? stack->size_bytes : 0;
    const size_t kernel_bytes = sample->chains.kernel.count * sizeof(uint64_t);
    const size_t user_bytes = sample->chains.user.count * sizeof(uint64_t);
    struct hotline_sample_extras *extras = malloc(sizeof *extras + trace_bytes + kernel_bytes +
                                                  user_bytes + register_bytes + stack_bytes);
    if (!extras)
        return NULL;
    char *end = (char *)extras->contents;
    extras->access = sample->access;
    extras->pattern = sample->pattern;
    extras->shared = sample->shared;
    extras->returns = sample->returns;
    extras->trace = sample->trace;
    extras->trace.stretches = append(&end, sample->trace.stretches, trace_bytes);
    extras->chains = sample->chains;
    extras->chains.kernel.ips = append(&end, sample->chains.kernel.ips, kernel_bytes);
    extras->chains.user.ips = append(&end, sample->chains.user.ips, user_bytes);
    extras->stack = *stack;
    extras->stack.registers = append(&end, stack->registers, register_bytes);
    extras->stack.bytes = append(&end, stack->bytes, stack_bytes);
    extras->stack.size_bytes = stack_bytes;
    return extras;
}

bool hotline_queue_add_sample(struct hotline_queue *queue, const struct hotline_sample *sample)
{
    const bool has_extras = sample->access.address || sample->access.latency_cycles ||
                            sample->stack.registers || sample->trace.count ||
                            sample->chains.kernel.count || sample->chains.user.count ||
                            sample->pattern || sample->returns;
    const struct hotline_queued_sample queued = {.time_ns = sample->time_ns,
                                                 .ip = sample->ip,
                                                 .weight = sample->weight,
                                                 .pid = sample->pid,
                                                 .tid = sample->tid,
                                                 .event = (uint16_t)sample->event,
                                                 .cpu = sample->cpu,
                                                 .in_kernel = sample->in_kernel,
                                                 .is_only_trace = sample->is_only_trace,
                                                 .is_modelled = sample->is_modelled,
                                                 .is_steady = sample->is_steady,
                                                 .extras =
                                                     has_extras ? extras_create(sample) : NULL};
    queue->stack_bytes += sample->stack.size_bytes;
    if ((queued.extras || !has_extras) && HOTLINE_ARRAY_APPEND(&queue->samples, queued))
        return true;
    free(queued.extras);
    return false;
}

struct hotline_queued_sample *hotline_queue_find_sample(const struct hotline_queue *queue,
                                                        const struct hotline_sample *sample)
{
    for (size_t i = queue->samples.count; i--;) {
        struct hotline_queued_sample *queued = &queue->samples.items[i];
        if (queued->tid == sample->tid && queued->event == sample->event &&
            queued->time_ns <= sample->time_ns)
            return sample->time_ns - queued->time_ns <= 1 ? queued : NULL;
    }
    return NULL;
}

bool hotline_queue_add_change(struct hotline_queue *queue, const struct hotline_change *change)
{
    struct hotline_queued_change queued = {*change, NULL, queue->arrivals++};
    const bool is_map = change->kind == HOTLINE_CHANGE_MAP;
    if (is_map)
        queued.change.mapping.path = queued.copy = strdup(change->mapping.path);
    else if (change->allocation && (queued.copy = malloc(sizeof *change->allocation)))
        queued.change.allocation =
            memcpy(queued.copy, change->allocation, sizeof *change->allocation);
    if ((queued.copy || (!is_map && !change->allocation)) &&
        HOTLINE_ARRAY_APPEND(&queue->changes, queued))
        return true;
    free(queued.copy);
    return false;
}

void hotline_queue_fini(struct hotline_queue *queue)
{
    for (size_t i = 0; i < queue->samples.count; i++)
        free(queue->samples.items[i].extras);
    for (size_t i = 0; i < queue->changes.count; i++)
        free(queue->changes.items[i].copy);
    free(queue->samples.items);
    free(queue->changes.items);
}

static struct hotline_sample sample_of(const struct hotline_queued_sample *queued)
{
    struct hotline_sample sample = {.time_ns = queued->time_ns,
                                    .ip = queued->ip,
                                    .weight = queued->weight,
                                    .pid = queued->pid,
                                    .tid = queued->tid,
                                    .event = queued->event,
                                    .cpu = queued->cpu,
                                    .in_kernel = queued->in_kernel,
                                    .is_only_trace = queued->is_only_trace,
                                    .is_modelled = queued->is_modelled,
                                    .is_steady = queued->is_steady};
    if (queued->extras) {
        sample.access = queued->extras->access;
        sample.pattern = queued->extras->pattern;
        sample.returns = queued->extras->returns;
        sample.stack = queued->extras->stack;
        sample.chains = queued->extras->chains;
        sample.trace = queued->extras->trace;
        sample.shared = queued->extras->shared;
    }
    return sample;
}

uint64_t hotline_queue_highest_stack_pointer(const struct hotline_queue *queue, uint32_t tid)
{
    uint64_t highest = 0;
    for (size_t i = queue->next_sample; i < queue->samples.count; i++) {
        const struct hotline_queued_sample *sample = &queue->samples.items[i];
        if (sample->tid == tid && sample->extras)
            highest = HOTLINE_MAX(highest, hotline_stack_pointer_of(&sample->extras->stack));
    }
    return highest;
}

static int sample_order(const void *left, const void *right)
{
    const struct hotline_queued_sample *a = left, *b = right;
    return HOTLINE_COMPARE(a->time_ns, b->time_ns);
}

/* Bare samples of one event, as most rounds have, count the same in any order. But a stack builds
 * on the last, an access meets other threads' accesses, and misses explain a clock's next samples.
 */
static bool are_independent(const struct hotline_queued_sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (samples[i].extras || samples[i].event != samples[0].event)
            return false;
    return true;
}

static bool are_in_order(const struct hotline_queued_sample *samples, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (samples[i].time_ns < samples[i - 1].time_ns)
            return false;
    return true;
}

/* A walk would otherwise wait for memory at each frame in turn. */
static void prefetch_stack(const struct hotline_sample_extras *extras)
{
    const size_t size_bytes = extras ? HOTLINE_MIN(extras->stack.size_bytes, PREFETCHED_BYTES) : 0;
    for (size_t at = 0; at < size_bytes; at += CACHE_LINE_BYTES)
        __builtin_prefetch(extras->stack.bytes + at);
}

static int change_order(const void *left, const void *right)
{
    const struct hotline_queued_change *a = left, *b = right;
    const int by_time = HOTLINE_COMPARE(a->change.time_ns, b->change.time_ns);
    return by_time ? by_time : HOTLINE_COMPARE(a->arrival, b->arrival);
}

/* Passes on the changes from `next` on that are due, and returns the first that is not. */
static size_t drain_changes(const struct hotline_queue *queue, size_t next, uint64_t until_ns,
                            const struct hotline_queue_reader *reader)
{
    const struct hotline_queued_change *changes = queue->changes.items;
    for (; next < queue->changes.count && changes[next].change.time_ns <= until_ns; next++) {
        reader->take_change(reader->context, &changes[next].change);
        free(changes[next].copy);
    }
    return next;
}

void hotline_queue_drain(struct hotline_queue *queue, uint64_t until_ns,
                         const struct hotline_queue_reader *reader)
{
    struct hotline_queued_sample *samples = queue->samples.items;
    struct hotline_queued_change *changes = queue->changes.items;
    if (queue->changes.count)
        qsort(changes, queue->changes.count, sizeof *changes, change_order);
    if ((queue->changes.count || !are_independent(samples, queue->samples.count)) &&
        !are_in_order(samples, queue->samples.count))
        qsort(samples, queue->samples.count, sizeof *samples, sample_order);
    size_t drained = 0, kept = 0;
    for (size_t i = 0; i < queue->samples.count; i++) {
        if (samples[i].time_ns > until_ns) {
            samples[kept++] = samples[i];
            continue;
        }
        drained = drain_changes(queue, drained, samples[i].time_ns, reader);
        const struct hotline_sample sample = sample_of(&samples[i]);
        queue->next_sample = i + 1;
        if (i + 2 < queue->samples.count) {
            __builtin_prefetch(samples[i + 2].extras);
            prefetch_stack(samples[i + 1].extras);
        }
        reader->take_sample(reader->context, &sample);
        free(samples[i].extras);
    }
    queue->samples.count = kept;
    queue->next_sample = queue->stack_bytes = 0;
    drained = drain_changes(queue, drained, until_ns, reader);
    queue->changes.count -= drained;
    if (drained)
        memmove(changes, changes + drained, queue->changes.count * sizeof *changes);
}
