/* Creating a set of counters, and choosing how it is sampled. */
#include "api/delivery.h"
#include "api/descriptors.h"
#include "base/array.h"
#include "base/quantity.h"
#include "event/event.h"
#include "event/hybrid.h"
#include "event/open.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_INTERVAL_NS (10 * HOTLINE_NS_PER_MS)
#define SCOPE_FLAGS (HOTLINE_COUNT_USER | HOTLINE_COUNT_KERNEL)
#define KNOWN_FLAGS \
    (SCOPE_FLAGS | HOTLINE_COUNT_CHILDREN | HOTLINE_COUNT_MULTIPLEX | HOTLINE_COUNT_CPU)
/* The kernel would silently raise a shorter period to this. */
#define SHORTEST_CLOCK_PERIOD_NS 10000

const char *hotline_version(void)
{
    return PACKAGE_VERSION;
}

static bool counts_one_own_thread(const struct hotline_counters *counters)
{
    return !(counters->flags & (HOTLINE_COUNT_CPU | HOTLINE_COUNT_CHILDREN)) &&
           tgkill(getpid(), counters->target, 0) == 0;
}

static void apply_scope(struct hotline_event *event, unsigned flags)
{
    if (event->has_own_scope || !(flags & SCOPE_FLAGS))
        return;
    event->attr.exclude_user = !(flags & HOTLINE_COUNT_USER);
    event->attr.exclude_kernel = !(flags & HOTLINE_COUNT_KERNEL);
    event->scope = event->attr.exclude_kernel ? HOTLINE_SCOPE_USER
                   : event->attr.exclude_user ? HOTLINE_SCOPE_KERNEL
                                              : HOTLINE_SCOPE_USER_AND_KERNEL;
}

/* A clock counts all of a thread's CPU time whatever its scope, so the two are the same number. */
static void fall_back_if_denied(const struct hotline_counters *counters,
                                struct hotline_event *event)
{
    struct hotline_error refusal;
    if (hotline_event_is_clock(event) && counts_one_own_thread(counters) &&
        !hotline_event_probe(event, &refusal) && refusal.status == HOTLINE_ERROR_DENIED)
        event->method = HOTLINE_METHOD_TIMER;
}

static bool append(struct hotline_counters *counters, const struct hotline_counter *counter,
                   struct hotline_error *error)
{
    if (counters->counter_count == HOTLINE_MAX_COUNTERS)
        return hotline_fail(error, HOTLINE_ERROR_CONFLICT, "a set holds at most %d events",
                            HOTLINE_MAX_COUNTERS);
    struct hotline_counter *grown =
        reallocarray(counters->counters, counters->counter_count + 1, sizeof *grown);
    if (!grown)
        return hotline_fail_memory(error);
    counters->counters = grown;
    grown[counters->counter_count++] = *counter;
    return true;
}

static bool names_its_pmu(const struct hotline_event *event)
{
    return event->origin == HOTLINE_ORIGIN_PMU_TERMS ||
           (event->origin == HOTLINE_ORIGIN_LIBPFM && strstr(event->name, "::"));
}

static bool append_for_cpu(struct hotline_counters *counters, struct hotline_counter counter,
                           const struct hotline_event_parts *parts, struct hotline_error *error)
{
    if (hotline_event_encode_for_cpu(parts, counters->target, &counter.event.attr))
        return append(counters, &counter, error);
    return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "CPU %d does not count %s",
                        counters->target, counter.event.name);
}

/* A thread moves between the kinds of core, so it needs a counter on each. */
static bool append_for_thread(struct hotline_counters *counters, struct hotline_counter counter,
                              const struct hotline_event_parts *parts, struct hotline_error *error)
{
    if (!parts->count || (!parts->covers_every_cpu && !names_its_pmu(&counter.event)))
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "not every kind of core here counts %s; name a PMU to count on its "
                            "cores alone",
                            counter.event.name);
    counter.is_on_some_cores = parts->count > 1 || !parts->covers_every_cpu;
    /* Time on another kind of core looks like time spent waiting for a counter. */
    if (counter.is_on_some_cores && counters->flags & HOTLINE_COUNT_MULTIPLEX)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "%s cannot be multiplexed on a processor with several kinds of core",
                            counter.event.name);
    for (uint32_t i = 0; i < parts->count; i++) {
        counter.event.attr = parts->items[i].attr;
        if (!append(counters, &counter, error))
            return false;
    }
    return true;
}

