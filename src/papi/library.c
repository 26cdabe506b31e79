#include "papi/library.h"

#include <pthread.h>
#include <stdlib.h>

static int handle_failure(int code);

static pthread_mutex_t tables_lock = PTHREAD_MUTEX_INITIALIZER;
atomic_bool papi_is_ready;
atomic_bool papi_lacks_counters;
unsigned papi_forks;
PAPI_debug_option_t papi_debug = {.level = PAPI_QUIET, .handler = handle_failure};

void papi_lock_tables(void)
{
    pthread_mutex_lock(&tables_lock);
}

void papi_unlock_tables(void)
{
    pthread_mutex_unlock(&tables_lock);
}

static void enter_child(void)
{
    papi_forks++;
    papi_unlock_tables();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(papi_lock_tables, papi_unlock_tables, enter_child);
}

static int handle_failure(int code)
{
    papi_print_failure(code);
    if (papi_debug.level == PAPI_VERB_ESTOP)
        exit(-code); /* the program asked for this */
    return code;
}

int papi_set_debug_option(PAPI_debug_option_t option)
{
    if (option.level < PAPI_QUIET || option.level > PAPI_VERB_ESTOP)
        return PAPI_EINVAL;
    papi_debug = option;
    return PAPI_OK;
}

int PAPI_set_debug(int level)
{
    return papi_result(papi_set_debug_option((PAPI_debug_option_t){level, papi_debug.handler}));
}
