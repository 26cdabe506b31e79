#ifndef HOTLINE_CLI_SUMMARY_H
#define HOTLINE_CLI_SUMMARY_H

#include "record/recording.h"

/* Says on standard error what was recorded and how, what was missed, and what to type next. */
void hotline_print_summary(const struct hotline_recording *recording);

#endif
