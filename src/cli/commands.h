/* The commands that hotline-measure runs. Each returns its exit status. */
#ifndef HOTLINE_CLI_COMMANDS_H
#define HOTLINE_CLI_COMMANDS_H

#include "cmdline/parse.h"

#define HOTLINE_DECLARE_MAIN(name, kind, summary) \
    int hotline_##name##_main(const struct hotline_arguments *arguments);

HOTLINE_MEASURING_COMMANDS(HOTLINE_DECLARE_MAIN)

/* Makes a later `record` send its profile over this socket, as format/live.h describes. */
void hotline_record_set_viewer(int socket_fd);

#endif
