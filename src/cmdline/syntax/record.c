#include "cmdline/syntax/shared.h"

/* The choices are in the order of their enums in plan/plan.h and cli/cache.h. */
static const struct hotline_option options[] = {
    {HOTLINE_OPTION_OUTPUT, 'o', "output", "FILE", HOTLINE_TAKES_FILE,
     .default_value = "hotline.data",
     .text = "Where to write, or - for standard output. An earlier profile is kept as FILE.old. In "
             "the name, %h is the host, %r the MPI rank, %p the pid, %t the time and %% a percent "
             "sign. Each rank gets a file of its own."},
    {HOTLINE_OPTION_PID, 'p', "pid", "PID", HOTLINE_TAKES_PID,
     .text =
         "Record a running process, and whatever it starts, until it ends or you press Ctrl-C. It "
         "is not stopped or changed. This needs the process's user or root, and perf events unless "
         "with --wall."},
    {HOTLINE_OPTION_STACKS, 'g',
     .text =
         "Record call stacks, for trees and flame graphs. The program needs no frame pointers."},
    {HOTLINE_OPTION_WALL, 0, "wall",
     .text = "Find where the program waits. Records each thread's whole life as user, kernel, "
             "runnable or blocked, and each wait's line, stack, system call and file. Nothing is "
             "interrupted. The same as -e wall-clock."},
    {HOTLINE_OPTION_CACHE, 0, "cache", "HOW", HOTLINE_TAKES_CHOICE, .is_value_optional = true,
     .default_value = "auto", .text = "Find the lines that miss the cache.",
     .choices = HOTLINE_KEYWORDS(
         {"auto", "the first of the following that works here"},
         {"hardware", "sample the processor's counters"},
         {"probe", "time the loads that the program is about to make; needs x86-64 and the agent"},
         {"sim", "count every access under Valgrind, 20 to 100 times slower; takes no -e, -F, -c "
                 "or --source"})},
    {HOTLINE_OPTION_ALLOCATIONS, 0, "allocations", "WHETHER", HOTLINE_TAKES_CHOICE,
     .is_value_optional = true, .default_value = "yes",
     .text = "Find the call that allocated each sample's data, for 'report --by allocation'. It "
             "is for -e page-faults; --cache does it unasked, except with '--source kernel'.",
     .choices = HOTLINE_KEYWORDS({"yes", "load a library into the program that follows malloc"},
                                 {"no", "leave the program's allocator alone"})},
    {HOTLINE_OPTION_FDO, 0, "fdo", "HOW", HOTLINE_TAKES_CHOICE, .is_value_optional = true,
     .default_value = "auto", .text = "Gather what 'hotline fdo' needs to guide a compiler.",
     .choices = HOTLINE_KEYWORDS(
         {"auto", "the first of the following that works here; for a Go program, call stacks"},
         {"hardware", "the processor's branch records"},
         {"lookahead",
          "branches found by interpreting the code after each sample; needs x86-64 and the agent"},
         {"samples", "retired instructions, or else CPU time, at 10 kHz"})},

    {.text = "What to sample, and how often:"},
    {HOTLINE_OPTION_EVENT, 'e', "event", "LIST", HOTLINE_TAKES_EVENTS,
     .text = "The events to sample, separated by commas; 'hotline events' lists them. NAME:freq=N "
             "or NAME:period=N gives one its own rate. NAME:u leaves out the kernel, and NAME:uk "
             "includes it. The default is task-clock, which is CPU time."},
    {HOTLINE_OPTION_FREQUENCY, 'F', "freq", "HZ", HOTLINE_TAKES_FREQUENCY, .least = "1",
     .text =
         "Samples a second in each running thread, such as 500 or 10k. Short threads and processes "
         "are sampled more often, with smaller weights. By default clocks and hardware events get "
         "1000, and other events a sample each, or one in 31 with -g or the agent."},
    {HOTLINE_OPTION_PERIOD, 'c', "count", "PERIOD", HOTLINE_TAKES_PERIOD, .least = "1",
     .text = "In place of -F, take a sample every PERIOD events, such as 10k or 2M. For a clock, "
             "give nanoseconds or a time such as 2ms. Every sample then has this weight, and the "
             "time of a shorter thread is [unsampled]."},
    {HOTLINE_OPTION_STACK_SIZE, 0, "stack-size", "SIZE", HOTLINE_TAKES_SIZE, .least = "256",
     .most = "64KiB", .default_value = "32KiB",
     .text = "How many bytes of the stack a sample copies. Deeper stacks are cut, and marked. "
             "Implies -g."},
    {HOTLINE_OPTION_CALL_GRAPH, 0, "call-graph", "dwarf[,SIZE]", HOTLINE_TAKES_TEXT,
     .text = "perf's way to write -g and --stack-size."},
    {HOTLINE_OPTION_SOURCE, 0, "source", "WHICH", HOTLINE_TAKES_CHOICE, .default_value = "auto",
     .text = "What takes the samples.",
     .choices = HOTLINE_KEYWORDS(
         {"auto", "the kernel if it allows perf events, and otherwise the agent"},
         {"agent", "a library that is loaded into the program, and works where perf events are "
                   "denied. A program that cannot take it, such as a static one, gets the kernel"},
         {"kernel", "perf events, with no code in the program and the lowest cost"})},
    {HOTLINE_OPTION_OVERHEAD, 0, "overhead", "PERCENT", HOTLINE_TAKES_PERCENT, .least = "0.02",
     .most = "100",
     .text = "How much CPU time --cache=probe (by default 2) or --fdo=lookahead (25) may add to "
             "each thread. A short run needs more. For --fdo in production, give 0.74; that is "
             "the default if the files rotate."},

    {.text = "For long runs. A TIME is such as 500ms, 2s, 10m, 1h or 7d, and a bare number is "
             "seconds."},
    {HOTLINE_OPTION_DELAY, 0, "delay", "TIME", HOTLINE_TAKES_DURATION,
     .text = "Wait this long before sampling."},
    {HOTLINE_OPTION_DURATION, 0, "duration", "TIME", HOTLINE_TAKES_DURATION, .least = "1ms",
     .text = "Stop sampling after this long. A command runs on to its end, and the recorder waits "
             "for it."},
    {HOTLINE_OPTION_ROTATE_TIME, 0, "rotate-time", "TIME", HOTLINE_TAKES_DURATION, .least = "100ms",
     .text = "Begin a new file this often. Each is a whole profile, with the time in its name."},
    {HOTLINE_OPTION_ROTATE_SIZE, 0, "rotate-size", "SIZE", HOTLINE_TAKES_SIZE, .least = "1",
     .text = "Begin a new file once the last has this many bytes, such as 500k, 100MB or 1GiB."},
    {HOTLINE_OPTION_KEEP, 0, "keep", "N", HOTLINE_TAKES_COUNT, .least = "1",
     .text = "When rotating, delete all but the last N finished files. By default all are kept."},

    {.text = "Other options:"},
    {HOTLINE_OPTION_NO_BINARY_CACHE, 0, "no-binary-cache",
     .text = "Keep no copies of the sampled binaries in ~/.cache/hotline. The copies let you read "
             "a profile after a rebuild."},
    {HOTLINE_OPTION_VERBOSE, 'v', "verbose",
     .text = "End with each event's rate and losses, and how the method was chosen."},
    {HOTLINE_OPTION_QUIET, 'q', "quiet", .text = "Print no progress and no summary."},
    {0},
};

