#include "cmdline/syntax/shared.h"

static const struct hotline_option options[] = {
    {HOTLINE_OPTION_BUILD, 0, "build", "COMMAND", HOTLINE_TAKES_TEXT,
     .text = "Builds the optimized program from scratch. It gets the flags to add in "
             "$HOTLINE_FLAGS, and at the end of $CFLAGS, $CXXFLAGS and $LDFLAGS."},
    {HOTLINE_OPTION_TRAIN, 0, "train", "COMMAND", HOTLINE_TAKES_TEXT,
     .text = "Runs the program on input like its real work. It is repeated until the profile is "
             "stable, for two minutes at most."},
    {HOTLINE_OPTION_TIMED, 0, "time", "COMMAND", HOTLINE_TAKES_TEXT,
     .text = "What to compare the builds by, at best in a second or so. The default is the "
             "training command."},
    {.rows = hotline_json_format_options},
    {0},
};

const struct hotline_syntax hotline_optimize_syntax = {
    .usage = "--build COMMAND --train COMMAND [OPTION...]",
    .about = "Builds a program with GCC or Clang, records its training, and builds it again with "
             "the profile and with BOLT. Times these builds against the plain one, and leaves the "
             "fastest in place. The commands are run by 'sh -c' in the current folder, with no "
             "input.",
    .details =
        "A build is left in place only if it is faster with 95% confidence, and if both commands "
        "succeed with it, print the same and write the same files in the current folder. What "
        "also differs between plain runs is not compared, nor are numbers that are labelled as "
        "times.\n"
        "The new folder hotline-profile then holds the profile, a file of flags, and build.sh, "
        "which runs a build command with them and needs no Hotline. If that name is taken, a "
        "number is added.",
    .options = options,
    .environment = HOTLINE_KEYWORDS(
        {"LLVM_BOLT", "The llvm-bolt to use, or nothing to use none. By default it is sought in "
                      "PATH and in /usr/lib/llvm-N/bin."}),
    .statuses = "0 if the fastest build is in place, even if that is the plain one; 1 if a command "
                "failed or the build cannot be optimized; 2 for wrong usage; and 128+N after "
                "signal N.",
    .examples = "hotline optimize --build 'make clean && make' --train './app typical-input'\n"
                "hotline optimize --build './configure && make clean all' --train ./train.sh",
};
