/* With -p the terminal is ours, and one line is redrawn. A command shares it, and redrawing would
 * wipe out what that has written: it gets whole lines, ever more rarely. */
#include "cli/progress.h"

#include "base/clock.h"
#include "cmdline/say.h"
#include "cmdline/status_line.h"

#include <inttypes.h>
#include <stdio.h>

#define REDRAW_NS (250 * HOTLINE_NS_PER_MS)
#define FIRST_WHOLE_LINE_NS (5 * HOTLINE_NS_PER_SECOND)
#define LINE_BYTES 160

static void describe(const struct hotline_recording *recording, uint64_t elapsed_ns,
                     char line[LINE_BYTES])
{
    uint64_t samples = 0, lost = 0;
    for (uint32_t i = 0; i < recording->plan.events.count; i++) {
        const struct hotline_totals_record *totals =
            hotline_collector_totals(recording->profile.collector, i);
        samples += totals->samples;
        lost += totals->lost_samples;
    }
    char taken[HOTLINE_QUANTITY_TEXT_BYTES], dropped[HOTLINE_QUANTITY_TEXT_BYTES];
    const char *hint = recording->pid ? "; Ctrl-C stops" : "";
    if (recording->phase == HOTLINE_PHASE_DELAYED)
        snprintf(line, LINE_BYTES, "sampling begins in %.0f s%s",
                 (double)(recording->delay_ns - HOTLINE_MIN(elapsed_ns, recording->delay_ns)) /
                     HOTLINE_NS_PER_SECOND,
                 hint);
    else
        snprintf(line, LINE_BYTES, "recording for %" PRIu64 " s: %s samples, %s lost%s",
                 elapsed_ns / HOTLINE_NS_PER_SECOND, hotline_count_text(samples, taken),
                 hotline_count_text(lost, dropped), hint);
}

void hotline_progress_show(const struct hotline_recording *recording)
{
    static uint64_t shown_ns;
    if (recording->phase == HOTLINE_PHASE_OVER) {
        if (recording->child.pid)
            hotline_say("the time is up and %s is complete; waiting for %s to end",
                        recording->series.path, recording->command[0]);
        return;
    }
    const uint64_t now_ns = hotline_now_ns(), began_ns = recording->phase_began_ns;
    const uint64_t last_ns = HOTLINE_MAX(shown_ns, began_ns);
    const bool redraws = recording->pid && hotline_status_line_is_possible();
    if (now_ns < (redraws ? shown_ns + REDRAW_NS
                          : last_ns + HOTLINE_MAX(last_ns - began_ns, FIRST_WHOLE_LINE_NS)))
        return;
    shown_ns = now_ns;
    if (!hotline_terminal_is_free())
        return;
    char line[LINE_BYTES];
    describe(recording, now_ns - began_ns, line);
    if (redraws)
        hotline_status_line_draw(line);
    else
        hotline_say("%s", line);
}
