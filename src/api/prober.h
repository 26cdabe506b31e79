/* The probe in one thread of a program that has no agent: a clock, some of whose samples are
 * followed by a burst. As in agent/bursts.h, the program's time earns the credit for bursts, and
 * theirs is taken out of the samples.
 *
 * The library's handler runs on the thread's stack, which may have no room for a burst, and lets
 * other signals in. So a burst runs in a context of its own. */
#ifndef HOTLINE_API_PROBER_H
#define HOTLINE_API_PROBER_H

#include "channel/channel.h"
#include "plan/probe_setup.h"

#define HOTLINE_PROBER_STACK_BYTES ((size_t)64 << 10)

struct hotline_prober {
    const struct hotline_probe_setup *setup;
    const struct hotline_lookahead *library;
    bool follows_calls;
    _Atomic bool is_on;
    _Atomic bool is_in_handler;
    struct hotline_trigger clock;
    int64_t credit_ns;
    int64_t own_ns;     /* yet to be taken off a sample's weight */
    uint64_t weight_ns; /* the program's time that the next burst will stand for */
    uint64_t thread_ns; /* that of all samples */
    uint64_t ended_ns;  /* when the last burst did */
    uint64_t totals[HOTLINE_BURST_TOTALS];
    const ucontext_t *interrupted; /* by the sample that the message follows */
    ucontext_t handler_context, burst_context;
    struct hotline_burst_message message;
    alignas(max_align_t) char stack[HOTLINE_PROBER_STACK_BYTES];
};

/* Gets each sample of the clock. `message` is NULL unless the thread is still where that found it,
 * and is then as the agent would send it. Its time counts as the probe's. It may stop the prober.
 */
typedef void hotline_probe_receiver(void *argument, const struct hotline_perf_sample *sample,
                                    const struct hotline_burst_message *message);

/* Calibrates and loads the interpreter, unless an earlier call has. Any thread may call it. */
const struct hotline_probe_setup *hotline_probe_load(struct hotline_error *error);

/* Stop it, and then free it with free(). */
struct hotline_prober *hotline_prober_create(struct hotline_error *error);

/* The thread needs a listener that calls hotline_prober_on_signal. */
HOTLINE_SIGNAL_SAFE bool hotline_prober_start(struct hotline_prober *prober, pid_t tid);
HOTLINE_SIGNAL_SAFE void hotline_prober_stop(struct hotline_prober *prober);

/* With no receiver, it drops the samples and runs no burst. */
HOTLINE_SIGNAL_SAFE void hotline_prober_on_signal(struct hotline_prober *prober,
                                                  const siginfo_t *info, const ucontext_t *context,
                                                  hotline_probe_receiver *receiver, void *argument);

/* The function of `burst_context`. makecontext passes only ints, so it takes the two halves of the
 * prober's address. */
HOTLINE_SIGNAL_SAFE void hotline_prober_serve(unsigned high, unsigned low);

static inline size_t hotline_burst_load_count(const struct hotline_burst_message *message)
{
    const size_t size = message->header.size_bytes;
    const size_t before = offsetof(struct hotline_burst_message, loads);
    return size > before ? (size - before) / sizeof *message->loads : 0;
}

#endif
