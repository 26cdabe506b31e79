#include "source/source.h"

#include "base/array.h"
#include "base/clock.h"

#define PRESSED_INTERVAL_NS (10 * HOTLINE_NS_PER_MS)

struct timespec hotline_source_patience(const struct hotline_source *source, uint64_t interval_ns)
{
    if (source->is_pressed)
        interval_ns = HOTLINE_MIN(interval_ns, PRESSED_INTERVAL_NS);
    const uint64_t now_ns = hotline_now_ns();
    const uint64_t left_ns = source->deadline_ns - HOTLINE_MIN(source->deadline_ns, now_ns);
    return hotline_ns_timespec(source->deadline_ns ? HOTLINE_MIN(left_ns, interval_ns)
                                                   : interval_ns);
}

void hotline_source_catch_up(struct hotline_source *source, struct hotline_collector *collector,
                             uint64_t now_ns)
{
    source->operations->account(source, collector, false);
    source->operations->drain(source, collector);
    hotline_collector_advance(collector, now_ns);
}

bool hotline_source_collect(struct hotline_source *source, struct hotline_collector *collector,
                            struct hotline_error *error)
{
    const uint64_t now_ns = hotline_now_ns();
    source->is_pressed = hotline_collector_is_pressed(collector, now_ns);
    if (hotline_collector_is_due(collector, now_ns)) {
        hotline_source_catch_up(source, collector, now_ns);
        return hotline_collector_flush(collector, error);
    }
    source->operations->drain(source, collector);
    if (!hotline_collector_can_wait(collector, now_ns))
        hotline_collector_advance(collector, now_ns);
    return true;
}

bool hotline_source_finish(struct hotline_source *source, struct hotline_collector *collector,
                           uint32_t exit_status, struct hotline_error *error)
{
    source->operations->stop(source);
    source->operations->drain(source, collector);
    hotline_collector_advance(collector, UINT64_MAX);
    source->operations->account(source, collector, true);
    return hotline_collector_finish(collector, exit_status, error);
}
