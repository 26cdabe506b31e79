/* `hotline record` as a child of top. It stays in top's process group, so the terminal's signals
 * reach a command as usual, and it waits for the command whatever becomes of top. */
#ifndef HOTLINE_LIVE_RECORDER_H
#define HOTLINE_LIVE_RECORDER_H

#include "live/held_output.h"

#include <sys/types.h>
#include <unistd.h>

#define HOTLINE_STANDARD_STREAMS (STDERR_FILENO + 1)

struct hotline_live_recorder {
    pid_t pid; /* 0 once it has ended with */
    int wait_status;
    int streams[HOTLINE_STANDARD_STREAMS]; /* that top was given, until the start; -1 if closed */
    struct hotline_held_output output;     /* its descriptors are -1 if nothing is held */
    int input_fd;                          /* where typed input goes after the view, or -1 */
};

/* Sets the standard streams aside for the command, and puts the terminal in their place. */
void hotline_live_recorder_init(struct hotline_live_recorder *recorder);

/* `words` follow `record`, and end with NULL. Returns the socket on which the profile arrives, or
 * -1. The process must have one thread. */
int hotline_live_recorder_start(struct hotline_live_recorder *recorder, const char *const *words,
                                struct hotline_error *error);

bool hotline_live_recorder_has_ended(struct hotline_live_recorder *recorder);

/* Once the view is gone: waits for the end, and shows the output that is left. */
void hotline_live_recorder_finish(struct hotline_live_recorder *recorder, bool passes_input);

#endif
