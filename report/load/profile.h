/* One or more profile files added together. Time slices are summed as they are read, so memory
 * follows the number of distinct addresses and not the length of the run. */
#ifndef HOTLINE_LOAD_PROFILE_H
#define HOTLINE_LOAD_PROFILE_H

#include "base/error.h"
#include "format/records.h"
#include "load/jit_symbols.h"
#include "load/runtimes.h"
#include "load/samples.h"
#include "load/time_range.h"

#include <glib.h>

/* The rows for what was counted but has no place in the code. */
enum hotline_unplaced {
    HOTLINE_UNPLACED_KERNEL,    /* known to be in the kernel */
    HOTLINE_UNPLACED_UNSAMPLED, /* no sample was taken; may be in the kernel too */
    HOTLINE_UNPLACED_LOST,      /* samples were taken, and dropped or damaged */
    HOTLINE_UNPLACED_KINDS,
};

/* A recorded file, whether it was read directly or from a merged one. */
struct hotline_profile_run {
    size_t index;
    const char *path;
    const char *command;
    const char *source;
    const char *host;
    uint32_t stored_rank; /* as in the run record */
    uint64_t start_unix_ns;
    uint64_t recording; /* shared by rotated files; 0 if not known */
    uint64_t offset_ns; /* since the earliest of those that were loaded */
    struct hotline_rank *rank;
    uint64_t damaged_bytes;
    bool ended;
    struct hotline_end_record end;
};

/* Files share an event if its name, unit, method and scope all agree. CPU time is the same
 * quantity by any method, and whether or not the kernel's part was placed. */
struct hotline_profile_event {
    size_t index;
    const char *label; /* the name, with the method and scope if the name alone is ambiguous */
    struct hotline_event_record
        record;          /* period, frequency and culprit are 0 if the files differ */
    const char *heading; /* the title if it has one of its own, or else the label */
    /* What to divide by for a miss rate. NULL unless the same files recorded both. */
    const struct hotline_profile_event *accesses;
    /* Within the time range. The value is all that was counted, so shares are of it. */
    struct hotline_tally total;
    uint64_t unplaced[HOTLINE_UNPLACED_KINDS]; /* the parts of that value without samples */
    uint64_t states[HOTLINE_STATES];           /* that value again, by state */
    uint64_t modelled_value;                   /* the part of it that is not measured */
    uint64_t threadless_value;  /* the part of the unplaced whose thread is not known */
    uint64_t timeless_value;    /* left out, because it may lie within the range or outside it */
    struct hotline_tally whole; /* this and the counts below are of the whole run */
    uint64_t lost_samples;
    uint64_t throttles;
    uint64_t counted_value;
    uint64_t unsampled_value; /* [kernel] and [unsampled] */
    bool partly_uncounted;    /* some file does not know its counted value */
    bool precision_varies;    /* between files, as are the next two */
    bool method_varies;
    bool scope_varies;
    bool has_data;           /* its samples have data addresses */
    bool has_stacks;         /* in some file, and whether or not they were kept */
    bool has_branches;       /* likewise */
    bool has_running_stacks; /* without -g, wall time has stacks only for its waits */
    uint64_t idle_value;     /* the part of the total that query/idle.h has set aside */
    bool has_kernel_functions;
    size_t file_count;
    const struct hotline_profile_run *last_run; /* that had it so far */
    double least_running_percent; /* of any file; below 100 if it took turns on the hardware */
};

struct hotline_profile_process {
    uint32_t pid;
    const char *name; /* NULL if the record was lost */
    const struct hotline_rank *rank;
};

struct hotline_profile_thread {
    const struct hotline_profile_process *process;
    uint32_t tid;
    const char *name; /* NULL if the record was lost */
};

/* The runs of one MPI rank, or else those of one recording. */
struct hotline_rank {
    size_t index;
    bool has_number;
    uint32_t number;
    const struct hotline_profile_run *first_run;
    GPtrArray *events; /* that it recorded */
    struct hotline_profile_process unknown_process;
    struct hotline_profile_thread all_threads; /* stands for them if only ranks are kept apart */
};

