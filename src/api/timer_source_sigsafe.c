#include "api/timer_source.h"

#include <sys/uio.h>

/* The kernel reads for us, and stops where the mapping ends: the thread may be on any stack. */
static size_t copy_stack(const struct hotline_timed_thread *thread, const ucontext_t *context)
{
    const struct iovec to = {thread->draft->stack, thread->stack_bytes};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a register holds the address. */
    const struct iovec from = {(void *)HOTLINE_CONTEXT_SP(context), thread->stack_bytes};
    hotline_context_registers(context, thread->draft->registers);
    const long copied = syscall(SYS_process_vm_readv, thread->tid, &to, 1UL, &from, 1UL, 0UL);
    return copied > 0 ? (size_t)copied / sizeof(uint64_t) * sizeof(uint64_t) : 0;
}

/* `context` is NULL unless the thread is still where the sample found it. */
static void send_sample(struct hotline_timed_thread *thread,
                        const struct hotline_perf_sample *sample, const ucontext_t *context)
{
    struct hotline_timed_message *message = thread->draft;
    const size_t size_bytes =
        sizeof *message + (context && thread->stack_bytes ? copy_stack(thread, context) : 0);
    message->header = (struct hotline_message){(uint32_t)size_bytes, HOTLINE_MESSAGE_SAMPLE};
    message->sample = *sample;
    if (!hotline_ring_push(&thread->ring, &message->header))
        ++*thread->lost_samples;
}

static void send_probed(void *argument, const struct hotline_perf_sample *sample,
                        const struct hotline_burst_message *message)
{
    struct hotline_timed_thread *thread = argument;
    send_sample(thread, sample, message ? thread->prober->interrupted : NULL);
    if (message && !hotline_ring_push(&thread->ring, &message->header))
        thread->prober->totals[HOTLINE_TOTAL_LOST_BURSTS] += hotline_burst_load_count(message) > 0;
}

void hotline_timed_thread_on_signal(struct hotline_listener *listener, const siginfo_t *info,
                                    ucontext_t *context)
{
    struct hotline_timed_thread *thread = (struct hotline_timed_thread *)listener;
    struct hotline_perf_sample sample;
    if (thread->prober)
        hotline_prober_on_signal(thread->prober, info, context,
                                 *thread->sampling ? send_probed : NULL, thread);
    else if (hotline_trigger_tick(&thread->trigger, info, context, &sample) && *thread->sampling)
        send_sample(thread, &sample, context);
}
