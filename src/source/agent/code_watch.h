/* Follows the code of processes that report no mappings, by reading theirs again and again. The
 * collector finds new code by itself, but would not see one library take the place of another. */
#ifndef HOTLINE_SOURCE_AGENT_CODE_WATCH_H
#define HOTLINE_SOURCE_AGENT_CODE_WATCH_H

#include "base/array.h"
#include "collect/collector.h"

#include <sys/types.h>

typedef HOTLINE_ARRAY(uint64_t) hotline_mapping_hashes;

struct hotline_watched_process {
    pid_t pid;
    uint64_t read_ns;
    hotline_mapping_hashes code;
};

/* Zero it, and set the first. */
struct hotline_code_watch {
    int segment; /* a process that no longer has it runs another program, and is dropped */
    HOTLINE_ARRAY(struct hotline_watched_process) processes;
    uint64_t due_ns;
};

/* Tells the collector of the process, unless it is being watched. */
void hotline_code_watch_add(struct hotline_code_watch *watch, pid_t pid,
                            struct hotline_collector *collector);

/* Reports the code that has come, unless the last look was too recent for what it cost. */
void hotline_code_watch_update(struct hotline_code_watch *watch,
                               struct hotline_collector *collector);

void hotline_code_watch_fini(struct hotline_code_watch *watch);

#endif
