#include "cmdline/syntax/shared.h"

static const struct hotline_option options[] = {
    {HOTLINE_OPTION_ASM, 0, "asm",
     .text = "Show the instructions under their source lines. > marks the target of a jump. arm64 "
             "instructions are shown as numbers."},
    {HOTLINE_OPTION_ALL, 0, "all",
     .text = "Also show the stretches without samples, which are otherwise folded."},
    {HOTLINE_OPTION_TOP, 0, "top", "N", HOTLINE_TAKES_COUNT_OR_ALL, .least = "1",
     .text = "Show N functions, or 'all'. The default is up to 5, or all that --function names."},
    {HOTLINE_OPTION_TYPE, 0, "type", "NAME", HOTLINE_TAKES_TEXT,
     .text = "Show a struct or class instead of code: its offsets, holes and cache lines, and each "
             "field's share of every event."},
    {HOTLINE_OPTION_FORMAT, 0, "format", "FORMAT", HOTLINE_TAKES_CHOICE, .default_value = "text",
     .text = "How to print a type.",
     .choices = HOTLINE_KEYWORDS({"text", "for people"}, {"json", "for scripts"})},
    {HOTLINE_OPTION_EVENT, 'e', "event", "EVENT", HOTLINE_TAKES_EVENTS,
     .text = "Sort by this event. A list with commas shows only those."},
    {.rows = hotline_filter_options},
    {.rows = hotline_region_options},
    {.rows = hotline_state_options},
    {.text = "Other options:"},
    {.rows = hotline_remark_options},
    {.rows = hotline_time_options},
    {.rows = hotline_idle_options},
    {.rows = hotline_skid_options},
    {.rows = hotline_source_options},
    {.rows = hotline_sysroot_options},
    {.rows = hotline_input_options},
    {.rows = hotline_pager_options},
    {0},
};

const struct hotline_syntax hotline_annotate_syntax = {
    .usage = "[FILE...] [OPTION...]",
    .about = "Shows the source of the hottest functions, with each line's share of every event. "
             "After 'record --fdo' it also shows how branches go and how often loops "
             "turn. " HOTLINE_PROFILES_TEXT,
    .details =
        "With call stacks, a second column includes what the line called. Inlined code follows the "
        "line that calls it. A function without source is shown as instructions if it is named, "
        "and otherwise as a total. Sources must be regular files of up to 64 MiB.",
    .options = options,
    .statuses = "0 on success, 1 if a file cannot be read or there is nothing to show, and 2 "
                "for wrong usage.",
    .examples = "hotline annotate                            # the hottest functions\n"
                "hotline annotate --function parse --asm     # one function's instructions\n"
                "hotline annotate --type order               # the fields of a struct\n"
                "hotline annotate --source-map /build/app=.  # a program built elsewhere",
};
