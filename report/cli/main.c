/* hotline-report: the offline commands, which `hotline` hands over. */
#include "cli/options.h"
#include "cli/output.h"
#include "symbol/debuginfod.h"
#include "view/browser/browser.h"

#include <glib.h>
#include <jansson.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* GLib's allocator would stop at a breakpoint and dump core. This must not allocate. */
static void end_without_memory(const char *domain, GLogLevelFlags level, const char *message,
                               void *context)
{
    if (!strstr(message, "failed to allocate")) {
        g_log_default_handler(domain, level, message, context);
        return;
    }
    hotline_browser_abandon();
    fputs("hotline: out of memory\n", stderr);
    hotline_output_abandon();
    _exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers are read and written alike everywhere. */
    setlocale(LC_CTYPE, "");
    /* Or a long download would look like a hang. */
    if (isatty(STDERR_FILENO))
        g_setenv("DEBUGINFOD_PROGRESS", "1", FALSE);
    hotline_debuginfod_choose_cache();
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      end_without_memory, NULL);
    /* GLib's first message allocates, and aborts if it cannot. This one is not shown. */
    g_debug("started");
    /* Or Jansson would leave out what it has no memory for. */
    json_set_alloc_funcs(g_malloc, g_free);
    return hotline_offline_run(argc, argv);
}
