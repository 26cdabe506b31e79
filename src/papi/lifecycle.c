/* Starting and ending the library, its threads and its sets.
 *
 * Programs shut down while other threads still count, and go on after a fork. So a set is never
 * returned to the allocator, and is freed only by a thread that can be its last user: its creator,
 * or any thread once the creator has ended or stayed behind in the parent. */
#include "papi/lifecycle.h"

#include "event/overrides.h"
#include "event/pmu.h"
#include "papi/component.h"
#include "papi/reconfigure.h"
#include "papi/threads.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void empty(struct papi_set *set)
{
    static const struct papi_config nothing;
    (void)papi_set_reconfigure(set, &nothing); /* with nothing to open, it cannot fail */
    set->handler = NULL;
}

static int take_free_set(int *handle)
{
    int index = 0;
    while (index < PAPI_MAX_SETS && papi_sets[index] != NULL && papi_sets[index]->in_use)
        index++;
    if (index == PAPI_MAX_SETS)
        return PAPI_ENOMEM;
    struct papi_set *set = papi_sets[index];
    if (!set && !(set = calloc(1, sizeof *set)))
        return PAPI_ENOMEM;
    papi_sets[index] = set;
    set->handle = *handle = index;
    set->creator = gettid();
    set->fork_count = papi_forks;
    set->in_use = true;
    return PAPI_OK;
}

int PAPI_create_eventset(int *handle)
{
    int status = papi_thread_register();
    if (status != PAPI_OK)
        return papi_result(status);
    if (!handle || *handle != PAPI_NULL)
        return papi_result(PAPI_EINVAL);
    papi_lock_tables();
    status = take_free_set(handle);
    papi_unlock_tables();
    return papi_result(status);
}

int PAPI_cleanup_eventset(int handle)
{
    struct papi_set *set;
    const int status = papi_set_find(handle, PAPI_NEEDS_CHANGEABLE, &set);
    if (status == PAPI_OK)
        empty(set);
    return papi_result(status);
}

static void release(struct papi_set *set)
{
    empty(set);
    set->is_running = false;
    set->in_use = false;
}

int PAPI_destroy_eventset(int *handle)
{
    struct papi_set *set;
    const int status = handle ? papi_set_find(*handle, PAPI_NEEDS_CHANGEABLE, &set) : PAPI_EINVAL;
    if (status != PAPI_OK)
        return papi_result(status);
    if (set->config.count > 0)
        return papi_result(PAPI_EINVAL);
    release(set);
    *handle = PAPI_NULL;
    return PAPI_OK;
}

/* Stops them first. Inside a handler it does only that. */
static void free_sets_if(bool (*is_chosen)(const struct papi_set *set))
{
    for (int handle = 0; handle < PAPI_MAX_SETS && papi_sets[handle] != NULL; handle++) {
        struct papi_set *set = papi_sets[handle];
        /* Claiming it keeps a second thread that shuts down from choosing it too. */
        papi_lock_tables();
        const bool is_claimed = set->in_use && is_chosen(set);
        const bool is_inherited = set->fork_count != papi_forks;
        if (is_claimed) {
            set->creator = gettid();
            set->fork_count = papi_forks;
        }
        papi_unlock_tables();
        if (is_claimed && set->is_running && !is_inherited)
            PAPI_stop(handle, NULL);
        if (is_claimed && !papi_handler_depth)
            release(set);
    }
}

static bool is_from_parent(const struct papi_set *set)
{
    return set->fork_count != papi_forks;
}

static bool is_own(const struct papi_set *set)
{
    return set->creator == gettid();
}

static bool has_no_other_user(const struct papi_set *set)
{
    return is_from_parent(set) || is_own(set) || tgkill(getpid(), set->creator, 0) != 0;
}

int PAPI_unregister_thread(void)
{
    if (!papi_thread_is_registered())
        return papi_result(PAPI_EMISC);
    free_sets_if(is_own);
    papi_thread_unregister();
    return PAPI_OK;
}

int papi_library_start(void)
{
    static unsigned forks_seen;
    /* No error code could tell the user what to mend. */
    struct hotline_error error;
    if (!hotline_presets_check(&error)) {
        fprintf(stderr, "hotline: %s\n", error.detail);
        return papi_result(PAPI_EINVAL);
    }
    papi_lock_tables();
    const bool is_new_child = forks_seen != papi_forks && papi_is_ready;
    forks_seen = papi_forks;
    papi_unlock_tables();
    if (is_new_child) {
        free_sets_if(is_from_parent);
        papi_threads_forget();
    }
    if (!papi_is_ready)
        papi_lacks_counters = hotline_lacks_counters();
    papi_is_ready = true;
    return papi_thread_register() == PAPI_OK ? PAPI_OK : papi_result(PAPI_ENOMEM);
}

/* Callers compare the result with their own constant, so it must be their version. */
int papi_library_init(enum papi_language language, int version)
{
    int status = papi_result(papi_version_choose(language, version));
    if (status == PAPI_OK)
        status = papi_library_start();
    return status == PAPI_OK ? version : status;
}

int PAPI_library_init(int version)
{
    return papi_library_init(PAPI_LANGUAGE_C, version);
}

int PAPI_is_initialized(void)
{
    if (!papi_is_ready)
        return PAPI_NOT_INITED;
    return PAPI_LOW_LEVEL_INITED | (papi_threads_are_named() ? PAPI_THREAD_LEVEL_INITED : 0);
}

void PAPI_shutdown(void)
{
    if (!atomic_exchange(&papi_is_ready, false))
        return;
    free_sets_if(has_no_other_user);
    papi_threads_forget();
    papi_component_reset();
    papi_versions_forget();
}
