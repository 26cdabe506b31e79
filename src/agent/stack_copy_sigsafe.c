#include "agent/stack_copy.h"

#include "base/array.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The kernel reads for us, and stops where the mapping ends: the thread may be on any stack. */
static size_t copy_stack(const struct hotline_agent_thread *thread, uintptr_t stack_pointer)
{
    const size_t wanted = HOTLINE_MIN(thread->stack_top - stack_pointer, hotline_agent.stack_bytes);
    const struct iovec to = {thread->draft->stack.bytes, wanted};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a register holds the address. */
    const struct iovec from = {(void *)stack_pointer, wanted};
    const long copied =
        syscall(SYS_process_vm_readv, thread->triggers[0].tid, &to, 1UL, &from, 1UL, 0UL);
    return copied > 0 ? (size_t)copied : 0;
}

bool hotline_send_with_stack(const struct hotline_agent_thread *thread,
                             const struct hotline_sample_message *sample, const ucontext_t *context)
{
    struct hotline_stack_message *message = &thread->draft->stack;
    const size_t size = offsetof(struct hotline_stack_message, bytes) +
                        copy_stack(thread, HOTLINE_CONTEXT_SP(context));
    const struct hotline_ring ring = hotline_channel_ring(&hotline_agent.channel, thread->slot);
    if (hotline_ring_used_bytes(&ring) + size > ring.capacity_bytes - ring.capacity_bytes / 8)
        return false;
    message->sample = *sample;
    message->sample.header.size_bytes = (uint32_t)size;
    hotline_context_registers(context, message->registers);
    return hotline_channel_send(&hotline_agent.channel, thread->slot, &message->sample.header);
}
