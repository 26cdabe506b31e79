/* Turns what a source observes into a profile: puts it in order of time, finds each sample's
 * thread and module, and appends rows a time slice at a time. One thread at a time. */
#ifndef HOTLINE_COLLECT_COLLECTOR_H
#define HOTLINE_COLLECT_COLLECTOR_H

#include "collect/contention.h"
#include "collect/system.h"
#include "collect/traces.h"
#include "collect/waits.h"
#include "event/event.h"
#include "format/writer.h"
#include "plan/event_use.h"
#include "unwind/unwinder.h"

struct hotline_collector;

struct hotline_collector_options {
    struct hotline_run_record run;
    const struct hotline_system *system;
    const struct hotline_event_list *events;
    bool keep_binaries;
    const struct hotline_event_use *uses;   /* one for each event, or NULL */
    struct hotline_unwinder *unwinder;      /* NULL unless samples bring copies of stacks */
    struct hotline_unwinder *wait_unwinder; /* NULL unless wall time is */
};

/* Sees samples and changes in order of time, just before they take effect. */
struct hotline_observer {
    /* These two return false to leave it out. The first may change the sample's weight. */
    bool (*keeps_sample)(struct hotline_observer *observer, struct hotline_sample *sample);
    bool (*sees_change)(struct hotline_observer *observer, struct hotline_collector *collector,
                        const struct hotline_change *change);
    void (*has_advanced)(struct hotline_observer *observer, struct hotline_collector *collector,
                         uint64_t until_ns);
};

/* Queues the run and its events on the writer. It borrows that, and what the options point to. */
struct hotline_collector *hotline_collector_create(struct hotline_writer *writer,
                                                   const struct hotline_collector_options *options,
                                                   struct hotline_error *error);
void hotline_collector_destroy(struct hotline_collector *collector);

/* After one more has been appended to the options' events. */
void hotline_collector_add_event(struct hotline_collector *collector,
                                 const struct hotline_event_use *use);

/* These copy their argument, and take things in any order. */
void hotline_collector_add_sample(struct hotline_collector *collector,
                                  const struct hotline_sample *sample);
void hotline_collector_add_change(struct hotline_collector *collector,
                                  const struct hotline_change *change);

/* Lends it the descriptor of a process's marks, which may be -1 or known already. It is only for
 * those that the collector would hear of neither by a mapping nor by an offer. */
void hotline_collector_add_marks(struct hotline_collector *collector, uint32_t pid, int fd);

/* For a source whose samples have no times, and which follows the marks itself. The samples that
 * are processed from now on are in the region with this label, which lasts as long as the file. */
uint32_t hotline_collector_label(struct hotline_collector *collector, const char *path);
void hotline_collector_assume_region(struct hotline_collector *collector, uint32_t label);
void hotline_collector_assume_pauses(struct hotline_collector *collector);

/* Moves a clock's sample, which was added before, to the access that it waited for. Time lost goes
 * there only together with its CPU time, and so cannot exceed that in any view. False if the sample
 * has been counted already, or fell in the kernel. */
bool hotline_collector_move_to_access(struct hotline_collector *collector,
                                      const struct hotline_sample *tick, uint64_t access_ip);

/* For a source whose bursts tell how cache lines are used. */
struct hotline_contention *hotline_collector_contention(struct hotline_collector *collector);

/* Gives names to the kernel's chains, which are dropped without this. Copies its argument, and
 * reads the file once a sample needs it. */
void hotline_collector_set_kernel_symbols(struct hotline_collector *collector,
                                          const struct hotline_kernel_symbol_file *file);

/* Reads a part of that file, if samples wait for it. True if more remains. Advancing reads all the
 * rest, so this is for a source whose rings must be drained meanwhile. */
bool hotline_collector_read_kernel_symbols(struct hotline_collector *collector);

/* Borrows it. Its source must account before each flush, as no more time is written without a
 * place than the count leaves room for. */
void hotline_collector_set_observer(struct hotline_collector *collector,
                                    struct hotline_observer *observer);

/* For the observer: these take effect at once. The value is spread evenly from `since_ns` on,
 * and must also be part of what the source accounts for as counted. */
void hotline_collector_apply(struct hotline_collector *collector,
                             const struct hotline_change *change);
void hotline_collector_count_unplaced(struct hotline_collector *collector,
                                      const struct hotline_unplaced_time *unplaced,
                                      uint64_t since_ns);

/* These also take effect at once. A place is of the present file, and is unknown in later ones.
 * The texts may be NULL. The value of a wait adds itself to what was counted. */
