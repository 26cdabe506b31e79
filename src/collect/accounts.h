/* Each event's totals: what was counted, sampled and lost, in the recording and in its present
 * file. */
#ifndef HOTLINE_COLLECT_ACCOUNTS_H
#define HOTLINE_COLLECT_ACCOUNTS_H

#include "collect/slices.h"
#include "event/event.h"

struct hotline_event_sums {
    struct hotline_totals_record earlier_files;
    uint64_t counted_while_held;
    uint64_t counted_while_paused;
    uint64_t waited_ns; /* counted here, and not by the source */
    uint64_t lost_by_source;
    struct hotline_unplaced_sums unplaced; /* that have been written */
    uint64_t unplaced_in_file;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

struct hotline_accounts {
    uint32_t count;
    struct hotline_totals_record totals[HOTLINE_MAX_EVENTS]; /* over all files */
    double scales[HOTLINE_MAX_EVENTS]; /* for the samples since the last writing */
    struct hotline_event_sums items[HOTLINE_MAX_EVENTS];
};

static inline uint64_t hotline_excess(uint64_t total, uint64_t part)
{
    return total > part ? total - part : 0;
}

void hotline_accounts_init(struct hotline_accounts *accounts, uint32_t count);
/* Returns its ID. */
uint32_t hotline_accounts_add_event(struct hotline_accounts *accounts);

/* As hotline_collector_account and hotline_collector_scale. */
void hotline_accounts_update(struct hotline_accounts *accounts, uint32_t event,
                             uint64_t counted_value, uint64_t lost_samples, bool is_held);
void hotline_accounts_scale(struct hotline_accounts *accounts, uint32_t event, uint64_t enabled_ns,
                            uint64_t running_ns);

/* For a part of the source's count that fell in a pause of the program's. */
void hotline_accounts_leave_out(struct hotline_accounts *accounts, uint32_t event, uint64_t value);

/* For a row of the main event, which is wall time. */
void hotline_accounts_add_wait(struct hotline_accounts *accounts,
                               const struct hotline_sample_row *row);

/* Writes the slices, made to agree with the accounts, and the file's totals after them. */
void hotline_accounts_write(struct hotline_accounts *accounts, struct hotline_slices *slices,
                            struct hotline_writer *writer, uint64_t elapsed_ns);

void hotline_accounts_begin_file(struct hotline_accounts *accounts);

#endif