static bool add_event(struct hotline_counters *counters, const char *name,
                      struct hotline_error *error)
{
    struct hotline_formula formula;
    if (!hotline_formula_parse(name, &formula, error))
        return false;
    for (uint32_t i = 0; i < formula.count; i++) {
        struct hotline_counter counter = {.event = formula.terms[i].event,
                                          .factor = formula.terms[i].factor,
                                          .owner = counters->event_count,
                                          .is_derived = hotline_formula_is_derived(&formula)};
        apply_scope(&counter.event, counters->flags);
        fall_back_if_denied(counters, &counter.event);
        struct hotline_event_parts parts;
        hotline_event_expand(&counter.event, &parts);
        if (!(counters->flags & HOTLINE_COUNT_CPU
                  ? append_for_cpu(counters, counter, &parts, error)
                  : append_for_thread(counters, counter, &parts, error)))
            return false;
    }
    counters->event_count++;
    return true;
}

static bool add_events(struct hotline_counters *counters, const char *list,
                       struct hotline_error *error)
{
    char name[HOTLINE_EVENT_TEXT_BYTES];
    while (hotline_event_list_next(&list, name))
        if (!add_event(counters, name, error))
            return false;
    return counters->event_count ||
           hotline_fail(error, HOTLINE_ERROR_INVALID, "the list of events is empty");
}

static bool add_prober_if_needed(struct hotline_counters *counters, struct hotline_error *error)
{
    bool is_needed = false;
    for (size_t i = 0; i < counters->counter_count; i++)
        is_needed |= counters->counters[i].event.method == HOTLINE_METHOD_PROBE;
    if (!is_needed)
        return true;
    if (!counts_one_own_thread(counters))
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "the probe counts only one live thread of this process");
    counters->pace = calloc(1, sizeof *counters->pace);
    if (!counters->pace)
        return hotline_fail_memory(error);
    counters->prober = hotline_prober_create(error);
    return counters->prober && hotline_listener_add(&counters->listener, counters->target, error);
}

struct hotline_counters *hotline_counters_create(const char *events, int target, unsigned flags,
                                                 struct hotline_error *error)
{
    if (!events || target < 0 || flags & ~(unsigned)KNOWN_FLAGS) {
        hotline_fail(error, HOTLINE_ERROR_INVALID, "%s",
                     !events      ? "the list of events is NULL"
                     : target < 0 ? "the target is negative"
                                  : "a flag is not known to this release");
        return NULL;
    }
    struct hotline_counters *counters = calloc(1, sizeof *counters);
    if (!counters) {
        hotline_fail_memory(error);
        return NULL;
    }
    counters->listener.on_signal = hotline_counters_on_signal;
    counters->generation = hotline_process_generation();
    counters->flags = flags;
    counters->target = target || flags & HOTLINE_COUNT_CPU ? target : gettid();
    counters->counts_creator = counts_one_own_thread(counters) && counters->target == gettid();
    counters->creator = pthread_self();
    counters->interval_ns = DEFAULT_INTERVAL_NS;
    if (add_events(counters, events, error) && add_prober_if_needed(counters, error) &&
        hotline_counters_open(counters, error))
        return counters;
    hotline_counters_destroy(counters);
    return NULL;
}

void hotline_counters_destroy(struct hotline_counters *counters)
{
    if (!counters)
        return;
    if (hotline_counters_check(counters, NULL)) {
        if (counters->prober)
            hotline_prober_stop(counters->prober);
        hotline_listener_remove(&counters->listener);
        hotline_trigger_stop(&counters->timer);
        /* A forked child's copies of the descriptors would keep them going. */
        if (counters->running)
            hotline_counters_switch(counters, false);
    }
    hotline_counters_close(counters);
    free(counters->prober);
    free(counters->pace);
    free(counters->counters);
    free(counters);
}

