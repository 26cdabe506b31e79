/* What a profile holds. docs/file-format.md specifies the bytes.
 *
 * Every number in this file is stored in profiles: add types, values and trailing fields, and
 * never change one. Strings are never NULL and need not be UTF-8. An ID is unique within its
 * file, and is defined before the first record that uses it unless the file is damaged. */
#ifndef HOTLINE_FORMAT_RECORDS_H
#define HOTLINE_FORMAT_RECORDS_H

#include "base/bytes.h"
#include "elf/build_id.h"
#include "histogram/histogram.h"

#define HOTLINE_DEFAULT_PROFILE "hotline.data"

enum hotline_record_type {
    HOTLINE_RECORD_RUN = 1,
    HOTLINE_RECORD_EVENT,
    HOTLINE_RECORD_MODULE,
    HOTLINE_RECORD_THREAD,
    HOTLINE_RECORD_SYMBOL,
    HOTLINE_RECORD_TOTALS = 7,
    HOTLINE_RECORD_NOTE,
    HOTLINE_RECORD_END,
    HOTLINE_RECORD_FRAME = 11,
    HOTLINE_RECORD_BRANCHES = 13,
    HOTLINE_RECORD_INPUT,
    HOTLINE_RECORD_SAMPLES,
    HOTLINE_RECORD_LABEL,
    HOTLINE_RECORD_SHARING = 20,
    HOTLINE_RECORD_TYPE_LIMIT,
};

enum hotline_unit {
    HOTLINE_UNIT_COUNT,
    HOTLINE_UNIT_NS,
};

enum hotline_method {
    HOTLINE_METHOD_HARDWARE,
    HOTLINE_METHOD_SOFTWARE,
    HOTLINE_METHOD_TIMER,
    HOTLINE_METHOD_PROBE,
    HOTLINE_METHOD_SIMULATED,
    HOTLINE_METHOD_POLLED, /* from /proc */
};

/* What an event measures, whatever it is called. */
enum hotline_quantity {
    HOTLINE_QUANTITY_OTHER,
    HOTLINE_QUANTITY_CPU_TIME,
    HOTLINE_QUANTITY_TIME_LOST, /* to cache misses */
    HOTLINE_QUANTITY_CYCLES,
    HOTLINE_QUANTITY_EXECUTIONS, /* of instructions */
    HOTLINE_QUANTITY_MISSES,     /* of a data cache */
    HOTLINE_QUANTITY_ACCESSES,   /* loads, stores or both */
    HOTLINE_QUANTITY_MISPREDICTIONS,
    HOTLINE_QUANTITY_WALL_TIME, /* the lives of threads, whether they ran or not */
};

/* Samples always name a user instruction: one taken in the kernel is charged to the instruction
 * that entered it. */
enum hotline_scope {
    HOTLINE_SCOPE_USER,
    HOTLINE_SCOPE_KERNEL,
    HOTLINE_SCOPE_USER_AND_KERNEL,
};

/* What a thread was doing. */
enum hotline_state {
    HOTLINE_STATE_UNKNOWN, /* the source cannot tell */
    HOTLINE_STATE_USER,
    HOTLINE_STATE_KERNEL,
    /* Only wall time has these two. */
    HOTLINE_STATE_RUNNABLE, /* waiting for a processor */
    HOTLINE_STATE_BLOCKED,  /* waiting for anything else, or stopped */
};

/* How near a sample's address is to the instruction that caused it. */
enum hotline_precision {
    HOTLINE_PRECISION_EXACT,         /* software counts and simulation */
    HOTLINE_PRECISION_SKIDS,         /* clocks and plain counters: some instructions later */
    HOTLINE_PRECISION_CONSTANT_SKID, /* the hardware granted precise_ip 1: the next instruction */
    HOTLINE_PRECISION_REQUESTED,     /* precise_ip 2: exact wherever the hardware can be */
    HOTLINE_PRECISION_GUARANTEED,    /* precise_ip 3, or AMD's instruction-based sampling */
};

/* Which instruction before a sample that skids a report should credit. Profiles hold the addresses
 * as they were sampled. */
