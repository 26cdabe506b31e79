/* Events that the kernel or the processor counts directly: all but the presets. */
#ifndef HOTLINE_EVENT_NATIVE_H
#define HOTLINE_EVENT_NATIVE_H

#include "event/event.h"

bool hotline_native_parse(const char *text, struct hotline_event *event,
                          struct hotline_error *error);

#endif
