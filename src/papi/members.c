/* Adding, removing and listing the events of a set. */
#include "api/prober.h"
#include "papi/event_codes.h"
#include "papi/reconfigure.h"

#include <stdio.h>
#include <string.h>

/* No error code could tell the user why the probe cannot run. */
static bool load_probe_if_needed(const struct hotline_formula *formula)
{
    struct hotline_error error;
    for (uint32_t i = 0; i < formula->count; i++) {
        if (formula->terms[i].event.method == HOTLINE_METHOD_PROBE && !hotline_probe_load(&error)) {
            fprintf(stderr, "hotline: %s\n", error.detail);
            return false;
        }
    }
    return true;
}

static int add_event(int handle, int code)
{
    struct papi_set *set;
    struct hotline_formula formula;
    int status = papi_set_find(handle, PAPI_NEEDS_CHANGEABLE, &set);
    if (status != PAPI_OK)
        return status;
    if (!(code & (PAPI_PRESET_MASK | PAPI_NATIVE_MASK)))
        return PAPI_EINVAL;
    if (!papi_event_formula(code, &formula) || !load_probe_if_needed(&formula))
        return PAPI_ENOEVNT;
    if (papi_config_index(&set->config, code) >= 0)
        return PAPI_ECNFLCT;
    if (set->config.count == PAPI_SET_MAX_COUNTERS)
        return PAPI_ECOUNT;
    struct papi_config config = set->config;
    config.members[config.count++] = (struct papi_member){
        .code = code, .terms = formula.count, .is_derived = hotline_formula_is_derived(&formula)};
    status = papi_config_bind(&config);
    return status == PAPI_OK ? papi_set_reconfigure(set, &config) : status;
}

static int remove_event(int handle, int code)
{
    struct papi_set *set;
    const int status = papi_set_find(handle, PAPI_NEEDS_CHANGEABLE, &set);
    if (status != PAPI_OK)
        return status;
    const int index = papi_config_index(&set->config, code);
    if (index < 0)
        return PAPI_EINVAL;
    struct papi_config config = set->config;
    config.count--;
    memmove(&config.members[index], &config.members[index + 1],
            (size_t)(config.count - index) * sizeof *config.members);
    return papi_set_reconfigure(set, &config);
}

typedef int change_function(int handle, int code);

static int change_by_name(change_function *change, int handle, const char *name)
{
    /* Before the name is looked up, which takes locks and memory. */
    if (papi_handler_depth)
        return PAPI_EISRUN;
    int code;
    const int status = papi_event_code(name, &code);
    return status == PAPI_OK ? change(handle, code) : status;
}

/* After a success, a failure is reported as the number of events that came before it. */
static int change_each(change_function *change, int handle, const int codes[], int count)
{
    if (!codes || count < 1)
        return PAPI_EINVAL;
    for (int i = 0; i < count; i++) {
        const int status = change(handle, codes[i]);
        if (status != PAPI_OK)
            return i == 0 ? status : i;
    }
    return PAPI_OK;
}

int PAPI_add_event(int handle, int code)
{
    return papi_result(add_event(handle, code));
}

int PAPI_add_named_event(int handle, const char *name)
{
    return papi_result(change_by_name(add_event, handle, name));
}

int PAPI_add_events(int handle, int *codes, int count)
{
    return papi_result(change_each(add_event, handle, codes, count));
}

int PAPI_remove_event(int handle, int code)
{
    return papi_result(remove_event(handle, code));
}

int PAPI_remove_named_event(int handle, const char *name)
{
    return papi_result(change_by_name(remove_event, handle, name));
}

int PAPI_remove_events(int handle, int *codes, int count)
{
    return papi_result(change_each(remove_event, handle, codes, count));
}

int PAPI_num_events(int handle)
{
    struct papi_set *set;
    const int status = papi_set_find(handle, PAPI_NEEDS_NOTHING, &set);
    return papi_result(status == PAPI_OK ? set->config.count : status);
}

int PAPI_list_events(int handle, int *codes, int *number)
{
    if (!number || *number < 0 || (*number > 0 && !codes))
        return papi_result(PAPI_EINVAL);
    struct papi_set *set;
    const int status = papi_set_find(handle, PAPI_NEEDS_NOTHING, &set);
    if (status != PAPI_OK)
        return papi_result(status);
    if (*number == 0 || *number > set->config.count) {
        const bool only_counts = *number == 0;
        *number = set->config.count;
        if (only_counts)
            return PAPI_OK;
    }
    for (int i = 0; i < *number; i++)
        codes[i] = set->config.members[i].code;
    return PAPI_OK;
}