enum hotline_culprit {
    HOTLINE_CULPRIT_NONE,
    HOTLINE_CULPRIT_PREVIOUS,
    HOTLINE_CULPRIT_LOAD,
    HOTLINE_CULPRIT_MEMORY, /* a load or a store */
    HOTLINE_CULPRIT_BRANCH,
    /* Reports choose these two, and no profile holds them. */
    HOTLINE_CULPRIT_STALL, /* the previous instruction, unless that is a branch */
    HOTLINE_CULPRIT_SYSTEM_CALL,
};

enum hotline_data_kind {
    HOTLINE_DATA_UNKNOWN,   /* the sample had no address, or none that was mapped */
    HOTLINE_DATA_GLOBAL,    /* in a module's segments */
    HOTLINE_DATA_HEAP,      /* below the program break */
    HOTLINE_DATA_ANONYMOUS, /* other anonymous memory, where allocators put large blocks */
    HOTLINE_DATA_STACK,
    HOTLINE_DATA_FILE,  /* a mapped file, which the module names */
    HOTLINE_DATA_OTHER, /* the kernel's own mappings, such as [vvar] */
};

/* What saw the branches. */
enum hotline_tracer {
    HOTLINE_TRACER_HARDWARE, /* Intel's LBR or AMD's LbrExtV2 */
    HOTLINE_TRACER_LOOKAHEAD,
};

enum hotline_module_kind {
    HOTLINE_MODULE_UNKNOWN,     /* no mapping was known; buckets are run-time addresses */
    HOTLINE_MODULE_FILE,        /* buckets are file offsets */
    HOTLINE_MODULE_VDSO,        /* buckets are offsets into `image` */
    HOTLINE_MODULE_ANONYMOUS,   /* one process's generated code; buckets are run-time addresses */
    HOTLINE_MODULE_KERNEL,      /* in the kernel with no user instruction to charge; bucket 0 */
    HOTLINE_MODULE_KERNEL_CODE, /* the kernel or one of its modules; a bucket is a hashed name */
};

/* The path of the KERNEL_CODE module that is the kernel itself. Others are such as "[ext4]". */
#define HOTLINE_KERNEL_LABEL "[vmlinux]"

struct hotline_buckets {
    const struct hotline_bucket *items; /* by rising index, at one byte a bucket */
    size_t count;
};

struct hotline_run_record {
    const char *command; /* quoted as for a shell */
    const char *source;  /* "agent", "kernel", "simulator" or "perf" */
    const char *host;
    const char *machine; /* as uname -m prints it */
    const char *kernel_release;
    const char *hotline_version;
    uint64_t start_unix_ns; /* all other times count from here */
    uint32_t rank;          /* the MPI rank plus 1, or 0 if there is none */
    const char *job;        /* the launcher's name for the job that the rank is of; may be empty */
    /* The files of one recording share an ID, which is 0 if it is not known. */
    uint64_t recording;
    uint32_t part;      /* how many files of a rotated recording came before this one */
    uint64_t offset_ns; /* how long they lasted */
    /* In a profile made of another tool's file: how much of that could not be read. */
    uint64_t damaged_bytes;
};

/* The event with the lowest ID is the recording's main one. */
struct hotline_event_record {
    uint32_t id;
    const char *name;
    enum hotline_unit unit;
    enum hotline_method method;
    enum hotline_scope scope;
    uint64_t period;       /* what was asked for: one of these two is 0. */
    uint64_t frequency_hz; /* Rows hold the weights that were really seen. */
    enum hotline_precision precision;
    enum hotline_culprit culprit;
    const char *title;    /* a plain heading such as "L1 load misses"; may be empty */
    const char *accesses; /* the name of the event to divide by for a miss rate; may be empty */
    uint32_t input;       /* in a merged file, where it came from; otherwise 0 */
    enum hotline_quantity quantity;
};

struct hotline_module_record {
    uint32_t id;
    enum hotline_module_kind kind;
    const char *path; /* or a label in brackets */
    struct hotline_build_id build_id;
    /* These tell a rebuilt file that has no build ID. Both are 0 if the file was gone. */
    uint64_t size_bytes;
    uint64_t mtime_ns;
    struct hotline_bytes image; /* the whole ELF image of a module that has no file */
};

