#include "collect/spreader.h"

/* The thread's ID in the present file, or 0 when memory runs out. */
static uint32_t thread_id(const struct hotline_spreader *spreader, uint32_t pid, uint32_t tid,
                          uint64_t time_ns)
{
    const struct hotline_sample nowhere = {
        .time_ns = time_ns, .pid = pid, .tid = tid, .in_kernel = true};
    struct hotline_sample_place place;
    return hotline_tasks_locate(spreader->tasks, &nowhere, &place) ? place.thread : 0;
}

/* Spreads the parts of a span's value over its time, each in a row like `whole` with its region. */
static void spread(const struct hotline_spreader *spreader, struct hotline_thread_span span,
                   const struct hotline_region_shares *shares, struct hotline_sliced_row whole,
                   struct hotline_writer *writer)
{
    whole.thread = thread_id(spreader, span.pid, span.tid, span.until_ns);
    whole.start_ns = hotline_excess(span.since_ns, spreader->start_ns);
    for (size_t i = 0; whole.thread && i < shares->count; i++) {
        whole.row.region = shares->items[i].label;
        whole.row.value = shares->items[i].value;
        hotline_slices_spread(spreader->slices, whole,
                              hotline_excess(span.until_ns, spreader->start_ns), writer);
        whole.row.samples = 0;
    }
}

/* What may or may not have been paused gets no row. The totals settle how much of it remains. */
void hotline_spreader_count_unplaced(const struct hotline_spreader *spreader,
                                     const struct hotline_unplaced_time *unplaced,
                                     uint64_t since_ns)
{
    if (!unplaced->value || unplaced->time_ns < spreader->held_until_ns)
        return;
    const struct hotline_pause_split split = hotline_regions_split_pauses(
        spreader->regions,
        (struct hotline_thread_span){unplaced->pid, unplaced->tid,
                                     HOTLINE_MAX(since_ns, spreader->held_until_ns),
                                     unplaced->time_ns, unplaced->value});
    hotline_regions_leave_out(spreader->regions, unplaced->pid, unplaced->event, split.paused);
    if (!split.recorded.value)
        return;
    /* Or a thread's last region would get what the earlier ones left over. */
    struct hotline_thread_span accrued = split.recorded;
    if (unplaced->accrued_since_ns)
        accrued.since_ns = HOTLINE_MAX(unplaced->accrued_since_ns, spreader->held_until_ns);
    const struct hotline_region_shares shares = hotline_regions_share(spreader->regions, accrued);
    spread(spreader, split.recorded, &shares,
           (struct hotline_sliced_row){.event = unplaced->event, .row.state = unplaced->state},
           NULL);
}

struct hotline_wait_place hotline_spreader_place_wait(const struct hotline_spreader *spreader,
                                                      const struct hotline_sample *sample,
                                                      const char *system_call, const char *object)
{
    struct hotline_wait_place place =
        hotline_waits_place(spreader->waits, spreader->frames, sample, system_call, object);
    if (!place.module)
        return place;
    place.region = hotline_regions_label_at(spreader->regions, sample);
    place.is_paused =
        hotline_regions_split_pauses(spreader->regions, hotline_moment_of(sample)).paused != 0;
    return place;
}

/* A sum of waits may span several regions and pauses. It then goes where its place was seen. */
void hotline_spreader_count_wait(const struct hotline_spreader *spreader,
                                 const struct hotline_waited_time *wait)
{
    if (!wait->value || wait->until_ns < spreader->held_until_ns)
        return;
    const bool has_recorded_place =
        wait->place.module && wait->place.part == spreader->waits->part && !wait->place.is_paused;
    const struct hotline_pause_split split = hotline_regions_split_pauses(
        spreader->regions,
        (struct hotline_thread_span){wait->pid, wait->tid,
                                     HOTLINE_MAX(wait->since_ns, spreader->held_until_ns),
                                     wait->until_ns, wait->value});
    struct hotline_thread_span span = split.recorded;
    if (has_recorded_place)
        span.value = wait->value - split.paused;
    if (!span.value)
        return;
    struct hotline_region_shares shares = hotline_regions_share(spreader->regions, span);
    if (has_recorded_place && shares.has_unknown)
        shares.items[shares.count - 1].label = wait->place.region;
    struct hotline_waited_time recorded = *wait;
    recorded.value = span.value;
    const struct hotline_sliced_row whole = {.row =
                                                 hotline_waits_count(spreader->waits, &recorded)};
    hotline_accounts_add_wait(spreader->accounts, &whole.row);
    spread(spreader, span, &shares, whole, spreader->writer);
}
