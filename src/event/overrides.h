/* The user's own definitions of presets, from HOTLINE_PRESETS. */
#ifndef HOTLINE_EVENT_OVERRIDES_H
#define HOTLINE_EVENT_OVERRIDES_H

#include "event/presets.h"

#define HOTLINE_DEFINITION_BYTES 1024

/* Checks the whole variable, and copies out the last definition of `preset`, or "". */
bool hotline_override_find(const struct hotline_preset *preset,
                           char definition[HOTLINE_DEFINITION_BYTES], struct hotline_error *error);

#endif
