/* A launcher's name for a job does not settle which ranks belong together: some launchers give
 * none, older files hold none, and a name made from a process ID comes again in a container. So a
 * name can only part two files, and the rest follows from two facts: a job has each rank once, and
 * its ranks run at the same time. Every job has a rank 0, so the ranks are taken in rising order,
 * and each joins the nearest job in time that lacks it. */
#include "load/jobs.h"

#include "base/array.h"
#include "base/quantity.h"
#include "format/reader.h"
#include "load/inputs.h"
#include "load/parts.h"
#include "symbol/intern.h"

#include <string.h>

/* How far the clocks of two hosts may differ, and the starts of one launch. */
#define SKEW_NS (2 * HOTLINE_NS_PER_SECOND)
/* How long after the end of all lower ranks a launcher may still start one. */
#define LATEST_START_NS (60 * HOTLINE_NS_PER_SECOND)
#define NO_MATCH UINT64_MAX
#define NO_FILE SIZE_MAX

struct job_part {
    const struct hotline_part *scanned;
    uint64_t end_unix_ns;        /* of the whole recording, in its first part */
    struct job_part *first_part; /* of its recording */
    struct hotline_job *job;     /* in a first part */
};

static void free_job(void *item)
{
    struct hotline_job *job = item;
    g_ptr_array_unref(job->paths);
    g_free(job);
}

static int by_rank_and_start(const void *left, const void *right)
{
    const struct hotline_part *a = *(struct hotline_part *const *)left;
    const struct hotline_part *b = *(struct hotline_part *const *)right;
    const int order = HOTLINE_COMPARE(a->run.rank, b->run.rank)
                          ?: HOTLINE_COMPARE(a->run.start_unix_ns, b->run.start_unix_ns);
    return order ?: HOTLINE_COMPARE(a->file, b->file);
}

/* The rank 0 that a job replaced is the best witness of the job that left higher ranks behind. */
static GPtrArray *scan_files(const GPtrArray *paths)
{
    GPtrArray *parts = hotline_parts_create();
    for (guint i = 0; i < paths->len; i++) {
        hotline_parts_scan(parts, paths->pdata[i], i);
        g_autofree char *old = g_strconcat(paths->pdata[i], ".old", NULL);
        if (((const struct hotline_part *)parts->pdata[parts->len - 1])->run.rank == 1)
            hotline_parts_scan(parts, old, NO_FILE);
    }
    hotline_parts_link(parts);
    g_ptr_array_sort(parts, by_rank_and_start);
    return parts;
}

/* Without IDs, a rank's process ties its files even if some between them are gone. Without a rank,
 * that could as well be a second look at one server. */
static bool is_same_recording(const struct hotline_part *part, const struct hotline_part *earlier)
{
    const struct hotline_run_record *run = &part->run, *before = &earlier->run;
    if (!earlier->recording || run->host != before->host || run->command != before->command ||
        run->job != before->job)
        return false;
    return part->recording == earlier->recording ||
           (!run->recording && !before->recording && run->rank && part->file != NO_FILE &&
            earlier->file != NO_FILE && hotline_parts_share_a_process(part, earlier));
}

/* One for each scanned part, for the caller to free. */
static struct job_part *join_recordings(const GPtrArray *scanned)
{
    struct job_part *parts = g_new(struct job_part, scanned->len);
    for (guint i = 0; i < scanned->len; i++) {
        const struct hotline_part *own = scanned->pdata[i];
        /* Without an end, all that is known is that it was launched. */
        const uint64_t end_ns =
            own->run.start_unix_ns + (own->has_end ? own->duration_ns : SKEW_NS);
        struct job_part *part = &parts[i];
        *part = (struct job_part){own, .first_part = part};
        for (guint j = i;
             j-- && part->first_part == part && parts[j].scanned->run.rank == own->run.rank;)
            if (is_same_recording(own, parts[j].scanned))
                part->first_part = parts[j].first_part;
        part->first_part->end_unix_ns = MAX(part->first_part->end_unix_ns, end_ns);
    }
    return parts;
}

static uint64_t excess(uint64_t value, uint64_t over)
{
    return value - MIN(value, over);
}

static bool runs_same_program(const char *command, const char *other)
{
    const size_t length = strcspn(command, " ");
    return length == strcspn(other, " ") && strncmp(command, other, length) == 0;
}

/* How badly a recording fits a job, in nanoseconds. */
static uint64_t distance(const struct job_part *part, const struct hotline_job *job)
{
    const struct hotline_run_record *run = &part->scanned->run;
    if (!job->first_rank || job->last_rank == run->rank || job->name != run->job)
        return NO_MATCH;
    const bool is_named = *job->name;
    const uint64_t slack_ns = is_named || run->host != job->host ? SKEW_NS : 0;
    const uint64_t early_ns = excess(job->start_unix_ns, part->end_unix_ns);
    const uint64_t late_ns = excess(run->start_unix_ns, job->end_unix_ns);
    const bool is_alike = is_named || runs_same_program(run->command, job->command);
    if (early_ns > slack_ns || late_ns > (is_alike ? LATEST_START_NS : slack_ns))
        return NO_MATCH;
    /* A rank is more likely to be late than to be over before the lower ones begin. */
    return (early_ns ? LATEST_START_NS : 0) + (run->command == job->command ? 0 : SKEW_NS) +
           excess(run->start_unix_ns, job->start_unix_ns) +
           excess(job->start_unix_ns, run->start_unix_ns);
}

