#include "query/regions.h"

const char *hotline_region_parent(const char *region)
{
    const char *slash = strrchr(region, '/');
    if (!slash || slash == region)
        return NULL;
    g_autofree char *parent = g_strndup(region, (size_t)(slash - region));
    return g_intern_string(parent);
}

bool hotline_profile_has_regions(const struct hotline_profile *profile)
{
    for (uint32_t i = 0; i < profile->samples.series.count; i++)
        if (hotline_region_is_named(hotline_samples_series(&profile->samples, i)->columns.region))
            return true;
    return false;
}

uint64_t hotline_profile_regionless_value(const struct hotline_profile *profile,
                                          const struct hotline_profile_event *event)
{
    uint64_t value = 0;
    for (uint32_t i = 0; i < profile->samples.series.count; i++) {
        struct hotline_sample_cursor at = {.series = hotline_samples_series(&profile->samples, i)};
        const struct hotline_columns *columns = &at.series->columns;
        if (columns->event != event || !hotline_region_is_unknown(columns->region))
            continue;
        while (hotline_series_next(&at))
            value += at.row.tally.value;
    }
    return value;
}
