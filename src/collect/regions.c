#include "collect/regions.h"

#include "base/quantity.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUSY_MARKS (HOTLINE_MARKS_PER_RING / 64)
#define BUSY_HOLD_NS HOTLINE_NS_PER_SECOND
/* Marks can arrive before anything else is heard of their process. */
#define LEAST_LIFE_NS HOTLINE_NS_PER_SECOND
#define MOST_ANCESTORS 64

struct process_marks {
    struct process_marks *next;
    struct hotline_mark_reader reader;
    uint32_t pid;
    uint64_t inode;
    struct hotline_map own_tids;           /* by ours, if it is in another PID namespace */
    uint64_t seen[HOTLINE_MAX_EVENTS];     /* in its pauses */
    uint64_t left_out[HOTLINE_MAX_EVENTS]; /* of the counts */
};

static const struct hotline_system *system_of(const struct hotline_regions *regions)
{
    return regions->tasks->modules.system;
}

static struct process_marks *marks_of(const struct hotline_regions *regions, uint32_t pid)
{
    return hotline_map_get(&regions->marks, pid);
}

/* The process's own CPU clock also has what no sample saw. It cannot be used if a pause may have
 * begun before the counting, or if the recorder is part of the process. */
static void settle_pauses(struct hotline_regions *regions, struct process_marks *marks)
{
    const bool has_clock = marks->reader.header && marks->pid != system_of(regions)->own_pid &&
                           !system_of(regions)->counts_some_threads &&
                           marks->reader.created_ns >= regions->counted_since_ns;
    const uint64_t cpu_ns = has_clock ? marks->reader.header->paused_cpu_ns : 0;
    for (uint32_t event = 0; event < regions->events->count; event++) {
        const uint64_t all = hotline_event_is_clock(&regions->events->items[event])
                                 ? HOTLINE_MAX(marks->seen[event], cpu_ns)
                                 : marks->seen[event];
        const uint64_t more = hotline_excess(all, marks->left_out[event]);
        hotline_accounts_leave_out(regions->accounts, event, more);
        marks->left_out[event] += more;
    }
}

static void destroy_marks(struct hotline_regions *regions, struct process_marks *marks)
{
    settle_pauses(regions, marks);
    hotline_mark_reader_fini(&marks->reader);
    hotline_map_fini(&marks->own_tids);
    free(marks);
}

static void put_marks(struct hotline_regions *regions, struct process_marks *marks)
{
    marks->next = marks_of(regions, marks->pid);
    if (!hotline_map_put(&regions->marks, marks->pid, marks))
        destroy_marks(regions, marks);
}

static void forget_before(struct hotline_regions *regions, uint32_t pid, uint64_t time_ns)
{
    for (struct process_marks *marks = hotline_map_remove(&regions->marks, pid), *next; marks;
         marks = next) {
        next = marks->next;
        if (marks->reader.created_ns < time_ns)
            destroy_marks(regions, marks);
        else
            put_marks(regions, marks);
    }
}

void hotline_regions_init(struct hotline_regions *regions, const struct hotline_tasks *tasks,
                          struct hotline_labels *labels, struct hotline_accounts *accounts,
                          const struct hotline_event_list *events)
{
    regions->tasks = tasks;
    regions->labels = labels;
    regions->accounts = accounts;
    regions->events = events;
    regions->counted_since_ns = hotline_system_now_ns(system_of(regions));
}

void hotline_regions_fini(struct hotline_regions *regions)
{
    size_t position = 0;
    for (struct process_marks *marks; (marks = hotline_map_next(&regions->marks, &position));)
        for (struct process_marks *next; marks; marks = next) {
            next = marks->next;
            destroy_marks(regions, marks);
        }
    hotline_map_fini(&regions->marks);
}

static bool has_paused(const struct process_marks *marks)
{
    return marks->reader.header && marks->reader.header->logs[HOTLINE_PAUSE_LOG].head > 1;
}

/* A process can also have inherited a descriptor of its parent's. */
static bool are_its_own(const struct hotline_regions *regions, const struct process_marks *marks)
{
    const uint32_t maker = marks->reader.header->pid;
    if (maker == marks->pid || !system_of(regions)->find_own_tid)
        return true;
    const uint32_t own_pid = system_of(regions)->find_own_tid(marks->pid);
    return !own_pid || own_pid == maker;
}