static struct hotline_job *nearest_job(const struct job_part *part, const GPtrArray *jobs)
{
    struct hotline_job *nearest = NULL;
    uint64_t least = NO_MATCH;
    for (guint i = 0; part->scanned->run.rank && i < jobs->len; i++) {
        const uint64_t found = distance(part, jobs->pdata[i]);
        if (found < least) {
            least = found;
            nearest = jobs->pdata[i];
        }
    }
    return nearest;
}

static void add_recording(struct job_part *part, GPtrArray *jobs)
{
    const struct hotline_run_record *run = &part->scanned->run;
    struct hotline_job *job = nearest_job(part, jobs);
    if (!job) {
        job = g_new(struct hotline_job, 1);
        *job = (struct hotline_job){.paths = g_ptr_array_new(),
                                    .name = run->job,
                                    .command = run->command,
                                    .host = run->host,
                                    .start_unix_ns = run->start_unix_ns};
        g_ptr_array_add(jobs, job);
    }
    job->first_rank = job->first_rank ? job->first_rank : run->rank;
    job->last_rank = run->rank;
    job->start_unix_ns = MIN(job->start_unix_ns, run->start_unix_ns);
    job->end_unix_ns = MAX(job->end_unix_ns, part->end_unix_ns);
    part->job = job;
}

/* Counts only what the paths hold, and gives a merged file to the latest of its jobs. */
static void hand_out_files(const struct job_part *parts, size_t count, const GPtrArray *paths)
{
    struct hotline_job **owners = g_new0(struct hotline_job *, paths->len);
    for (size_t i = 0; i < count; i++) {
        const struct hotline_part *part = parts[i].scanned;
        struct hotline_job *job = parts[i].first_part->job;
        if (part->file >= paths->len)
            continue;
        if (!job->rank_count) {
            job->first_rank = part->run.rank;
            job->is_merged = part->is_merged;
        }
        job->rank_count += !job->rank_count || job->last_rank != part->run.rank;
        job->last_rank = part->run.rank;
        if (!owners[part->file] || owners[part->file]->start_unix_ns < job->start_unix_ns)
            owners[part->file] = job;
    }
    for (guint i = 0; i < paths->len; i++)
        if (owners[i])
            g_ptr_array_add(owners[i]->paths, paths->pdata[i]);
    g_free(owners);
}

static int by_start(const void *left, const void *right)
{
    return HOTLINE_COMPARE((*(struct hotline_job *const *)left)->start_unix_ns,
                           (*(struct hotline_job *const *)right)->start_unix_ns);
}

GPtrArray *hotline_jobs_find(const GPtrArray *paths)
{
    g_autoptr(GPtrArray) scanned = scan_files(paths);
    g_autofree struct job_part *parts = join_recordings(scanned);
    GPtrArray *jobs = g_ptr_array_new_with_free_func(free_job);
    for (guint i = 0; i < scanned->len; i++)
        if (parts[i].first_part == &parts[i])
            add_recording(&parts[i], jobs);
    hand_out_files(parts, scanned->len, paths);
    for (guint i = jobs->len; i--;)
        if (!((const struct hotline_job *)jobs->pdata[i])->rank_count)
            g_ptr_array_remove_index(jobs, i);
    g_ptr_array_sort(jobs, by_start);
    return jobs;
}

/* Of the ranks so far. */
struct job_launch {
    GHashTable *ranks;
    const char *name;
    uint64_t start_unix_ns;
};

static bool fits_launch(struct job_launch *launch, const char *path,
                        const struct hotline_run_record *run)
{
    if (!run->rank)
        return strcmp(run->source, HOTLINE_MERGED_SOURCE) != 0;
    if (!launch->name) {
        launch->name = hotline_intern(run->job);
        launch->start_unix_ns = run->start_unix_ns;
    }
    g_autofree char *old = g_strconcat(path, ".old", NULL);
    return *run->job && strcmp(run->job, launch->name) == 0 &&
           g_hash_table_add(launch->ranks, GUINT_TO_POINTER(run->rank)) &&
           excess(run->start_unix_ns, launch->start_unix_ns) <= SKEW_NS &&
           excess(launch->start_unix_ns, run->start_unix_ns) <= SKEW_NS &&
           !g_file_test(old, G_FILE_TEST_EXISTS);
}

bool hotline_jobs_may_differ(const GPtrArray *paths)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    struct job_launch launch = {.ranks = ranks};
    bool fits = true;
    for (guint i = 0; fits && paths->len > 1 && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        struct hotline_reader *reader =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? hotline_reader_create(path, NULL) : NULL;
        struct hotline_record first;
        if (reader && hotline_reader_next(reader, &first, NULL) == HOTLINE_READ_RECORD &&
            first.type == HOTLINE_RECORD_RUN)
            fits = fits_launch(&launch, path, &first.run);
        hotline_reader_destroy(reader);
    }
    return !fits;
}
