/* Times and sizes in record's options, as people type them. */
#ifndef HOTLINE_CLI_AMOUNTS_H
#define HOTLINE_CLI_AMOUNTS_H

#include "base/error.h"

#include <stdint.h>

/* Such as 2s, 500ms, 10m or "3 hours". A bare number is seconds. `option` is for the message. */
bool hotline_parse_time_option(const char *option, const char *text, uint64_t least_ns,
                               uint64_t *time_ns, struct hotline_error *error);

/* Such as 500k, 100MB or 1GiB, and above 0. */
bool hotline_parse_size_option(const char *option, const char *text, uint64_t *size_bytes,
                               struct hotline_error *error);

#endif
