#include "event/probed.h"

#include "base/array.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define PREFIX "probe::"
#define NO_SUCH_PMU INT32_MAX

static const struct {
    const char *name, *description;
} events[] = {
    [HOTLINE_PROBED_LOAD_MISSES] = {PREFIX "llc-load-misses",
                                    "Loads that miss all caches, estimated by timing them"},
    [HOTLINE_PROBED_STORE_MISSES] = {PREFIX "llc-store-misses",
                                     "Stores that miss all caches, estimated by timing them"},
};

const char *hotline_probed_name(enum hotline_probed_kind kind)
{
    return events[kind].name;
}

bool hotline_probed_is_named(const struct hotline_request *request)
{
    return strncasecmp(request->head, PREFIX, strlen(PREFIX)) == 0;
}

bool hotline_probed_encode(const struct hotline_request *request, struct hotline_event *event,
                           struct hotline_error *error)
{
    if (request->terms[0] || request->kernel || request->precision || request->period ||
        request->frequency_hz)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "%s takes no modifiers", request->head);
    for (size_t kind = 0; kind < HOTLINE_COUNT_OF(events); kind++) {
        if (strcasecmp(request->head, events[kind].name) != 0)
            continue;
        *event = (struct hotline_event){
            .attr = {.type = NO_SUCH_PMU, .size = sizeof event->attr, .config = kind},
            .method = HOTLINE_METHOD_PROBE,
            .scope = HOTLINE_SCOPE_USER,
            .has_own_scope = true};
        snprintf(event->name, sizeof event->name, "%s", events[kind].name);
        return true;
    }
    return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                        "unknown event '%s': the probe has %s and %s", request->head,
                        events[HOTLINE_PROBED_LOAD_MISSES].name,
                        events[HOTLINE_PROBED_STORE_MISSES].name);
}

const char *hotline_probed_description(const struct hotline_event *event)
{
    return events[event->attr.config].description;
}
