#include "collect/spans.h"

/* The thread's ID in the present file, or 0 when memory runs out. */
static uint32_t thread_id(const struct hotline_spans *spans, uint32_t pid, uint32_t tid,
                          uint64_t time_ns)
{
    const struct hotline_sample nowhere = {
        .time_ns = time_ns, .pid = pid, .tid = tid, .in_kernel = true};
    struct hotline_sample_place place;
    return hotline_tasks_locate(spans->tasks, &nowhere, &place) ? place.thread : 0;
}

/* Spreads the parts of a span's value over its time, each in a row like `whole` with its region. */
static void spread(const struct hotline_spans *spans, struct hotline_thread_span span,
                   const struct hotline_region_shares *shares, struct hotline_sliced_row whole,
                   struct hotline_writer *writer)
{
    whole.thread = thread_id(spans, span.pid, span.tid, span.until_ns);
    whole.start_ns = hotline_excess(span.since_ns, spans->start_ns);
    for (size_t i = 0; whole.thread && i < shares->count; i++) {
        whole.row.region = shares->items[i].label;
        whole.row.value = shares->items[i].value;
        hotline_slices_spread(spans->slices, whole, hotline_excess(span.until_ns, spans->start_ns),
                              writer);
        whole.row.samples = 0;
    }
}

/* What may or may not have been paused gets no row. The totals settle how much of it remains. */
void hotline_spans_count_unplaced(const struct hotline_spans *spans,
                                  const struct hotline_unplaced_time *unplaced, uint64_t since_ns)
{
    if (!unplaced->value || unplaced->time_ns < spans->held_until_ns)
        return;
    const struct hotline_pause_split split = hotline_regions_split_pauses(
        spans->regions, (struct hotline_thread_span){unplaced->pid, unplaced->tid,
                                                     HOTLINE_MAX(since_ns, spans->held_until_ns),
                                                     unplaced->time_ns, unplaced->value});
    hotline_regions_leave_out(spans->regions, unplaced->pid, unplaced->event, split.paused);
    if (!split.recorded.value)
        return;
    /* Or a thread's last region would get what the earlier ones left over. */
    struct hotline_thread_span accrued = split.recorded;
    if (unplaced->accrued_since_ns)
        accrued.since_ns = HOTLINE_MAX(unplaced->accrued_since_ns, spans->held_until_ns);
    const struct hotline_region_shares shares = hotline_regions_share(spans->regions, accrued);
    spread(spans, split.recorded, &shares,
           (struct hotline_sliced_row){.event = unplaced->event, .row.state = unplaced->state},
           NULL);
}

struct hotline_wait_place hotline_spans_place_wait(const struct hotline_spans *spans,
                                                   const struct hotline_sample *sample,
                                                   const char *system_call, const char *object)
{
    struct hotline_wait_place place =
        hotline_waits_place(spans->waits, spans->frames, sample, system_call, object);
    if (!place.module)
        return place;
    place.region = hotline_regions_label_at(spans->regions, sample);
    place.is_paused =
        hotline_regions_split_pauses(spans->regions, hotline_moment_of(sample)).paused != 0;
    return place;
}

/* A sum of waits may span several regions and pauses. It then goes where its place was seen. */
void hotline_spans_count_wait(const struct hotline_spans *spans,
                              const struct hotline_waited_time *wait)
{
    if (!wait->value || wait->until_ns < spans->held_until_ns)
        return;
    const bool has_recorded_place =
        wait->place.module && wait->place.part == spans->waits->part && !wait->place.is_paused;
    const struct hotline_pause_split split = hotline_regions_split_pauses(
        spans->regions, (struct hotline_thread_span){
                            wait->pid, wait->tid, HOTLINE_MAX(wait->since_ns, spans->held_until_ns),
                            wait->until_ns, wait->value});
    struct hotline_thread_span span = split.recorded;
    if (has_recorded_place)
        span.value = wait->value - split.paused;
    if (!span.value)
        return;
    struct hotline_region_shares shares = hotline_regions_share(spans->regions, span);
    if (has_recorded_place && shares.has_unknown)
        shares.items[shares.count - 1].label = wait->place.region;
    struct hotline_waited_time recorded = *wait;
    recorded.value = span.value;
    const struct hotline_sliced_row whole = {.row = hotline_waits_count(spans->waits, &recorded)};
    hotline_accounts_add_wait(spans->accounts, &whole.row);
    spread(spans, span, &shares, whole, spans->writer);
}
