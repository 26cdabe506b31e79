/* libhotline's calls for regions and pauses, in C and in Fortran. */
#include "api/marks.h"
#include "base/array.h"
#include "channel/marks.h"

#include <hotline/hotline.h>

#include <string.h>

bool hotline_region_begin(const char *name)
{
    return hotline_marks_begin(name);
}

bool hotline_region_end(const char *name)
{
    return hotline_marks_end(name);
}

void hotline_pause(void)
{
    hotline_marks_set_paused(true);
}

void hotline_resume(void)
{
    hotline_marks_set_paused(false);
}

/* A string's length follows the other arguments. Compilers pass an int or a size_t, and reading an
 * int is right for both. */
void hotline_region_begin_(const char *name, int length);
void hotline_region_end_(const char *name, int length);
void hotline_pause_(void) __attribute__((alias("hotline_pause")));
void hotline_resume_(void) __attribute__((alias("hotline_resume")));

static void call_with_trimmed(bool (*call)(const char *), const char *name, int length)
{
    size_t size = strnlen(name, (size_t)HOTLINE_MAX(length, 0));
    while (size && name[size - 1] == ' ')
        size--;
    char copy[HOTLINE_LONGEST_REGION_NAME + 1];
    if (size >= sizeof copy)
        return;
    memcpy(copy, name, size);
    copy[size] = '\0';
    call(copy);
}

void hotline_region_begin_(const char *name, int length)
{
    call_with_trimmed(hotline_marks_begin, name, length);
}

void hotline_region_end_(const char *name, int length)
{
    call_with_trimmed(hotline_marks_end, name, length);
}
