#include "cmdline/syntax/shared.h"

/* report/cli/top.c passes those before --last on to the recorder. */
static const struct hotline_option options[] = {
    {HOTLINE_OPTION_PID, 'p', "pid", "PID", HOTLINE_TAKES_PID,
     .text = "Watch a running process, and whatever it starts. It is not stopped or changed."},
    {HOTLINE_OPTION_STACKS, 'g', .text = "Record call stacks, to see callers and callees."},
    {HOTLINE_OPTION_WALL, 0, "wall", .text = "Also show where the program waits."},
    {HOTLINE_OPTION_CACHE, 0, "cache", .text = "Find the lines that miss the cache."},
    {HOTLINE_OPTION_EVENT, 'e', "event", "LIST", HOTLINE_TAKES_EVENTS,
     .text = "The events to sample, as for 'hotline record'. The default is CPU time."},
    {HOTLINE_OPTION_FREQUENCY, 'F', "freq", "HZ", HOTLINE_TAKES_FREQUENCY, .least = "1",
     .text = "Samples a second in each running thread, as for 'hotline record'."},
    {HOTLINE_OPTION_KEEP, 0, "last", "TIME", HOTLINE_TAKES_DURATION, .least = "1s", .most = "5m",
     .default_value = "30s", .text = "How far back the view reaches, in whole seconds."},
    {HOTLINE_OPTION_OUTPUT, 'o', "output", "FILE", HOTLINE_TAKES_FILE,
     .default_value = "hotline.data",
     .text = "Where the key w saves what is shown. If the name is taken, the profile gets one such "
             "as hotline.2.data."},
    {0},
};

const struct hotline_syntax hotline_top_syntax = {
    .usage = "[OPTION...] [--] COMMAND [ARGUMENT...]\n"
             "[OPTION...] -p PID",
    .about = "Shows where a running program spends its time, in the view of 'hotline browse', "
             "renewed every second. The key p pauses, w saves a profile, and ? lists the others.",
    .details =
        "The key q ends the view and the sampling, but never the program: a command runs on, and "
        "top waits for it. Ctrl-C and Ctrl-Z reach a command as they do without top. If the "
        "program ends first, the view stays.\n"
        "A command's redirected streams are left alone. What it writes to the terminal is shown "
        "when the view ends, up to the last 4 MiB, and it gets no typed input until then. Start a "
        "program that needs the whole terminal in another one, and use -p.",
    .options = options,
    .statuses = HOTLINE_PROGRAM_STATUSES " With -p, success is 0.",
    .examples = "hotline top -p 4242\n"
                "hotline top -g -- ./app input.txt\n"
                "hotline top --wall --last 5s -p 4242",
};
