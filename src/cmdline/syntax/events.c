#include "cmdline/syntax/shared.h"

static const struct hotline_option options[] = {
    {.rows = hotline_json_format_options},
    {.rows = hotline_pager_options},
    {0},
};

const struct hotline_syntax hotline_events_syntax = {
    .usage = "[--format text|json] [WORD...]",
    .about = "Lists the events that you can count or sample on this machine. Each is opened to "
             "find out. With words, it lists those that have them all in the name or description, "
             "in any letter case.",
    .details = "It tries the software events, perf's hardware names, the presets and the "
               "processor's own events. Tracepoints and PMUs outside the cores are not listed. "
               "Brackets say what a preset is counted as, that only stat or only record takes an "
               "event, or that rusage or a timer stands in for a denied counter.\n"
               "JSON is one object, whose array \"events\" gives each event's name, kind, "
               "description, definition, unit, count_method and sample_method. A method is null if "
               "the event cannot be used in that way.",
    .options = options,
    .statuses = "0, even if nothing matches; 1 on failure, and 2 for wrong usage.",
    .examples = "hotline events\n"
                "hotline events l2 miss\n"
                "hotline events --format json",
};
