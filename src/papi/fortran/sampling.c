/* Fortran: overflow handlers and histograms, which PAPI itself offers only in C. */
#include "papi/fortran/routine.h"
#include "papi/library.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

typedef void fortran_handler(const int *set, const long long *ip, const long long *vector,
                             void *context);

/* Each set's handler. Signal handlers walk the list, so entries are reused but never freed. */
static struct binding {
    int set;
    fortran_handler *_Atomic handler;
    struct binding *next;
} * _Atomic bindings;

static struct binding *find_binding(int set)
{
    struct binding *binding = bindings;
    while (binding && binding->set != set)
        binding = binding->next;
    return binding;
}

static struct binding *add_binding(int set)
{
    struct binding *binding = malloc(sizeof *binding);
    if (!binding)
        return NULL;
    *binding = (struct binding){.set = set, .next = bindings};
    while (!atomic_compare_exchange_weak(&bindings, &binding->next, binding))
        continue;
    return binding;
}

/* Runs in signal context. */
static void call_by_reference(int set, void *address, long long vector, void *context)
{
    long long ip = (intptr_t)address;
    find_binding(set)->handler(&set, &ip, &vector, context);
}

static int set_overflow(int set, int code, int threshold, int flags, fortran_handler *handler)
{
    int state;
    int result = PAPI_state(set, &state); /* a bad handle must not get a binding */
    if (result != PAPI_OK)
        return result;
    if (threshold == 0 || !handler)
        return PAPI_overflow(set, code, threshold, flags, NULL);
    struct binding *binding = find_binding(set);
    if (!binding && !(binding = add_binding(set)))
        return papi_result(PAPI_ENOMEM);
    /* This succeeds only for a stopped set, so no call can come before the handler is stored. */
    result = PAPI_overflow(set, code, threshold, flags, call_by_reference);
    if (result == PAPI_OK)
        binding->handler = handler;
    return result;
}

/** The handler must not do I/O or allocate. `ip` and `vector` are INTEGER*8:
 *     subroutine handler(set, ip, vector) */
PAPI_FORTRAN(overflow, OVERFLOW, const int *set, const int *code, const int *threshold,
             const int *flags, fortran_handler *handler, int *status)
{
    *status = set_overflow(*set, *code, *threshold, *flags, handler);
}

/** Declare `buffer` VOLATILE, of the kind that the bucket flag names. Buckets are unsigned, so a
 * count above 32767 reads as negative in an INTEGER*2. */
PAPI_FORTRAN(profil, PROFIL, void *buffer, const int *size_bytes, const long long *offset,
             const int *scale, const int *set, const int *code, const int *threshold,
             const int *flags, int *status)
{
    if (*size_bytes < 0)
        *status = papi_result(PAPI_EINVAL);
    else
        *status = PAPI_profil(buffer, (unsigned)*size_bytes, (vptr_t)(intptr_t)*offset,
                              (unsigned)*scale, *set, *code, *threshold, *flags);
}
