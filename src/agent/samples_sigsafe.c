#include "agent/samples.h"

#include "agent/bursts.h"
#include "base/array.h"
#include "base/map.h"

#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Frames lie close together, so one read serves several. */
#define CHAIN_WINDOW_WORDS 64

/* The kernel reads for us, and stops where the mapping ends: the thread may be on any stack. */
static size_t read_own_memory(const struct hotline_agent_thread *thread, void *copy,
                              uintptr_t address, size_t size_bytes)
{
    const struct iovec to = {copy, size_bytes};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a register holds the address. */
    const struct iovec from = {(void *)address, size_bytes};
    const long copied =
        syscall(SYS_process_vm_readv, thread->triggers[0].tid, &to, 1UL, &from, 1UL, 0UL);
    return copied > 0 ? (size_t)copied : 0;
}

/* As the kernel does for its samples, and only of use if it leads beyond the copy. It goes after
 * that, at `chain`. Returns its length. */
static size_t follow_frame_pointers(const struct hotline_agent_thread *thread,
                                    const ucontext_t *context, uint8_t *chain)
{
    const uint8_t *window = thread->draft->stack.bytes;
    uint64_t start = HOTLINE_CONTEXT_SP(context), words[CHAIN_WINDOW_WORDS];
    size_t window_bytes = (size_t)(chain - window), count = 0;
    uint64_t lowest = start, frame[2] = {HOTLINE_CONTEXT_FP(context), HOTLINE_CONTEXT_IP(context)};
    for (;;) {
        memcpy(chain + count * sizeof *frame, &frame[1], sizeof *frame);
        const uint64_t at = frame[0];
        if (++count == HOTLINE_LONGEST_CHAIN || at < lowest || at >= thread->stack_top ||
            at % sizeof *frame)
            break;
        if (at - start + sizeof frame > window_bytes) {
            window = (const uint8_t *)words;
            start = at;
            window_bytes = read_own_memory(thread, words, at, sizeof words);
            if (window_bytes < sizeof frame)
                break;
        }
        memcpy(frame, window + (at - start), sizeof frame);
        lowest = at + sizeof frame;
    }
    return window == thread->draft->stack.bytes ? 0 : count;
}

/* Returns the bytes that it filled. */
static size_t copy_stack(const struct hotline_agent_thread *thread, const ucontext_t *context)
{
    struct hotline_stack_message *message = &thread->draft->stack;
    const uintptr_t stack_pointer = HOTLINE_CONTEXT_SP(context);
    const size_t depth_bytes = thread->stack_top - stack_pointer;
    const size_t copied = read_own_memory(thread, message->bytes, stack_pointer,
                                          HOTLINE_MIN(depth_bytes, hotline_agent.stack_bytes));
    message->chain_count = copied == hotline_agent.stack_bytes && copied < depth_bytes
                               ? follow_frame_pointers(thread, context, message->bytes + copied)
                               : 0;
    return copied + message->chain_count * sizeof(uint64_t);
}

/* False if it does not fit the ring, or would take the room that samples without a stack need. */
static bool send_with_stack(const struct hotline_agent_thread *thread,
                            const struct hotline_sample_message *sample, const ucontext_t *context)
{
    struct hotline_stack_message *message = &thread->draft->stack;
    const size_t size = offsetof(struct hotline_stack_message, bytes) + copy_stack(thread, context);
    const struct hotline_ring ring = hotline_channel_ring(&hotline_agent.channel, thread->slot);
    if (hotline_ring_used_bytes(&ring) + size > ring.capacity_bytes - ring.capacity_bytes / 8)
        return false;
    message->sample = *sample;
    message->sample.header.size_bytes = (uint32_t)size;
    hotline_context_registers(context, message->registers);
    return hotline_channel_send(&hotline_agent.channel, thread->slot, &message->sample.header);
}

/* `context` is NULL unless the thread is still where the sample found it. */
static void send_sample(struct hotline_agent_thread *thread, uint32_t event,
                        const struct hotline_perf_sample *sample, const ucontext_t *context)
{
    const size_t size = sample->access.address ? sizeof(struct hotline_sample_message)
                                               : offsetof(struct hotline_sample_message, access);
    const struct hotline_sample_message message = {
        .header = {(uint32_t)size, HOTLINE_MESSAGE_SAMPLE},
        .time_ns = sample->time_ns,
        .ip = sample->ip,
        .weight = sample->weight,
        .event = event,
        .in_kernel = sample->in_kernel,
        .access = sample->access};
    if (sample->enabled_ns) {
        hotline_agent.channel.header->enabled_ns[event] += sample->enabled_ns;
        hotline_agent.channel.header->running_ns[event] += sample->running_ns;
    }
    if (context && hotline_agent.stack_bytes && send_with_stack(thread, &message, context))
        return;
    if (!hotline_channel_send(&hotline_agent.channel, thread->slot, &message.header))
        hotline_agent.channel.header->lost_samples[event]++;
}

