/* The shared memory between the recorder and the agents in all the processes that it started.
 *
 * It is a segment (see segment.h) that holds this header and then one ring for each slot. Every
 * thread claims a slot for its samples, and every process one for its mappings. */
#ifndef HOTLINE_CHANNEL_CHANNEL_H
#define HOTLINE_CHANNEL_CHANNEL_H

#include "channel/allocation_map.h"
#include "channel/burst_plan.h"
#include "elf/build_id.h"
#include "event/event.h"
#include "overflow/arch.h"
#include "overflow/ring.h"
#include "overflow/trigger.h"

#include <limits.h>

#define HOTLINE_AGENT_SIGNAL HOTLINE_SAMPLE_SIGNAL

/* Change it with the layout: an agent from another release must not use the channel. */
#define HOTLINE_CHANNEL_MAGIC UINT64_C(0x484f544c494e4508)
#define HOTLINE_CHANNEL_SLOTS 4096
/* The lowest free slot is taken, so most programs only ever use these larger rings. */
#define HOTLINE_CHANNEL_LARGE_SLOTS 32
#define HOTLINE_TASK_NAME_BYTES 16
/* Hours of CPU time: above the weight of any real sample, and far from overflowing a sum. */
#define HOTLINE_HEAVIEST_MESSAGE (UINT64_C(1) << 44)

struct hotline_channel_geometry {
    uint32_t large_ring_bytes;
    uint32_t small_ring_bytes;
};

struct hotline_slot {
    struct hotline_ring_positions positions;
    _Atomic uint32_t pid;      /* claims the slot; only the recorder sets it back to 0 */
    _Atomic uint32_t tid;      /* 0 in a process's own slot */
    _Atomic uint64_t image_ns; /* when the process began: tells it from its pid's earlier users */
    _Atomic uint32_t finished;
    _Atomic uint32_t superseded;      /* by an exec, or a new process with the same pid */
    _Atomic uint32_t mappings_missed; /* a change could not be sent */
};

/* Ways in which agents fell short. The recorder turns them into notes. */
enum hotline_shortfall {
    HOTLINE_SHORTFALL_PROGRAM_NOT_ENTERED,
    HOTLINE_SHORTFALL_THREAD_NOT_SAMPLED,
    HOTLINE_SHORTFALL_THREAD_ON_TIMER,
    HOTLINE_SHORTFALL_THREAD_PAUSED,
    HOTLINE_SHORTFALL_NO_BURSTS,
    HOTLINE_SHORTFALL_NO_ALLOCATIONS,
    HOTLINE_SHORTFALL_LIMIT,
};

struct hotline_channel_header {
    /* Set by the recorder before the program starts. */
    uint64_t magic;
    uint64_t pid_namespace;
    struct hotline_channel_geometry geometry;
    uint32_t event_count;
    uint32_t stack_bytes; /* 0 unless stacks are recorded */
    struct hotline_trigger_plan plans[HOTLINE_MAX_EVENTS];
    struct hotline_burst_plan bursts;
    struct hotline_allocation_plan allocations;

    _Atomic uint32_t closed;       /* nobody listens any more */
    _Atomic uint32_t wakeup;       /* a futex; 1 asks the recorder to drain now */
    _Atomic uint32_t slots_in_use; /* no slot from here on has ever been claimed */
    _Atomic uint64_t placed_ns;    /* the recorder is done with the samples from before then */
    _Atomic uint32_t shortfalls[HOTLINE_SHORTFALL_LIMIT];
    _Atomic uint64_t lost_samples[HOTLINE_MAX_EVENTS];
    _Atomic uint64_t throttles[HOTLINE_MAX_EVENTS];
    _Atomic uint64_t enabled_ns[HOTLINE_MAX_EVENTS];
    _Atomic uint64_t running_ns[HOTLINE_MAX_EVENTS];
    _Atomic uint64_t burst_totals[HOTLINE_BURST_TOTALS];
    char first_not_entered[256];
    uint64_t last_magic; /* with the first, it shows whether a stray write has passed through */
    struct hotline_slot slots[HOTLINE_CHANNEL_SLOTS];
};

/* One side's private view. */
struct hotline_channel {
    struct hotline_channel_header *header;
    struct hotline_channel_geometry geometry;
    pid_t recorder;
};

