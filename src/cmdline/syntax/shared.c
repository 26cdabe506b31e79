#include "cmdline/syntax/shared.h"

const struct hotline_option hotline_table_format_options[] = {
    {HOTLINE_OPTION_FORMAT, 0, "format", "FORMAT", HOTLINE_TAKES_CHOICE, .default_value = "text",
     .text = "How to print. With csv and json, warnings go to standard error.",
     .choices =
         HOTLINE_KEYWORDS({"text", "a table to read"}, {"csv", "a header, and a line for each row"},
                          {"json", "one object"})},
    {0},
};

const struct hotline_option hotline_json_format_options[] = {
    {HOTLINE_OPTION_FORMAT, 0, "format", "FORMAT", HOTLINE_TAKES_CHOICE, .default_value = "text",
     .text = "How to print.",
     .choices = HOTLINE_KEYWORDS({"text", "for people"}, {"json", "for scripts"})},
    {0},
};

const struct hotline_option hotline_state_options[] = {
    {HOTLINE_OPTION_STATE, 0, "state", "STATE", HOTLINE_TAKES_CHOICE,
     .text = "Only what threads did in this state. May be repeated.",
     .choices =
         HOTLINE_KEYWORDS({"user", "running their own code"}, {"kernel", "running in the kernel"},
                          {"runnable", "waiting for a processor; needs 'record --wall'"},
                          {"blocked", "waiting for anything else; needs 'record --wall'"})},
    {0},
};

const struct hotline_option hotline_region_options[] = {
    {HOTLINE_OPTION_REGION, 0, "region", "NAME", HOTLINE_TAKES_TEXT,
     .text = "Only a region that the program marked, with those nested in it. outer/inner names "
             "one within another. May be repeated."},
    {0},
};

/* In the order of enum hotline_idle_mode. */
const struct hotline_option hotline_idle_options[] = {
    {HOTLINE_OPTION_IDLE, 0, "idle", "MODE", HOTLINE_TAKES_CHOICE, .default_value = "auto",
     .text = "What to do with the wall time in which a pool of threads only waits for work.",
     .choices = HOTLINE_KEYWORDS(
         {"auto", "fold it in text and in a diff, unless code or threads are named; else show it"},
         {"show", "treat it as any other time"}, {"fold", "put it in the row [idle threads]"},
         {"hide", "leave it out; shares remain those of the whole profile"})},
    {0},
};

const struct hotline_option hotline_filter_options[] = {
    {.text = "Filters keep only some samples, and shares remain those of the whole profile. They "
             "match whole names, with * and ? as wildcards. Repeat one to allow several names."},
    {HOTLINE_OPTION_FUNCTION, 0, "function", "NAME", HOTLINE_TAKES_TEXT,
     .text = "A function, with or without its C++ scope, template arguments and parameters."},
    {HOTLINE_OPTION_FILE, 0, "file", "PATH", HOTLINE_TAKES_FILE,
     .text = "A source file, or the last parts of its path."},
    {HOTLINE_OPTION_MODULE, 0, "module", "PATH", HOTLINE_TAKES_FILE,
     .text = "A program or library, or the last parts of its path."},
    {HOTLINE_OPTION_THREAD, 0, "thread", "NAME", HOTLINE_TAKES_TEXT,
     .text = "A thread's name or ID."},
    {HOTLINE_OPTION_PROCESS, 0, "process", "NAME", HOTLINE_TAKES_TEXT,
     .text = "A process's name or ID."},
    {HOTLINE_OPTION_RANK, 0, "rank", "N", HOTLINE_TAKES_TEXT,
     .text = "An MPI rank, or the file of a recording that has none."},
    {0},
};

const struct hotline_option hotline_time_options[] = {
    {HOTLINE_OPTION_TIME, 0, "time", "RANGE", HOTLINE_TAKES_TIME_RANGE,
     .text = "Use only this part of the run, such as 2s-5s, 100-200ms, 1m- or -1.5. Times count "
             "from the start of each recording, and a bare number is seconds. Shares are then of "
             "this part."},
    {0},
};

