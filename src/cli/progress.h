/* What record shows while it runs. */
#ifndef HOTLINE_CLI_PROGRESS_H
#define HOTLINE_CLI_PROGRESS_H

#include "record/recording.h"

/* For hotline_recording's show_progress. */
void hotline_progress_show(const struct hotline_recording *recording);

#endif