/* A later record with the same ID renames the thread. An exec starts a new process and thread. */
struct hotline_thread_record {
    uint32_t id;
    uint32_t process; /* shared by the threads of one process; unlike a pid, never reused */
    uint32_t pid;
    uint32_t tid;
    const char *process_name;
    const char *name;
    uint32_t input; /* in a merged file, where it came from; otherwise 0 */
};

/* A function in an anonymous module, from a JIT's perf map or jitdump, or in the kernel. Where two
 * that differ overlap, neither holds, unless the later replaces the earlier. */
struct hotline_symbol_record {
    uint32_t module;
    uint64_t start;
    uint64_t size_bytes;
    const char *name;
    uint32_t replaces;
    const char *file; /* of all these bytes; may be NULL or empty */
    uint32_t line;
    uint64_t file_changed_unix_ns; /* its ctime as the recorder found it, or 0 */
};

/* A place in the code, reached through a chain of callers. Its ID is above its caller's. */
struct hotline_frame_record {
    uint32_t id;
    uint32_t caller; /* 0 in the outermost frame */
    uint32_t module;
    /* A bucket of that module: the instruction that was interrupted, or the last byte of the call,
     * so that every frame is symbolised alike. */
    uint64_t offset;
    uint32_t is_cut; /* 1 in an outermost frame whose callers could not be found */
};

/* The label of a row whose region could not be told. */
#define HOTLINE_UNKNOWN_REGION "[unknown region]"

/* A text that rows refer to. */
struct hotline_label_record {
    uint32_t id; /* from 1 */
    const char *text;
};

/* One row of the sample table. All zero in a column means "none". A new dimension is one more
 * member before `samples`, and one more line in the list of columns in layout.h. */
struct hotline_sample_row {
    /* The innermost frame, as in a frame record. Without a stack it has no caller. */
    uint64_t offset;
    uint32_t module;
    uint32_t caller;
    uint32_t is_cut;
    uint32_t has_stack; /* 1 if it was unwound, even if that found no caller */
    enum hotline_state state;
    /* The datum. */
    uint32_t has_data; /* 1 if the event has data addresses, even if this one is unknown */
    enum hotline_data_kind data_kind;
    uint32_t data_module;    /* for GLOBAL and FILE */
    uint64_t data_elf_vaddr; /* for GLOBAL */
    /* The wait, as labels: "read" and "pipe:[4711]". Either may be unknown. */
    uint32_t system_call;
    uint32_t wait_object;
    uint64_t kernel_frame; /* the kernel's function that ran; its callers are all in the kernel */
    uint64_t pattern;      /* of the instruction's accesses; see pattern.h */
    uint64_t allocation;   /* the frame of the call that made the datum's memory */
    uint64_t allocation_bytes; /* the largest block that had been made there */
    uint32_t is_modelled;      /* 1 if a count's value, or a clock's address, is inferred */
    uint32_t is_steady;        /* 1 if the probe saw the same instruction the time before */
    uint64_t region;           /* a label: the open regions' names, as in "solve/exchange" */
    /* The tally. A row may have a value and no samples. */
    uint64_t samples;
    uint64_t value;           /* in the event's unit */
    uint64_t latency_cycles;  /* added up over the samples that had one, */
    uint64_t latency_samples; /* which were this many */
};

struct hotline_sample_rows {
    const struct hotline_sample_row *items; /* in any order; those with the same key add up */
    size_t count;
};

/* The key is all that comes before the tally. It has no padding, so its bytes can be compared. */
#define HOTLINE_ROW_KEY_BYTES offsetof(struct hotline_sample_row, samples)

/* The rows of the sample table that share a thread, an event and a time slice. */
struct hotline_samples_record {
    uint32_t thread;
    uint32_t event;
    uint64_t start_ns;
    uint64_t end_ns;
    struct hotline_sample_rows rows;
};

/* Whether it is a part of the counted value that has a thread and a time, but no instruction. */
static inline bool hotline_row_is_unplaced(const struct hotline_sample_row *row)
{
    return !row->samples && !row->module;
}

