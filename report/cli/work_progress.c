/* A thread draws the line, because the long steps are single calls into libraries. */
#include "cli/work_progress.h"

#include "cmdline/pager.h"
#include "cmdline/say.h"
#include "cmdline/status_line.h"

#include <errno.h>
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define FIRST_DRAWN_US G_USEC_PER_SEC
#define REDRAW_US (G_USEC_PER_SEC / 4)

static GThread *drawer;
static GAsyncQueue *end_requests;

static void draw(int64_t elapsed_us)
{
    char step[HOTLINE_STEP_BYTES], line[HOTLINE_STEP_BYTES + 32], printable[HOTLINE_MESSAGE_BYTES];
    flockfile(stderr);
    if (*hotline_step_get(step) && hotline_terminal_is_free()) {
        snprintf(line, sizeof line, "%d s: %s", (int)(elapsed_us / G_USEC_PER_SEC), step);
        hotline_status_line_draw(hotline_printable(line, printable));
    }
    funlockfile(stderr);
}

static void *draw_until_ended(void *unused)
{
    const int64_t began_us = g_get_monotonic_time();
    for (uint64_t wait_us = FIRST_DRAWN_US; !g_async_queue_timeout_pop(end_requests, wait_us);
         wait_us = REDRAW_US)
        draw(g_get_monotonic_time() - began_us);
    return unused;
}

static ssize_t end_and_write(void *cookie G_GNUC_UNUSED, const char *bytes, size_t size_bytes)
{
    hotline_progress_end();
    size_t done = 0;
    while (done < size_bytes) {
        const ssize_t written = write(STDOUT_FILENO, bytes + done, size_bytes - done);
        if (written < 0 && errno != EINTR)
            break;
        done += (size_t)MAX(written, 0);
    }
    return (ssize_t)done;
}

/* Also through a pipe, the output may come to the terminal and be mixed with the line. */
static bool end_at_first_output(void)
{
    FILE *watched = fopencookie(NULL, "w", (cookie_io_functions_t){.write = end_and_write});
    if (!watched)
        return false;
    setvbuf(watched, NULL, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, BUFSIZ);
    stdout = watched;
    return true;
}

void hotline_progress_begin(void)
{
    if (!hotline_status_line_is_possible() ||
        !(hotline_pager_is_holding() || end_at_first_output()))
        return;
    end_requests = g_async_queue_new();
    drawer = g_thread_try_new("progress", draw_until_ended, NULL, NULL);
}

void hotline_progress_end(void)
{
    if (!drawer)
        return;
    g_async_queue_push(end_requests, end_requests);
    g_thread_join(g_steal_pointer(&drawer));
    hotline_status_line_clear();
}
