/* Holds back what a command writes to the terminal while the view covers it. */
#ifndef HOTLINE_LIVE_HELD_OUTPUT_H
#define HOTLINE_LIVE_HELD_OUTPUT_H

#include "base/error.h"

struct hotline_held_output {
    int command_fd; /* a pseudo-terminal for the command; the caller closes it */
    int control_fd;
};

/* Starts a process that lives until this one and all that have `command_fd` are gone. The process
 * must have one thread. */
bool hotline_held_output_init(struct hotline_held_output *held, int terminal_fd,
                              struct hotline_error *error);

/* Returns once all that was written so far is on the terminal. Later output goes straight there.
 * The end of this process has the same effect. */
void hotline_held_output_release(const struct hotline_held_output *held);

#endif
