#include "record/source.h"

#include "base/clock.h"

bool hotline_source_collect(struct hotline_source *source, struct hotline_collector *collector,
                            struct hotline_error *error)
{
    const uint64_t now_ns = hotline_now_ns();
    const bool flushes = hotline_collector_is_due(collector, now_ns);
    if (flushes)
        source->operations->account(source, collector, false);
    source->operations->drain(source, collector);
    hotline_collector_advance(collector, now_ns);
    return !flushes || hotline_collector_flush(collector, error);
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
