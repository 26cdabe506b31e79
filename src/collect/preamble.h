/* The records with which each file of a recording begins. */
#ifndef HOTLINE_COLLECT_PREAMBLE_H
#define HOTLINE_COLLECT_PREAMBLE_H

#include "event/event.h"
#include "format/writer.h"
#include "plan/event_use.h"

/* `uses` has an entry for each event. */
void hotline_preamble_write(struct hotline_writer *writer, const struct hotline_run_record *run,
                            const struct hotline_event_list *events,
                            const struct hotline_event_use *uses);

/* Without its ID. It borrows the strings. */
struct hotline_event_record hotline_event_record_of(const struct hotline_event *event,
                                                    const struct hotline_event_use *use);

/* For one that is added later. */
void hotline_preamble_write_event(struct hotline_writer *writer, uint32_t id,
                                  const struct hotline_event *event,
                                  const struct hotline_event_use *use);

#endif