const struct hotline_syntax hotline_record_syntax = {
    .usage = "[OPTION...] [--] COMMAND [ARGUMENT...]\n"
             "[OPTION...] -p PID",
    .about = "Runs a command, with all its threads and child processes, and writes a profile.",
    .details =
        "The profile is appended to once a second, and stays readable whatever ends the command or "
        "the recorder. At most three lines on standard error say what was sampled and how, what "
        "changes the reading, and what to type next. Under Open MPI, MPICH or Slurm only rank 0 "
        "prints them, and a name that would "
        "not keep the ranks apart gets .rankN before its extension.\n"
        "Time in the kernel goes to the line that caused it where the kernel allows that, and "
        "otherwise to each thread's row [kernel].\n"
        "The output never replaces a binary, a source file or an input of the command. If another "
        "recording is using its name, this one takes a name such as hotline.2.data, and says so. "
        "While the profile goes to standard output, the program's output goes to standard error.\n"
        "The recorder stops and continues with the command, so Ctrl-Z, fg and bg work as they do "
        "without it. If Ctrl-C or Ctrl-\\ ends the command, the recorder completes the profile and "
        "ends by the same signal.",
    .options = options,
    .statuses = HOTLINE_PROGRAM_STATUSES " With -p, success is 0.",
    .environment = HOTLINE_KEYWORDS({"HOTLINE_SIM_L1, HOTLINE_SIM_LLC",
                                     "Each is SIZE[,WAYS], as in 256K,8, and makes --cache=sim "
                                     "simulate another cache than this machine's."}),
    .examples = "hotline record -- ./app input.txt\n"
                "hotline record -g -- ./app\n"
                "hotline record --wall -- ./app\n"
                "hotline record --cache -- ./app\n"
                "hotline record --fdo -- ./app typical-input\n"
                "hotline record -p 4242 --duration 30s\n"
                "hotline record -p 4242 --rotate-time 10m --keep 6\n"
                "mpirun -n 4 hotline record -- ./app\n"
                "hotline record -F 10k -o build.data -- make\n"
                "hotline record -e task-clock,page-faults -- ./app",
};
