#include "event/native.h"

#include "event/generic.h"
#include "event/pfm.h"
#include "event/probed.h"
#include "event/request.h"
#include "event/software.h"
#include "event/suggest.h"
#include "event/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RAW_CODE_DIGITS 16

/* Empty unless the name has the form of a raw code. */
static const char *raw_digits(const char *name)
{
    if (tolower((unsigned char)name[0]) != 'r')
        return "";
    const char *digits = name + (strncasecmp(name, "r0x", 3) == 0 ? 3 : 1);
    return digits[strspn(digits, "0123456789abcdefABCDEF")] ? "" : digits;
}

static bool encode_raw_code(const struct hotline_request *request, struct hotline_event *event)
{
    const char *digits = raw_digits(request->head);
    if (!*digits || request->terms[0])
        return false;
    event->origin = HOTLINE_ORIGIN_RAW_CODE;
    event->attr.type = PERF_TYPE_RAW;
    event->attr.config = strtoull(digits, NULL, 16);
    event->attr.exclude_kernel = event->attr.exclude_hv = 1;
    snprintf(event->name, sizeof event->name, "r%llx", event->attr.config);
    return true;
}

static bool encode_terms(const struct hotline_request *request, const struct hotline_pmu *pmu,
                         struct hotline_event *event, struct hotline_error *error)
{
    if (!request->terms[0])
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "%s// names no event; write it as %s/event=0x3c/", pmu->name,
                            pmu->name);
    event->origin = HOTLINE_ORIGIN_PMU_TERMS;
    /* Other PMUs cannot tell user mode from the kernel, and refuse to be asked. */
    event->attr.exclude_kernel = event->attr.exclude_hv =
        pmu->is_core || pmu->type == PERF_TYPE_SOFTWARE;
    hotline_event_append(event->name, sizeof event->name, "%s/%s/", request->head,
                         request->terms + 1);
    for (char *colon = event->name; (colon = strchr(colon, ':'));)
        *colon = ',';
    return hotline_pmu_encode(pmu, request->terms, &event->attr, error);
}

static bool encode_core_name(const struct hotline_request *request, const struct hotline_pmu *pmu,
                             struct perf_event_attr *attr, struct hotline_error *error)
{
    char terms[HOTLINE_EVENT_NAME_BYTES] = "";
    hotline_event_append(terms, sizeof terms, "%s%s", request->head, request->terms);
    return hotline_pmu_encode(pmu, terms, attr, error);
}

bool hotline_native_encode_on(const struct hotline_event *event, const struct hotline_pmu *pmu,
                              struct perf_event_attr *attr)
{
    struct hotline_request request;
    return hotline_request_parse(event->name, &request, NULL) &&
           encode_core_name(&request, pmu, attr, NULL);
}

/* With LIBPFM_FORCE_PMU, libpfm4 knows no names but that PMU's. */
static bool encode_kernel_name(const char *name, struct hotline_event *event)
{
    const struct hotline_software_event *software = hotline_software_named(name);
    if (software) {
        event->attr.type = PERF_TYPE_SOFTWARE;
        event->attr.config = software->config;
    } else if (!hotline_generic_encode(name, &event->attr)) {
        return false;
    }
    event->attr.exclude_kernel = event->attr.exclude_hv = 1;
    hotline_generic_name(&event->attr, event->name);
    return true;
}

static bool encode_unknown_to_pfm(const struct hotline_request *request,
                                  struct hotline_event *event, struct hotline_error *error)
{
    if (!request->terms[0] && encode_kernel_name(request->head, event))
        return true;
    struct hotline_core_pmus cores;
    hotline_core_pmus(&cores);
    for (uint32_t i = 0; i < cores.count; i++) {
        if (hotline_pmu_has_event(&cores.items[i], request->head)) {
            event->origin = HOTLINE_ORIGIN_CORE_NAME;
            event->attr.exclude_kernel = event->attr.exclude_hv = 1;
            return encode_core_name(request, &cores.items[i], &event->attr, error);
        }
    }
    if (request->has_slashes && request->terms[0])
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                            "'%s' is neither an event nor one of the PMUs in %s%s", request->head,
                            hotline_pmu_directory,
                            cores.count ? "" : "; this machine has no hardware counters");
    return hotline_event_fail_unknown(request->head, error);
}

static bool encode_name(const struct hotline_request *request, struct hotline_event *event,
                        struct hotline_error *error)
{
    hotline_pfm_initialize();
    hotline_event_append(event->name, sizeof event->name, "%s%s", request->head, request->terms);
    /* libpfm4 would stop reading there, and drop the rest. */
    if (strchr(event->name, ','))
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "'%s' is a list, not one event",
                            event->name);
    pfm_perf_encode_arg_t encoding = {.attr = &event->attr, .size = sizeof encoding};
    const int status =
        pfm_get_os_event_encoding(event->name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &encoding);
    if (status == PFM_ERR_NOTFOUND || strpbrk(request->head, HOTLINE_BLANKS))
        return encode_unknown_to_pfm(request, event, error);
    if (status != PFM_SUCCESS)
        return hotline_event_fail_attribute(event->name, pfm_strerror(status), error);
    /* Some counters refuse this filter, and inside a guest it means nothing. */
    event->attr.exclude_guest = 0;
    if (!request->terms[0])
        hotline_generic_name(&event->attr, event->name);
    return true;
}

/* As libpfm4 would. Starting that asks the processor hundreds of questions, each of which leaves a
 * virtual machine, and so takes as long as all the rest of a brief recording. */
static bool encode_clock(const struct hotline_request *request, struct hotline_event *event)
{
    const bool is_task_clock = strcmp(request->head, "task-clock") == 0;
    if (request->terms[0] || (!is_task_clock && strcmp(request->head, "cpu-clock") != 0))
        return false;
    event->attr.type = PERF_TYPE_SOFTWARE;
    event->attr.config = is_task_clock ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_CPU_CLOCK;
    event->attr.exclude_kernel = event->attr.exclude_hv = 1;
    return true;
}

static bool encode(const struct hotline_request *request, struct hotline_event *event,
                   struct hotline_error *error)
{
    struct hotline_pmu pmu;
    if (request->has_slashes && hotline_pmu_find(request->head, &pmu))
        return encode_terms(request, &pmu, event, error);
    /* libpfm4 4.11 would take it for another code. */
    if (strlen(raw_digits(request->head)) > RAW_CODE_DIGITS)
        return hotline_event_fail_unknown(request->head, error);
    return encode_raw_code(request, event) || encode_clock(request, event) ||
           encode_name(request, event, error);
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
    if (!hotline_request_parse(text, &request, error))
        return false;
    if (hotline_probed_is_named(&request))
        return hotline_probed_encode(&request, event, error);
    if (!encode(&request, event, error))
        return false;
    event->attr.size = sizeof event->attr;
    event->period = request.period;
    event->frequency_hz = request.frequency_hz;
    classify(&request, event);
    return !request.period_is_time || hotline_event_is_clock(event) ||
           hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "%s is not a clock, so its period is a count and not a time", event->name);
}
