#include "cmdline/syntax/shared.h"

static const struct hotline_option options[] = {
    {HOTLINE_OPTION_OUTPUT, 'o', "output", "PAGE", HOTLINE_TAKES_FILE,
     .default_value = "hotline.html", .text = "Where to write the page, or - for standard output."},
    {HOTLINE_OPTION_EVENT, 'e', "event", "EVENT", HOTLINE_TAKES_EVENTS,
     .text = "Open on this event. A list with commas keeps only those."},
    {HOTLINE_OPTION_NO_SOURCE, 0, "no-source",
     .text = "Leave source text out. Otherwise the page holds the source within 20 lines of each "
             "line on a sampled stack."},
    {.rows = hotline_skid_options},
    {.rows = hotline_source_options},
    {.rows = hotline_sysroot_options},
    {.rows = hotline_input_options},
    {0},
};

const struct hotline_syntax hotline_html_syntax = {
    .usage = "[FILE...] [-o PAGE] [OPTION...]",
    .about = "Writes one page that works offline, with a flame graph, a timeline, tables and "
             "source. " HOTLINE_PROFILES_TEXT,
    .details = "Callers are shown for profiles from 'hotline record -g'. Press ? in the page for "
               "its keys. The page is as private as its profiles, and never replaces a profile, a "
               "binary or a source file. For a page that compares two profiles, use 'hotline diff "
               "--format html'.",
    .options = options,
    .examples = "hotline record -g -- ./app && hotline html     # then open hotline.html\n"
                "hotline html run.data -o run.html --no-source  # to share without the code",
};
