/* Regions as paths: "solve/exchange" is the region exchange within solve. */
#ifndef HOTLINE_QUERY_REGIONS_H
#define HOTLINE_QUERY_REGIONS_H

#include "load/profile.h"

#include <string.h>

/* The name of what ran outside all regions. */
#define HOTLINE_NO_REGION "[no region]"

static inline bool hotline_region_is_unknown(const char *region)
{
    return region && strcmp(region, HOTLINE_UNKNOWN_REGION) == 0;
}

/* Whether the program gave it its name. Takes NULL. */
static inline bool hotline_region_is_named(const char *region)
{
    return region && !hotline_region_is_unknown(region) && strcmp(region, HOTLINE_NO_REGION) != 0;
}

/* Interned, or NULL for an outermost one. */
const char *hotline_region_parent(const char *region);

bool hotline_profile_has_regions(const struct hotline_profile *profile);

/* The part of the event's total whose region is not known. */
uint64_t hotline_profile_regionless_value(const struct hotline_profile *profile,
                                          const struct hotline_profile_event *event);

#endif
