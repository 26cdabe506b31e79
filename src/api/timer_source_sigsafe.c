#include "api/timer_source.h"

void hotline_timed_thread_on_signal(struct hotline_listener *listener, const siginfo_t *info,
                                    ucontext_t *context)
{
    struct hotline_timed_thread *thread = (struct hotline_timed_thread *)listener;
    struct hotline_timed_message message = {.header.size_bytes = sizeof message};
    if (hotline_trigger_tick(&thread->trigger, info, context, &message.sample) &&
        *thread->sampling && !hotline_ring_push(&thread->ring, &message.header))
        ++*thread->lost_samples;
}
