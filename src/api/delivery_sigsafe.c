#include "api/delivery.h"

#include "api/descriptors.h"
#include "base/array.h"
#include "base/clock.h"
#include "event/probed.h"
#include "overflow/arch.h"

#include <sys/ioctl.h>

/* Counting goes on through a handler that is quicker than stopping and restarting would be. */
#define SLOW_HANDLER_NS 5000
#define LARGEST_RECORD_WORDS 10

struct delivery {
    struct hotline_counters *counters;
    ucontext_t *context;
    bool timer_fired;
    bool is_for_observer_alone;
    const siginfo_t *info; /* NULL outside the signal handler */
    bool is_paused;
};

static void call(const struct delivery *delivery, size_t event, uint64_t ip, uint64_t weight)
{
    const struct hotline_sampling *sampling = &delivery->counters->sampling[event];
    const struct hotline_overflow overflow = {delivery->counters, event, ip, weight,
                                              delivery->context};
    if (!delivery->is_for_observer_alone)
        sampling->handler(&overflow, sampling->argument);
}

static void show(const struct delivery *delivery, size_t event, struct hotline_perf_sample sample)
{
    struct hotline_counters_observer *observer = delivery->counters->observer;
    if (!observer)
        return;
    sample.time_ns = sample.time_ns ?: hotline_now_ns();
    observer->sees_sample(observer, event, &sample);
}

static void count_lost(struct hotline_counters *counters, struct hotline_descriptor *descriptor,
                       uint64_t total)
{
    if (total <= descriptor->samples_lost)
        return;
    struct hotline_counters_observer *observer = counters->observer;
    if (observer)
        observer->sees_loss(observer, counters->counters[descriptor - counters->descriptors].owner,
                            total - descriptor->samples_lost);
    counters->lost_samples += total - descriptor->samples_lost;
    descriptor->samples_lost = total;
}

static size_t waiting_bytes(const struct hotline_descriptor *descriptor)
{
    return hotline_descriptor_has_samples(descriptor)
               ? descriptor->ring.capacity_bytes - hotline_perf_ring_free_bytes(&descriptor->ring)
               : 0;
}

/* A hardware counter runs on until its interrupt arrives, and the kernel drops the overflows that
 * it passes meanwhile. The count in the sample tells how many are due. */
static uint64_t calls_due(const struct hotline_descriptor *descriptor,
                          const struct hotline_perf_sample *sample, uint64_t period)
{
    if (!(descriptor->attr.sample_type & PERF_SAMPLE_READ))
        return sample->weight / period;
    const uint64_t settled = descriptor->samples_taken + descriptor->samples_lost;
    return HOTLINE_MAX(sample->count / period, settled + 1) - settled;
}

static void deliver_sample(const struct delivery *delivery, size_t event,
                           struct hotline_descriptor *descriptor,
                           const struct hotline_perf_sample *sample)
{
    const uint64_t period = delivery->counters->sampling[event].period;
    const uint64_t due = calls_due(descriptor, sample, period);
    const bool was_running = delivery->counters->running;
    descriptor->samples_taken += due;
    struct hotline_perf_sample whole = *sample;
    whole.weight = due * period;
    show(delivery, event, whole);
    /* A handler that stops its set expects no further call. */
    for (uint64_t i = 0; i < due && (!i || !was_running || delivery->counters->running); i++)
        call(delivery, event, sample->ip, period);
}

/* The kernel stops a counter that interrupts too often until its next tick, and nobody knows how
 * many events that misses. With fewer interrupts, each makes more calls. */
static void recover_from_throttling(struct hotline_counters *counters,
                                    struct hotline_descriptor *descriptor, uint64_t throttles)
{
    descriptor->lost_reported += throttles;
    count_lost(counters, descriptor, descriptor->lost_reported);
    counters->was_throttled = true;
    const uint64_t longer = 2 * descriptor->attr.sample_period;
    if (ioctl(descriptor->fd, PERF_EVENT_IOC_PERIOD, &longer) == 0)
        descriptor->attr.sample_period = longer;
}

