#include "cmdline/syntax/shared.h"

static const struct hotline_option options[] = {
    {HOTLINE_OPTION_BY, 0, "by", "GROUPING", HOTLINE_TAKES_CHOICE, .default_value = "function",
     .text = "What a row stands for.",
     .choices = HOTLINE_KEYWORDS(
         {"function", "a function, with what was inlined into it"},
         {"line", "a source line; in inlined code, the innermost"}, {"file", "a source file"},
         {"module", "a program or library"}, {"thread", "a thread"}, {"process", "a process"},
         {"command", "all the processes of one name"},
         {"region", "a region that the program marked with libhotline or PAPI_hl_region_begin"},
         {"state", "user or kernel; after 'record --wall' also runnable or blocked"},
         {"wait", "a system call that blocked, with its file, socket or lock"},
         {"rank", "an MPI rank, or one of several recordings"}, {"address", "an instruction"},
         {"field", "the type and member that an instruction accesses"},
         {"allocation", "the call that made the memory; after 'record --cache' or --allocations"},
         {"data", "a variable, the heap, a stack or a mapped file; for page faults and for misses "
                  "with addresses"})},
    {HOTLINE_OPTION_EVENT, 'e', "event", "EVENT", HOTLINE_TAKES_EVENTS,
     .text =
         "Sort by this event, and show the others beside it. A list with commas shows only those."},
    {HOTLINE_OPTION_TOP, 0, "top", "N", HOTLINE_TAKES_COUNT_OR_ALL, .least = "1",
     .text =
         "Show N rows, or 'all'. The default is 25 in a flat table as text, and otherwise all."},
    {HOTLINE_OPTION_MIN_PERCENT, 0, "min-percent", "P", HOTLINE_TAKES_PERCENT, .least = "0",
     .most = "100",
     .text = "Leave out rows with a share below P percent. Without this or --top, a tree as text "
             "leaves out branches below 0.5 percent of it."},
    {.rows = hotline_table_format_options},
    {HOTLINE_OPTION_KERNEL, 0, "kernel",
     .text = "Show the kernel's functions, in place of the code that called them. Their names are "
             "there if you recorded as root."},
    {HOTLINE_OPTION_OWN_CODE, 0, "own-code",
     .text = "Charge what happens in libraries and system headers to your own line that called "
             "them. Without call stacks, only inlined calls can be followed."},
    {HOTLINE_OPTION_OWN, 0, "own", "PATH", HOTLINE_TAKES_FILE,
     .text =
         "The same, with this source file, folder or module as your own code. May be repeated."},

    {.text = "With the stacks of 'hotline record -g'. Trees go by function or by line."},
    {HOTLINE_OPTION_SORT, 0, "sort", "ORDER", HOTLINE_TAKES_CHOICE, .default_value = "self",
     .text = "What to sort by.",
     .choices = HOTLINE_KEYWORDS(
         {"self", "what happened in the row itself"},
         {"inclusive", "that and all that it called, with recursion counted once"})},
    {HOTLINE_OPTION_TREE, 0, "tree",
     .text = "Show who calls what, from the outermost function down."},
    {HOTLINE_OPTION_CALLERS, 0, "callers", "NAME", HOTLINE_TAKES_TEXT,
     .text = "Show the tree of who calls this function."},
    {HOTLINE_OPTION_CALLEES, 0, "callees", "NAME", HOTLINE_TAKES_TEXT,
     .text = "Show the tree of what this function calls."},
    {HOTLINE_OPTION_DEPTH, 0, "depth", "N", HOTLINE_TAKES_COUNT,
     .text = "Show at most N levels below the top of a tree. By default all are shown."},

    {.rows = hotline_filter_options},
    {.rows = hotline_region_options},
    {.rows = hotline_state_options},
    {HOTLINE_OPTION_DATA, 0, "data", "NAME", HOTLINE_TAKES_TEXT,
     .text = "A variable, a mapped file, or a kind of memory such as heap, stack or global."},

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

const struct hotline_syntax hotline_report_syntax = {
    .usage = "[FILE...] [OPTION...]",
    .about = "Shows where the samples fell. " HOTLINE_PROFILES_TEXT,
    .details =
        "Each row gives the estimated total and its share of all that was counted. What has no "
        "place in the code is in the rows [kernel] (time in the kernel, where only user code was "
        "sampled), [unsampled] (the rest of the count) and [lost] (dropped samples).\n"
        "CPU time is added up however it was recorded, and other events only if their name, unit, "
        "method and scope agree. With several MPI ranks or recordings, each row gives their "
        "minimum, mean and maximum, the slowest, and the maximum over the mean, which starts with "
        "~ if sampling alone could explain it.\n"
        "In MPI and OpenMP programs, spinning in a barrier or a receive counts as waiting. The "
        "header names the rank or thread that the others wait for, and --by rank, process or "
        "thread gives the work and the wait of each.\n"
        "In a flat table of wall time, a wait goes to the innermost line of your own code.\n"
        "Misses come with a miss rate where their accesses were recorded. A rate that rests on few "
        "samples starts with ~, and one with too few to tell is ?. If the event has data "
        "addresses, each line names the data that it touched most.\n"
        "Trees expand inlined functions, fold recursion, and put stacks that were cut short under "
        "[cut]. When rows are lines, files or addresses, or with --file, --function matches "
        "inlined functions too.",
    .options = options,
    .statuses =
        "0 if the report was printed, even an empty one; 1 on failure, and 2 for wrong usage.",
    .examples = "hotline report                              # the hot functions\n"
                "hotline report --by line                    # the hot lines, with their source\n"
                "hotline report --by line --function parse   # the hot lines of one function\n"
                "hotline report --by line --own-code         # without the lines of libraries\n"
                "hotline report --tree --min-percent 2       # the main paths through the code\n"
                "hotline report --callers malloc --by line   # the lines that allocate\n"
                "hotline report --by data                    # the data that misses or faults\n"
                "hotline report --by line --data table       # the lines that touch a variable\n"
                "hotline report --module 'libc.*' --top 5    # the top five in the C library\n"
                "hotline report -e page-faults --by thread   # which threads fault\n"
                "hotline report --by state                   # user, kernel and waiting\n"
                "hotline report --by line --state kernel     # the lines that use the kernel\n"
                "hotline report --by command                 # the programs of a build\n"
                "hotline report ranks/                       # how unequal MPI ranks are\n"
                "hotline report --time 2s-                   # without the first two seconds\n"
                "hotline report a.data b.data --format json  # two runs added up, for a script",
};
