/* HOTLINE_OUTPUT: the samples that a program's buffers and handlers get also go to a profile.
 *
 * A helper process writes it; see channel/papi_output.h. So the program gets no thread, descriptor
 * or library for it, and the profile is completed however the program ends. No failure here fails a
 * PAPI call: it is told on standard error, as the program knows nothing of the variable. */
#ifndef HOTLINE_PAPI_OUTPUT_H
#define HOTLINE_PAPI_OUTPUT_H

#include "api/set.h"
#include "channel/papi_output.h"
#include "papi/sets.h"

#define PAPI_NOT_RECORDED (-1)

/* Sends the samples of one set. Like the set, it is reused and never freed. */
struct papi_sender {
    struct hotline_counters_observer observer;
    struct hotline_counters *counters; /* NULL unless it has something to send */
    struct hotline_channel channel;
    struct hotline_slot *slot; /* NULL if none was free */
    pid_t pid, tid;            /* whose slot that is */
    struct papi_sent_event {
        int id; /* in the profile, or PAPI_NOT_RECORDED */
        /* What samples have added to the profile's count since the counter last told its own. A
         * set that is never stopped has no more than that. */
        _Atomic int64_t advance;
    } events[HOTLINE_MAX_COUNTERS];
};

/* Before opening counters that children inherit, which a helper started later would add to. */
void papi_output_precede_inheritance(void);

/* For a set whose counters are about to be replaced by these, which may be NULL. */
void papi_output_observe(struct papi_set *set, const struct papi_config *config,
                         struct hotline_counters *counters);

/* The members of the observer. */
HOTLINE_SIGNAL_SAFE void papi_send_sample(struct hotline_counters_observer *observer, size_t event,
                                          const struct hotline_perf_sample *sample);
HOTLINE_SIGNAL_SAFE void papi_send_loss(struct hotline_counters_observer *observer, size_t event,
                                        uint64_t samples);
HOTLINE_SIGNAL_SAFE void papi_send_count(struct hotline_counters_observer *observer, size_t event,
                                         int64_t value);

/* The helper takes back the slot of a thread that has ended. */
static inline bool papi_sender_has_slot(const struct papi_sender *sender)
{
    return sender->slot && sender->slot->pid == (uint32_t)sender->pid &&
           sender->slot->tid == (uint32_t)sender->tid;
}

#endif
