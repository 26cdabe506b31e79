/* A process that was running before the recording. Nothing here signals, traces or changes it. */
#ifndef HOTLINE_RECORD_TARGET_H
#define HOTLINE_RECORD_TARGET_H

#include "base/array.h"
#include "base/error.h"

#include <sys/types.h>

/* All zero is none. */
struct hotline_target {
    pid_t pid;
    int pid_fd;                    /* -1 before Linux 5.3 */
    HOTLINE_ARRAY(char *) command; /* ends with NULL */
};

/* A thread's ID stands for its process. Fails with the cause if this user cannot sample it. Call
 * _fini also after a failure. */
bool hotline_target_init(struct hotline_target *target, pid_t id, struct hotline_error *error);
void hotline_target_fini(struct hotline_target *target);

/* Does not wait. */
bool hotline_target_has_ended(const struct hotline_target *target);

#endif
