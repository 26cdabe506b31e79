/* The sample table: (thread, event, slice, state, datum, frame) to a tally.
 *
 * A thousand threads with ten thousand addresses each make ten million rows, too many for a struct
 * each. So rows that differ only in their frame form a series, which holds the other columns once
 * and packs a row into about five bytes. Each key has one row once the table is sealed. A column
 * that was not kept is zero. To the table, threads, events and modules are only keys. */
#ifndef HOTLINE_LOAD_SAMPLES_H
#define HOTLINE_LOAD_SAMPLES_H

#include "format/pattern.h"
#include "format/records.h"
#include "load/set.h"
#include "load/trie.h"

/* Twice what the recorder unwinds. Several views take time by the square of the depth. */
#define HOTLINE_DEEPEST_STACK 8192

struct hotline_tally {
    uint64_t samples;
    uint64_t value;
};

/* The first frames of every table. They stand for no code, and call the outermost frames. */
enum hotline_stack_root {
    HOTLINE_ROOT_WHOLE,
    HOTLINE_ROOT_CUT,
    HOTLINE_ROOT_STACKLESS, /* the sample came without a stack, or stacks were not kept */
    HOTLINE_ROOTS,
};

struct hotline_stack_frame {
    uint64_t bucket_index;
    uint32_t module; /* its index */
    uint32_t caller; /* an earlier frame */
};

/* What all the frames at one address share. */
struct hotline_stack_place {
    uint64_t bucket_index;
    uint32_t module;
    uint32_t stackless_frame; /* or 0; it spares a profile without stacks a second search */
};

#define HOTLINE_STATES (HOTLINE_STATE_BLOCKED + 1)

/* What a thread waited for. Interned, as are its strings, of which one may be NULL. */
struct hotline_profile_wait {
    const char *system_call;
    const char *object;
};

/* One instruction's use of a contended cache line, in one thread. It is a series of the table, so
 * that it gets names like any other, but its one row there is zero and adds to no sum. */
struct hotline_profile_line_use {
    const struct hotline_profile_thread *thread;
    const struct hotline_profile_event *event;
    uint64_t line_address;
    uint64_t frame;
    uint64_t read_bytes;
    uint64_t written_bytes;
    struct hotline_tally tally; /* as in a sharing record; the key ends before it */
    bool is_atomic;
};

/* All of a row's key but the frame. A new dimension is a member here, which leaves no padding. */
struct hotline_columns {
    const struct hotline_profile_thread *thread;
    const struct hotline_profile_event *event;
    uint64_t start_ns;
    uint64_t end_ns;
    uint16_t is_modelled; /* for these two, see struct hotline_sample_row */
    uint16_t is_steady;
    enum hotline_level level;
    const struct hotline_profile_wait
        *wait;        /* NULL unless the thread waited, and for something known */
    uint64_t pattern; /* packed as in format/pattern.h */
    const struct hotline_profile_line_use *line_use; /* NULL in a series of samples */
    enum hotline_state state;
    enum hotline_data_kind data_kind;
    const struct hotline_profile_module *data_module; /* for GLOBAL and FILE */
    uint64_t data_elf_vaddr;                          /* for GLOBAL */
    uint64_t allocation;       /* the frame of the call that made the memory, or 0 */
    uint64_t allocation_bytes; /* the largest block that it had made */
    const char *region;        /* by g_intern_string; NULL outside all regions */
};

/* The rest of a row. What was counted without a place has a value and no samples. */
struct hotline_frame_tally {
    uint32_t frame; /* the innermost */
    struct hotline_tally tally;
    struct hotline_tally latency; /* the samples that had one, and their cycles */
};

struct hotline_series {
    struct hotline_columns columns;
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    size_t distinct_size; /* when no frame was in it twice */
    uint32_t last_frame;  /* a row is packed as its difference from the one before */
    uint64_t last_value;
};

/* Rows that are being added up, before they are packed. */
struct hotline_open_rows {
    struct hotline_frame_tally *items;
    uint32_t count;
    uint32_t *index_of; /* by frame; stale unless that row has the frame */
};

/* A table that adds its threads together can keep two copies of its rows in which they are apart.
 * These are cheap to fill, because a key may have several rows there. */
enum hotline_thread_copy {
    HOTLINE_THREAD_FRAMES,
    HOTLINE_THREAD_MODULES, /* a module has one frame */
    HOTLINE_THREAD_COPIES,
};

typedef const struct hotline_profile_thread *
hotline_thread_stand_in(const struct hotline_profile_thread *thread);

