/* The regions and pauses that the programs of a recording have marked.
 *
 * A sample has a moment, and so one region. A value that only has a span, such as kernel time read
 * from /proc, may have fallen anywhere in it. Sharing it out by the clock would give one region
 * what another did. So a region gets only what cannot have fitted into the rest of the span. */
#ifndef HOTLINE_COLLECT_REGIONS_H
#define HOTLINE_COLLECT_REGIONS_H

#include "collect/accounts.h"
#include "collect/labels.h"
#include "collect/mark_reader.h"
#include "collect/tasks.h"

struct hotline_regions {
    const struct hotline_tasks *tasks;
    struct hotline_labels *labels;
    struct hotline_accounts *accounts;
    const struct hotline_event_list *events;
    uint64_t counted_since_ns; /* when the source began, or begins, to count */

    struct hotline_map marks; /* by pid; a process has a list, as it may have two libraries */
    uint64_t busy_ns;         /* when a log was last seen to fill quickly */
    uint32_t assumed_label;   /* of samples, while no process has marks here */
    bool has_pauses;
    bool has_unreadable;
    char path[HOTLINE_REGION_PATH_BYTES];
};

/* A value of one thread's, somewhere within a span. A moment is an empty span. */
struct hotline_thread_span {
    uint32_t pid;
    uint32_t tid;
    uint64_t since_ns;
    uint64_t until_ns;
    uint64_t value;
};

/* The parts of a span's value that are certain. The rest may be either. */
struct hotline_pause_split {
    uint64_t paused;
    struct hotline_thread_span recorded; /* narrowed to the time in which it can lie */
};

struct hotline_region_share {
    uint32_t label; /* as in a row */
    uint64_t value;
};

/* They add up to the span's value. */
struct hotline_region_shares {
    struct hotline_region_share items[HOTLINE_MOST_STAYS + 1];
    size_t count;
    bool has_unknown; /* as the last */
};

/* `regions` is all zero. It borrows the rest. */
void hotline_regions_init(struct hotline_regions *regions, const struct hotline_tasks *tasks,
                          struct hotline_labels *labels, struct hotline_accounts *accounts,
                          const struct hotline_event_list *events);
void hotline_regions_fini(struct hotline_regions *regions);

/* Borrows the descriptor. Marks that it has already, and other files, are ignored. */
void hotline_regions_add(struct hotline_regions *regions, uint32_t pid, int fd);

/* Before and after each round of samples. */
void hotline_regions_take_offers(struct hotline_regions *regions);
void hotline_regions_settle(struct hotline_regions *regions, uint64_t until_ns);

/* In order of time. False for a change that means nothing else. */
bool hotline_regions_see_change(struct hotline_regions *regions,
                                const struct hotline_change *change);

/* Drops the processes that the tasks have dropped. */
void hotline_regions_tidy(struct hotline_regions *regions);

/* Whether some log could be overwritten during a source's usual wait. */
bool hotline_regions_are_busy(const struct hotline_regions *regions, uint64_t now_ns);

struct hotline_pause_split hotline_regions_split_pauses(struct hotline_regions *regions,
                                                        struct hotline_thread_span span);

/* Takes a value that fell in a pause off what the source has counted. */
void hotline_regions_leave_out(struct hotline_regions *regions, uint32_t pid, uint32_t event,
                               uint64_t value);

/* Writes the labels that are new. */
struct hotline_region_shares hotline_regions_share(struct hotline_regions *regions,
                                                   struct hotline_thread_span span);

static inline struct hotline_thread_span hotline_moment_of(const struct hotline_sample *sample)
{
    return (struct hotline_thread_span){sample->pid, sample->tid, sample->time_ns, sample->time_ns,
                                        1};
}

static inline uint32_t hotline_regions_label_at(struct hotline_regions *regions,
                                                const struct hotline_sample *sample)
{
    return regions->marks.count
               ? hotline_regions_share(regions, hotline_moment_of(sample)).items[0].label
               : regions->assumed_label;
}

#endif