void hotline_regions_add(struct hotline_regions *regions, uint32_t pid, int fd)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return;
    for (const struct process_marks *known = marks_of(regions, pid); known; known = known->next)
        if (known->inode == status.st_ino)
            return;
    const uint64_t now_ns = hotline_system_now_ns(system_of(regions));
    struct process_marks *marks = calloc(1, sizeof *marks);
    if (!marks || !hotline_mark_reader_init(&marks->reader, fd, now_ns)) {
        free(marks);
        return;
    }
    marks->pid = pid;
    marks->inode = status.st_ino;
    if (!are_its_own(regions, marks)) {
        hotline_mark_reader_fini(&marks->reader);
        free(marks);
        return;
    }
    regions->busy_ns = now_ns;
    regions->has_pauses |= has_paused(marks);
    put_marks(regions, marks);
}

static void add_found(void *context, uint32_t pid, int fd)
{
    hotline_regions_add(context, pid, fd);
}

void hotline_regions_take_offers(struct hotline_regions *regions)
{
    if (system_of(regions)->take_offered_marks)
        system_of(regions)->take_offered_marks(add_found, regions);
    size_t position = 0;
    for (struct process_marks *marks; (marks = hotline_map_next(&regions->marks, &position));)
        for (; marks; marks = marks->next)
            regions->has_pauses |= has_paused(marks);
}

void hotline_regions_settle(struct hotline_regions *regions, uint64_t until_ns)
{
    size_t position = 0;
    for (struct process_marks *marks; (marks = hotline_map_next(&regions->marks, &position));)
        for (; marks; marks = marks->next) {
            settle_pauses(regions, marks);
            if (hotline_mark_reader_progress(&marks->reader) >= BUSY_MARKS)
                regions->busy_ns = until_ns;
        }
}

bool hotline_regions_are_busy(const struct hotline_regions *regions, uint64_t now_ns)
{
    return regions->busy_ns && hotline_excess(now_ns, regions->busy_ns) < BUSY_HOLD_NS;
}

/* For a process that has mapped marks, and has not offered them. */
static void seek_marks(struct hotline_regions *regions, uint32_t pid, uint64_t time_ns)
{
    if (system_of(regions)->find_marks)
        system_of(regions)->find_marks(pid, add_found, regions);
    struct process_marks *unreadable =
        marks_of(regions, pid) ? NULL : calloc(1, sizeof *unreadable);
    if (!unreadable)
        return;
    unreadable->pid = pid;
    unreadable->reader.created_ns = time_ns;
    regions->has_unreadable = true;
    put_marks(regions, unreadable);
}

bool hotline_regions_see_change(struct hotline_regions *regions,
                                const struct hotline_change *change)
{
    if (change->kind == HOTLINE_CHANGE_EXEC ||
        (change->kind == HOTLINE_CHANGE_FORK && change->pid != change->parent_pid))
        forget_before(regions, change->pid, change->time_ns);
    if (change->kind != HOTLINE_CHANGE_MAP || !hotline_is_marks_path(change->mapping.path))
        return true;
    /* The kernel also reports the header as data, before there is anything in it. */
    if (!marks_of(regions, change->pid) && (!change->mapping.is_data || change->mapping.inode))
        seek_marks(regions, change->pid, change->time_ns);
    return change->mapping.is_data;
}

void hotline_regions_tidy(struct hotline_regions *regions)
{
    HOTLINE_ARRAY(uint32_t) ended = {0};
    size_t position = 0;
    for (const struct process_marks *marks; (marks = hotline_map_next(&regions->marks, &position));)
        if (!hotline_map_get(&regions->tasks->processes, marks->pid))
            (void)HOTLINE_ARRAY_APPEND(&ended, marks->pid);
    for (size_t i = 0; i < ended.count; i++)
        forget_before(regions, ended.items[i],
                      hotline_excess(hotline_system_now_ns(system_of(regions)), LEAST_LIFE_NS));
    free(ended.items);
}

/* The part of the value that must have fallen within the stay. */
static uint64_t certain_part(struct hotline_thread_span span, const struct hotline_stay *stay)
{
    const uint64_t length_ns = span.until_ns - span.since_ns;
    if (stay->length_ns >= length_ns)
        return span.value;
    /* Ticks can make a value longer than its span. */
    if (span.value > length_ns)
        return (uint64_t)((double)span.value * (double)stay->length_ns / (double)length_ns);
    return hotline_excess(span.value, length_ns - stay->length_ns);
}

/* A process that marks nothing itself pauses with its parent. NULL if it has had no pause. */
static struct process_marks *find_pauses(const struct hotline_regions *regions, uint32_t pid,
                                         uint64_t until_ns)
{
    for (int i = 0; pid && i < MOST_ANCESTORS; i++) {
        bool has_own = false;
        for (struct process_marks *marks = marks_of(regions, pid); marks; marks = marks->next) {
            if (marks->reader.created_ns > until_ns)
                continue;
            if (has_paused(marks))
                return marks;
            has_own = true;
        }
        const struct hotline_process *process = hotline_map_get(&regions->tasks->processes, pid);
        pid = process && !has_own ? process->parent_pid : 0;
    }
    return NULL;
}

