/* Events that the kernel or the processor counts directly: all but the presets. */
#ifndef HOTLINE_EVENT_NATIVE_H
#define HOTLINE_EVENT_NATIVE_H

#include "event/pmu.h"

bool hotline_native_parse(const char *text, struct hotline_event *event,
                          struct hotline_error *error);

/* For an event of HOTLINE_ORIGIN_CORE_NAME: sets the type and configs that it has on this PMU. */
bool hotline_native_encode_on(const struct hotline_event *event, const struct hotline_pmu *pmu,
                              struct perf_event_attr *attr);

#endif
