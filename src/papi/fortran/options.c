/* Fortran: the library, its options and threads. */
#include "base/array.h"
#include "papi/fortran/routine.h"
#include "papi/library.h"
#include "papi/lifecycle.h"

/** PAPIF_library_init replaces `version` with the result, so pass a variable. It also takes the
 * versions of 5.x and 6.0. */
PAPI_FORTRAN(library_init, LIBRARY_INIT, int *version)
{
    *version = papi_library_init(PAPI_LANGUAGE_FORTRAN, *version);
}

PAPI_FORTRAN(is_initialized, IS_INITIALIZED, int *levels)
{
    *levels = PAPI_is_initialized();
}

PAPI_FORTRAN(shutdown, SHUTDOWN, void)
{
    PAPI_shutdown();
}

PAPI_FORTRAN(perror, PERROR, const char *prefix, papi_fortran_length length)
{
    PAPI_perror(PAPI_FORTRAN_TEXT(prefix, length));
}

PAPI_FORTRAN(set_debug, SET_DEBUG, const int *level, int *status)
{
    *status = PAPI_set_debug(*level);
}

PAPI_FORTRAN(num_hwctrs, NUM_HWCTRS, int *count)
{
    *count = PAPI_num_hwctrs();
}

PAPI_FORTRAN(num_cmp_hwctrs, NUM_CMP_HWCTRS, const int *component, int *count)
{
    *count = PAPI_num_cmp_hwctrs(*component);
}

PAPI_FORTRAN(multiplex_init, MULTIPLEX_INIT, int *status)
{
    *status = PAPI_multiplex_init();
}

PAPI_FORTRAN(set_multiplex, SET_MULTIPLEX, const int *set, int *status)
{
    *status = PAPI_set_multiplex(*set);
}

PAPI_FORTRAN(get_multiplex, GET_MULTIPLEX, const int *set, int *status)
{
    *status = PAPI_get_multiplex(*set);
}

PAPI_FORTRAN(set_domain, SET_DOMAIN, const int *domain, int *status)
{
    *status = PAPI_set_domain(*domain);
}

PAPI_FORTRAN(set_cmp_domain, SET_CMP_DOMAIN, const int *domain, const int *component, int *status)
{
    *status = PAPI_set_cmp_domain(*domain, *component);
}

/** PAPIF_set_event_domain is PAPI_set_domain for one stopped set. */
PAPI_FORTRAN(set_event_domain, SET_EVENT_DOMAIN, const int *set, const int *domain, int *status)
{
    PAPI_option_t option = {.domain = {.eventset = *set, .domain = *domain}};
    *status = PAPI_set_opt(PAPI_DOMAIN, &option);
}

/** PAPIF_get_domain stores the set's domain if `mode` is PAPI_DOMAIN, and that of PAPI_set_domain
 * if it is PAPI_DEFDOM. */
PAPI_FORTRAN(get_domain, GET_DOMAIN, const int *set, int *domain, const int *mode, int *status)
{
    PAPI_option_t option = {.domain.eventset = *set};
    bool known = *mode == PAPI_DOMAIN || *mode == PAPI_DEFDOM;
    int result = known ? PAPI_get_opt(*mode, &option) : papi_result(PAPI_EINVAL);
    if (result >= 0)
        *domain = *mode == PAPI_DEFDOM ? result : option.domain.domain;
    *status = HOTLINE_MIN(result, PAPI_OK);
}

PAPI_FORTRAN(set_granularity, SET_GRANULARITY, const int *granularity, int *status)
{
    *status = PAPI_set_granularity(*granularity);
}

PAPI_FORTRAN(set_cmp_granularity, SET_CMP_GRANULARITY, const int *granularity, const int *component,
             int *status)
{
    *status = PAPI_set_cmp_granularity(*granularity, *component);
}

/** PAPIF_get_granularity stores the set's granularity if `mode` is PAPI_GRANUL, and that of
 * PAPI_set_granularity if it is PAPI_DEFGRN. */
PAPI_FORTRAN(get_granularity, GET_GRANULARITY, const int *set, int *granularity, const int *mode,
             int *status)
{
    PAPI_option_t option = {.granularity.eventset = *set};
    bool known = *mode == PAPI_GRANUL || *mode == PAPI_DEFGRN;
    int result = known ? PAPI_get_opt(*mode, &option) : papi_result(PAPI_EINVAL);
    if (result >= 0)
        *granularity = *mode == PAPI_DEFGRN ? result : option.granularity.granularity;
    *status = HOTLINE_MIN(result, PAPI_OK);
}

/** PAPIF_set_inherit gives PAPI_ENOSUPP: it names no set, which PAPI_set_opt needs for that. */
PAPI_FORTRAN(set_inherit, SET_INHERIT, const int *inherit, int *status)
{
    (void)inherit;
    *status = papi_result(PAPI_ENOSUPP);
}

/** PAPIF_get_preload stores the variable's name that PAPI_get_opt gives for PAPI_PRELOAD. */
PAPI_FORTRAN(get_preload, GET_PRELOAD, char *variable, int *status, papi_fortran_length length)
{
    PAPI_option_t option = {0};
    *status = PAPI_get_opt(PAPI_PRELOAD, &option);
    papi_fortran_export(variable, length, option.preload.lib_preload_env);
}

/* An INTEGER function leaves the upper half of an unsigned long undefined. */
static int (*_Atomic identify_thread)(void);

static unsigned long widened_thread_id(void)
{
    return (unsigned)identify_thread();
}

/** `identify` is an INTEGER function, such as omp_get_thread_num. */
PAPI_FORTRAN(thread_init, THREAD_INIT, int (*identify)(void), int *status)
{
    if (!(PAPI_is_initialized() & PAPI_THREAD_LEVEL_INITED))
        identify_thread = identify;
    *status = PAPI_thread_init(widened_thread_id);
}

PAPI_FORTRAN(thread_id, THREAD_ID, unsigned long *id)
{
    *id = PAPI_thread_id();
}

PAPI_FORTRAN(register_thread, REGISTER_THREAD, int *status)
{
    *status = PAPI_register_thread();
}

PAPI_FORTRAN(unregister_thread, UNREGISTER_THREAD, int *status)
{
    *status = PAPI_unregister_thread();
}

PAPI_FORTRAN(lock, LOCK, const int *lock, int *status)
{
    *status = PAPI_lock(*lock);
}

PAPI_FORTRAN(unlock, UNLOCK, const int *lock, int *status)
{
    *status = PAPI_unlock(*lock);
}

/* PAPI exports these misspellings, so programs may be linked with them. */
PAPI_FORTRAN_ALIAS(num_cmp_hwctrs, PAPIF_num_cmp_hwctrs);
PAPI_FORTRAN_ALIAS(num_hwctrs, PAPIF_num_hwctrs);
PAPI_FORTRAN_ALIAS(unlock, PAPIF_unlock);

/** PAPIF_unregster_thread is PAPI's own misspelling of PAPI_unregister_thread. */
PAPI_FORTRAN(unregster_thread, UNREGSTER_THREAD, int *status)
{
    *status = PAPI_unregister_thread();
}
