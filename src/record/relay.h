/* Keeps the recorder alive through the signals that are meant to end the program, and sees that
 * the program gets each of them exactly once. One relay to a process. */
#ifndef HOTLINE_RECORD_RELAY_H
#define HOTLINE_RECORD_RELAY_H

#include <stdbool.h>
#include <sys/types.h>

struct hotline_source;

/* From now on these signals, and the end of a child, wake the source. */
void hotline_relay_init(struct hotline_source *source);
void hotline_relay_fini(void);

/* In place of _init when there is no program to pass them to: they then end the recording. */
void hotline_relay_listen(struct hotline_source *source);
bool hotline_relay_has_arrived(void);

/* Passes on the signals that have arrived, except those that the program got too. */
void hotline_relay_forward(pid_t program);

#endif
