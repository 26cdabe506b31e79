/* Tells the recorder which files the loader has mapped, and when that changes. */
#ifndef HOTLINE_AGENT_MODULES_H
#define HOTLINE_AGENT_MODULES_H

/* Sends the changes since the last call. Any thread, but not a handler. Keeps errno. */
void hotline_modules_publish(void);

#endif
