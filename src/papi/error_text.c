/* Error codes in words. */
#include "papi/library.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *const texts[PAPI_NUM_ERRORS] = {
    [-PAPI_OK] = "No error",
    [-PAPI_EINVAL] = "Invalid argument",
    [-PAPI_ENOMEM] = "Out of memory",
    [-PAPI_ESYS] = "A call to the system failed",
    [-PAPI_ECMP] = "The component cannot do that",
    [-PAPI_ECLOST] = "The counters were lost",
    [-PAPI_EBUG] = "A bug in the library",
    [-PAPI_ENOEVNT] = "No such event on this machine",
    [-PAPI_ECNFLCT] = "The event cannot be counted along with the others",
    [-PAPI_ENOTRUN] = "The event set is not running",
    [-PAPI_EISRUN] = "An event set is running",
    [-PAPI_ENOEVST] = "No such event set",
    [-PAPI_ENOTPRESET] = "The event is not a preset",
    [-PAPI_ENOCNTR] = "This machine has no hardware counters",
    [-PAPI_EMISC] = "An error of no other kind",
    [-PAPI_EPERM] = "Permission denied",
    [-PAPI_ENOINIT] = "PAPI_library_init has not been called",
    [-PAPI_ENOCMP] = "No such component, or the event set has none yet",
    [-PAPI_ENOSUPP] = "Not supported",
    [-PAPI_ENOIMPL] = "Not implemented",
    [-PAPI_EBUF] = "The buffer is too small",
    [-PAPI_EINVAL_DOM] = "The event set cannot count in that domain",
    [-PAPI_EATTR] = "An attribute of the event is wrong or missing",
    [-PAPI_ECOUNT] = "More events or attributes than there is room for",
    [-PAPI_ECOMBO] = "These features cannot be combined",
    [-PAPI_ECMP_DISABLED] = "The component is disabled",
    [-PAPI_EDELAY_INIT] = "The component has not been initialised yet",
    [-PAPI_EMULPASS] = "Counting the event would take several runs",
};

char *PAPI_strerror(int error)
{
    return error <= PAPI_OK && error > -PAPI_NUM_ERRORS ? (char *)texts[-error] : NULL;
}

void PAPI_perror(const char *prefix)
{
    int error = papi_last_error();
    const char *cause = error == PAPI_ESYS ? strerror(errno) : "";
    bool has_prefix = prefix && *prefix;
    fprintf(stderr, "%s%s%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "",
            PAPI_strerror(error), *cause ? ": " : "", cause);
}