struct hotline_pause_split hotline_regions_split_pauses(struct hotline_regions *regions,
                                                        struct hotline_thread_span span)
{
    struct hotline_pause_split split = {.recorded = span};
    struct process_marks *marks =
        regions->has_pauses ? find_pauses(regions, span.pid, span.until_ns) : NULL;
    if (!marks)
        return split;
    span.since_ns = HOTLINE_MIN(span.since_ns, span.until_ns);
    const struct hotline_stays stays =
        hotline_mark_reader_stays(&marks->reader, HOTLINE_PAUSE_LOG, span.since_ns, span.until_ns);
    split.recorded.value = 0;
    for (const struct hotline_stay *stay = stays.items; stay < stays.items + stays.count; stay++) {
        const uint64_t part =
            HOTLINE_MIN(certain_part(span, stay), span.value - split.paused - split.recorded.value);
        if (stay->region == HOTLINE_REGION_PAUSED)
            split.paused = part;
        else if (stay->region == HOTLINE_REGION_NONE)
            split.recorded = (struct hotline_thread_span){span.pid, span.tid, stay->first_ns,
                                                          stay->last_ns, part};
    }
    return split;
}

void hotline_regions_leave_out(struct hotline_regions *regions, uint32_t pid, uint32_t event,
                               uint64_t value)
{
    struct process_marks *marks = marks_of(regions, pid);
    while (marks && !has_paused(marks))
        marks = marks->next;
    if (marks)
        marks->seen[event] += value;
    else
        hotline_accounts_leave_out(regions->accounts, event, value);
}

/* The thread's ID as the program knows it, or 0. */
static uint32_t own_tid(const struct hotline_regions *regions, struct process_marks *marks,
                        uint32_t tid)
{
    if (!marks->reader.header || tid >= HOTLINE_FIRST_MADE_UP_TID)
        return 0;
    if (marks->reader.header->pid == marks->pid)
        return tid;
    if (tid == marks->pid)
        return marks->reader.header->pid;
    uintptr_t own = (uintptr_t)hotline_map_get(&marks->own_tids, tid);
    if (!own && system_of(regions)->find_own_tid && (own = system_of(regions)->find_own_tid(tid)))
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the ID is the whole value. */
        hotline_map_put(&marks->own_tids, tid, (void *)own);
    return (uint32_t)own;
}

static void add_share(struct hotline_regions *regions, struct hotline_region_shares *shares,
                      const char *path, uint64_t value)
{
    if (!value)
        return;
    shares->items[shares->count++] = (struct hotline_region_share){
        hotline_labels_write(regions->labels, path ?: HOTLINE_UNKNOWN_REGION), value};
    shares->has_unknown = !path;
}

static struct hotline_region_shares share_by_log(struct hotline_regions *regions,
                                                 struct hotline_mark_reader *reader, uint32_t log,
                                                 struct hotline_thread_span span)
{
    struct hotline_region_shares shares = {0};
    const struct hotline_stays stays =
        hotline_mark_reader_stays(reader, log, span.since_ns, span.until_ns);
    uint64_t rest = span.value;
    for (const struct hotline_stay *stay = stays.items; stay < stays.items + stays.count; stay++) {
        const uint64_t part = HOTLINE_MIN(certain_part(span, stay), rest);
        add_share(regions, &shares, hotline_mark_reader_path(reader, stay->region, regions->path),
                  part);
        rest -= part;
    }
    add_share(regions, &shares, NULL, rest);
    return shares;
}

struct hotline_region_shares hotline_regions_share(struct hotline_regions *regions,
                                                   struct hotline_thread_span span)
{
    span.since_ns = HOTLINE_MIN(span.since_ns, span.until_ns);
    bool is_unknown = false;
    for (struct process_marks *marks = marks_of(regions, span.pid); marks; marks = marks->next) {
        struct hotline_mark_reader *reader = &marks->reader;
        const uint32_t tid = own_tid(regions, marks, span.tid);
        const uint32_t log =
            tid ? hotline_mark_reader_find_log(reader, tid, span.since_ns, span.until_ns) : 0;
        if (log)
            return share_by_log(regions, reader, log, span);
        is_unknown |= tid ? hotline_mark_reader_has_forgotten(reader, span.since_ns, span.until_ns)
                          : span.until_ns >= reader->created_ns;
    }
    struct hotline_region_shares shares = {0};
    add_share(regions, &shares, is_unknown ? NULL : "", span.value);
    return shares;
}
