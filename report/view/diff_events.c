/* Which event of two profiles to compare, and what may spoil the comparison. */
#include "view/diff.h"

#include "view/event_text.h"

#define NOTABLE_LOST_PERCENT 1.0

static bool is_simulated(const struct hotline_event_record *record)
{
    return record->method == HOTLINE_METHOD_SIMULATED;
}

/* Every clock measures CPU time, whichever of them a machine allows. */
static bool are_comparable(const struct hotline_event_record *a,
                           const struct hotline_event_record *b)
{
    return a->unit == b->unit && a->scope == b->scope && is_simulated(a) == is_simulated(b) &&
           (a->unit == HOTLINE_UNIT_NS || g_ascii_strcasecmp(a->name, b->name) == 0);
}

static const struct hotline_profile_event *counterpart(const struct hotline_profile_event *event,
                                                       const GPtrArray *others)
{
    const struct hotline_profile_event *found = NULL;
    for (guint i = 0; i < others->len; i++) {
        const struct hotline_profile_event *other = others->pdata[i];
        if (are_comparable(&event->record, &other->record) &&
            (!found || g_str_equal(event->record.name, other->record.name)))
            found = other;
    }
    return found;
}

static const char *path_of(const struct hotline_profile *profile)
{
    return ((const struct hotline_profile_run *)profile->runs->pdata[0])->path;
}

static char *describe(const struct hotline_profile *profile,
                      const struct hotline_profile_event *event)
{
    return g_strdup_printf("%s has %s (%s, %s scope)", path_of(profile), event->record.name,
                           hotline_method_name(event->record.method),
                           hotline_scope_name(event->record.scope));
}

static void warn_of_gaps(const struct hotline_profile *profile,
                         const struct hotline_profile_event *event, GPtrArray *warnings)
{
    char share[HOTLINE_QUANTITY_TEXT_BYTES];
    const char *path = path_of(profile);
    const double lost = hotline_event_lost_percent(event);
    if (!event->total.samples)
        g_ptr_array_add(warnings, g_strdup_printf("%s has no samples of %s", path, event->label));
    if (lost >= NOTABLE_LOST_PERCENT)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s lost %s of its samples, which widens the margins", path,
                                        hotline_percent_text(lost, share)));
    if (event->throttles)
        g_ptr_array_add(warnings, g_strdup_printf("sampling was throttled in %s, so its values are "
                                                  "too low; record at a lower rate",
                                                  path));
    if (event->least_running_percent < 100)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s is scaled from %s of the time, an error that the "
                                        "margins do not cover",
                                        path,
                                        hotline_percent_text(event->least_running_percent, share)));
}

bool hotline_diff_choose_events(struct hotline_profile *const profiles[HOTLINE_SIDES],
                                const char *name,
                                const struct hotline_profile_event *events[HOTLINE_SIDES],
                                GPtrArray *warnings, struct hotline_error *error)
{
    struct hotline_error cause = {0};
    const struct hotline_profile *before = profiles[HOTLINE_BEFORE],
                                 *after = profiles[HOTLINE_AFTER];
    g_autoptr(GPtrArray) wanted = hotline_profile_choose_events(before, name, &cause);
    if (!wanted)
        return hotline_fail(error, cause.status, "%s: %s", path_of(before), cause.detail);
    const struct hotline_profile_event *a = NULL, *b = NULL;
    for (guint i = 0; i < (name ? 1 : wanted->len) && !b; i++) {
        a = wanted->pdata[i];
        b = counterpart(a, after->events);
    }
    g_autofree char *first = describe(before, b ? a : wanted->pdata[0]);
    g_autofree char *second = describe(after, b ? b : after->events->pdata[0]);
    if (!b)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "no event can be compared: %s, and %s; record both alike", first,
                            second);
    if (a->record.method != b->record.method ||
        g_ascii_strcasecmp(a->record.name, b->record.name) != 0)
        g_ptr_array_add(warnings,
                        g_strdup_printf("measured differently, which alone can look like a "
                                        "change: %s, and %s",
                                        first, second));
    warn_of_gaps(before, a, warnings);
    warn_of_gaps(after, b, warnings);
    events[HOTLINE_BEFORE] = a;
    events[HOTLINE_AFTER] = b;
    return true;
}
