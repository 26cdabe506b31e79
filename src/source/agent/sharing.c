#include "source/agent/sharing.h"

#include "plan/plan.h"

/* `sample` has the time, the thread and the stack pointer. */
static struct hotline_sample sample_of(const struct hotline_line_use *use,
                                       struct hotline_sample sample, uint64_t lost_ns)
{
    sample.event = HOTLINE_PROBE_TIME_LOST;
    sample.weight = lost_ns;
    sample.ip = use->ip;
    sample.access.address = hotline_line_use_address(use);
    sample.access.allocation = use->allocation;
    return sample;
}

static void add_use(const struct hotline_line_use *use, struct hotline_sample sample,
                    struct hotline_collector *collector)
{
    uint64_t ips[1 + HOTLINE_USE_CALLERS] = {use->ip};
    size_t callers = 0;
    for (; callers < HOTLINE_USE_CALLERS && use->callers[callers]; callers++)
        ips[1 + callers] = use->callers[callers];
    sample.chains.user = (struct hotline_call_chain){ips, callers ? 1 + callers : 0, true};
    sample.shared =
        (struct hotline_line_bytes){use->read_bytes, use->written_bytes, use->is_atomic != 0};
    hotline_collector_add_sample(collector, &sample);
}

bool hotline_sharing_accept(const struct hotline_burst_plan *plan,
                            const struct hotline_sharing_message *message,
                            const struct hotline_change *sender,
                            struct hotline_collector *collector)
{
    const struct hotline_line_uses *uses = &message->uses;
    const size_t before_items = offsetof(struct hotline_sharing_message, uses.items);
    if (plan->use != HOTLINE_BURSTS_FOR_LOADS || message->header.size_bytes < before_items ||
        uses->count > HOTLINE_MOST_LINE_USES || message->weight_ns > HOTLINE_HEAVIEST_MESSAGE ||
        message->header.size_bytes != before_items + uses->count * sizeof *uses->items)
        return false;
    const struct hotline_sample burst = {.time_ns = sender->time_ns,
                                         .weight = message->weight_ns,
                                         .pid = sender->pid,
                                         .tid = sender->tid,
                                         .access.stack_pointer = message->stack_pointer};
    for (const struct hotline_line_use *use = uses->items; use < uses->items + uses->count; use++) {
        if (!(use->read_bytes | use->written_bytes) || !use->line_address ||
            use->line_address % HOTLINE_SHARED_LINE_BYTES)
            return false;
        if (hotline_contention_take_use(hotline_collector_contention(collector), &burst,
                                        &message->gap, use))
            add_use(use, sample_of(use, burst, 0), collector);
    }
    return true;
}

bool hotline_sharing_add_time_lost(const struct hotline_sample *tick, uint64_t least_ns,
                                   struct hotline_collector *collector)
{
    struct hotline_line_use use;
    struct hotline_contention *contention = hotline_collector_contention(collector);
    if (hotline_contention_is_interleaved(contention, tick, &use)) {
        struct hotline_sample spent = sample_of(&use, *tick, tick->weight);
        spent.event = tick->event;
        spent.ip = tick->ip; /* reports undo the skid of that event */
        add_use(&use, spent, collector);
    }
    const uint64_t lost_ns = hotline_contention_charge(contention, tick, &use);
    if (!lost_ns)
        return false;
    if (!hotline_collector_move_to_access(collector, tick, use.ip))
        return true;
    const struct hotline_sample lost = sample_of(&use, *tick, HOTLINE_MAX(lost_ns, least_ns));
    hotline_collector_add_sample(collector, &lost);
    add_use(&use, sample_of(&use, *tick, lost_ns), collector);
    return true;
}
