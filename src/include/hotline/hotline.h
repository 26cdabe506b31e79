/* libhotline: count events, sample them, and record profiles from inside a program
 *
 * Nothing here prints or exits. A function that fails returns false or NULL and fills any `error`,
 * which may itself be NULL. Handles are of no use in the child of a fork: every call but the one
 * that frees them fails there, and none disturbs the parent. */

/* The comments that begin with two stars are the man pages. */
#ifndef HOTLINE_HOTLINE_H
#define HOTLINE_HOTLINE_H

#include <hotline/error.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Give the library's release
 *
 * Returns constant text, such as "0.1.0". */
const char *hotline_version(void);

/** Open, describe and close a set of counters
 *
 * A set has up to 64 events that start and stop together. One thread may use it at a time. */
struct hotline_counters;

enum hotline_counters_flags {
    /* Where to count. With neither, each event keeps its usual scope, which for most is user mode.
     * A name that ends in :u, :k or :uk always keeps its own. */
    HOTLINE_COUNT_USER = 1 << 0,
    HOTLINE_COUNT_KERNEL = 1 << 1,
    /* Add the threads and processes that the thread starts from now on. */
    HOTLINE_COUNT_CHILDREN = 1 << 2,
    /* Let events take turns on the hardware. Their values are then estimates. */
    HOTLINE_COUNT_MULTIPLEX = 1 << 3,
    /* `target` is a CPU, and all that runs on it is counted. */
    HOTLINE_COUNT_CPU = 1 << 4
};

/* hotline_counters_create opens a stopped set, for hotline_counters_start. `events` is a list with
 * commas, in the names that `hotline record -e` takes. `target` is a thread ID, or 0 for the
 * calling thread. */
struct hotline_counters *hotline_counters_create(const char *events, int target, unsigned flags,
                                                 struct hotline_error *error);

/* hotline_counters_destroy accepts NULL. The set's own handler must not call it. */
void hotline_counters_destroy(struct hotline_counters *counters);

/* hotline_counters_size returns the number of events. Their indexes follow the list. */
size_t hotline_counters_size(const struct hotline_counters *counters);

/* hotline_counters_method says how an event is measured: "hardware", "software", or "timer" for CPU
 * time where perf_event_open is denied. It returns NULL for a bad index. */
const char *hotline_counters_method(const struct hotline_counters *counters, size_t event);

/** Start, stop and read a set of counters
 *
 * Starting and resetting set the values to 0. Stopping delivers the samples that are still waiting,
 * and keeps the values. Reading stores one value for each event, with times in nanoseconds. A
 * handler may call these four. The set comes from hotline_counters_create. */
bool hotline_counters_start(struct hotline_counters *counters, struct hotline_error *error);
bool hotline_counters_stop(struct hotline_counters *counters, struct hotline_error *error);
bool hotline_counters_reset(struct hotline_counters *counters, struct hotline_error *error);
bool hotline_counters_read(struct hotline_counters *counters, int64_t values[],
                           struct hotline_error *error);

/** Call a handler every so many events
 *
 * The handler gets a struct hotline_overflow, to whose end later releases may add fields. */
struct hotline_overflow {
    struct hotline_counters *counters;
    size_t event;
    uintptr_t ip;    /* the instruction that was running */
    uint64_t weight; /* the events that it stands for: the period, or more when polled */
    void *context;   /* a ucontext_t; that of `ip` unless the sample had to wait */
};

/* It runs in a signal handler on the counted thread, or within a call that reads or stops the set.
 * It must be async-signal-safe, and must return. */
typedef void hotline_overflow_handler(const struct hotline_overflow *overflow, void *argument);

enum hotline_delivery {
    /* A signal for each overflow. */
    HOTLINE_DELIVER_AT_ONCE,
    /* The same samples at half the cost, some milliseconds late and at each read or stop. */
    HOTLINE_DELIVER_IN_BATCHES,
    /* A timer reads the value, and calls the handler once if it has grown by a period or more. This
     * works for every event, derived ones too, but `ip` is only where the timer struck. */
    HOTLINE_DELIVER_BY_POLLING
};

/* hotline_counters_on_overflow has `handler` called once every `period` events; a period of 0 turns
 * that off. Where overflows come faster than interrupts can, several calls share one address.
 * Progress towards the next overflow survives a stop, unless polled. The set must be stopped, and
 * must count one thread of this process without its children. On failure the event keeps what it
 * had.
 *
 * Samples arrive by SIGURG. Its previous handler still gets all others, and is restored when
 * nothing is being sampled any more. In a Go program `handler` runs on Go's signal stack. */
bool hotline_counters_on_overflow(struct hotline_counters *counters, size_t event, uint64_t period,
                                  enum hotline_delivery delivery, hotline_overflow_handler *handler,
                                  void *argument, struct hotline_error *error);

/* hotline_counters_set_interval says how much of the thread's CPU time passes between polls and
 * between batches; at first 10 ms. It takes effect at the next start. */
