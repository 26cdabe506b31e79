/* Gives rows to the part of an event's count that no sample stands for.
 *
 * Shares must be of all that was counted, or a program that lives in the kernel would seem to spend
 * its time in its one user function. So that part is kept under stand-in modules, where every view
 * finds it as it finds code. Unplaced rows tell a thread and a time. What the totals hold beyond
 * those has neither, and could be anything, so it is never called [kernel]. The invariant: an
 * event's rows add up to its total. */
#include "load/loader.h"

#include "base/quantity.h"

static struct hotline_profile_module *stand_in(struct hotline_loader *loader,
                                               enum hotline_unplaced kind)
{
    const struct hotline_module_record record = {
        .kind = kind == HOTLINE_UNPLACED_KERNEL ? HOTLINE_MODULE_KERNEL : HOTLINE_MODULE_UNKNOWN,
        .path = hotline_unplaced_name(kind)};
    struct hotline_profile_module *module =
        hotline_profile_add_module(loader->profile, loader->modules_by_identity, &record);
    module->is_unplaced = true;
    return module;
}

void hotline_load_unplaced(struct hotline_loader *loader, const struct hotline_file_event *entry,
                           const struct hotline_columns *columns, enum hotline_unplaced kind,
                           uint64_t value)
{
    if (!value)
        return;
    struct hotline_samples *samples = &loader->profile->samples;
    const struct hotline_stack_frame frame = {.module = (uint32_t)stand_in(loader, kind)->index,
                                              .caller = HOTLINE_ROOT_WHOLE};
    hotline_samples_select(samples, columns);
    hotline_samples_add(
        samples, &(struct hotline_frame_tally){hotline_loader_add_leaf(loader, columns, frame),
                                               .tally.value = value});
    entry->event->total.value += value;
    entry->event->unplaced[kind] += value;
    entry->event->states[columns->state] += value;
}

static uint64_t excess(uint64_t value, uint64_t over)
{
    return value - MIN(value, over);
}

/* A lost sample is taken to weigh as much as the mean one, as far as the count leaves room. */
static uint64_t value_of_lost_samples(const struct hotline_totals_record *totals, uint64_t room)
{
    const double mean = totals->samples ? (double)totals->value / (double)totals->samples : 0;
    const double value = mean * (double)totals->lost_samples;
    return value < (double)room ? (uint64_t)value : room;
}

static bool range_holds_run(struct hotline_time_range range, const struct hotline_profile_run *run)
{
    return range.from_ns <= run->offset_ns &&
           (!range.to_ns ||
            (run->ended && excess(range.to_ns, run->offset_ns) >= run->end.duration_ns));
}

static bool add_rest(struct hotline_loader *loader, const struct hotline_file_event *entry,
                     enum hotline_unplaced kind, uint64_t value)
{
    struct hotline_profile_event *event = entry->event;
    if (!hotline_loader_add_checked(loader, &event->whole.value, value))
        return false;
    if (!range_holds_run(loader->detail.time, entry->run)) {
        event->timeless_value += value;
        return true;
    }
    const bool keeps_rank = loader->detail.threads || loader->detail.ranks;
    const struct hotline_columns columns = {
        .thread = keeps_rank ? &entry->run->rank->all_threads : NULL,
        .event = event,
        .region = g_intern_static_string(HOTLINE_UNKNOWN_REGION)};
    event->threadless_value += value;
    hotline_load_unplaced(loader, entry, &columns, kind, value);
    return true;
}

bool hotline_load_rest_of_totals(struct hotline_loader *loader,
                                 const struct hotline_file_event *entry)
{
    const struct hotline_totals_record *totals = &entry->totals;
    const uint64_t damaged =
        totals->samples > entry->read.samples ? excess(totals->value, entry->read.value) : 0;
    const uint64_t rest =
        excess(excess(totals->counted_value, damaged), entry->read.value + entry->unplaced_read);
    const uint64_t lost = value_of_lost_samples(totals, totals->counted_value ? rest : INT64_MAX);
    const uint64_t unsampled = excess(rest, lost);
    if (!add_rest(loader, entry, HOTLINE_UNPLACED_LOST, damaged) ||
        !add_rest(loader, entry, HOTLINE_UNPLACED_LOST, lost) ||
        !add_rest(loader, entry, HOTLINE_UNPLACED_UNSAMPLED, unsampled))
        return false;
    entry->event->unsampled_value += unsampled + entry->unplaced_read;
    return true;
}

void hotline_loader_comment_on_unplaced(struct hotline_loader *loader)
{
    struct hotline_profile *profile = loader->profile;
    for (guint i = 0; i < profile->events->len; i++) {
        const struct hotline_profile_event *event = profile->events->pdata[i];
        if (!event->timeless_value)
            continue;
        char value[HOTLINE_QUANTITY_TEXT_BYTES];
        g_autofree char *text = g_strdup_printf(
            "%s of %s (%.1f%% of the whole run) went unsampled or was lost at an unknown time, and "
            "is left out of the range",
            (event->record.unit == HOTLINE_UNIT_NS ? hotline_duration_text : hotline_count_text)(
                event->timeless_value, value),
            event->record.name, hotline_percent(event->timeless_value, event->whole.value));
        hotline_load_note(loader, &(struct hotline_note_record){.text = text});
    }
}
