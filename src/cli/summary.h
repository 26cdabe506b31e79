#ifndef HOTLINE_CLI_SUMMARY_H
#define HOTLINE_CLI_SUMMARY_H

#include "record/recording.h"

/* Says on standard error what was recorded and how, what was missed, and what to type next. */
void hotline_print_summary(const struct hotline_recording *recording);

/* For one rank of many: a line if it crashed or lost samples, and otherwise nothing. */
void hotline_print_trouble(const struct hotline_recording *recording);

#endif
