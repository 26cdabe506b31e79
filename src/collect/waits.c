#include "collect/waits.h"

struct hotline_wait_place hotline_waits_place(struct hotline_waits *waits,
                                              struct hotline_frames *frames,
                                              const struct hotline_sample *sample,
                                              const char *system_call, const char *object)
{
    struct hotline_tasks *tasks = waits->stacks->tasks;
    struct hotline_wait_place place = {.system_call =
                                           hotline_labels_write(waits->labels, system_call),
                                       .object = hotline_labels_write(waits->labels, object),
                                       .part = waits->part};
    struct hotline_sample_place site;
    if (!sample->ip || !hotline_tasks_locate(tasks, sample, &site))
        return place;
    struct hotline_placed_sample placed = {.code = {site.module, site.offset},
                                           .has_stack = sample->stack.registers != NULL};
    if (placed.has_stack)
        hotline_stacks_place(waits->stacks, site.process, sample, &placed);
    const struct hotline_sample_row row = hotline_tally_row(frames, tasks->modules.writer, &placed);
    place.offset = row.offset;
    place.module = row.module;
    place.caller = row.caller;
    place.has_stack = placed.has_stack;
    place.is_cut = row.is_cut != 0;
    return place;
}

struct hotline_sample_row hotline_waits_count(struct hotline_waits *waits,
                                              const struct hotline_waited_time *wait)
{
    const struct hotline_wait_place place =
        wait->place.part == waits->part ? wait->place : (struct hotline_wait_place){0};
    *(wait->state == HOTLINE_STATE_BLOCKED ? &waits->totals.blocked_ns
                                           : &waits->totals.runnable_ns) += wait->value;
    return (struct hotline_sample_row){.offset = place.offset,
                                       .module = place.module,
                                       .caller = place.caller,
                                       .is_cut = place.is_cut,
                                       .has_stack = place.has_stack,
                                       .state = wait->state,
                                       .system_call = place.system_call,
                                       .wait_object = place.object,
                                       .samples = place.module ? wait->samples : 0,
                                       .value = wait->value};
}
