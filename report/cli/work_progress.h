/* Shows on the terminal what an offline command is working on, once that has taken a while. */
#ifndef HOTLINE_CLI_WORK_PROGRESS_H
#define HOTLINE_CLI_WORK_PROGRESS_H

/* Call before anything is written to `stdout`. Does nothing without a terminal. The steps are named
 * with hotline_step_set. */
void hotline_progress_begin(void);

/* Takes the line away for good. The first output on `stdout` that is not held for the pager does so
 * by itself. May be called again. */
void hotline_progress_end(void);

#endif
