/* What a source tells the collector of this machine's running processes. */
#ifndef HOTLINE_SOURCE_LIVE_H
#define HOTLINE_SOURCE_LIVE_H

#include "collect/collector.h"

#include <sys/types.h>

struct hotline_system hotline_live_system(void);

/* The thread's present name. False if it has ended. */
bool hotline_observe_thread(pid_t pid, pid_t tid, struct hotline_collector *collector);

/* That the thread has ended by now. */
void hotline_observe_exit(pid_t pid, pid_t tid, struct hotline_collector *collector);

/* That the process began its program at `began_ns`, and the threads and mappings that it has now.
 * A perf map from before that time is taken for an earlier process's. */
void hotline_observe_process(pid_t pid, uint64_t began_ns, struct hotline_collector *collector);

/* Watches the marks that a process has now. It logs none while nobody does. */
void hotline_observe_marks(pid_t pid, struct hotline_collector *collector);

#endif