/* Only what is there now, so that handlers cannot feed themselves. */
static void deliver_ring(const struct delivery *delivery, size_t event,
                         struct hotline_descriptor *descriptor)
{
    union {
        struct perf_event_header header;
        struct hotline_perf_lost lost;
        uint64_t words[LARGEST_RECORD_WORDS];
    } record;
    const size_t waiting = waiting_bytes(descriptor);
    const uint64_t periods_in_record =
        descriptor->attr.sample_period / delivery->counters->sampling[event].period;
    uint64_t throttles = 0;
    for (size_t taken = 0;
         taken < waiting && hotline_perf_ring_pop(&descriptor->ring, &record.header, sizeof record);
         taken += record.header.size) {
        if (record.header.type == PERF_RECORD_LOST) {
            descriptor->lost_reported += record.lost.count * periods_in_record;
            count_lost(delivery->counters, descriptor, descriptor->lost_reported);
        } else if (record.header.type == PERF_RECORD_SAMPLE) {
            const struct hotline_perf_sample sample =
                hotline_perf_sample_decode(&descriptor->attr, &record.header);
            deliver_sample(delivery, event, descriptor, &sample);
        }
        throttles += record.header.type == PERF_RECORD_THROTTLE;
    }
    /* A pause ends the throttling before the program goes on. */
    if (throttles && !delivery->is_paused)
        recover_from_throttling(delivery->counters, descriptor, throttles);
}

/* A clock that has only the timer makes up the calls that its period asks for. */
static void deliver_polled(const struct delivery *delivery, size_t event, int64_t value)
{
    struct hotline_sampling *sampling = &delivery->counters->sampling[event];
    const int64_t period = (int64_t)sampling->period;
    const int64_t grown = value - sampling->polled_value;
    const int64_t weight = sampling->delivery == HOTLINE_DELIVER_BY_POLLING ? grown : period;
    struct hotline_perf_sample sample = {.ip = HOTLINE_CONTEXT_IP(delivery->context)};
    for (int64_t left = grown; left >= period && delivery->counters->running; left -= weight) {
        sampling->polled_value += weight;
        call(delivery, event, sample.ip, (uint64_t)weight);
        sample.weight += (uint64_t)weight;
    }
    if (sample.weight)
        show(delivery, event, sample);
}

/* The calls for one instruction's misses come from one observation, and are shown as one sample. */
static void deliver_misses(const struct delivery *delivery, size_t index, uint64_t ip)
{
    struct hotline_counters *counters = delivery->counters;
    struct hotline_descriptor *descriptor = &counters->descriptors[index];
    const size_t event = counters->counters[index].owner;
    const uint64_t period = counters->sampling[event].period;
    const uint64_t due = descriptor->probed / period - descriptor->samples_taken;
    descriptor->samples_taken += due;
    if (due)
        show(delivery, event, (struct hotline_perf_sample){.ip = ip, .weight = due * period});
    for (uint64_t i = 0; i < due && counters->running; i++)
        call(delivery, event, ip, period);
}

static void deliver_burst(void *argument, const struct hotline_perf_sample *tick,
                          const struct hotline_burst_message *message)
{
    (void)tick;
    const struct delivery *delivery = argument;
    struct hotline_counters *counters = delivery->counters;
    const size_t load_count = message ? hotline_burst_load_count(message) : 0;
    if (!load_count)
        return;
    const double modelled =
        hotline_pace_by_model(&counters->prober->setup->bursts.calibration, message);
    const double measured =
        hotline_pace_measure(counters->pace, message, counters->starts, counters->starts, modelled);
    for (size_t i = 0; i < counters->counter_count; i++) {
        const struct hotline_event *event = &counters->counters[i].event;
        for (size_t k = 0;
             event->method == HOTLINE_METHOD_PROBE && k < load_count && counters->running; k++) {
            const struct hotline_burst_load *load = &message->loads[k];
            const uint32_t misses = event->attr.config == HOTLINE_PROBED_LOAD_MISSES
                                        ? load->load_misses
                                        : load->store_misses;
            if (!misses)
                continue;
            counters->descriptors[i].probed +=
                hotline_weight_of((measured > 0 ? measured : modelled) * misses);
            if (hotline_counter_is_sampled_by_probe(counters, i))
                deliver_misses(delivery, i, load->ip);
        }
    }
}

