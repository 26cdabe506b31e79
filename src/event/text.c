#include "event/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

char *hotline_event_trim(char *text)
{
    text += strspn(text, HOTLINE_BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(HOTLINE_BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

size_t hotline_event_span(const char *text, const char *separators)
{
    size_t length = 0;
    for (bool inside = false; text[length] && (inside || !strchr(separators, text[length]));)
        inside ^= text[length++] == '/';
    return length;
}

void hotline_event_append(char *text, size_t size_bytes, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size_bytes - used, format, arguments);
    va_end(arguments);
}
