/* How failures are reported. A call in an overflow handler can fail too, so there is no stdio. */
#include "papi/library.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_DIGITS 20

HOTLINE_THREAD_LOCAL unsigned papi_handler_depth;
static HOTLINE_THREAD_LOCAL int last_error;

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
    [-PAPI_EPERM] = "Permission denied; see 'hotline doctor'",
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

static const char no_event_without_counters[] =
    "No such event: this machine has no hardware counters. Use perf::TASK-CLOCK, or set "
    "HOTLINE_PRESETS=PAPI_TOT_CYC=task-clock";
_Static_assert(sizeof no_event_without_counters <= PAPI_MAX_STR_LEN, "programs copy it");

char *PAPI_strerror(int error)
{
    if (error == PAPI_ENOEVNT && papi_lacks_counters)
        return (char *)no_event_without_counters;
    return error <= PAPI_OK && error > -PAPI_NUM_ERRORS ? (char *)texts[-error] : NULL;
}

int papi_result(int code)
{
    if (code >= PAPI_OK)
        return code;
    last_error = code;
    if (papi_debug.level != PAPI_QUIET && papi_debug.handler) {
        const int cause = errno;
        papi_debug.handler(code);
        errno = cause;
    }
    return code;
}

int papi_last_error(void)
{
    return last_error;
}

int papi_code_of(const struct hotline_error *error)
{
    switch (error->status) {
    case HOTLINE_ERROR_INVALID:
        return PAPI_EINVAL;
    case HOTLINE_ERROR_MEMORY:
        return PAPI_ENOMEM;
    case HOTLINE_ERROR_NOT_FOUND:
        return PAPI_ENOEVNT;
    case HOTLINE_ERROR_DENIED:
        return PAPI_EPERM;
    case HOTLINE_ERROR_UNSUPPORTED:
        return PAPI_ENOSUPP;
    case HOTLINE_ERROR_CONFLICT:
        return PAPI_ECNFLCT;
    case HOTLINE_ERROR_SYSTEM:
        errno = error->os_errno;
        return PAPI_ESYS;
    default:
        return PAPI_EMISC;
    }
}

char *papi_append_number(char *end, long long number)
{
    char digits[MOST_DIGITS];
    size_t count = 0;
    unsigned long long rest = (unsigned long long)number;
    if (number < 0) {
        *end++ = '-';
        rest = -rest;
    }
    do
        digits[count++] = (char)('0' + rest % 10);
    while (rest /= 10);
    while (count)
        *end++ = digits[--count];
    return end;
}

/* Not through write, which is a cancellation point. */
bool papi_print(const char *start, const char *end)
{
    return syscall(SYS_write, STDERR_FILENO, start, (size_t)(end - start)) == end - start;
}

void papi_print_failure(int code)
{
    const char *text = PAPI_strerror(code);
    char line[PAPI_MESSAGE_BYTES];
    char *end = papi_append_number(stpcpy(line, "PAPI error "), code);
    end = stpcpy(stpcpy(end, ": "), text ? text : "unknown error");
    papi_print(line, stpcpy(end, "\n"));
    if (papi_debug.level == PAPI_VERB_ESTOP && papi_handler_depth)
        syscall(SYS_exit_group, -code);
}
