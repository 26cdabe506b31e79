#include "cmdline/syntax/shared.h"

static const struct hotline_option options[] = {
    {.rows = hotline_json_format_options}, {.rows = hotline_remark_options},
    {.rows = hotline_time_options},        {.rows = hotline_source_options},
    {.rows = hotline_sysroot_options},     {.rows = hotline_input_options},
    {.rows = hotline_pager_options},       {0},
};

const struct hotline_syntax hotline_explain_syntax = {
    .usage = "[FILE...] [OPTION...]",
    .about =
        "Lists the few memory problems that matter in a profile from 'hotline record --cache', "
        "costliest first. Each has its line, its data, the evidence, the time at stake and "
        "one piece of advice. " HOTLINE_PROFILES_TEXT,
    .details = "The kinds are pointer-chase, sparse-use, stride, random-access, false-sharing and "
               "true-sharing. At most five are shown, each with at least 3% of the CPU time. Where "
               "the method knows no times, shares are of the misses.",
    .options = options,
    .statuses = "0 on success, with or without findings; 1 if the files cannot be read or were "
                "recorded without --cache; and 2 for wrong usage.",
    .examples = "hotline record --cache -- ./app && hotline explain\n"
                "hotline explain run.data --format json",
};
