#include "api/prober.h"

#include "base/array.h"
#include "base/clock.h"

#include <string.h>
#include <sys/auxv.h>

/* In usual bursts: the most that a thread can save up or owe. */
#define MOST_CREDIT 3
#define MOST_DEBT 25
/* Several times what a signal takes to arrive. After longer, the caches are no longer the same. */
#define LONGEST_DELAY_NS 300000
#define GUARD_FRAME_BYTES 1024

bool hotline_prober_start(struct hotline_prober *prober, pid_t tid)
{
    /* So the first sample has a burst, and a brief measurement is not always 0. */
    if (!prober->thread_ns)
        prober->credit_ns = prober->setup->bursts.burst_ns;
    prober->is_on =
        hotline_trigger_start(&prober->clock, &prober->setup->clock, tid, HOTLINE_SAMPLE_SIGNAL);
    return prober->is_on;
}

void hotline_prober_stop(struct hotline_prober *prober)
{
    /* Pairs with the handler, which marks itself before it looks at this. */
    prober->is_on = false;
    while (prober->is_in_handler && prober->clock.tid != gettid())
        syscall(SYS_sched_yield);
    hotline_trigger_stop(&prober->clock);
}

/* With all signals blocked. Adds what it finds to the message. */
static void run_burst(struct hotline_prober *prober)
{
    const struct hotline_lookahead *library = prober->library;
    struct hotline_interpreter *interpreter = library->claim();
    if (!interpreter) {
        prober->totals[HOTLINE_STOP_DECLINED]++;
        return;
    }
    struct hotline_burst_request request =
        hotline_burst_request_for(&prober->setup->bursts, (uint64_t)prober->credit_ns);
    request.follows_calls = prober->follows_calls;
    const struct hotline_burst *burst = library->run(interpreter, prober->interrupted, &request);
    prober->totals[burst->stop]++;
    prober->totals[HOTLINE_TOTAL_LONG_BURSTS] +=
        burst->instructions >= HOTLINE_LONG_BURST_INSTRUCTIONS;
    prober->totals[HOTLINE_TOTAL_INSTRUCTIONS] += burst->instructions;
    struct hotline_burst_message *message = &prober->message;
    if (burst->counted_instructions) {
        const size_t load_bytes = burst->load_count * sizeof *burst->loads;
        message->header.size_bytes =
            (uint32_t)(offsetof(struct hotline_burst_message, loads) + load_bytes);
        message->cycles = burst->counted_cycles;
        message->instructions = burst->counted_instructions;
        message->path = burst->path;
        memcpy(message->loads, burst->loads, load_bytes);
        prober->totals[HOTLINE_TOTAL_BLIND_NS] -= prober->weight_ns;
    }
    library->release(interpreter);
}

void hotline_prober_serve(unsigned high, unsigned low)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): see the header. */
    struct hotline_prober *prober = (void *)(uintptr_t)((uint64_t)high << 32 | low);
    do
        run_burst(prober);
    while (swapcontext(&prober->burst_context, &prober->handler_context) == 0);
}

/* A burst that meets unmapped memory takes a signal, on the signal stack if there is one. If the
 * handler is on that, it must stay, or the kernel would use the stack again from its top. */
static void run_where_there_is_room(struct hotline_prober *prober)
{
    const stack_t *signal_stack = &prober->interrupted->uc_stack;
    const size_t fault_bytes = (getauxval(AT_MINSIGSTKSZ) ?: 4096) + GUARD_FRAME_BYTES;
    const size_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)signal_stack->ss_sp;
    const bool is_on_it = room < signal_stack->ss_size;
    if (!is_on_it && (!signal_stack->ss_size || signal_stack->ss_size >= fault_bytes)) {
        swapcontext(&prober->handler_context, &prober->burst_context);
    } else if (is_on_it && room >= HOTLINE_BURST_FRAME_BYTES + fault_bytes) {
        const uint64_t all = UINT64_MAX;
        uint64_t before;
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
        run_burst(prober);
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
    } else {
        prober->totals[HOTLINE_STOP_DECLINED]++;
    }
}