struct hotline_profile_module {
    size_t index;
    /* Equal for the same code: one build, or generated code under one label. Interned. */
    const char *identity;
    const char *path;
    enum hotline_module_kind kind;
    bool is_unplaced; /* [kernel], [unsampled] or [lost]: its path names its only function too */
    bool is_agent;    /* Hotline's own code in the program, which is shown as one function */
    bool is_idle;     /* [idle threads], which counts as unplaced */
    /* NULL but in the module of the frames that tell a thread's state: their names, by bucket. */
    GPtrArray *state_names;
    enum hotline_runtime runtime;
    bool links_openmp; /* looked up only if no sample is in OpenMP itself */
    struct hotline_build_id build_id;
    GArray *copies; /* of hotline_module_record: each place where this build was seen */
    struct hotline_jit_symbols *jit_symbols;
    GArray *branches;        /* of hotline_branch, in its order; empty unless they were kept */
    size_t compact_branches; /* while loading: how many were left when last added up */
};

/* The agent is a file too, but is shown as one function, so that file is never read. */
static inline bool hotline_module_is_programs_file(const struct hotline_profile_module *module)
{
    return module->kind == HOTLINE_MODULE_FILE && !module->is_agent;
}

/* A stretch of code that ran straight through, and where its last instruction then went. Addresses
 * are bucket indexes, and unchecked: a gap in a trace can make up a stretch that never ran. */
struct hotline_branch {
    uint64_t first;
    uint64_t last;
    const struct hotline_profile_module *target_module; /* NULL if the target is not known */
    uint64_t target;
    enum hotline_tracer tracer;
    struct hotline_tally tally; /* the times that it was seen, and the estimate of all times */
    uint64_t first_half_value;  /* the part of that estimate from one of two interleaved halves */
};

enum hotline_kernel_detail {
    HOTLINE_KERNEL_HIDDEN,  /* its time is that of the user instruction which entered it */
    HOTLINE_KERNEL_CALLEES, /* in stacks, its functions are below that instruction */
    HOTLINE_KERNEL_ALONE,   /* all other code is left out, and its time has rows such as [user] */
};

/* Which columns of the sample table to keep. Leaving out what a view does not need saves memory. */
struct hotline_detail {
    bool threads; /* and so ranks */
    bool ranks;
    bool thread_copies; /* for hotline_profile_by_thread; and so ranks */
    bool addresses;     /* or else a module has one frame */
    bool stacks;        /* and so addresses */
    bool data;
    bool patterns;
    bool slices;
    bool branches;
    enum hotline_kernel_detail kernel;
    /* These keep threads and stacks after all, if it turns out that there is */
    bool waits;                     /* wall time, */
    bool spinning;                  /* MPI or OpenMP, */
    bool sharing;                   /* or a contended cache line, whose uses are then kept too. */
    struct hotline_time_range time; /* what to keep at all */
};

/* Each array holds pointers to the struct of its name, and the profile owns all it points to. */
struct hotline_profile {
    GPtrArray *runs;
    GPtrArray *ranks;
    GPtrArray *events; /* at least one; the first file's main event comes first */
    GPtrArray *modules;
    GPtrArray *processes;
    GPtrArray *threads;
    GPtrArray *notes;               /* strings from the files, and one on the time range */
    GPtrArray *caveats;             /* those of the notes that change how the numbers are read */
    GPtrArray *warnings;            /* strings about the files */
    struct hotline_samples samples; /* each event's rows add up to its total */
    GHashTable *waits;              /* a set of hotline_profile_wait */
    GHashTable *line_uses;          /* a set of hotline_profile_line_use */
    bool has_kernel_callees;
    bool keeps_stacks;     /* and they were asked for */
    bool has_waits;        /* there is wall time, with its threads and stacks */
    bool may_spin;         /* likewise for MPI or OpenMP */
    bool has_sharing;      /* and for contended cache lines */
    size_t idle_count;     /* of threads that query/idle.h has set aside */
    const char *idle_name; /* of one in the largest pool of them */
    struct hotline_time_range time;
    struct hotline_time_cover cover;
    GStringChunk *strings;
};

/* Damage gives warnings, not failure. Every sum over one event fits an int64_t. */
struct hotline_profile *hotline_profile_load(const char *const *paths, size_t path_count,
                                             struct hotline_detail detail,
                                             struct hotline_error *error);
