#ifndef HOTLINE_CLI_PAPI_RECORDER_H
#define HOTLINE_CLI_PAPI_RECORDER_H

#include <sys/types.h>

/* For libpapi: writes what a program sends through the segment to its HOTLINE_OUTPUT, until all its
 * processes have ended. `starter` is the one that ran this. Returns an exit status. */
int hotline_papi_recorder_main(int segment, pid_t starter);

#endif
