#include "cmdline/syntax/shared.h"

static const struct hotline_option options[] = {
    {HOTLINE_OPTION_VS, 0, "vs", .text = "The files and folders from here on are the later runs."},
    {HOTLINE_OPTION_BY, 0, "by", "GROUPING", HOTLINE_TAKES_CHOICE, .default_value = "function",
     .text = "What a row stands for.",
     .choices = HOTLINE_KEYWORDS(
         {"function", "a function, with what was inlined into it"},
         {"line", "a source line, even if it has moved"}, {"file", "a source file"},
         {"module", "a program or library"}, {"allocation", "the line that made the memory"},
         {"state", "user, kernel, runnable or blocked"},
         {"region", "a region that the program marked, without those nested in it"})},
    {HOTLINE_OPTION_EVENT, 'e', "event", "EVENT", HOTLINE_TAKES_EVENTS,
     .text = "The one event to compare. The default is the first that both sides have."},
    {HOTLINE_OPTION_FAIL_ABOVE, 0, "fail-above", "P", HOTLINE_TAKES_PERCENT, .least = "0",
     .text = "Fail if a row or the total has grown significantly and by more than P percent, or if "
             "the runs cannot show that it has not. See the exit status."},
    {HOTLINE_OPTION_MIN_PERCENT, 0, "min-percent", "P", HOTLINE_TAKES_PERCENT, .least = "0",
     .most = "100", .default_value = "0.5",
     .text = "Do not count changes below P percent of the larger total."},
    {HOTLINE_OPTION_TOP, 0, "top", "N", HOTLINE_TAKES_COUNT_OR_ALL, .least = "1",
     .text = "Show N rows, or 'all'. The default is 25 as text, and otherwise all."},
    {HOTLINE_OPTION_FORMAT, 0, "format", "FORMAT", HOTLINE_TAKES_CHOICE, .default_value = "text",
     .text = "How to print. Except with text, warnings go to standard error.",
     .choices = HOTLINE_KEYWORDS(
         {"text", "a table to read"}, {"csv", "a header, and a line for each row"},
         {"json", "one object"}, {"html", "a page, with a flame graph of the changes"})},
    {HOTLINE_OPTION_OUTPUT, 'o', "output", "PAGE", HOTLINE_TAKES_FILE,
     .text = "Where to write the page of --format html. The default is standard output, or "
             "hotline-diff.html if that is a terminal."},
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

const struct hotline_syntax hotline_diff_syntax = {
    .usage = "BEFORE AFTER [OPTION...]\n"
             "BEFORE... --vs AFTER... [OPTION...]",
    .about = "Shows what changed between two profiles, and whether chance could explain it. With "
             "several runs on a side, in a folder or by name, it compares their means, and chance "
             "includes how runs vary.",
    .details = "Rows are matched across rebuilds, renamed binaries and inserted lines. The periods "
               "of the two sides may differ, and CPU time compares however it was recorded. The "
               "total includes the rows [kernel], [unsampled] and [lost]. The ranks of one job, "
               "and the rotated files of one recording, are one run.\n"
               "A change is significant only if it passes a margin, which holds with 99% "
               "confidence for all rows together.",
    .options = options,
    .statuses = "0 on success, 1 if the files cannot be read or compared, and 2 for wrong usage.\n"
                "With --fail-above, 3 for a regression, a run that was killed, an incomplete file, "
                "or exit statuses that differ; and 4 if the runs are too short or vary too much to "
                "tell, or differ in their number of ranks.",
    .examples = "hotline diff old.data new.data            # the functions that changed\n"
                "hotline diff old.data new.data --by line  # the lines, although they moved\n"
                "hotline diff old.data new.data --format html -o diff.html\n"
                "hotline diff old/ new/ --fail-above 10    # a check for CI, on several runs\n"
                "hotline diff old*.data --vs new*.data     # several runs, by name",
};