static void call_handlers(struct delivery *delivery)
{
    struct hotline_counters *counters = delivery->counters;
    /* First, while the caches are as the program left them. */
    if (counters->prober && delivery->info)
        hotline_prober_on_signal(counters->prober, delivery->info, delivery->context, deliver_burst,
                                 delivery);
    int64_t values[counters->event_count];
    const bool polls = delivery->timer_fired && hotline_counters_values(counters, values, NULL);
    for (size_t i = 0; i < counters->counter_count; i++) {
        const size_t event = counters->counters[i].owner;
        const bool is_first_term = !i || counters->counters[i - 1].owner != event;
        if (hotline_descriptor_has_samples(&counters->descriptors[i]))
            deliver_ring(delivery, event, &counters->descriptors[i]);
        else if (polls && is_first_term && counters->sampling[event].period &&
                 !hotline_counter_is_sampled_by_probe(counters, i))
            deliver_polled(delivery, event, values[event]);
    }
}

static uint64_t quick_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return hotline_timespec_ns(now);
}

static bool has_waiting_samples(const struct hotline_counters *counters)
{
    for (size_t i = 0; i < counters->counter_count; i++)
        if (waiting_bytes(&counters->descriptors[i]))
            return true;
    return false;
}

/* Apart, because compilers assume that a caller of getcontext may be returned to twice. */
__attribute__((noinline)) static void capture_context(ucontext_t *context)
{
    getcontext(context);
}

/* Without a context it makes its own. */
static void deliver(struct delivery delivery, pid_t tid)
{
    struct hotline_counters *counters = delivery.counters;
    pid_t nobody = 0;
    if (!atomic_compare_exchange_strong(&counters->delivering, &nobody, tid))
        return;
    delivery.is_paused =
        counters->running &&
        (counters->must_pause || (counters->handler_was_slow && !counters->has_batches));
    if (delivery.is_paused)
        hotline_counters_switch(counters, false);
    ucontext_t here;
    if (!delivery.context) {
        capture_context(&here);
        delivery.context = &here;
    }
    const uint64_t start_ns = quick_now_ns();
    call_handlers(&delivery);
    counters->handler_was_slow = quick_now_ns() - start_ns > SLOW_HANDLER_NS;
    if (delivery.is_paused && counters->running)
        hotline_counters_switch(counters, true);
    counters->delivering = 0;
}

void hotline_counters_on_signal(struct hotline_listener *listener, const siginfo_t *info,
                                ucontext_t *context)
{
    struct hotline_counters *counters = (struct hotline_counters *)listener;
    if (!counters->running)
        return;
    const bool timer_fired = counters->timer.kind == HOTLINE_TRIGGER_TIMER &&
                             info->si_code == SI_TIMER && info->si_timerid == counters->timer.timer;
    if (timer_fired || counters->prober || has_waiting_samples(counters))
        deliver((struct delivery){counters, context, .timer_fired = timer_fired, .info = info},
                counters->target);
}

/* The kernel tells of a loss only along with its next sample, but an exact count tells at once. */
static void count_untold_losses(struct hotline_counters *counters)
{
    for (size_t i = 0; i < counters->counter_count; i++) {
        struct hotline_descriptor *descriptor = &counters->descriptors[i];
        const struct hotline_event *event = &counters->counters[i].event;
        struct hotline_reading reading;
        if (hotline_descriptor_has_samples(descriptor) &&
            event->method == HOTLINE_METHOD_SOFTWARE && !hotline_event_is_clock(event) &&
            syscall(SYS_read, descriptor->fd, &reading, sizeof reading) > 0 &&
            reading.value / descriptor->attr.sample_period > descriptor->samples_taken)
            count_lost(counters, descriptor,
                       reading.value / descriptor->attr.sample_period - descriptor->samples_taken);
    }
}

void hotline_counters_flush(struct hotline_counters *counters)
{
    if (has_waiting_samples(counters))
        deliver((struct delivery){.counters = counters}, gettid());
    if (!counters->running && !counters->delivering)
        count_untold_losses(counters);
}

void hotline_counters_show_counts(const struct hotline_counters *counters, const int64_t values[])
{
    struct hotline_counters_observer *observer = counters->observer;
    for (size_t event = 0; observer && event < counters->event_count; event++)
        observer->sees_count(observer, event, values[event]);
}

void hotline_counters_show_the_rest(struct hotline_counters *counters)
{
    int64_t values[counters->event_count];
    const bool is_counted = counters->running && hotline_counters_values(counters, values, NULL);
    if (has_waiting_samples(counters))
        deliver((struct delivery){counters, .is_for_observer_alone = true}, gettid());
    if (is_counted && counters->running)
        hotline_counters_show_counts(counters, values);
    counters->observer = NULL;
}
