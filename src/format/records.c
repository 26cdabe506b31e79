#include "format/records.h"

#include "base/array.h"

#define NAME_OF(names, value) \
    ((size_t)(value) < HOTLINE_COUNT_OF(names) ? (names)[value] : "unknown")

const char *hotline_unit_name(enum hotline_unit unit)
{
    static const char *const names[] = {"count", "ns"};
    return NAME_OF(names, unit);
}

const char *hotline_method_name(enum hotline_method method)
{
    static const char *const names[] = {"hardware", "software", "timer", "probe", "simulated"};
    return NAME_OF(names, method);
}

const char *hotline_scope_name(enum hotline_scope scope)
{
    static const char *const names[] = {"user", "kernel", "user+kernel"};
    return NAME_OF(names, scope);
}

uint64_t hotline_totals_unsampled(const struct hotline_totals_record *totals)
{
    if (totals->counted_value <= totals->value)
        return 0;
    const uint64_t missing = totals->counted_value - totals->value;
    const double mean_weight =
        totals->samples ? (double)totals->value / (double)totals->samples : 0;
    const double lost_value = mean_weight * (double)totals->lost_samples;
    return lost_value < (double)missing ? missing - (uint64_t)lost_value : 0;
}
