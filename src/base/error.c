#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool hotline_fail(struct hotline_error *error, enum hotline_status status, const char *format, ...)
{
    if (!error)
        return false;
    error->status = status;
    error->os_errno = 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->detail, sizeof error->detail, format, arguments);
    va_end(arguments);
    return false;
}

bool hotline_fail_errno(struct hotline_error *error, const char *format, ...)
{
    const int cause = errno;
    if (!error)
        return false;
    /* Shorter than the detail, so that a long path cannot push the cause out. */
    char action[sizeof error->detail - 128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);
    hotline_fail(error, HOTLINE_ERROR_SYSTEM, "%s: %s", action, strerror(cause));
    error->os_errno = cause;
    return false;
}

bool hotline_fail_memory(struct hotline_error *error)
{
    return hotline_fail(error, HOTLINE_ERROR_MEMORY, "out of memory");
}
