/* All that the collector asks of the system that a recording is made on. The source supplies it.
 *
 * Observations alone will not do while a program runs: nothing reports an unmapping, a JIT's names
 * or code that was copied, and only a sample shows that the question is worth its cost. */
#ifndef HOTLINE_COLLECT_SYSTEM_H
#define HOTLINE_COLLECT_SYSTEM_H

#include "base/error.h"
#include "collect/observation.h"

#include <limits.h>
#include <stdio.h>
#include <time.h>

struct hotline_found_mapping {
    struct hotline_mapping mapping; /* its end is 0 if there is none */
    char path[PATH_MAX];
};

struct hotline_nearby_mappings {
    struct hotline_found_mapping here;
    struct hotline_found_mapping below, above; /* the nearest that may be binaries */
    struct hotline_found_mapping program;      /* an empty range at the start of its code */
};

/* A process, and where it mapped a module's code. */
struct hotline_module_user {
    uint32_t pid;
    uint64_t start;
    uint64_t end;
    uint64_t inode; /* 0 if it is not known */
};

/* The ways to a mapped file. The process's own view finds one in another mount namespace, and its
 * links find a deleted one, though only root may follow those of the mappings. */
enum hotline_route {
    HOTLINE_BY_PATH,
    HOTLINE_BY_ROOT,
    HOTLINE_BY_MAPPING,
    HOTLINE_BY_PROGRAM,
    HOTLINE_BY_DESCRIPTOR, /* needs the inode, and the path as /proc shows it */
    HOTLINE_ROUTE_LIMIT,
};

struct hotline_route_name {
    char text[PATH_MAX + 64];
};

struct hotline_file_version {
    uint64_t inode;
    uint64_t size_bytes;
    uint64_t changed_unix_ns;
};

/* A file that is older than its process by more than this is an earlier one's. */
#define HOTLINE_JIT_BIRTH_SLACK_NS UINT64_C(20000000)

/* Whose perf map or jitdump is wanted. It outlasts the process. */
struct hotline_jit_owner {
    uint32_t pid;
    uint32_t parent_pid; /* 0 if it is not known */
    uint64_t born_ns;
    uint64_t code_start, code_end; /* generated code that it did not inherit, or zeros */
    /* The system fills in the rest. */
    int tmp_fd;            /* its /tmp, for the caller to close; -1 if that is ours */
    unsigned long own_pid; /* in its container; 0 if it is not known */
    unsigned long uids[2]; /* the real one, and that for files */
    uint64_t trusted_inode;
    unsigned long trusted_uid;
};

struct hotline_jit_dump_path {
    char text[PATH_MAX];
};

/* Is lent a descriptor of the memory in channel/marks.h. */
typedef void hotline_marks_taker(void *context, uint32_t pid, int fd);

struct hotline_system {
    uint64_t (*clock_ns)(clockid_t clock); /* CLOCK_MONOTONIC or CLOCK_REALTIME */
    uint64_t file_tick_ns;                 /* of the clock that dates files */
    struct hotline_bytes vdso;             /* the image that 64-bit processes have; may be empty */
    uint32_t own_pid;                      /* of the process that the collector runs in, or 0 */

    /* Its counts are not of whole processes, so their CPU clocks say nothing of those. */
    bool counts_some_threads;

    /* For a recording of the past: by when its JITs had written all that their dumps hold. */
    uint64_t jit_files_whole_ns;

    /* Numbers from 0 the places where a copy of a module's file may be, and returns false past the
     * last. A name may be empty. NULL if there are none. */
    bool (*name_copy)(size_t index, const struct hotline_module_record *module,
                      struct hotline_route_name *name);

    /* The rest are NULL if there are no processes to ask. */

    /* `nearby` comes zeroed. False if the process has ended. */
    bool (*find_mappings)(uint32_t pid, uint64_t address, struct hotline_nearby_mappings *nearby);
    /* A descriptor whose offsets are the process's addresses, or -1. */
    int (*open_memory)(uint32_t pid);
    /* That of a thread that waits, or 0 if it is running. False if it has ended or may not be
     * asked. */
    bool (*find_stack_pointer)(uint32_t pid, uint32_t tid, uint64_t *stack_pointer);
    /* For each route but BY_PATH. */
    void (*name_route)(enum hotline_route route, const struct hotline_module_user *user,
                       const char *path, struct hotline_route_name *name);
    /* As early as can be, and before the next two. */
    void (*examine_jit_owner)(struct hotline_jit_owner *owner);
    /* NULL if there is none that can be trusted. `problem`, unless NULL, takes a reason. */
    FILE *(*open_perf_map)(struct hotline_jit_owner *owner, struct hotline_file_version *version,
                           struct hotline_error *problem);
    /* Likewise, or -1. With an empty path, it searches and gives the one that it found. */
    int (*open_jit_dump)(struct hotline_jit_owner *owner, struct hotline_jit_dump_path *path,
                         struct hotline_error *problem);
    /* The marks that programs have sent since the last call, and those that one has open. */
    void (*take_offered_marks)(hotline_marks_taker *take, void *context);
    void (*find_marks)(uint32_t pid, hotline_marks_taker *take, void *context);
    /* A thread's ID in its own PID namespace, or 0. */
    uint32_t (*find_own_tid)(uint32_t tid);
};

static inline unsigned long hotline_jit_own_pid(const struct hotline_jit_owner *owner)
{
    return owner->own_pid ? owner->own_pid : owner->pid;
}

static inline uint64_t hotline_system_now_ns(const struct hotline_system *system)
{
    return system->clock_ns(CLOCK_MONOTONIC);
}

static inline int hotline_system_open_memory(const struct hotline_system *system, uint32_t pid)
{
    return system->open_memory ? system->open_memory(pid) : -1;
}

#endif