size_t hotline_counters_size(const struct hotline_counters *counters)
{
    return counters ? counters->event_count : 0;
}

const struct hotline_counter *hotline_counters_first(const struct hotline_counters *counters,
                                                     size_t event)
{
    for (size_t i = 0; counters && i < counters->counter_count; i++)
        if (counters->counters[i].owner == event)
            return &counters->counters[i];
    return NULL;
}

const char *hotline_counters_method(const struct hotline_counters *counters, size_t event)
{
    const struct hotline_counter *counter = hotline_counters_first(counters, event);
    return counter ? hotline_method_name(counter->event.method) : NULL;
}

static bool check_sampling(const struct hotline_counters *counters, size_t event,
                           const struct hotline_sampling *sampling, struct hotline_error *error)
{
    const struct hotline_counter *counter = hotline_counters_first(counters, event);
    if (!counter)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "the set has no event %zu", event);
    if (counters->running || counters->delivering)
        return hotline_fail(error, HOTLINE_ERROR_STATE,
                            "sampling can be changed only while the set is stopped, and not from "
                            "its handler");
    if (!sampling->period)
        return true;
    if (!sampling->handler || sampling->delivery > HOTLINE_DELIVER_BY_POLLING ||
        sampling->period > INT64_MAX >> 10)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "the handler is NULL, or the delivery or the period is out of range");
    if (!counts_one_own_thread(counters))
        return hotline_fail(
            error, HOTLINE_ERROR_UNSUPPORTED,
            "only a set that counts one live thread of this process can be sampled");
    if (sampling->delivery == HOTLINE_DELIVER_BY_POLLING)
        return true;
    if (counter->is_derived)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "a derived event has no overflow of its own; it can be polled");
    return !hotline_event_is_clock(&counter->event) ||
           sampling->period >= SHORTEST_CLOCK_PERIOD_NS ||
           hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "a clock's period is in nanoseconds, and must be at least %d",
                        SHORTEST_CLOCK_PERIOD_NS);
}

static void stop_listening_if_idle(struct hotline_counters *counters)
{
    for (size_t event = 0; event < counters->event_count; event++)
        if (counters->sampling[event].period)
            return;
    if (!counters->prober)
        hotline_listener_remove(&counters->listener);
}

bool hotline_counters_on_overflow(struct hotline_counters *counters, size_t event, uint64_t period,
                                  enum hotline_delivery delivery, hotline_overflow_handler *handler,
                                  void *argument, struct hotline_error *error)
{
    const struct hotline_sampling wanted = {period, delivery, handler, argument, 0};
    if (!hotline_counters_check(counters, error) ||
        !check_sampling(counters, event, &wanted, error))
        return false;
    if (period && !counters->listener.entry &&
        !hotline_listener_add(&counters->listener, counters->target, error))
        return false;
    const struct hotline_sampling previous = counters->sampling[event];
    counters->sampling[event] = wanted;
    const bool opened = hotline_counters_open(counters, error);
    if (!opened)
        counters->sampling[event] = previous;
    stop_listening_if_idle(counters);
    return opened;
}

static void count_in_bins(const struct hotline_overflow *overflow, void *bins)
{
    hotline_bins_add(bins, overflow->ip, 1);
}

bool hotline_counters_fill_bins(struct hotline_counters *counters, size_t event, uint64_t period,
                                struct hotline_bins *bins, struct hotline_error *error)
{
    if (period && (!bins || !bins->counts ||
                   (bins->bin_bytes != 2 && bins->bin_bytes != 4 && bins->bin_bytes != 8) ||
                   !bins->scale || bins->scale > HOTLINE_BINS_SCALE_BYTE))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "bins need counts, a size of 2, 4 or 8 bytes, and a scale from 1 to %d",
                            HOTLINE_BINS_SCALE_BYTE);
    return hotline_counters_on_overflow(counters, event, period, HOTLINE_DELIVER_IN_BATCHES,
                                        count_in_bins, bins, error);
}