struct hotline_wait_place hotline_collector_place_wait(struct hotline_collector *collector,
                                                       const struct hotline_sample *sample,
                                                       const char *system_call, const char *object);
void hotline_collector_count_wait(struct hotline_collector *collector,
                                  const struct hotline_waited_time *wait);
/* How many files came before the present one. */
uint32_t hotline_collector_part(const struct hotline_collector *collector);

/* Processes what happened up to this time. Take the time before draining the rings: whatever a
 * sample from before it depends on was then already in its ring. */
void hotline_collector_advance(struct hotline_collector *collector, uint64_t until_ns);
uint64_t hotline_collector_advanced_ns(const struct hotline_collector *collector);

/* Whether it is better not to advance yet. */
bool hotline_collector_can_wait(const struct hotline_collector *collector, uint64_t now_ns);

/* Whether a program marks regions so quickly that it is better to advance soon. */
bool hotline_collector_is_pressed(const struct hotline_collector *collector, uint64_t now_ns);

/* Whether any program has paused. */
bool hotline_collector_saw_pauses(const struct hotline_collector *collector);

/* Leaves out all that happens from the hold until the time of the release, changes aside. Account
 * for the source just before releasing. */
void hotline_collector_hold(struct hotline_collector *collector);
void hotline_collector_release(struct hotline_collector *collector, uint64_t now_ns);

/* Takes the source's running totals: all that it counted (0 if it cannot), and the samples that
 * it lost. */
void hotline_collector_account(struct hotline_collector *collector, uint32_t event,
                               uint64_t counted_value, uint64_t lost_samples);

/* After accounting for an event that may be multiplexed: its running times. The counted value and
 * the samples since the last flush are scaled up to the whole time. */
void hotline_collector_scale(struct hotline_collector *collector, uint32_t event,
                             uint64_t enabled_ns, uint64_t running_ns);

/* Over all files. The source may update the throttles. */
struct hotline_totals_record *hotline_collector_totals(struct hotline_collector *collector,
                                                       uint32_t event);

/* Over all files: the kernel time that has no instruction. */
uint64_t hotline_collector_unplaced_kernel(const struct hotline_collector *collector,
                                           uint32_t event);

/* Over all files: the time off the processor. */
const struct hotline_wait_totals *
hotline_collector_waited(const struct hotline_collector *collector);

/* The processes that still have threads, from `*position`, which starts at 0. Then 0. */
uint32_t hotline_collector_next_process(const struct hotline_collector *collector,
                                        size_t *position);

const struct hotline_trace_totals *
hotline_collector_traced(const struct hotline_collector *collector);

/* A note changes how the profile is read. A detail does not, and is shown only on request. */
void hotline_collector_detail(struct hotline_collector *collector, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void hotline_collector_note(struct hotline_collector *collector, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Notes that go on with advice, or with a reason, which a view that is short of room leaves out.
 * Either may be NULL. The file has them as one sentence. */
void hotline_collector_advise(struct hotline_collector *collector, const char *advice,
                              const char *format, ...) __attribute__((format(printf, 3, 4)));
void hotline_collector_explain(struct hotline_collector *collector, const char *reason,
                               const char *format, ...) __attribute__((format(printf, 3, 4)));

struct hotline_note {
    struct hotline_note_record record;
    size_t statement_bytes; /* of its text, before the advice or the reason */
};

/* Of all kinds. NULL past the last. */
const struct hotline_note *hotline_collector_note_at(const struct hotline_collector *collector,
                                                     size_t index);

/* Whether it is time for a flush, which is about once a second. */
bool hotline_collector_is_due(const struct hotline_collector *collector, uint64_t now_ns);

/* Writes the time slices so far. */
bool hotline_collector_flush(struct hotline_collector *collector, struct hotline_error *error);

/* The samples that have come in since the last flush that succeeded. */
uint64_t hotline_collector_unwritten(const struct hotline_collector *collector);

/* After advancing to `now_ns`: ends the file there. What is still queued goes into the next, which
 * must begin before any other call, and defines again all that it uses. */
bool hotline_collector_end_file(struct hotline_collector *collector, uint64_t now_ns,
                                struct hotline_error *error);
void hotline_collector_begin_file(struct hotline_collector *collector,
                                  struct hotline_writer *writer);

/* Writes all that is left and the end of the profile. */
bool hotline_collector_finish(struct hotline_collector *collector, uint32_t exit_status,
                              struct hotline_error *error);

#endif
