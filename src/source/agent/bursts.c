#include "source/agent/bursts.h"

#include "base/array.h"
#include "base/quantity.h"
#include "source/agent/burst_figures.h"

#define NOTABLE_BLIND_SHARE 0.05
/* The scheduler switches between two busy threads several times as often as this. */
#define CONTENDED_PREEMPTIONS_PER_SECOND 100
#define FEWEST_PREEMPTIONS_TO_JUDGE 25

static void add_trace(const struct hotline_burst_message *message, size_t count, double scale,
                      struct hotline_sample sample, struct hotline_collector *collector)
{
    struct hotline_stretch stretches[HOTLINE_BURST_MAX_STRETCHES];
    for (size_t i = 0; i < count; i++) {
        const struct hotline_burst_stretch *sent = &message->stretches[i];
        stretches[i] = (struct hotline_stretch){sent->first, sent->first + sent->last_offset,
                                                sent->target, HOTLINE_MAX(sent->repeats, 1)};
    }
    sample.trace = (struct hotline_trace){stretches, count, hotline_weight_of(scale),
                                          HOTLINE_TRACER_LOOKAHEAD};
    sample.is_only_trace = true;
    hotline_collector_add_sample(collector, &sample);
}

bool hotline_burst_accept(const struct hotline_burst_plan *plan, struct hotline_probe *probe,
                          const struct hotline_burst_message *message,
                          const struct hotline_change *sender, struct hotline_collector *collector)
{
    const size_t size = message->header.size_bytes;
    const size_t before_items = offsetof(struct hotline_burst_message, stretches);
    if (!plan->use || size < before_items || message->weight_ns > HOTLINE_HEAVIEST_MESSAGE)
        return false;
    const struct hotline_sample sample = {.time_ns = sender->time_ns,
                                          .ip = message->ip,
                                          .pid = sender->pid,
                                          .tid = sender->tid,
                                          .event = plan->clock_event};
    if (plan->use == HOTLINE_BURSTS_FOR_LOADS)
        return hotline_probe_accept(probe, &plan->calibration, message, sample, collector);
    if ((size - before_items) % sizeof *message->stretches ||
        size - before_items > sizeof message->stretches)
        return false;
    add_trace(message, (size - before_items) / sizeof *message->stretches,
              hotline_pace_by_model(&plan->calibration, message), sample, collector);
    return true;
}

static void note_contention(double seconds, uint64_t preemptions,
                            struct hotline_collector *collector)
{
    if (preemptions >= FEWEST_PREEMPTIONS_TO_JUDGE &&
        (double)preemptions > CONTENDED_PREEMPTIONS_PER_SECOND * seconds)
        hotline_collector_explain(
            collector, "some of its misses are of data that others pushed out",
            "the core was contended, and the program gave way %.0f times a second",
            (double)preemptions / seconds);
}

void hotline_bursts_note(const struct hotline_plan *plan,
                         const uint64_t totals[HOTLINE_BURST_TOTALS], uint64_t preemptions,
                         struct hotline_collector *collector)
{
    const double sampled_ns = (double)totals[HOTLINE_TOTAL_SAMPLED_NS];
    const double blind_ns = (double)totals[HOTLINE_TOTAL_BLIND_NS];
    hotline_bursts_note_figures(plan, totals, collector);
    if (!totals[HOTLINE_TOTAL_SAMPLED_NS])
        return;
    if (plan->bursts.use == HOTLINE_BURSTS_FOR_LOADS)
        note_contention(sampled_ns / HOTLINE_NS_PER_SECOND, preemptions, collector);
    if (blind_ns > NOTABLE_BLIND_SHARE * sampled_ns)
        hotline_collector_note(
            collector,
            "look-ahead saw nothing of %.0f%% of the CPU time%s, which is in none of its counts",
            100 * HOTLINE_MIN(blind_ns / sampled_ns, 1),
            plan->is_delayed ? " (the delay included)" : "");
}
