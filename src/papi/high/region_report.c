#include "papi/high/region_report.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/rank.h"
#include "papi/high/region_json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static uint64_t loaded_ns;

__attribute__((constructor)) static void note_load_time(void)
{
    loaded_ns = hotline_clock_ns(CLOCK_REALTIME);
}

static void complain(const char *path)
{
    fprintf(stderr, "hotline: cannot write the report of PAPI regions to %s: %m\n", path);
}

/* A directory that changed since this process began is its own run's, made by another rank. The
 * new name depends on the old directory alone, so of several ranks only one can move it. */
static void move_earlier_run_aside(const char *directory)
{
    struct stat status;
    if (stat(directory, &status) != 0 || !S_ISDIR(status.st_mode) ||
        hotline_timespec_ns(status.st_mtim) >= loaded_ns)
        return;
    struct tm changed = {0};
    char date[32], aside[PATH_MAX + 64];
    localtime_r(&status.st_mtime, &changed);
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", &changed);
    snprintf(aside, sizeof aside, "%s-%s.%09ld", directory, date, status.st_mtim.tv_nsec);
    rename(directory, aside);
}

/* File times come from a clock that lags by up to a tick. Once it has caught up, no change of
 * ours can look older than a rank that has already begun. */
static void await_file_clock(void)
{
    const uint64_t now_ns = hotline_now_ns();
    const struct timespec pause = hotline_ns_timespec(HOTLINE_NS_PER_MS);
    while (hotline_clock_ns(CLOCK_MONOTONIC_COARSE) < now_ns)
        nanosleep(&pause, NULL);
}

/* Like mkdir -p. */
static bool make_directories(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
    return mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;
}

char *papi_region_report_prepare(void)
{
    const char *parent = getenv("PAPI_OUTPUT_DIRECTORY");
    char *path;
    if (asprintf(&path, "%s/papi_hl_output", parent && *parent ? parent : ".") < 0)
        return NULL;
    await_file_clock();
    move_earlier_run_aside(path);
    char *absolute = make_directories(path) ? realpath(path, NULL) : NULL;
    if (!absolute)
        complain(path);
    free(path);
    return absolute;
}

/* The MPI rank, or else the process ID. */
static long rank(void)
{
    const uint32_t rank_plus_one = hotline_launcher_rank();
    return rank_plus_one ? (long)rank_plus_one - 1 : getpid();
}

/* A rank's children share its number, so later files get a suffix. */
static FILE *create_file(const char *directory, char *path, size_t size)
{
    snprintf(path, size, "%s/rank_%06ld.json", directory, rank());
    const int flags = O_WRONLY | O_CREAT | O_EXCL;
    int fd;
    for (int copy = 1;
         (fd = hotline_open_at(AT_FDCWD, path, flags, DEFFILEMODE)) < 0 && errno == EEXIST; copy++)
        snprintf(path, size, "%s/rank_%06ld.%d.json", directory, rank(), copy);
    return hotline_fd_stream(fd, "w");
}

static void warn_of_open_regions(struct papi_region_log *logs)
{
    size_t count = 0;
    for (struct papi_region_log *log = logs; log; log = log->next) {
        pthread_mutex_lock(&log->lock);
        for (size_t i = 0; i < log->regions.count; i++)
            count += !log->regions.items[i].ended;
        pthread_mutex_unlock(&log->lock);
    }
    if (count > 0)
        fprintf(stderr, "hotline: PAPI regions that never ended are left out of the report: %zu\n",
                count);
}

void papi_region_report(const char *directory, const struct papi_region_events *chosen,
                        struct papi_region_log *logs)
{
    warn_of_open_regions(logs);
    if (papi_region_switch("PAPI_REPORT"))
        papi_region_json(stdout, chosen, logs);

    char path[PATH_MAX + 64];
    mkdir(directory, ACCESSPERMS); /* another run may have moved it */
    FILE *file = create_file(directory, path, sizeof path);
    if (!file) {
        complain(path);
        return;
    }
    papi_region_json(file, chosen, logs);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        complain(path);
    else if (papi_region_switch("PAPI_HL_VERBOSE"))
        fprintf(stderr, "hotline: wrote the report of PAPI regions to %s\n", path);
}
