#include "agent/bursts.h"

#include "agent/agent.h"
#include "agent/allocations.h"
#include "agent/signal_stack.h"
#include "base/array.h"
#include "base/clock.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

/* In usual bursts: the most that a thread can save up, and the least that is worth starting on. */
#define MOST_CREDIT 3
#define LEAST_CREDIT_DIVISOR 2
/* A burst that seems to overdraw by more was charged for a stolen core. Paying that off would leave
 * one burst to stand for seconds. */
#define MOST_DEBT_NS 4000000
/* Several times what a signal takes to arrive. */
#define LONGEST_DELAY_NS 300000
/* Tracking allocations may cost this share on top of the budget. */
#define FREE_TRACKING_PPM 4000
/* Some samples' worth, so that a phase of allocating does not cost a later one its bursts. */
#define MOST_TRACKING_DEBT_NS 8000000

const struct hotline_lookahead *_Atomic hotline_bursts_library;
static _Atomic bool has_given_up;

static void add_total(enum hotline_burst_total total, uint64_t amount)
{
    hotline_agent.channel.header->burst_totals[total] += amount;
}

static bool is_probing(void)
{
    return hotline_agent.bursts.use == HOTLINE_BURSTS_FOR_LOADS;
}

static uint64_t thread_cpu_ns(void)
{
    return hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* The samples that fall in the agent measure what tracking costs. Returns how much of `earned_ns`
 * goes to that: at most half of what the signal leaves, so that there are always bursts. */
static int64_t pay_for_tracking(struct hotline_burst_budget *budget,
                                const struct hotline_perf_sample *sample, int64_t earned_ns)
{
    if (!hotline_agent.allocations.is_on)
        return 0;
    const int64_t weight_ns = (int64_t)sample->weight;
    const int64_t owed_ns = budget->tracking_ns - weight_ns * FREE_TRACKING_PPM / HOTLINE_PPM +
                            (hotline_agent_has_code(sample->ip) ? weight_ns : 0);
    const struct hotline_burst_plan *plan = &hotline_agent.bursts;
    const int64_t spare_ns = earned_ns - (plan->pays_for_signals ? plan->signal_ns : 0);
    const int64_t paid_ns = HOTLINE_MAX(HOTLINE_MIN(owed_ns, spare_ns / 2), 0);
    budget->tracking_ns = HOTLINE_MIN(HOTLINE_MAX(owed_ns - paid_ns, 0), MOST_TRACKING_DEBT_NS);
    return paid_ns;
}

bool hotline_bursts_take_sample(struct hotline_burst_budget *budget,
                                struct hotline_perf_sample *sample, const ucontext_t *context)
{
    const struct hotline_burst_plan *plan = &hotline_agent.bursts;
    add_total(HOTLINE_TOTAL_SIGNALS, 1);
    budget->credit_ns -= plan->pays_for_signals ? plan->signal_ns : 0;
    budget->own_ns -= (int64_t)sample->weight;
    if (sample->time_ns <= budget->ended_ns || budget->own_ns >= 0)
        return false;
    sample->weight = (uint64_t)-budget->own_ns;
    budget->own_ns = 0;
    add_total(HOTLINE_TOTAL_SAMPLED_NS, sample->weight);
    const int64_t earned_ns = (int64_t)(sample->weight * plan->overhead_ppm / HOTLINE_PPM);
    /* Samples that come more rarely than planned, as a timer's may, get longer bursts. */
    const int64_t most_ns = HOTLINE_MAX((int64_t)MOST_CREDIT * plan->burst_ns, earned_ns);
    budget->credit_ns -= pay_for_tracking(budget, sample, earned_ns);
    budget->credit_ns = HOTLINE_MIN(budget->credit_ns + earned_ns, most_ns);
    budget->thread_ns += sample->weight;
    if (context) {
        /* Until a burst has counts for it: the thread may end before it can afford one. */
        add_total(HOTLINE_TOTAL_BLIND_NS, sample->weight);
        budget->weight_ns += sample->weight;
        budget->sampled_ns = sample->time_ns;
        budget->sample_ns = sample->weight;
        budget->sample_ip = sample->ip;
        /* The probe has several samples to a burst, and can wait for the next. */
        budget->is_due =
            budget->credit_ns >= plan->burst_ns / (is_probing() ? 1 : LEAST_CREDIT_DIVISOR);
    }
    return true;
}

static struct hotline_burst_request request_for(const struct hotline_burst_budget *budget)
{
    struct hotline_burst_request request =
        hotline_burst_request_for(&hotline_agent.bursts, (uint64_t)budget->credit_ns);
    request.watches_lines = hotline_agent.has_threads;
    request.follows_calls = hotline_agent.stack_bytes != 0;
    return request;
}

/* The draft has its items up to `end`. The message is dated just after the sample, whose stack it
 * shares. */
static bool send_draft(struct hotline_agent_thread *thread, const void *end,
                       const ucontext_t *context)
{
    struct hotline_burst_message *message = &thread->draft->burst;
    struct hotline_burst_budget *budget = &thread->budget;
    message->header = (struct hotline_message){
        (uint32_t)((const char *)end - (const char *)message), HOTLINE_MESSAGE_BURST};
    message->time_ns = budget->sampled_ns + 1;
    message->ip = budget->sample_ip;
    message->stack_pointer = HOTLINE_CONTEXT_SP(context);
    message->weight_ns = budget->weight_ns;
    message->sample_ns = budget->sample_ns;
    message->thread_ns = budget->thread_ns;
    if (!hotline_channel_send(&hotline_agent.channel, thread->slot, &message->header))
        return false;
    budget->sample_ns = 0;
    return true;
}

static struct hotline_burst_gap end_gap(struct hotline_burst_budget *budget, uint64_t time_ns)
{
    const struct hotline_burst_gap before = budget->since;
    struct rusage usage = {0};
    const bool is_known = getrusage(RUSAGE_THREAD, &usage) == 0;
    budget->since = (struct hotline_burst_gap){is_known ? time_ns : 0, (uint32_t)usage.ru_nvcsw,
                                               (uint32_t)usage.ru_nivcsw};
    return (struct hotline_burst_gap){is_known ? before.start_ns : 0,
                                      budget->since.sleeps - before.sleeps,
                                      budget->since.preemptions - before.preemptions};
}

static void send_line_uses(struct hotline_agent_thread *thread,
                           const struct hotline_line_uses *uses, const ucontext_t *context)
{
    struct hotline_sharing_message *message = &thread->draft->sharing;
    uint32_t count = 0;
    for (size_t i = 0; i < uses->count; i++) {
        if (hotline_agent_has_code(uses->items[i].ip))
            continue;
        message->uses.items[count] = uses->items[i];
        message->uses.items[count++].allocation = hotline_allocation_of(
            thread, hotline_line_use_address(&uses->items[i]), thread->budget.sampled_ns);
    }
    const size_t size = count * sizeof *uses->items;
    message->header = (struct hotline_message){
        (uint32_t)(offsetof(struct hotline_sharing_message, uses.items) + size),
        HOTLINE_MESSAGE_SHARING};
    message->time_ns = thread->budget.sampled_ns + 1;
    message->stack_pointer = HOTLINE_CONTEXT_SP(context);
    message->weight_ns = thread->budget.weight_ns;
    message->gap = end_gap(&thread->budget, message->time_ns);
    message->uses.count = count;
    if (count)
        hotline_channel_send(&hotline_agent.channel, thread->slot, &message->header);
}

/* The agent's own accesses are not the program's misses. Returns the end of the copies. */
static struct hotline_burst_load *copy_loads(const struct hotline_agent_thread *thread,
                                             const struct hotline_burst *burst,
                                             struct hotline_burst_load *copy)
{
    for (size_t i = 0; i < burst->load_count; i++) {
        if (hotline_agent_has_code(burst->loads[i].ip))
            continue;
        *copy = burst->loads[i];
        copy->allocation = hotline_allocation_of(thread, copy->address, thread->budget.sampled_ns);
        copy++;
    }
    return copy;
}

/* Returns whether the recorder got any counts. */
static bool send_burst(struct hotline_agent_thread *thread, const struct hotline_burst *burst,
                       const ucontext_t *context)
{
    add_total((enum hotline_burst_total)burst->stop, 1);
    add_total(HOTLINE_TOTAL_LONG_BURSTS, burst->instructions >= HOTLINE_LONG_BURST_INSTRUCTIONS);
    add_total(HOTLINE_TOTAL_INSTRUCTIONS, burst->instructions);
    if (burst->line_uses.count)
        send_line_uses(thread, &burst->line_uses, context);
    else
        thread->budget.since.start_ns = 0;
    if (!burst->counted_instructions)
        return false;
    struct hotline_burst_message *message = &thread->draft->burst;
    message->cycles = burst->counted_cycles;
    message->instructions = burst->counted_instructions;
    const void *end;
    if (is_probing()) {
        message->path = burst->path;
        end = copy_loads(thread, burst, message->loads);
    } else {
        memcpy(message->stretches, burst->stretches,
               burst->stretch_count * sizeof *burst->stretches);
        end = message->stretches + burst->stretch_count;
    }
    const bool sent = send_draft(thread, end, context);
    add_total(HOTLINE_TOTAL_LOST_BURSTS, !sent);
    return sent;
}

static bool run_burst(struct hotline_agent_thread *thread, const ucontext_t *context,
                      int program_errno)
{
    const struct hotline_lookahead *library = hotline_bursts_library;
    struct hotline_interpreter *interpreter =
        hotline_signal_stack_fits_burst(context) ? library->claim() : NULL;
    if (!interpreter) {
        add_total((enum hotline_burst_total)HOTLINE_STOP_DECLINED, 1);
        return false;
    }
    const struct hotline_burst_request request = request_for(&thread->budget);
    errno = program_errno;
    const bool sent = send_burst(thread, library->run(interpreter, context, &request), context);
    library->release(interpreter);
    return sent;
}

/* Reading the CPU clock is where the scheduler tends to switch threads. Loads that were timed just
 * after that would find the caches colder than the program usually does. */
static bool has_been_away(const struct hotline_burst_budget *budget)
{
    return is_probing() && hotline_now_ns() - budget->sampled_ns > LONGEST_DELAY_NS;
}

static void run_and_pay(struct hotline_agent_thread *thread, const ucontext_t *context)
{
    struct hotline_burst_budget *budget = &thread->budget;
    const int saved_errno = errno;
    const uint64_t before_ns = thread_cpu_ns();
    if (has_been_away(budget))
        return;
    if (run_burst(thread, context, saved_errno))
        hotline_agent.channel.header->burst_totals[HOTLINE_TOTAL_BLIND_NS] -= budget->weight_ns;
    budget->ended_ns = hotline_now_ns();
    const uint64_t cost_ns = thread_cpu_ns() - before_ns;
    add_total(HOTLINE_TOTAL_BURST_NS, cost_ns);
    budget->credit_ns = HOTLINE_MAX(budget->credit_ns - (int64_t)cost_ns, -MOST_DEBT_NS);
    budget->own_ns += (int64_t)cost_ns;
    budget->weight_ns = 0;
    errno = saved_errno;
}

void hotline_bursts_run_if_due(const ucontext_t *context)
{
    struct hotline_agent_thread *thread = hotline_this_thread;
    if (!thread)
        return;
    /* A sandbox may forbid even the clocks that time a burst. */
    if (thread->budget.is_due && hotline_bursts_library && !has_given_up)
        run_and_pay(thread, context);
    else if (thread->budget.is_due)
        add_total((enum hotline_burst_total)HOTLINE_STOP_DECLINED, 1);
    /* Earlier bursts may have told the recorder what the sample was waiting for. */
    if (thread->budget.sample_ns && is_probing()) {
        const int saved_errno = errno;
        send_draft(thread, &thread->draft->burst.path, context);
        errno = saved_errno;
    }
    thread->budget.sample_ns = 0;
    thread->budget.is_due = false;
}

const struct hotline_lookahead *hotline_bursts_pause(void)
{
    const struct hotline_lookahead *library = hotline_bursts_library;
    if (library)
        library->pause();
    return library;
}

void hotline_bursts_resume(const struct hotline_lookahead *paused)
{
    if (paused)
        paused->resume();
}

/* The pause is never ended, so that a burst that has just been decided on cannot begin. */
void hotline_bursts_give_up(void)
{
    if (!hotline_agent.bursts.use || has_given_up || !hotline_agent_owns_process() ||
        atomic_exchange(&has_given_up, true))
        return;
    hotline_bursts_pause();
    hotline_agent_fall_short(HOTLINE_SHORTFALL_NO_BURSTS);
}
