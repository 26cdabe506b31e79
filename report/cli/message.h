#ifndef HOTLINE_CLI_MESSAGE_H
#define HOTLINE_CLI_MESSAGE_H

#include "cmdline/say.h"
#include "cmdline/status.h"
#include "query/calls.h"

#include <glib.h>

/* A line for each string, after a word such as "warning". */
static inline void hotline_say_each(const char *kind, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        hotline_say("%s: %s", kind, (const char *)texts->pdata[i]);
}

/* Unless it is verbose, not about a module that has almost none of the samples. */
static inline void hotline_say_advice(const GPtrArray *advice, const struct hotline_calls *calls,
                                      bool is_verbose)
{
    for (guint i = 0; i < advice->len; i++)
        if (is_verbose || !hotline_calls_comment_is_minor(calls, advice->pdata[i]))
            hotline_say("advice: %s", (const char *)advice->pdata[i]);
}

#endif