bool hotline_counters_set_interval(struct hotline_counters *counters, uint64_t interval_ns,
                                   struct hotline_error *error);

/* hotline_counters_lost returns how many samples could not be delivered, as when the thread blocks
 * the signal for long. Each time that the kernel throttled the event counts as one. */
uint64_t hotline_counters_lost(const struct hotline_counters *counters);

/** Count samples in a histogram of code addresses
 *
 * The histogram is in the caller's memory, and Hotline never clears it. As with profil(3):
 *     bin = ((ip - origin) * scale) >> 17
 * HOTLINE_BINS_SCALE_BYTE gives every byte of code a bin, and half of it one to every two. */
#define HOTLINE_BINS_SCALE_BYTE 131072

struct hotline_bins {
    void *counts;       /* unsigned integers, which stop at their highest value */
    size_t count;       /* how many */
    unsigned bin_bytes; /* 2, 4 or 8 */
    uint32_t scale;     /* 1 to HOTLINE_BINS_SCALE_BYTE */
    uintptr_t origin;
    uint64_t outside; /* samples that fell in no bin */
};

/* hotline_bins_add adds to the bin of `ip`, or else to `outside`. It is safe in a handler, and
 * threads may share the bins. */
void hotline_bins_add(struct hotline_bins *bins, uintptr_t ip, uint64_t amount);

/* hotline_counters_fill_bins counts one sample in `bins` every `period` events, in batches, and
 * keeps the pointer. Otherwise it is like hotline_counters_on_overflow, whose handler for this
 * event it replaces. */
bool hotline_counters_fill_bins(struct hotline_counters *counters, size_t event, uint64_t period,
                                struct hotline_bins *bins, struct hotline_error *error);

/** Mark a named part of the calling thread's work
 *
 * Whatever records the program notes each sample's region, for `hotline report --by region` and
 * `--region NAME`. Without a recorder the calls do no harm. Regions nest, and each thread has its
 * own. A region that is begun directly within one of the same name counts as that one. The child of
 * a fork goes on in the regions of the thread that forked. Neither call is for a signal handler.
 *
 * The name is copied. Beginning fails if it is NULL, empty or longer than 1023 bytes, or if there
 * is no memory. In Fortran both are subroutines, and need no module:
 *
 *     call hotline_region_begin("solve")
 *     call hotline_region_end("solve") */
bool hotline_region_begin(const char *name);
/* Ending closes the innermost open region of that name, with any that were left open within it.
 * NULL stands for the innermost. It fails, and changes nothing, if there is none. */
bool hotline_region_end(const char *name);

/** Leave a part of the run out of the recording
 *
 * From a pause to the next resume, nothing is recorded of any thread of the calling process, nor of
 * the programs that it runs unless those use regions or pauses themselves. Any thread may call
 * either, but no signal handler. They do not nest: a second pause does nothing. The child of a fork
 * starts as its parent was, and then has its own pauses. In Fortran:
 *
 *     call hotline_pause()
 *     call hotline_resume() */
void hotline_pause(void);
void hotline_resume(void);

/** Record a profile from inside a program
 *
 * Records all threads of this process, present and future, to a file for `hotline report`. It
 * runs a thread of its own, which is not recorded. */
struct hotline_recorder;

/* After hotline_recorder_create, nothing is sampled before the first region begins. `events` is as
 * for `hotline record -e`, rates included; NULL means CPU time at 1000 Hz. An existing file is kept
 * as PATH.old. `path` is as for `hotline record -o`: it may have fields such as %p, and an MPI rank
 * adds its number. */
struct hotline_recorder *hotline_recorder_create(const char *path, const char *events,
                                                 struct hotline_error *error);

enum hotline_recorder_flags {
    /* Call stacks, as with `hotline record -g`. */
    HOTLINE_RECORDER_STACKS = 1 << 0,
    /* Cache misses and the time lost to them, as with `hotline record --cache=probe`. `events`
     * must be NULL. Its samples arrive by SIGURG. */
    HOTLINE_RECORDER_PROBE = 1 << 1
};

/* hotline_recorder_create_with also takes a sum of `flags`. Each loads a further library of
 * Hotline's. */
struct hotline_recorder *hotline_recorder_create_with(const char *path, const char *events,
                                                      unsigned flags, struct hotline_error *error);

/* The whole process is sampled while at least one region is open. Regions may nest and overlap,
 * and any thread may begin or end one. Child processes are not sampled. */
bool hotline_recorder_begin(struct hotline_recorder *recorder, struct hotline_error *error);
bool hotline_recorder_end(struct hotline_recorder *recorder, struct hotline_error *error);

/* hotline_recorder_destroy ends all regions, completes the file and frees the recorder, also when
 * it fails. It accepts NULL. `exit` also completes the file. After any other end it lacks up to its
 * last second. */
bool hotline_recorder_destroy(struct hotline_recorder *recorder, struct hotline_error *error);

#ifdef __cplusplus
}
#endif

#endif
