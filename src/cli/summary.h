#ifndef HOTLINE_CLI_SUMMARY_H
#define HOTLINE_CLI_SUMMARY_H

#include "record/recording.h"

struct hotline_summary_style {
    bool is_verbose;
    bool is_of_cache;
    struct hotline_event_list asked; /* by the user, before --cache or --fdo added their own */
};

/* Says on standard error what was recorded and how, what changes the reading if anything does, and
 * what to type next: a line for each, unless it is verbose. */
void hotline_print_summary(const struct hotline_recording *recording,
                           const struct hotline_summary_style *style);

/* For one rank of many: a line if it crashed or lost samples, and otherwise nothing. */
void hotline_print_trouble(const struct hotline_recording *recording);

#endif
