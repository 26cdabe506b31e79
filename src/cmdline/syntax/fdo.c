#include "cmdline/syntax/shared.h"

/* The choices are in the order of their enums in report/cli/fdo_target.h and report/fdo. */
static const struct hotline_option options[] = {
    {HOTLINE_OPTION_BINARY, 0, "binary", "BINARY", HOTLINE_TAKES_FILE,
     .text = "A program or library to optimize. May be repeated. The default is all that ran and "
             "are not the system's. For llvm and gcc, it may be a later build than the one that "
             "was recorded."},
    {HOTLINE_OPTION_FORMAT, 0, "format", "FORMAT", HOTLINE_TAKES_CHOICE,
     .text = "What to write. The default is a file for each compiler that made hot code.",
     .choices = HOTLINE_KEYWORDS(
         {"llvm", "for clang -fprofile-sample-use. Record a build with -g, and "
                  "-fpseudo-probe-for-profiling or -fdebug-info-for-profiling"},
         {"gcc", "for gcc -fauto-profile. Record a build with -g"},
         {"gcda", "a folder for gcc -fprofile-use. Record a build with -g -ftest-coverage "
                  "-fno-partial-inlining --param=profile-func-internal-id=1"},
         {"bolt", "for llvm-bolt -data. Record a build that was linked with -Wl,-q"},
         {"ranges", "counts by address, for llvm-profgen"}, {"go", "for go build -pgo"},
         {"text", "the result of --compare or --check, for people"},
         {"json", "the same, for scripts"})},
    {HOTLINE_OPTION_OUTPUT, 'o', "output", "OUT", HOTLINE_TAKES_FILE,
     .text = "The file to write, or - for standard output. The default is the binary's name with "
             ".prof, .afdo, .counts, .fdata or .ranges, or default.pgo. An earlier file of that "
             "name gets "
             ".old."},
    {HOTLINE_OPTION_WEIGHTED_INPUT, 0, "weighted-input", "WEIGHT,FILE", HOTLINE_TAKES_TEXT,
     .text = "A recording that counts WEIGHT times, from 0.000001 to 1000000. May be repeated."},
    {HOTLINE_OPTION_GCC, 0, "gcc", "PROGRAM", HOTLINE_TAKES_FILE,
     .text = "The GCC that will read the file. The default is the release that built BINARY."},
    {HOTLINE_OPTION_GCC_VERSION, 0, "gcc-version", "N", HOTLINE_TAKES_TEXT,
     .text = "In place of --gcc, its release from 5 on, such as 12, or the version of the file, "
             "from 1 to 3."},
    {HOTLINE_OPTION_COPIES, 0, "copies", "MODE", HOTLINE_TAKES_CHOICE, .default_value = "auto",
     .text = "How to count a line that the compiler duplicated.",
     .choices = HOTLINE_KEYWORDS({"auto", "add for gcc, and max for llvm"},
                                 {"add", "add up the copies"}, {"max", "take the busiest copy"})},
    {HOTLINE_OPTION_UNTIL, 0, "until", "STEP", HOTLINE_TAKES_CHOICE, .default_value = "flow",
     .text = "Stop the inference after this step.",
     .choices = HOTLINE_KEYWORDS({"raw", "take each instruction as it was sampled"},
                                 {"blocks", "make one estimate for each basic block"},
                                 {"bias", "correct for where samples tend to land"},
                                 {"flow", "make what enters a block equal what leaves it"})},
    {HOTLINE_OPTION_COMPARE, 0, "compare", "EXACT", HOTLINE_TAKES_FILE,
     .text = "Print how well each step's counts overlap with the exact ones of this recording, "
             "from 'hotline record --cache=sim'."},
    {HOTLINE_OPTION_CHECK, 0, "check",
     .text = "Write nothing, but print which counts no longer fit BINARY. FILE is a profile for "
             "Clang or GCC, or a recording."},
    {HOTLINE_OPTION_FAIL_ABOVE, 0, "fail-above", "P", HOTLINE_TAKES_PERCENT, .least = "0",
     .default_value = "5", .text = "With --check, fail if more than P percent do not fit."},
    {.rows = hotline_sysroot_options},
    {.rows = hotline_input_options},
    {0},
};

const struct hotline_syntax hotline_fdo_syntax = {
    .usage = "[FILE...] [--format FORMAT] [-o OUT] [OPTION...]\n"
             "[FILE...] --binary BINARY --compare EXACT [--format json]"
             "\nFILE... --binary BINARY --check [--fail-above P]",
    .about = "Infers how often each part of a program or library ran, and writes that for an "
             "optimizer. " HOTLINE_PROFILES_TEXT,
    .details = "Standard error gets a verdict on whether the run was long enough, and the flags "
               "to rebuild with. On failure, an earlier OUT stays as it was.",
    .options = options,
    .statuses = "0 on success, 2 for wrong usage, and 1 for any other failure, such as a binary "
                "with no samples, no line tables or another build ID.\n"
                "With --check, 3 if too many counts are stale, and 4 if BINARY has no line tables.",
    .examples = "flags='-g -fpseudo-probe-for-profiling -fno-unique-internal-linkage-names'\n"
                "clang -O2 $flags app.c -o app\n"
                "hotline record --fdo -- ./app\n"
                "hotline fdo\n"
                "hotline fdo --format bolt\n"
                "hotline fdo a.data --weighted-input 3,b.data --binary app --format gcc -o afdo\n"
                "hotline fdo --binary app --compare exact.data",
};