/* Orders rows by address, and then by the rest of their keys. Such an order is stored smallest. */
int hotline_row_order(const struct hotline_sample_row *a, const struct hotline_sample_row *b);

#define HOTLINE_SHARED_LINE_BYTES 64

/* How a cache line was accessed. The masks have a bit for each byte. */
struct hotline_line_bytes {
    uint64_t read;
    uint64_t written;
    uint32_t is_atomic;
};

/* A thread's use of a cache line while that was passing between cores. These rows are not in the
 * sample table: their samples are the times that the use was seen, and their value is the part of
 * the event's that went on waiting for the line. */
struct hotline_sharing_record {
    struct hotline_samples_record samples; /* first, so that it is also the record's `samples` */
    uint64_t line_address;                 /* at run time */
    struct hotline_line_bytes bytes;
};

/* A stretch of code that ran straight through, and where the branch at its end went. Each bucket's
 * index is a target, its samples are the times that this was seen, and its value estimates the
 * times that it happened. */
struct hotline_branches_record {
    uint32_t event; /* whose samples brought the traces */
    enum hotline_tracer tracer;
    uint32_t module;
    uint64_t first; /* the buckets of its first and last instruction in that module */
    uint64_t last;
    uint32_t target_module; /* 0, with only bucket 0, if no target is known */
    uint64_t start_ns;
    uint64_t end_ns;
    struct hotline_buckets buckets;
    uint32_t half; /* 1 or 2, between which the traces are dealt at random; 0 if they were not */
};

/* One event's account so far. A later record for the event replaces it. */
struct hotline_totals_record {
    uint32_t event;
    uint64_t samples; /* these two equal the sums over the rows that are not unplaced */
    uint64_t value;
    uint64_t lost_samples;  /* taken, but dropped for want of room */
    uint64_t throttles;     /* times that the kernel paused sampling */
    uint64_t counted_value; /* all that happened, sampled or not; 0 if not known */
    /* If the second is less, the event took turns on the hardware, and all values have been scaled
     * up to estimates for the whole time. */
    uint64_t enabled_ns;
    uint64_t running_ns;
};

/* One sentence for whoever reads the profile. */
struct hotline_note_record {
    const char *text;
    uint32_t is_detail; /* it does not change how the numbers are read, so it is shown on request */
};

/* Missing if the recorder is still running or was killed. */
struct hotline_end_record {
    uint64_t duration_ns;
    uint32_t exit_status; /* 128 + N after signal N */
    uint32_t has_pauses;  /* 1 if the program left some of that time out */
};

/* One of the recorded files that a merged file was made of. A later record with the same ID
 * replaces it. */
struct hotline_input_record {
    uint32_t id; /* from 1 */
    const char *path;
    uint64_t damaged_bytes;
    uint32_t has_end;
    struct hotline_end_record end;
    struct hotline_run_record run;
};

struct hotline_record {
    enum hotline_record_type type;
    union {
        struct hotline_run_record run;
        struct hotline_event_record event;
        struct hotline_module_record module;
        struct hotline_thread_record thread;
        struct hotline_symbol_record symbol;
        struct hotline_samples_record samples;
        struct hotline_totals_record totals;
        struct hotline_note_record note;
        struct hotline_end_record end;
        struct hotline_frame_record frame;
        struct hotline_branches_record branches;
        struct hotline_input_record input;
        struct hotline_label_record label;
        struct hotline_sharing_record sharing;
    };
};

/* Each gives "unknown" for a value from a later release. */
const char *hotline_unit_name(enum hotline_unit unit);
const char *hotline_method_name(enum hotline_method method);
const char *hotline_scope_name(enum hotline_scope scope);
const char *hotline_state_name(enum hotline_state state);

/* What the well-known name of a counted event tells, such as "cycles:u" or "PAPI_TOT_INS". */
enum hotline_quantity hotline_quantity_of_name(const char *name);

/* The part of `counted_value` that neither a kept nor a lost sample stands for. */
uint64_t hotline_totals_unsampled(const struct hotline_totals_record *totals);

#endif
