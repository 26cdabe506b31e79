#include "collect/accounts.h"

void hotline_accounts_init(struct hotline_accounts *accounts, uint32_t count)
{
    *accounts = (struct hotline_accounts){0};
    while (accounts->count < count)
        hotline_accounts_add_event(accounts);
}

uint32_t hotline_accounts_add_event(struct hotline_accounts *accounts)
{
    const uint32_t event = accounts->count++;
    accounts->totals[event].event = event;
    accounts->scales[event] = 1;
    return event;
}

void hotline_accounts_update(struct hotline_accounts *accounts, uint32_t event,
                             uint64_t counted_value, uint64_t lost_samples, bool is_held)
{
    struct hotline_event_sums *account = &accounts->items[event];
    if (is_held) {
        account->counted_while_held = counted_value;
        account->lost_by_source = lost_samples;
    }
    accounts->totals[event].counted_value =
        hotline_excess(counted_value, account->counted_while_held + account->counted_while_paused) +
        account->waited_ns;
    accounts->totals[event].lost_samples += lost_samples - account->lost_by_source;
    account->lost_by_source = lost_samples;
}

void hotline_accounts_leave_out(struct hotline_accounts *accounts, uint32_t event, uint64_t value)
{
    struct hotline_event_sums *account = &accounts->items[event];
    uint64_t *counted = &accounts->totals[event].counted_value;
    account->counted_while_paused += value;
    *counted -= HOTLINE_MIN(value, hotline_excess(*counted, account->waited_ns));
}

void hotline_accounts_add_wait(struct hotline_accounts *accounts,
                               const struct hotline_sample_row *row)
{
    struct hotline_totals_record *totals = &accounts->totals[0];
    accounts->items[0].waited_ns += row->value;
    totals->counted_value += row->value;
    totals->samples += row->samples;
    *(hotline_row_is_unplaced(row) ? &accounts->items[0].unplaced_in_file : &totals->value) +=
        row->value;
}

/* The times come from several readings, so they never agree exactly. */
static double scale_of(uint64_t enabled_ns, uint64_t running_ns)
{
    return running_ns && enabled_ns > running_ns + running_ns / 1000
               ? (double)enabled_ns / (double)running_ns
               : 1;
}

void hotline_accounts_scale(struct hotline_accounts *accounts, uint32_t event, uint64_t enabled_ns,
                            uint64_t running_ns)
{
    struct hotline_totals_record *totals = &accounts->totals[event];
    struct hotline_event_sums *account = &accounts->items[event];
    const double overall = scale_of(enabled_ns, running_ns);
    accounts->scales[event] =
        scale_of(hotline_excess(enabled_ns, account->enabled_ns), running_ns - account->running_ns);
    account->enabled_ns = enabled_ns;
    account->running_ns = running_ns;
    totals->counted_value = (uint64_t)((double)totals->counted_value * overall);
    if (totals->enabled_ns || accounts->scales[event] > 1 || !running_ns) {
        totals->enabled_ns = enabled_ns;
        totals->running_ns = running_ns;
    }
}

static struct hotline_totals_record totals_of_file(const struct hotline_accounts *accounts,
                                                   uint32_t event)
{
    const struct hotline_totals_record *all = &accounts->totals[event];
    const struct hotline_totals_record *earlier = &accounts->items[event].earlier_files;
    /* A count that came only at the end cannot be shared out. */
    const bool is_counted = earlier->counted_value || !earlier->samples;
    return (struct hotline_totals_record){
        .event = event,
        .samples = all->samples - earlier->samples,
        .value = all->value - earlier->value,
        .lost_samples = hotline_excess(all->lost_samples, earlier->lost_samples),
        .throttles = hotline_excess(all->throttles, earlier->throttles),
        .counted_value =
            is_counted ? hotline_excess(all->counted_value, earlier->counted_value) : 0,
        .enabled_ns = hotline_excess(all->enabled_ns, earlier->enabled_ns),
        .running_ns = hotline_excess(all->running_ns, earlier->running_ns)};
}

/* The kernel's account of its own time goes by ticks, and may be a little more than was counted. */
static void limit_unplaced(struct hotline_accounts *accounts, struct hotline_slices *slices,
                           uint32_t event)
{
    struct hotline_event_sums *account = &accounts->items[event];
    const struct hotline_totals_record totals = totals_of_file(accounts, event);
    const struct hotline_unplaced_sums added = hotline_slices_limit_unplaced(
        slices, event,
        hotline_excess(hotline_totals_unsampled(&totals), account->unplaced_in_file));
    account->unplaced.kernel += added.kernel;
    account->unplaced.other += added.other;
    account->unplaced_in_file += added.kernel + added.other;
}

void hotline_accounts_write(struct hotline_accounts *accounts, struct hotline_slices *slices,
                            struct hotline_writer *writer, uint64_t elapsed_ns)
{
    for (uint32_t event = 0; event < accounts->count; event++)
        limit_unplaced(accounts, slices, event);
    hotline_slices_write(slices, writer, elapsed_ns, accounts->scales, accounts->totals);
    for (uint32_t event = 0; event < accounts->count; event++)
        hotline_writer_put(writer,
                           &(struct hotline_record){HOTLINE_RECORD_TOTALS,
                                                    .totals = totals_of_file(accounts, event)});
}

void hotline_accounts_begin_file(struct hotline_accounts *accounts)
{
    for (uint32_t event = 0; event < accounts->count; event++) {
        accounts->items[event].earlier_files = accounts->totals[event];
        accounts->items[event].unplaced_in_file = 0;
    }
}
