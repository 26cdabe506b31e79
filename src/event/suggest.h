#ifndef HOTLINE_EVENT_SUGGEST_H
#define HOTLINE_EVENT_SUGGEST_H

#include "base/error.h"

#include <stddef.h>

#define HOTLINE_SOFTWARE_HINT "task-clock and page-faults work everywhere"
#define HOTLINE_CACHE_HINT "'hotline record --cache=probe' or '--cache=sim' needs no counter"

/* Goes by the name alone, so it is good for advice and nothing else. */
bool hotline_name_suggests_cache(const char *name);

/* Fails with HOTLINE_ERROR_NOT_FOUND, suggesting the few names nearest to `name`. */
bool hotline_event_fail_unknown(const char *name, struct hotline_error *error);

/* Fails with HOTLINE_ERROR_INVALID for a known event whose unit mask or modifier is wrong or
 * missing, suggesting unit masks. */
bool hotline_event_fail_attribute(const char *name, const char *cause, struct hotline_error *error);

/* Writes the few presets nearest to `name`, separated by commas; none if nothing is near. */
void hotline_preset_suggest(const char *name, char *text, size_t size_bytes);

#endif