/* False if the sample fell in a burst. */
static bool take_out_own_time(struct hotline_prober *prober, struct hotline_perf_sample *sample)
{
    const struct hotline_burst_plan *plan = &prober->setup->bursts;
    prober->totals[HOTLINE_TOTAL_SIGNALS]++;
    prober->own_ns -= (int64_t)sample->weight;
    if (sample->time_ns <= prober->ended_ns || prober->own_ns >= 0)
        return false;
    sample->weight = (uint64_t)-prober->own_ns;
    prober->own_ns = 0;
    prober->totals[HOTLINE_TOTAL_SAMPLED_NS] += sample->weight;
    prober->thread_ns += sample->weight;
    const int64_t earned_ns = (int64_t)(sample->weight * plan->overhead_ppm / HOTLINE_PPM);
    prober->credit_ns = HOTLINE_MIN(prober->credit_ns + earned_ns - plan->signal_ns,
                                    (int64_t)MOST_CREDIT * plan->burst_ns);
    return true;
}

static void follow(struct hotline_prober *prober, const struct hotline_perf_sample *sample,
                   const ucontext_t *context, hotline_probe_receiver *receiver, void *argument)
{
    const int64_t burst_ns = prober->setup->bursts.burst_ns;
    struct hotline_burst_message *message = &prober->message;
    prober->interrupted = context;
    prober->weight_ns += sample->weight;
    prober->totals[HOTLINE_TOTAL_BLIND_NS] += sample->weight;
    message->header = (struct hotline_message){offsetof(struct hotline_burst_message, path),
                                               HOTLINE_MESSAGE_BURST};
    message->time_ns = sample->time_ns + 1;
    message->ip = sample->ip;
    message->stack_pointer = HOTLINE_CONTEXT_SP(context);
    message->weight_ns = prober->weight_ns;
    message->sample_ns = sample->weight;
    message->thread_ns = prober->thread_ns;
    const bool is_due = prober->credit_ns >= burst_ns;
    const uint64_t before_ns = is_due ? hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    if (!is_due || hotline_now_ns() - sample->time_ns > LONGEST_DELAY_NS) {
        receiver(argument, sample, message);
        return;
    }
    run_where_there_is_room(prober);
    prober->weight_ns = 0;
    const uint64_t cost_ns = hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
    prober->totals[HOTLINE_TOTAL_BURST_NS] += cost_ns;
    prober->credit_ns = HOTLINE_MAX(prober->credit_ns - (int64_t)cost_ns, -MOST_DEBT * burst_ns);
    receiver(argument, sample, message);
    prober->ended_ns = hotline_now_ns();
    prober->own_ns += (int64_t)(hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
}

static void take_samples(struct hotline_prober *prober, const siginfo_t *info,
                         const ucontext_t *context, hotline_probe_receiver *receiver,
                         void *argument)
{
    struct hotline_perf_sample sample, next;
    bool more = hotline_trigger_tick(&prober->clock, info, context, &next) ||
                hotline_trigger_next(&prober->clock, &next);
    /* A tick that fell in the kernel says nothing about the code that follows it. */
    const bool is_prompt =
        prober->clock.kind != HOTLINE_TRIGGER_TIMER || !HOTLINE_CONTEXT_FOLLOWS_SYSCALL(context);
    while (more) {
        sample = next;
        more = hotline_trigger_next(&prober->clock, &next);
        if (!receiver || !take_out_own_time(prober, &sample))
            continue;
        if (is_prompt && !more)
            follow(prober, &sample, context, receiver, argument);
        else
            receiver(argument, &sample, NULL);
    }
}

void hotline_prober_on_signal(struct hotline_prober *prober, const siginfo_t *info,
                              const ucontext_t *context, hotline_probe_receiver *receiver,
                              void *argument)
{
    prober->is_in_handler = true;
    if (prober->is_on)
        take_samples(prober, info, context, receiver, argument);
    prober->is_in_handler = false;
}