void hotline_profile_destroy(struct hotline_profile *profile);

/* The profile as if it had been loaded with threads, and without addresses if they are not wanted.
 * It was loaded with `thread_copies`, and still owns everything. */
struct hotline_profile hotline_profile_by_thread(const struct hotline_profile *profile,
                                                 bool wants_addresses);

/* The events to show, the one to sort by first. `names` is NULL for all of them, one name to put
 * that event before the others, or a list with commas for just those. The caller frees the array.
 */
GPtrArray *hotline_profile_choose_events(const struct hotline_profile *profile, const char *names,
                                         struct hotline_error *error);

/* Whether such `names`, which may be NULL, mention the event. */
bool hotline_event_is_named(const struct hotline_profile_event *event, const char *names);

/* Whether it counts all of the threads' CPU time, in the kernel and outside. */
bool hotline_event_is_cpu_time(const struct hotline_event_record *record);

static inline bool hotline_event_is_wall_time(const struct hotline_profile_event *event)
{
    return event->record.quantity == HOTLINE_QUANTITY_WALL_TIME;
}

const char *hotline_unplaced_name(enum hotline_unplaced kind);

/* For the loader. An anonymous module is always new, as its addresses belong to one process. */
struct hotline_profile *hotline_profile_create(bool has_thread_copies);
struct hotline_profile_event *hotline_profile_add_event(struct hotline_profile *profile,
                                                        const struct hotline_profile_run *run,
                                                        const struct hotline_event_record *record);
struct hotline_profile_module *
hotline_profile_add_module(struct hotline_profile *profile, GHashTable *by_identity,
                           const struct hotline_module_record *record);
/* A new module that stands for no code, and that no file can name. */
struct hotline_profile_module *hotline_profile_add_stand_in(struct hotline_profile *profile,
                                                            enum hotline_module_kind kind,
                                                            const char *name);
void hotline_profile_finish(struct hotline_profile *profile);

/* Whether it stands for a rank's threads together, as for what only the totals know of. */
static inline bool hotline_thread_is_all(const struct hotline_profile_thread *thread)
{
    return thread == &thread->process->rank->all_threads;
}

static inline const struct hotline_profile_module *
hotline_profile_module_of(const struct hotline_profile *profile, uint32_t frame)
{
    return profile->modules->pdata[hotline_samples_frame(&profile->samples, frame)->module];
}

/* Moves the cursor to the module's next row, whose bucket it gives. False at the end. */
bool hotline_profile_next_in_module(const struct hotline_profile *profile,
                                    const struct hotline_profile_module *module,
                                    struct hotline_sample_cursor *at, uint64_t *bucket_index);

static inline double hotline_percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

/* The part of the total that has no samples. */
static inline uint64_t hotline_event_unplaced_value(const struct hotline_profile_event *event)
{
    uint64_t sum = 0;
    for (size_t kind = 0; kind < HOTLINE_UNPLACED_KINDS; kind++)
        sum += event->unplaced[kind];
    return sum;
}

/* The rest of it, from which the weight of a sample follows. */
static inline struct hotline_tally hotline_event_sampled(const struct hotline_profile_event *event)
{
    return (struct hotline_tally){event->total.samples,
                                  event->total.value - hotline_event_unplaced_value(event)};
}

/* What one sample stands for. A wait is measured and not sampled, and says nothing of that. */
double hotline_event_sample_weight(const struct hotline_profile_event *event);

static inline bool hotline_event_skids(const struct hotline_profile_event *event)
{
    return !event->precision_varies && (event->record.precision == HOTLINE_PRECISION_SKIDS ||
                                        event->record.precision == HOTLINE_PRECISION_CONSTANT_SKID);
}

/* Of all samples taken. */
static inline double hotline_event_lost_percent(const struct hotline_profile_event *event)
{
    return hotline_percent(event->lost_samples, event->lost_samples + event->whole.samples);
}

/* Of all that was counted. False if that is not known. */
static inline bool hotline_event_unsampled_percent(const struct hotline_profile_event *event,
                                                   double *percent)
{
    *percent = hotline_percent(event->unsampled_value, event->counted_value);
    return event->counted_value && !event->partly_uncounted;
}

#endif
