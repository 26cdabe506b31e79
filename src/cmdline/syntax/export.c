#include "cmdline/syntax/shared.h"

static const struct hotline_option options[] = {
    {HOTLINE_OPTION_FORMAT, 0, "format", "FORMAT", HOTLINE_TAKES_CHOICE,
     .text = "What to write. This must be given.",
     .choices = HOTLINE_KEYWORDS(
         {"folded", "the stacks of one event, for flame graph tools"},
         {"pprof", "all events, for pprof; threads and states are tags"},
         {"callgrind", "all events, for KCachegrind; each call site counts as one call"},
         {"gmon", "one event in one binary, for gprof"},
         {"speedscope", "all events, by thread and together; stacks are not in time order"},
         {"firefox", "one event by thread, time, line and state, for the Firefox Profiler"})},
    {HOTLINE_OPTION_OUTPUT, 'o', "output", "OUT", HOTLINE_TAKES_FILE,
     .text = "The file to write. The default is standard output, which for pprof and gmon must not "
             "be a terminal."},
    {HOTLINE_OPTION_EVENT, 'e', "event", "EVENT", HOTLINE_TAKES_EVENTS,
     .text = "The event to write, or to put first where the format holds several. A list with "
             "commas keeps only those."},
    {HOTLINE_OPTION_BINARY, 0, "binary", "PATH", HOTLINE_TAKES_FILE,
     .text = "For gmon, the program or library to cover. The default is the program with most of "
             "the event."},
    {HOTLINE_OPTION_NO_KERNEL, 0, "no-kernel",
     .text = "End each stack at the code that entered the kernel, without the kernel's functions."},
    {.rows = hotline_region_options},
    {.rows = hotline_state_options},
    {.rows = hotline_idle_options},
    {.rows = hotline_time_options},
    {.rows = hotline_skid_options},
    {.rows = hotline_sysroot_options},
    {.rows = hotline_input_options},
    {0},
};

const struct hotline_syntax hotline_export_syntax = {
    .usage = "[FILE...] --format FORMAT [-o OUT] [OPTION...]",
    .about = "Writes a profile in another tool's format. " HOTLINE_PROFILES_TEXT,
    .details = "Values are in nanoseconds or occurrences, and inlined functions are frames of "
               "their own. A stack whose outer callers could not be found starts with [cut]. "
               "Time off the processor ends in frames such as [blocked in read]; pprof has the "
               "tags state, system_call and wait_object instead. "
               "gprof's percentages are of all that was counted. A line on standard error says "
               "what was written, and for gmon how much lay outside the binary.",
    .options = options,
    .examples = "hotline export --format folded | flamegraph.pl --countname ns > flame.svg\n"
                "hotline export --format pprof -o profile.pb.gz\n"
                "hotline export --format callgrind -o callgrind.out\n"
                "hotline export --format gmon -o gmon.out && gprof -b -p ./program gmon.out\n"
                "hotline export --format firefox -o profile.json\n"
                "hotline export --format speedscope -e page-faults -o faults.json",
};