struct hotline_thread_copies {
    hotline_thread_stand_in *stand_in; /* gives the table's own key; NULL if there are no copies */
    struct hotline_set series[HOTLINE_THREAD_COPIES];
    /* Only while loading. */
    uint32_t open_series; /* the same in both */
    uint32_t open_module;
    struct hotline_tally module_tally, module_latency;
    struct hotline_open_rows scratch;
};

struct hotline_samples {
    struct hotline_trie frames; /* their keys are places */
    struct hotline_set places;  /* of hotline_stack_place */
    struct hotline_set series;  /* of hotline_series */
    struct hotline_thread_copies copies;
    /* Only while loading. */
    uint32_t open_series;
    struct hotline_open_rows open_rows; /* of that series */
    uint32_t frame_capacity;            /* of all open rows, and of `depths` */
    uint16_t *depths;
};

/* Start it with zeros. */
struct hotline_sample_cursor {
    const struct hotline_series *series;
    size_t position;
    struct hotline_frame_tally row;
};

/* With a `stand_in`, which may be NULL, it keeps the copies by thread. */
void hotline_samples_init(struct hotline_samples *samples, hotline_thread_stand_in *stand_in);
void hotline_samples_fini(struct hotline_samples *samples);

/* The frame's index, or 0 if it would make a stack too deep. */
uint32_t hotline_samples_add_frame(struct hotline_samples *samples,
                                   struct hotline_stack_frame frame);
/* Directs the rows that are added from now on. */
void hotline_samples_select(struct hotline_samples *samples, const struct hotline_columns *columns);
void hotline_samples_add(struct hotline_samples *samples, const struct hotline_frame_tally *row);
/* Adds a file's rows of one module by their offsets alone. Much faster than one at a time. */
void hotline_samples_add_stackless(struct hotline_samples *samples, uint32_t module,
                                   struct hotline_sample_rows rows);
/* Ends the loading. Only then can the table be read. */
void hotline_samples_seal(struct hotline_samples *samples);

typedef bool hotline_row_test(const struct hotline_columns *columns, uint32_t frame, void *context);

/* Gives the rows of a sealed table that pass the test to one frame in the module, or drops them if
 * that is HOTLINE_NO_MODULE. */
#define HOTLINE_NO_MODULE UINT32_MAX
void hotline_samples_move(struct hotline_samples *samples, hotline_row_test *test, void *context,
                          uint32_t module);

/* Moves the cursor to the table's next row. False at the end. */
bool hotline_samples_next(const struct hotline_samples *samples, struct hotline_sample_cursor *at);

static inline bool hotline_is_off_processor(enum hotline_state state)
{
    return state == HOTLINE_STATE_RUNNABLE || state == HOTLINE_STATE_BLOCKED;
}

/* Whether the thread had stopped by itself. One that was only preempted did not wait. */
static inline bool hotline_columns_are_of_wait(const struct hotline_columns *columns)
{
    return columns->wait || columns->state == HOTLINE_STATE_BLOCKED;
}

static inline void hotline_tally_add(struct hotline_tally *sum, struct hotline_tally addend)
{
    sum->samples += addend.samples;
    sum->value += addend.value;
}

static inline const struct hotline_stack_place *
hotline_samples_frame(const struct hotline_samples *samples, uint32_t index)
{
    return (const struct hotline_stack_place *)samples->places.items +
           samples->frames.items[index].key;
}

static inline uint32_t hotline_samples_caller(const struct hotline_samples *samples, uint32_t frame)
{
    return samples->frames.items[frame].parent;
}

static inline const struct hotline_series *
hotline_samples_series(const struct hotline_samples *samples, uint32_t index)
{
    return (const struct hotline_series *)samples->series.items + index;
}

static inline uint64_t hotline_series_unpack(struct hotline_sample_cursor *at)
{
    const uint8_t *bytes = at->series->bytes;
    uint64_t byte = bytes[at->position++], number = byte & 0x7f;
    for (unsigned shift = 7; byte & 0x80; shift += 7) {
        byte = bytes[at->position++];
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

/* Likewise within the cursor's series. */
__attribute__((always_inline)) static inline bool
hotline_series_next(struct hotline_sample_cursor *at)
{
    if (at->position == at->series->size)
        return false;
    const uint64_t head = hotline_series_unpack(at);
    at->row.frame ^= (uint32_t)(head >> 2);
    if (head & 1) {
        at->row.tally.samples = hotline_series_unpack(at);
        at->row.tally.value ^= hotline_series_unpack(at);
    } else {
        at->row.tally.samples = 1;
    }
    at->row.latency.samples = head & 2 ? hotline_series_unpack(at) : 0;
    at->row.latency.value = head & 2 ? hotline_series_unpack(at) : 0;
    return true;
}

#endif
