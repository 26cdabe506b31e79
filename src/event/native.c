#include "event/native.h"

#include "event/pfm.h"
#include "event/request.h"
#include "event/software.h"
#include "event/suggest.h"
#include "event/text.h"

#include <stdio.h>
#include <string.h>

static bool encode_with_pfm(const struct hotline_request *request, struct hotline_event *event,
                            struct hotline_error *error)
{
    hotline_pfm_initialize();
    hotline_event_append(event->name, sizeof event->name, "%s%s", request->head, request->terms);
    pfm_perf_encode_arg_t encoding = {.attr = &event->attr, .size = sizeof encoding};
    /* libpfm4 would stop reading at a comma. */
    const int status =
        strchr(event->name, ',')
            ? PFM_ERR_NOTFOUND
            : pfm_get_os_event_encoding(event->name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &encoding);
    if (status == PFM_ERR_NOTFOUND)
        return hotline_event_fail_unknown(event->name, error);
    if (status != PFM_SUCCESS)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "cannot use the event '%s': %s",
                            event->name, pfm_strerror(status));
    /* Some counters refuse this filter, and inside a guest it means nothing. */
    event->attr.exclude_guest = 0;
    return true;
}

/* The name says the scope whenever it is not the event's usual one. */
static void classify(const struct hotline_request *request, struct hotline_event *event)
{
    struct perf_event_attr *attr = &event->attr;
    const bool in_software = attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT;
    const struct hotline_software_event *known =
        attr->type == PERF_TYPE_SOFTWARE ? hotline_software_event(attr->config) : NULL;
    const char *scope = "";
    if (attr->type == PERF_TYPE_TRACEPOINT || (known && known->only_in_kernel)) {
        attr->exclude_user = attr->exclude_kernel = 0;
    } else {
        if (request->user || request->kernel) {
            attr->exclude_user = !request->user;
            attr->exclude_kernel = !request->kernel;
        }
        if (!attr->exclude_kernel)
            scope = attr->exclude_user ? "k" : "uk";
    }
    /* Software events have no skid to reduce. */
    attr->precise_ip = in_software ? 0 : request->precision & 3;
    event->scope = attr->exclude_kernel ? HOTLINE_SCOPE_USER
                   : attr->exclude_user ? HOTLINE_SCOPE_KERNEL
                                        : HOTLINE_SCOPE_USER_AND_KERNEL;
    event->has_own_scope = request->user || request->kernel || scope[0];
    event->method = in_software ? HOTLINE_METHOD_SOFTWARE : HOTLINE_METHOD_HARDWARE;
    event->unit = known ? known->unit : HOTLINE_UNIT_COUNT;
    if (known)
        snprintf(event->name, sizeof event->name, "%s", known->name);
    if (scope[0] || attr->precise_ip)
        hotline_event_append(event->name, sizeof event->name, ":%s%.*s", scope,
                             (int)attr->precise_ip, "ppp");
}

bool hotline_native_parse(const char *text, struct hotline_event *event,
                          struct hotline_error *error)
{
    struct hotline_request request;
    memset(event, 0, sizeof *event);
    if (!hotline_request_parse(text, &request, error) || !encode_with_pfm(&request, event, error))
        return false;
    event->attr.size = sizeof event->attr;
    event->period = request.period;
    event->frequency_hz = request.frequency_hz;
    classify(&request, event);
    return true;
}
