/* Tells the recorder which files the loader has mapped, and when that changes. */
#ifndef HOTLINE_AGENT_MODULES_H
#define HOTLINE_AGENT_MODULES_H

#include <stdbool.h>

/* Sends the changes since the last call. Any thread, but not a handler. Keeps errno. */
void hotline_modules_publish(void);

/* Around a fork, so that the child does not inherit a loader lock that only we were holding. */
void hotline_modules_before_fork(void);
void hotline_modules_after_fork(bool in_child);

#endif
