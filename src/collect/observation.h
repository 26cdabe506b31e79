/* What every source tells the collector. Times are CLOCK_MONOTONIC. */
#ifndef HOTLINE_COLLECT_OBSERVATION_H
#define HOTLINE_COLLECT_OBSERVATION_H

#include "channel/allocation_map.h"
#include "format/records.h"
#include "overflow/perf_ring.h"

/* Run-time addresses of code that ran straight through, and of where its last instruction went. */
struct hotline_stretch {
    uint64_t first;
    uint64_t last;
    uint64_t target; /* 0 if it is not known */
    uint32_t runs;   /* in the same trace */
};

/* The path that a thread took around a sample. All zero if there is none. */
struct hotline_trace {
    const struct hotline_stretch *stretches;
    size_t count;
    uint64_t weight; /* how many executions each stretch stands for */
    enum hotline_tracer tracer;
};

/* A source that does not know a thread's ID numbers it from here. The profile then says 0. */
#define HOTLINE_FIRST_MADE_UP_TID (UINT32_C(1) << 31)

struct hotline_sample {
    uint64_t time_ns;
    uint64_t ip;
    uint64_t weight;
    uint32_t pid;
    uint32_t tid;
    uint32_t event;
    bool in_kernel;
    struct hotline_memory_access access;
    uint64_t pattern; /* packed as in format/pattern.h */
    struct hotline_stack_copy stack;
    struct hotline_call_chains chains;
    struct hotline_trace trace;
    /* With any of these it is no sample either, but a use of a contended cache line. Its weight is
     * the part of the event's samples that went on waiting for the line. */
    struct hotline_line_bytes shared;
    /* A sample that look-ahead derived has the stack of its thread's last clock sample, less so
     * many frames, and then the return addresses in `chains.user`, outermost first. */
    uint16_t returns;
    bool is_modelled;   /* see struct hotline_sample_row */
    bool is_steady;     /* likewise */
    bool is_only_trace; /* it counts as no sample of its event */
    uint16_t cpu;       /* only from the kernel source */
};

#define HOTLINE_RUNNING_KALLSYMS "/proc/kallsyms"

/* A file in the format of /proc/kallsyms. If it is from another boot of the kernel, `anchor` names
 * a symbol such as "_text", and only the kernel itself is named, not its modules. */
struct hotline_kernel_symbol_file {
    const char *path;
    const char *anchor; /* NULL for the same boot */
    uint64_t anchor_ip; /* where that symbol was while the samples were taken */
    bool is_live;       /* a recording of a few milliseconds is not held up to read it */
};

/* A part of what a thread counted that no sample stands for. */
struct hotline_unplaced_time {
    uint64_t time_ns; /* within the thread's life */
    uint64_t value;
    uint32_t pid;
    uint32_t tid;
    uint32_t event;
    enum hotline_state state;
    uint64_t accrued_since_ns; /* if not 0: it is a remainder, which may have built up since then */
};

struct hotline_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    const char *path;                 /* as /proc/PID/maps would show it */
    struct hotline_build_id build_id; /* empty if the source could not read it */
    bool is_data;                     /* not executable */
    uint64_t inode;                   /* 0 unless the mapping was read from /proc */
    /* The mapping is of another time or machine, so only its source can tell which file it was: by
     * the build ID, or else by these two. With neither, no file is taken for it. */
    bool is_identified;
    uint64_t file_size_bytes, file_mtime_ns;
};

enum hotline_change_kind {
    HOTLINE_CHANGE_EXEC, /* name */
    HOTLINE_CHANGE_FORK, /* parent_pid and parent_tid; a new thread if the pids are equal */
    HOTLINE_CHANGE_NAME, /* name */
    HOTLINE_CHANGE_EXIT, /* of one thread */
    HOTLINE_CHANGE_MAP,  /* mapping */
    HOTLINE_CHANGE_UNMAP,
    HOTLINE_CHANGE_MAPPINGS_UNKNOWN, /* changes were lost: what is known may be stale */
    HOTLINE_CHANGE_COUNT,      /* cpu_ns of a thread that has just ended; only for an observer */
    HOTLINE_CHANGE_ALLOCATION, /* allocation, or else the address of their map in mapping.start */
};

/* The pid of a MAPPINGS_UNKNOWN that concerns them all. */
#define HOTLINE_EVERY_PROCESS 0

/* As the kernel keeps it: at most 15 bytes. */
struct hotline_task_name {
    char text[16];
};

struct hotline_change {
    enum hotline_change_kind kind;
    uint64_t time_ns;
    uint32_t pid;
    uint32_t tid;
    uint32_t parent_pid;
    uint32_t parent_tid;
    struct hotline_task_name name;
    struct hotline_mapping mapping;
    uint64_t cpu_ns;
    const struct hotline_allocation_stack *allocation;
};

#endif
