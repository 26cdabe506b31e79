/* PAPI 7.0's named regions. */
#include "api/marks.h"
#include "papi/high/region_report.h"
#include "papi/library.h"

#include <stdlib.h>
#include <string.h>

/* A program that has libhotline too must have one stack of regions, so that they nest. */
__attribute__((weak, visibility("default"))) bool hotline_region_begin(const char *name);
__attribute__((weak, visibility("default"))) bool hotline_region_end(const char *name);

static struct {
    pthread_mutex_t lock;
    enum {
        UNTRIED,
        WORKING,
        DISABLED
    } state;
    /* These two are constant once WORKING. */
    struct papi_region_events chosen;
    char *directory;
    struct papi_region_log *first_log, *last_log;
} process = {.lock = PAPI_REGION_LOCK};

static _Thread_local struct papi_region_log *thread_log;

/* A destructor runs after the program's exit handlers, which may end regions. */
__attribute__((destructor)) static void report_at_exit(void)
{
    pthread_mutex_lock(&process.lock);
    if (process.first_log)
        papi_region_report(process.directory, &process.chosen, process.first_log);
    pthread_mutex_unlock(&process.lock);
}

/* The parent reports its own regions. A fork amid set_up leaves the state UNTRIED. */
static void forget_parent(void)
{
    process.lock = (pthread_mutex_t)PAPI_REGION_LOCK;
    process.first_log = process.last_log = thread_log = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

static int set_up(void)
{
    if (process.state != UNTRIED)
        return process.state == WORKING ? PAPI_OK : PAPI_EMISC;
    int result = papi_high_init();
    if (result == PAPI_OK)
        result = papi_region_events_choose(&process.chosen);
    if (result == PAPI_OK && !(process.directory = papi_region_report_prepare()))
        result = PAPI_ESYS;
    process.state = result == PAPI_OK ? WORKING : DISABLED;
    return result;
}

static int add_thread_log(void)
{
    if (!(thread_log = malloc(sizeof *thread_log)))
        return PAPI_ENOMEM;
    *thread_log = (struct papi_region_log){.lock = PAPI_REGION_LOCK};
    *(process.last_log ? &process.last_log->next : &process.first_log) = thread_log;
    process.last_log = thread_log;
    return PAPI_OK;
}

static int start_thread(void)
{
    pthread_mutex_lock(&process.lock);
    int result = set_up();
    if (result == PAPI_OK && !thread_log)
        result = add_thread_log();
    pthread_mutex_unlock(&process.lock);
    if (result != PAPI_OK)
        return result;
    /* Regions that PAPI_shutdown cut off can never end. */
    thread_log->innermost = PAPI_NO_REGION;
    return papi_region_events_start(&process.chosen);
}

static size_t row_width(void)
{
    return PAPI_REGION_EVENTS + (size_t)process.chosen.count;
}

/* The clocks come first, so that `row` is in memory before page faults are read. */
static int read_row(long long row[])
{
    row[PAPI_REGION_CYCLES] = PAPI_get_real_cyc();
    row[PAPI_REGION_REAL_NS] = PAPI_get_real_nsec();
    memset(row + PAPI_REGION_EVENTS, 0, (size_t)process.chosen.count * sizeof *row);
    return PAPI_read(papi_high_current()->handle, row + PAPI_REGION_EVENTS);
}

static int begin_region(struct papi_region_log *log, const char *name)
{
    struct papi_region region = {
        .name = strdup(name),
        .parent = log->innermost,
        .rows = calloc(row_width(), sizeof *region.rows),
        .row_count = 1,
    };
    int result = PAPI_ENOMEM;
    if (region.name && region.rows && HOTLINE_ARRAY_RESERVE(&log->regions, 1)) {
        log->regions.items[log->regions.count] = region;
        result = read_row(region.rows); /* last, so that the region does not count its making */
    }
    if (result != PAPI_OK) {
        free(region.name);
        free(region.rows);
        return result;
    }
    log->innermost = (long)log->regions.count++;
    papi_high_current()->in_region = true;
    return PAPI_OK;
}

int PAPI_hl_region_begin(const char *region)
{
    if (!region)
        return papi_result(PAPI_EINVAL);
    int result = papi_high_current()->family == PAPI_HIGH_REGIONS ? PAPI_OK : start_thread();
    /* A recorder can use the region even if there is nothing to count in it. */
    (hotline_region_begin ?: hotline_marks_begin)(region);
    if (result == PAPI_OK) {
        pthread_mutex_lock(&thread_log->lock);
        result = begin_region(thread_log, region);
        pthread_mutex_unlock(&thread_log->lock);
    }
    return papi_result(result);
}

/* `result` may be the region's first row. */
static void store_growth(const struct papi_region *region, const long long now[],
                         long long result[])
{
    for (size_t i = 0; i < row_width(); i++) {
        bool instant =
            i >= PAPI_REGION_EVENTS && process.chosen.events[i - PAPI_REGION_EVENTS].instant;
        result[i] = instant ? now[i] : now[i] - region->rows[i];
    }
}

static int note_reading(struct papi_region_log *log, const char *name, const long long now[])
{
    long index = log->innermost;
    while (index != PAPI_NO_REGION && strcmp(log->regions.items[index].name, name) != 0)
        index = log->regions.items[index].parent;
    if (index == PAPI_NO_REGION)
        return PAPI_EINVAL;
    struct papi_region *region = &log->regions.items[index];
    long long *rows = reallocarray(region->rows, region->row_count + 1, row_width() * sizeof *rows);
    if (!rows)
        return PAPI_ENOMEM;
    region->rows = rows;
    store_growth(region, now, rows + region->row_count++ * row_width());
    return PAPI_OK;
}

static int end_region(struct papi_region_log *log, const char *name, const long long now[])
{
    struct papi_region *region = &log->regions.items[log->innermost];
    if (strcmp(region->name, name) != 0)
        return PAPI_EINVAL;
    store_growth(region, now, region->rows);
    region->ended = true;
    log->innermost = region->parent;
    papi_high_current()->in_region = log->innermost != PAPI_NO_REGION;
    return PAPI_OK;
}

static int with_reading(const char *name,
                        int (*use)(struct papi_region_log *, const char *, const long long[]))
{
    if (!papi_high_current()->in_region) {
        pthread_mutex_lock(&process.lock);
        bool disabled = process.state == DISABLED;
        pthread_mutex_unlock(&process.lock);
        return papi_result(disabled ? PAPI_EMISC : PAPI_EINVAL);
    }
    long long now[PAPI_REGION_EVENTS + PAPI_HIGH_MAX_EVENTS];
    int result = name ? read_row(now) : PAPI_EINVAL;
    if (result == PAPI_OK) {
        pthread_mutex_lock(&thread_log->lock);
        result = use(thread_log, name, now);
        pthread_mutex_unlock(&thread_log->lock);
    }
    return papi_result(result);
}

int PAPI_hl_read(const char *region)
{
    return with_reading(region, note_reading);
}

int PAPI_hl_region_end(const char *region)
{
    const int result = with_reading(region, end_region);
    /* While PAPI has regions open, it is the judge of which may end. */
    if (region && (result == PAPI_OK || !papi_high_current()->in_region))
        (hotline_region_end ?: hotline_marks_end)(region);
    return result;
}

int PAPI_hl_stop(void)
{
    const struct papi_high_set *set = papi_high_current();
    if (set->family != PAPI_HIGH_REGIONS)
        return papi_result(PAPI_ENOEVNT);
    return set->in_region ? papi_result(PAPI_EINVAL) : papi_high_stop(NULL);
}
