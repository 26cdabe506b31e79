#include "cli/say.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

char *hotline_printable(char *text)
{
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    return text;
}

void hotline_say(const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "hotline: %s\n", hotline_printable(text));
}
