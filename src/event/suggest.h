#ifndef HOTLINE_EVENT_SUGGEST_H
#define HOTLINE_EVENT_SUGGEST_H

#include "base/error.h"

#include <stddef.h>

/* Fails with HOTLINE_ERROR_NOT_FOUND, suggesting the few names nearest to `name`. */
bool hotline_event_fail_unknown(const char *name, struct hotline_error *error);

/* Writes the few presets nearest to `name`, separated by commas; none if nothing is near. */
void hotline_preset_suggest(const char *name, char *text, size_t size_bytes);

#endif