/* `start` is NULL unless a burst could begin at the sample. */
static bool is_the_programs(struct hotline_agent_thread *thread, uint32_t event,
                            struct hotline_perf_sample *sample, const ucontext_t *start)
{
    return !hotline_agent.bursts.use || event != hotline_agent.bursts.clock_event ||
           hotline_bursts_take_sample(&thread->budget, sample, start);
}

/* A tick that fell in the kernel or had to wait says nothing about the code that follows it. */
void hotline_agent_send_tick(uint32_t event, struct hotline_perf_sample *sample,
                             const ucontext_t *context)
{
    struct hotline_agent_thread *thread = hotline_this_thread;
    const bool is_prompt = thread->triggers[event].kind == HOTLINE_TRIGGER_TIMER &&
                           !hotline_delayed_tick_ip && !HOTLINE_CONTEXT_FOLLOWS_SYSCALL(context);
    if (hotline_delayed_tick_ip)
        sample->ip = hotline_delayed_tick_ip;
    if (is_the_programs(thread, event, sample, is_prompt ? context : NULL))
        send_sample(thread, event, sample, context);
}

static uint64_t hash_registers(const ucontext_t *context)
{
    uint64_t registers[HOTLINE_REGISTER_COUNT];
    hotline_context_registers(context, registers);
    return hotline_hash_bytes(0, registers, sizeof registers);
}

/* A thread that has not moved since the clock's last sample was in the kernel for that sample's
 * signal. The clock's next period holds that time already. Such ticks also come in runs, since the
 * two timers drift apart slowly, and would make a fifth of a short loop look like kernel time. */
static bool fell_in_own_signal(const struct hotline_agent_thread *thread,
                               const struct hotline_perf_sample *tick, const ucontext_t *context)
{
    return tick->in_kernel && !HOTLINE_CONTEXT_FOLLOWS_SYSCALL(context) &&
           hash_registers(context) == thread->sampled_registers_hash;
}

/* Only the newest can be the one that raised the signal. A fault is told apart from the handler's
 * own by its address, as the instruction has yet to be run again. */
static void send_counter_samples(struct hotline_agent_thread *thread, uint32_t event,
                                 const ucontext_t *context)
{
    struct hotline_trigger *trigger = &thread->triggers[event];
    const bool is_fault = hotline_counts_faults(&trigger->plan->attr);
    struct hotline_perf_sample sample, next;
    for (bool more = hotline_trigger_next(trigger, &next); more;) {
        sample = next;
        more = hotline_trigger_next(trigger, &next);
        const bool is_current =
            context && (is_fault ? sample.ip == HOTLINE_CONTEXT_IP(context) : !more);
        if (is_current && trigger->plan->adds_kernel_time)
            thread->sampled_registers_hash = hash_registers(context);
        if (is_the_programs(thread, event, &sample, is_current ? context : NULL))
            send_sample(thread, event, &sample, is_current ? context : NULL);
    }
}

void hotline_agent_collect(const siginfo_t *info, const ucontext_t *context)
{
    struct hotline_agent_thread *thread = hotline_this_thread;
    struct hotline_channel_header *header = hotline_agent.channel.header;
    for (uint32_t event = 0; thread && event < hotline_agent.event_count; event++) {
        struct hotline_trigger *trigger = &thread->triggers[event];
        const enum hotline_trigger_kind kind = trigger->kind;
        struct hotline_perf_sample sample;
        send_counter_samples(thread, event, context);
        if (info && hotline_trigger_tick(trigger, info, context, &sample) &&
            !fell_in_own_signal(thread, &sample, context))
            hotline_agent_send_tick(event, &sample, context);
        if (trigger->kind != kind)
            hotline_agent_fall_short(trigger->kind ? HOTLINE_SHORTFALL_THREAD_ON_TIMER
                                                   : HOTLINE_SHORTFALL_THREAD_NOT_SAMPLED);
        if (trigger->lost_samples || trigger->throttles) {
            header->lost_samples[event] += trigger->lost_samples;
            header->throttles[event] += trigger->throttles;
            trigger->lost_samples = trigger->throttles = 0;
        }
        if (header->closed)
            hotline_trigger_stop(trigger);
    }
}
