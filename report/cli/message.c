#include "cli/message.h"

#include "view/text.h"

#include <glib.h>
#include <stdio.h>

void hotline_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = hotline_text_printable(text);
    fprintf(stderr, "hotline: %s\n", printable);
}

void hotline_say_each(const char *kind, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        hotline_say("%s: %s", kind, (const char *)texts->pdata[i]);
}
