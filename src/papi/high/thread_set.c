#include "papi/high/thread_set.h"

#include "papi/lifecycle.h"
#include "papi/sets.h"

#include <papi.h>
#include <pthread.h>

static _Thread_local struct papi_high_set current;
static _Thread_local const void *current_starter;

/* Never called. As a set's handler, it tells ours from a later set that got the same handle. */
static void mark(int set, void *ip, long long vector, void *context)
{
    (void)set, (void)ip, (void)vector, (void)context;
}

static bool set_is_still_ours(void)
{
    struct papi_set *set;
    return papi_set_find(current.handle, PAPI_NEEDS_NOTHING, &set) == PAPI_OK &&
           set->handler == mark && set->starter == current_starter;
}

static pthread_key_t thread_end;

static void stop_at_thread_end(void *unused)
{
    (void)unused;
    if (papi_high_current()->family != PAPI_HIGH_NONE)
        papi_high_stop(NULL);
}

static int watch_error;

static void watch_threads(void)
{
    watch_error = pthread_key_create(&thread_end, stop_at_thread_end);
}

int papi_high_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_threads);
    if (watch_error)
        return PAPI_ENOMEM;
    return papi_library_start();
}

struct papi_high_set *papi_high_current(void)
{
    if (current.family != PAPI_HIGH_NONE && !set_is_still_ours())
        current = (struct papi_high_set){0};
    return &current;
}

int papi_high_create_set(bool multiplex, int *handle)
{
    *handle = PAPI_NULL;
    int result = PAPI_create_eventset(handle);
    if (result != PAPI_OK || !multiplex)
        return result;
    if ((result = PAPI_multiplex_init()) != PAPI_OK ||
        (result = PAPI_assign_eventset_component(*handle, 0)) != PAPI_OK ||
        (result = PAPI_set_multiplex(*handle)) != PAPI_OK)
        papi_high_destroy_set(*handle);
    return result;
}

void papi_high_destroy_set(int handle)
{
    PAPI_cleanup_eventset(handle);
    PAPI_destroy_eventset(&handle);
}

int papi_high_start(enum papi_high_family family, const int codes[], int count, bool multiplex)
{
    int result = papi_high_init();
    if (result != PAPI_OK)
        return result;
    struct papi_high_set *set = papi_high_current();
    if (set->family == PAPI_HIGH_COUNTERS || set->in_region)
        return PAPI_EINVAL;
    if (set->family != PAPI_HIGH_NONE)
        papi_high_stop(NULL);
    if (pthread_setspecific(thread_end, set) != 0)
        return PAPI_ENOMEM;

    int handle;
    if ((result = papi_high_create_set(multiplex, &handle)) != PAPI_OK)
        return result;
    for (int i = 0; i < count && result == PAPI_OK; i++)
        result = PAPI_add_event(handle, codes[i]);
    if (result != PAPI_OK || (result = PAPI_start(handle)) != PAPI_OK) {
        papi_high_destroy_set(handle);
        return result;
    }
    *set = (struct papi_high_set){.family = family, .handle = handle, .event_count = count};
    struct papi_set *started;
    if ((result = papi_set_find(handle, PAPI_NEEDS_NOTHING, &started)) != PAPI_OK)
        return result;
    started->handler = mark;
    current_starter = started->starter;
    return PAPI_OK;
}

int papi_high_stop(long long values[])
{
    int result = PAPI_stop(current.handle, values);
    papi_high_destroy_set(current.handle);
    current = (struct papi_high_set){0};
    return result;
}