enum hotline_message_kind {
    HOTLINE_MESSAGE_SAMPLE,
    HOTLINE_MESSAGE_EXEC,
    HOTLINE_MESSAGE_FORK,
    HOTLINE_MESSAGE_NAME, /* also the first word from a new thread */
    HOTLINE_MESSAGE_MAP,
    HOTLINE_MESSAGE_UNMAP,
    HOTLINE_MESSAGE_BURST,
    HOTLINE_MESSAGE_ALLOCATION,
    HOTLINE_MESSAGE_SHARING,
};

struct hotline_sample_message {
    struct hotline_message header;
    uint64_t time_ns;
    uint64_t ip;
    uint64_t weight;
    uint32_t event;
    uint32_t in_kernel;
    struct hotline_memory_access access; /* sent only if it has an address */
};

#define HOTLINE_LONGEST_CHAIN PERF_MAX_STACK_DEPTH

/* A sample with a stack. Sent only as far as the bytes were filled. */
struct hotline_stack_message {
    struct hotline_sample_message sample;
    uint64_t registers[HOTLINE_REGISTER_COUNT];
    uint64_t chain_count; /* of addresses, which follow the copy in its bytes */
    uint8_t bytes[HOTLINE_MAX_STACK_BYTES + HOTLINE_LONGEST_CHAIN * sizeof(uint64_t)];
};

/* Sent only as far as the items were filled. The plan says which kind they are. */
struct hotline_burst_message {
    struct hotline_message header;
    uint64_t time_ns;
    uint64_t ip; /* where it began */
    uint64_t stack_pointer;
    uint64_t weight_ns;    /* the program's time that it stands for */
    uint64_t cycles;       /* that the program would take for what it counted */
    uint64_t instructions; /* likewise */
    uint64_t sample_ns;    /* the weight of the sample that it follows */
    uint64_t thread_ns;    /* that of all the thread's samples so far */
    union {
        struct hotline_burst_stretch stretches[HOTLINE_BURST_MAX_STRETCHES];
        /* The probe also sends a message with none of this for a sample that has no burst. */
        struct {
            struct hotline_burst_path path;
            struct hotline_burst_load loads[HOTLINE_BURST_MAX_LOADS];
        };
    };
};

/* A stack that a later message refers to. With no ID, it only tells where the map is. */
struct hotline_allocation_message {
    struct hotline_message header;
    uint64_t time_ns;
    uint64_t map_address;
    struct hotline_allocation_stack stack;
};

/* Comes before its burst's message, and is sent only as far as the uses were filled. */
struct hotline_sharing_message {
    struct hotline_message header;
    uint64_t time_ns;
    uint64_t stack_pointer;
    uint64_t weight_ns; /* as in the burst's */
    struct hotline_burst_gap gap;
    struct hotline_line_uses uses;
};

struct hotline_task_message {
    struct hotline_message header;
    uint64_t time_ns;
    uint32_t parent_pid;
    char name[HOTLINE_TASK_NAME_BYTES];
};

/* Sent only as far as the end of the path. */
struct hotline_mapping_message {
    struct hotline_message header;
    uint64_t time_ns;
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    struct hotline_build_id build_id;
    char path[PATH_MAX];
};

HOTLINE_SIGNAL_SAFE size_t hotline_channel_bytes(struct hotline_channel_geometry geometry);

HOTLINE_SIGNAL_SAFE struct hotline_ring hotline_channel_ring(const struct hotline_channel *channel,
                                                             struct hotline_slot *slot);

/* NULL if every slot is taken. */
HOTLINE_SIGNAL_SAFE struct hotline_slot *
hotline_channel_claim(const struct hotline_channel *channel, pid_t pid, uint64_t image_ns);

/* One sender a slot at a time. Wakes the recorder when the ring fills up. Fails if it is full,
 * and closes the channel if that is because the recorder has died. */
HOTLINE_SIGNAL_SAFE bool hotline_channel_send(const struct hotline_channel *channel,
                                              struct hotline_slot *slot,
                                              const struct hotline_message *message);

HOTLINE_SIGNAL_SAFE void hotline_channel_wake(const struct hotline_channel *channel);

/* Pids mean the same to both sides only if they agree on this. 0 if it is not known. */
HOTLINE_SIGNAL_SAFE uint64_t hotline_pid_namespace(void);

#endif
