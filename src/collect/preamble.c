#include "collect/preamble.h"

/* Of an event that the user named, the plan knows no more than the name tells. */
static enum hotline_quantity quantity_of(const struct hotline_event *event,
                                         const struct hotline_event_use *use)
{
    if (use->quantity)
        return use->quantity;
    if (event->is_wall)
        return HOTLINE_QUANTITY_WALL_TIME;
    return hotline_event_is_clock(event) ? HOTLINE_QUANTITY_CPU_TIME
                                         : hotline_quantity_of_name(event->name);
}

struct hotline_event_record hotline_event_record_of(const struct hotline_event *event,
                                                    const struct hotline_event_use *use)
{
    return (struct hotline_event_record){.name = event->name,
                                         .unit = event->unit,
                                         .method = event->method,
                                         .scope = event->scope,
                                         .period = event->period,
                                         .frequency_hz = event->frequency_hz,
                                         .precision = use->precision,
                                         .culprit = use->culprit,
                                         .title = use->title,
                                         .accesses = use->accesses,
                                         .quantity = quantity_of(event, use)};
}

void hotline_preamble_write_event(struct hotline_writer *writer, uint32_t id,
                                  const struct hotline_event *event,
                                  const struct hotline_event_use *use)
{
    struct hotline_record record = {HOTLINE_RECORD_EVENT,
                                    .event = hotline_event_record_of(event, use)};
    record.event.id = id;
    hotline_writer_put(writer, &record);
}

void hotline_preamble_write(struct hotline_writer *writer, const struct hotline_run_record *run,
                            const struct hotline_event_list *events,
                            const struct hotline_event_use *uses)
{
    hotline_writer_put(writer, &(struct hotline_record){HOTLINE_RECORD_RUN, .run = *run});
    for (uint32_t id = 0; id < events->count; id++)
        hotline_preamble_write_event(writer, id, &events->items[id], &uses[id]);
}
