#include "papi/high/region_events.h"

#include "papi/event_codes.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char default_events[] = "perf::TASK-CLOCK,PAPI_TOT_CYC";

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

bool papi_region_switch(const char *variable)
{
    const char *value = getenv(variable);
    return value && value[strspn(value, "0 \t\r\n")] != '\0';
}

/* `item` is NAME, NAME=delta or NAME=instant. Any other = belongs to the name. */
static int try_event(struct papi_region_events *chosen, int trial_set, char *item)
{
    char *equals = strrchr(item, '=');
    const char *kind = equals ? trim(equals + 1) : "";
    bool instant = !strcasecmp(kind, "instant");
    if (equals && (instant || !strcasecmp(kind, "delta")))
        *equals = '\0';
    const char *name = trim(item);
    if (chosen->count == PAPI_HIGH_MAX_EVENTS)
        return PAPI_ECOUNT;
    struct papi_region_event *event = &chosen->events[chosen->count];
    if (snprintf(event->name, sizeof event->name, "%s", name) >= (int)sizeof event->name)
        return PAPI_EBUF;
    event->instant = instant;
    /* Probing first keeps a missing event from the debug handler, which may exit. */
    int code;
    int result = papi_event_code(name, &code);
    if (result == PAPI_OK && (result = papi_event_probe(code)) == PAPI_OK)
        result = PAPI_add_event(trial_set, code);
    chosen->count += result == PAPI_OK;
    return result;
}

/* Changes `list`. */
static int try_events(struct papi_region_events *chosen, char *list, bool complain)
{
    int trial_set;
    int result = papi_high_create_set(chosen->multiplex, &trial_set);
    if (result != PAPI_OK)
        return result;
    for (char *item; (item = strsep(&list, ","));) {
        item = trim(item);
        if (*item && (result = try_event(chosen, trial_set, item)) != PAPI_OK && complain)
            fprintf(stderr, "hotline: PAPI_EVENTS: leaving out %s: %s\n", item,
                    PAPI_strerror(result));
    }
    papi_high_destroy_set(trial_set);
    return chosen->count > 0 ? PAPI_OK : PAPI_EINVAL;
}

int papi_region_events_choose(struct papi_region_events *chosen)
{
    const char *wanted = getenv("PAPI_EVENTS");
    bool asked = wanted && wanted[strspn(wanted, " \t\r\n")] != '\0';
    char *copy = strdup(asked ? wanted : default_events);
    if (!copy)
        return PAPI_ENOMEM;
    chosen->count = 0;
    chosen->multiplex = papi_region_switch("PAPI_MULTIPLEX");
    char *list = trim(copy);
    int result = strcasecmp(list, "NONE") ? try_events(chosen, list, asked) : PAPI_EMISC;
    free(copy);
    return result;
}

/* Goes by names, as the codes of native events need not outlast PAPI_shutdown. */
int papi_region_events_start(const struct papi_region_events *chosen)
{
    int codes[PAPI_HIGH_MAX_EVENTS];
    int result = papi_high_init();
    for (int i = 0; i < chosen->count && result == PAPI_OK; i++)
        result = PAPI_event_name_to_code(chosen->events[i].name, &codes[i]);
    if (result != PAPI_OK)
        return result;
    return papi_high_start(PAPI_HIGH_REGIONS, codes, chosen->count, chosen->multiplex);
}
