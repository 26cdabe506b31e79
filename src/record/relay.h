/* Keeps the recorder alive through the signals that are meant to end the program, and sees that
 * the program gets each of them exactly once. One relay to a process. */
#ifndef HOTLINE_RECORD_RELAY_H
#define HOTLINE_RECORD_RELAY_H

#include <sys/types.h>

struct hotline_source;

/* From now on these signals, and the end of a child, wake the source. */
void hotline_relay_init(struct hotline_source *source);
void hotline_relay_fini(void);

/* Passes on the signals that have arrived, except those that the program got too. */
void hotline_relay_forward(pid_t program);

#endif
