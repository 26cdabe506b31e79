/* Samples this process's own threads by signals: with CPU timers where perf_event_open is denied,
 * and for the probe. Each thread has the agent's kind of trigger and ring, and new threads are
 * found by looking in /proc. */
#ifndef HOTLINE_API_TIMER_SOURCE_H
#define HOTLINE_API_TIMER_SOURCE_H

#include "api/listener.h"
#include "api/prober.h"
#include "overflow/ring.h"
#include "source/source.h"

struct hotline_timed_message {
    struct hotline_message header;
    struct hotline_perf_sample sample;
    uint64_t registers[HOTLINE_REGISTER_COUNT]; /* if there is a stack */
    uint8_t stack[];
};

struct hotline_timed_thread {
    struct hotline_listener listener;
    pid_t tid;
    uint32_t stack_bytes;
    struct hotline_prober *prober; /* if it is NULL, the trigger runs */
    struct hotline_trigger trigger;
    struct hotline_timed_message *draft;
    const _Atomic bool *sampling;
    _Atomic uint64_t *lost_samples;
    struct hotline_ring ring;
    struct hotline_ring_positions positions;
};

struct hotline_source *hotline_timer_source_create(const struct hotline_plan *plan,
                                                   struct hotline_error *error);

HOTLINE_SIGNAL_SAFE void hotline_timed_thread_on_signal(struct hotline_listener *listener,
                                                        const siginfo_t *info, ucontext_t *context);

#endif