/* In the order of enum hotline_skid_mode. */
const struct hotline_option hotline_skid_options[] = {
    {HOTLINE_OPTION_SKID, 0, "skid", "MODE", HOTLINE_TAKES_CHOICE, .default_value = "auto",
     .text = "A sample lands a little after the instruction that caused it. This says which are "
             "moved back.",
     .choices = HOTLINE_KEYWORDS(
         {"auto", "those of cache misses, and time or cycles behind an instruction that stalled"},
         {"on", "those of cache misses as in auto, and all others to the instruction before"},
         {"off", "none"})},
    {0},
};

const struct hotline_option hotline_source_options[] = {
    {HOTLINE_OPTION_SOURCE_MAP, 0, "source-map", "OLD=NEW", HOTLINE_TAKES_TEXT,
     .text = "Read the sources that were compiled under the folder OLD from the folder NEW. May be "
             "repeated."},
    {HOTLINE_OPTION_SOURCE_DIR, 0, "source-dir", "DIR", HOTLINE_TAKES_FOLDER,
     .text = "Look for missing sources under DIR, by ever shorter ends of their paths. May be "
             "repeated."},
    {0},
};

const struct hotline_option hotline_sysroot_options[] = {
    {HOTLINE_OPTION_SYSROOT, 0, "sysroot", "DIR", HOTLINE_TAKES_FILE,
     .text = "Look for binaries and debug files under DIR first, as if it were the root of the "
             "machine that ran them. DIR may be a bundle."},
    {0},
};

const struct hotline_option hotline_remark_options[] = {
    {HOTLINE_OPTION_VERBOSE, 'v', "verbose",
     .text = "Say all that is known about the recording, and cut no line that goes to a file or a "
             "pipe."},
    {0},
};

const struct hotline_option hotline_input_options[] = {
    {HOTLINE_OPTION_INPUT, 'i', "input", "FILE", HOTLINE_TAKES_FILE,
     .text = "Another way to name a profile. - is standard input."},
    {0},
};

/* A command that has this option is paged. */
const struct hotline_option hotline_pager_options[] = {
    {HOTLINE_OPTION_NO_PAGER, 0, "no-pager",
     .text = "On a terminal, print long output without the pager."},
    {0},
};

const struct hotline_syntax hotline_overview = {
    .usage = "COMMAND [OPTION...]",
    .about = "Hotline samples an unmodified program and shows where its time or its events go. It "
             "works with and without hardware counters. Each command is handed to hotline-measure "
             "or hotline-report, which are installed beside hotline.",
    .details = "Options are written alike in all commands. A long name may be shortened while it "
               "is unique. Values may have any letter case, and blanks around them.\n"
               "A count may end in k, M or G, which are powers of 1000. So may a size in bytes, "
               "which also takes KiB, MiB and GiB. A time takes ns, us, ms, s, m, h or d, or a "
               "word such as min or hours; a bare number is seconds. A percentage may end in %.",
    .options =
        (const struct hotline_option[]){
            {HOTLINE_OPTION_VERSION, 0, "version", .text = "Print the version."}, {0}},
    .statuses = "0 on success, 1 on failure, and 2 for wrong usage. Commands that run a program "
                "exit with its status.",
    .environment = HOTLINE_KEYWORDS(
        {"XDG_CACHE_HOME",
         "Copies of sampled binaries are kept under it in hotline/binaries, and decompressed debug "
         "information in hotline/sections. The default is ~/.cache."},
        {"HOTLINE_DEBUG_PATH",
         "Folders, separated by colons, to search for debug files before /usr/lib/debug."},
        {"DEBUGINFOD_URLS", "Servers to ask for binaries and debug files that are not on this "
                            "machine. Without it, Hotline never uses the network."},
        {"HOTLINE_PRESETS", "Defines or replaces presets, as in PAPI_TOT_CYC=task-clock."},
        {"HOTLINE_PAGER, PAGER",
         "The first that is set is the shell command that shows output longer than the terminal. "
         "The default is less, with LESS=FRX unless that is set. Empty or cat turns paging off, as "
         "does --no-pager before or after the command's name."},
        {"NO_COLOR", "Turns colour off, unless it is empty."},
        {"COLUMNS", "The width to fit when the output is not a terminal. Without it, such output "
                    "gets 100 columns, and with --verbose it is never cut."}),
    .examples = "hotline record -- ./app input.txt\n"
                "hotline report --by line",
};
