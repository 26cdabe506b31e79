#ifndef HOTLINE_CLI_PROBE_HELPER_H
#define HOTLINE_CLI_PROBE_HELPER_H

#include <sys/types.h>

/* For the libraries: fills the hotline_probe_setup in the segment, for the process `caller`.
 * Returns an exit status. */
int hotline_probe_helper_main(int segment, pid_t caller);

#endif
