#include "cmdline/syntax/shared.h"

static const struct hotline_option options[] = {
    {HOTLINE_OPTION_EVENT, 'e', "event", "EVENT", HOTLINE_TAKES_EVENTS,
     .text = "Start with this event. A list with commas shows only those."},
    {.rows = hotline_filter_options},
    {.rows = hotline_region_options},
    {.rows = hotline_state_options},
    {.text = "Other options:"},
    {.rows = hotline_time_options},
    {.rows = hotline_idle_options},
    {.rows = hotline_skid_options},
    {.rows = hotline_source_options},
    {.rows = hotline_sysroot_options},
    {.rows = hotline_input_options},
    {0},
};

const struct hotline_syntax hotline_browse_syntax = {
    .usage = "[FILE...] [OPTION...]",
    .about = "Explores a profile in the terminal: from functions to their callers and callees, to "
             "source and to instructions. " HOTLINE_PROFILES_TEXT,
    .details = "Enter opens a row and Left goes back. c shows callers, C callees, a instructions, "
               "and x the findings of 'hotline explain'. B changes the grouping, and e, t and S "
               "choose an event, a thread and a state, and r a region. / searches, ? lists all "
               "keys, and q quits.",
    .options = options,
    .statuses = "0 after q; 1 if the files cannot be read or there is no terminal, and 2 for wrong "
                "usage.",
    .examples = "hotline record -g -- ./app && hotline browse\n"
                "hotline browse run.data --time 2s-   # without the first two seconds",
};
