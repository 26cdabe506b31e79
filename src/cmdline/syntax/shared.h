/* Rows and texts that several commands have. */
#ifndef HOTLINE_CMDLINE_SYNTAX_SHARED_H
#define HOTLINE_CMDLINE_SYNTAX_SHARED_H

#include "cmdline/commands.h"

#define HOTLINE_PROFILES_TEXT                                                                      \
    "FILE defaults to hotline.data, and can be a perf.data. Several files, or those in a folder, " \
    "are added together."

#define HOTLINE_PROGRAM_STATUSES                                                               \
    "That of the command, or 128+N after signal N. 125 if Hotline failed or its options were " \
    "wrong, 126 if the command cannot be run, and 127 if it was not found."

extern const struct hotline_option hotline_table_format_options[], hotline_json_format_options[],
    hotline_filter_options[], hotline_time_options[], hotline_skid_options[],
    hotline_source_options[], hotline_sysroot_options[], hotline_input_options[],
    hotline_state_options[], hotline_idle_options[], hotline_pager_options[],
    hotline_remark_options[], hotline_region_options[];

/* For hotline(1). */
extern const struct hotline_syntax hotline_overview;

#endif
