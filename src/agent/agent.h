/* The state that the parts of the preloaded agent share. */
#ifndef HOTLINE_AGENT_AGENT_H
#define HOTLINE_AGENT_AGENT_H

#include "channel/channel.h"
#include "channel/injection.h"

struct hotline_agent {
    bool loaded; /* the handler is installed; without this every wrapper passes straight through */
    pid_t pid;
    uint64_t image_ns;
    struct hotline_channel channel;
    struct hotline_slot *slot; /* the process's own; NULL if the process is not being sampled */
    struct hotline_injection injection;
    /* From glibc 2.41, a thread is cancelled in a call only at the library's own instruction. */
    bool cancels_by_address;
    _Atomic bool has_filter;  /* the program's own, which may kill for a call that it never makes */
    _Atomic bool has_threads; /* it has started a second */
    uint32_t event_count;
    uint32_t stack_bytes;
    struct hotline_trigger_plan plans[HOTLINE_MAX_EVENTS];
    struct hotline_burst_plan bursts;
    struct hotline_allocation_plan allocations;
};

/* The messages that are too large to put together on a signal stack. */
union hotline_message_draft {
    struct hotline_stack_message stack;
    struct hotline_burst_message burst;
    struct hotline_sharing_message sharing;
};

/* See bursts.h. */
struct hotline_burst_budget {
    int64_t credit_ns;   /* what bursts may still cost */
    int64_t own_ns;      /* their time that has yet to be taken off a sample's weight */
    int64_t tracking_ns; /* what tracking allocations has cost, and bursts have yet to give up */
    uint64_t weight_ns;  /* the program's time that the next one will stand for */
    uint64_t ended_ns;   /* when the last one ended */
    uint64_t sampled_ns; /* when the sample was taken that it is due to */
    uint64_t sample_ns;  /* that sample's weight, until it has been passed on */
    uint64_t sample_ip;
    uint64_t thread_ns;             /* the weight of all samples so far */
    struct hotline_burst_gap since; /* its start, and the thread's counts at that time */
    bool is_due;
};

/* See fine_timer.h. */
struct hotline_fine_timer {
    bool exists;
    bool is_in_charge;     /* and not the CPU timer */
    bool has_lifted_block; /* of SIGSYS, for as long as the trap is set */
    bool is_resuming;      /* a signal has been raised to set the trap again */
    int timer;
    uint64_t unsampled_ip; /* where the time is the agent's, such as behind an answered call */
    uint64_t due_cpu_ns;   /* the thread's CPU time at its next sample */
    uint64_t period_end_cpu_ns;
    uint64_t paid_until_ns; /* each trap uses up some time, and this must not run far ahead */
    uint64_t expires_ns;
    uint64_t rests_until_ns;
    uint64_t resting_ticks; /* a thread that does not wait also rests for this many */
    uint64_t retried_ns;
    uint64_t lifted_mask; /* as it was left by lifting the block */
    uint64_t checked_ns;  /* when the handlers were last looked at */
};

/* All zero is new. */
struct hotline_agent_thread {
    struct hotline_slot *slot;
    struct hotline_trigger triggers[HOTLINE_MAX_EVENTS];
    uintptr_t stack_top;                /* above all the frames on the stack that it began with */
    union hotline_message_draft *draft; /* NULL unless there are stacks or bursts */
    uint64_t sampled_registers_hash;    /* where the clock's counter last stopped it */
    struct hotline_burst_budget budget;
    struct hotline_fine_timer fine_timer;
};

extern struct hotline_agent hotline_agent;

/* NULL in a thread that is not sampled. */
extern HOTLINE_THREAD_LOCAL struct hotline_agent_thread *hotline_this_thread;

/* Where a timer tick that arrives now really fell; 0 for where the signal interrupts. */
extern HOTLINE_THREAD_LOCAL volatile uintptr_t hotline_delayed_tick_ip;

/* False also in the child of a vfork or a bare clone, which sees its parent's state and must not
 * change it. */
HOTLINE_SIGNAL_SAFE bool hotline_agent_owns_process(void);

/* Whether the instruction is the agent's own. */
HOTLINE_SIGNAL_SAFE bool hotline_agent_has_code(uintptr_t ip);

/* Whether new threads and programs should be sampled. */
HOTLINE_SIGNAL_SAFE bool hotline_agent_is_recording(void);

HOTLINE_SIGNAL_SAFE void hotline_agent_fall_short(enum hotline_shortfall shortfall);

/* Sends an EXEC, FORK or NAME message with the calling thread's name. */
HOTLINE_SIGNAL_SAFE void hotline_agent_announce(struct hotline_slot *slot,
                                                enum hotline_message_kind kind, uint64_t time_ns,
                                                pid_t parent);

#endif
