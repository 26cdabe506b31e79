#include "event/event.h"

#include "base/quantity.h"
#include "event/pfm.h"
#include "event/software.h"
#include "event/suggest.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* An event's text, with the modifiers that Hotline handles itself taken out. */
struct request {
    char pfm_name[HOTLINE_EVENT_NAME_BYTES];
    bool user;
    bool kernel;
};

static void initialize_pfm(void)
{
    /* On failure every later call reports PFM_ERR_NOINIT. */
    (void)pfm_initialize();
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static const char *value_of(const char *modifier, const char *key)
{
    const size_t length = strlen(key);
    return strncasecmp(modifier, key, length) == 0 && modifier[length] == '='
               ? modifier + length + 1
               : NULL;
}

static bool take_modifier(const char *modifier, struct request *request,
                          struct hotline_event *event, struct hotline_error *error)
{
    const char *period = value_of(modifier, "period");
    const char *frequency = value_of(modifier, "freq");
    if (period || frequency) {
        const bool valid = period ? hotline_parse_count(period, NULL, &event->period)
                                  : hotline_parse_count(frequency, "Hz", &event->frequency_hz);
        if (!valid || !event->period == !event->frequency_hz)
            return hotline_fail(error, HOTLINE_ERROR_INVALID,
                                "'%s' is not valid: an event takes one period=N or freq=N, with "
                                "N a whole number above 0",
                                modifier);
    } else if (*modifier && !modifier[strspn(modifier, "ukUK")]) {
        request->user |= strpbrk(modifier, "uU") != NULL;
        request->kernel |= strpbrk(modifier, "kK") != NULL;
    } else {
        const size_t used = strlen(request->pfm_name);
        snprintf(request->pfm_name + used, sizeof request->pfm_name - used, ":%s", modifier);
    }
    return true;
}

static bool split(const char *text, struct request *request, struct hotline_event *event,
                  struct hotline_error *error)
{
    char copy[HOTLINE_EVENT_NAME_BYTES - sizeof ":uk"];
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "the event name '%.40s...' is over the limit of %zu bytes", text,
                            sizeof copy - 1);
    char *rest = copy;
    snprintf(request->pfm_name, sizeof request->pfm_name, "%s", trim(strsep(&rest, ":")));
    if (!request->pfm_name[0])
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "an event name is empty");
    while (rest)
        if (!take_modifier(trim(strsep(&rest, ":")), request, event, error))
            return false;
    return true;
}

static bool fail_unknown(const char *name, struct hotline_error *error)
{
    char near[HOTLINE_EVENT_NAME_BYTES];
    hotline_event_suggest(name, near, sizeof near);
    if (near[0])
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND, "unknown event '%s'; did you mean %s?",
                            name, near);
    return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                        "unknown event '%s'; task-clock and page-faults work on every machine",
                        name);
}

static bool encode(const char *name, struct perf_event_attr *attr, struct hotline_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_pfm);
    pfm_perf_encode_arg_t encoding = {.attr = attr, .size = sizeof encoding};
    const int status = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &encoding);
    if (status == PFM_ERR_NOTFOUND)
        return fail_unknown(name, error);
    if (status != PFM_SUCCESS)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "cannot use the event '%s': %s", name,
                            pfm_strerror(status));
    attr->size = sizeof *attr;
    /* Some counters refuse this filter, and inside a guest it means nothing. */
    attr->exclude_guest = 0;
    return true;
}

/* The name says the scope whenever it is not the event's usual one. */
static void classify(const struct request *request, struct hotline_event *event)
{
    struct perf_event_attr *attr = &event->attr;
    const bool in_software = attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT;
    const struct hotline_software_event *known =
        attr->type == PERF_TYPE_SOFTWARE ? hotline_software_event(attr->config) : NULL;
    const char *suffix = "";
    if (attr->type == PERF_TYPE_TRACEPOINT || (known && known->only_in_kernel)) {
        attr->exclude_user = attr->exclude_kernel = 0;
    } else {
        if (request->user || request->kernel) {
            attr->exclude_user = !request->user;
            attr->exclude_kernel = !request->kernel;
        }
        if (!attr->exclude_kernel)
            suffix = attr->exclude_user ? ":k" : ":uk";
    }
    event->scope = attr->exclude_kernel ? HOTLINE_SCOPE_USER
                   : attr->exclude_user ? HOTLINE_SCOPE_KERNEL
                                        : HOTLINE_SCOPE_USER_AND_KERNEL;
    event->has_own_scope = request->user || request->kernel || suffix[0];
    event->method = in_software ? HOTLINE_METHOD_SOFTWARE : HOTLINE_METHOD_HARDWARE;
    event->unit = known ? known->unit : HOTLINE_UNIT_COUNT;
    snprintf(event->name, sizeof event->name, "%.*s%s", (int)(sizeof event->name - sizeof ":uk"),
             known ? known->name : request->pfm_name, suffix);
}

bool hotline_event_parse(const char *text, struct hotline_event *event, struct hotline_error *error)
{
    struct request request = {0};
    memset(event, 0, sizeof *event);
    if (!split(text, &request, event, error) || !encode(request.pfm_name, &event->attr, error))
        return false;
    classify(&request, event);
    return true;
}

static bool append(struct hotline_event_list *list, const char *text, struct hotline_error *error)
{
    if (list->count == HOTLINE_MAX_EVENTS)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "too many events: the limit is %d",
                            HOTLINE_MAX_EVENTS);
    struct hotline_event *event = &list->items[list->count];
    if (!hotline_event_parse(text, event, error))
        return false;
    for (uint32_t i = 0; i < list->count; i++)
        if (strcasecmp(list->items[i].name, event->name) == 0)
            return hotline_fail(error, HOTLINE_ERROR_INVALID, "the event %s is given twice",
                                event->name);
    list->count++;
    return true;
}

bool hotline_event_list_parse(struct hotline_event_list *list, const char *text,
                              struct hotline_error *error)
{
    const uint32_t before = list->count;
    while (*(text += strspn(text, ", \t\r\n"))) {
        const size_t length = strcspn(text, ",\n");
        char name[2 * HOTLINE_EVENT_NAME_BYTES];
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        if (!append(list, name, error))
            return false;
        text += length;
    }
    return list->count > before ||
           hotline_fail(error, HOTLINE_ERROR_INVALID, "the list of events is empty");
}
