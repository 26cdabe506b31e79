#include "record/series.h"

#include "base/clock.h"
#include "format/live.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool hotline_series_rotates(const struct hotline_file_series *series)
{
    return series->rotation.interval_ns || series->rotation.size_bytes;
}

static bool make_unnamed(struct hotline_file_series *series, struct hotline_error *error)
{
    if (series->unnamed_fd > 0)
        close(series->unnamed_fd);
    series->unnamed_fd = memfd_create("profile", MFD_CLOEXEC);
    snprintf(series->path, sizeof series->path, "/proc/self/fd/%d", series->unnamed_fd);
    return series->unnamed_fd >= 0 || hotline_fail_errno(error, "cannot make a file in memory");
}

bool hotline_series_init(struct hotline_file_series *series, const char *name, pid_t pid,
                         struct hotline_error *error)
{
    series->file_count = 1;
    if (series->viewer_fd)
        return make_unnamed(series, error);
    return hotline_naming_init(&series->naming, name, pid, hotline_series_rotates(series), error) &&
           hotline_naming_expand(&series->naming, series->path, error);
}

void hotline_series_fini(struct hotline_file_series *series)
{
    for (size_t i = 0; i < series->finished.count; i++)
        free(series->finished.items[i]);
    free((void *)series->finished.items);
    if (series->unnamed_fd > 0)
        close(series->unnamed_fd);
}

bool hotline_series_commit(struct hotline_file_series *series, struct hotline_draft *draft,
                           struct hotline_error *error)
{
    if (!hotline_output_commit_or_number(&draft->output, error))
        return false;
    if (draft->output.is_contested)
        memcpy(series->path, draft->output.path, sizeof series->path);
    return true;
}

static uint64_t written_bytes(const struct hotline_draft *draft)
{
    const off_t position = lseek(draft->output.fd, 0, SEEK_CUR);
    return position > 0 ? (uint64_t)position : 0;
}

void hotline_series_start_clock(struct hotline_file_series *series,
                                const struct hotline_draft *draft, uint64_t now_ns)
{
    series->preamble_bytes = written_bytes(draft);
    series->began_ns = now_ns;
    if (series->rotation.interval_ns)
        series->due_ns = now_ns + series->rotation.interval_ns;
}

bool hotline_series_is_due(const struct hotline_file_series *series,
                           const struct hotline_draft *draft, uint64_t now_ns)
{
    const uint64_t limit_bytes = series->rotation.size_bytes;
    return (series->due_ns && now_ns >= series->due_ns) ||
           (limit_bytes &&
            written_bytes(draft) >= HOTLINE_MAX(limit_bytes, series->preamble_bytes + 1));
}

void hotline_series_retire(struct hotline_file_series *series)
{
    if (series->viewer_fd) {
        const struct hotline_live_part part = {series->file_count, series->began_ns,
                                               hotline_now_ns(), series->unnamed_fd};
        series->began_ns = part.end_ns;
        series->has_lost_viewer = hotline_live_send(series->viewer_fd, part) == HOTLINE_LIVE_CLOSED;
        return;
    }
    char *path = series->rotation.kept_files ? strdup(series->path) : NULL;
    if (path && !HOTLINE_ARRAY_APPEND(&series->finished, path))
        free(path);
    if (series->finished.count <= series->rotation.kept_files)
        return;
    char **paths = series->finished.items;
    unlink(paths[0]);
    free(paths[0]);
    memmove((void *)paths, (void *)(paths + 1), --series->finished.count * sizeof *paths);
}

/* Names tell the time to a millisecond. */
static bool take_next_name(struct hotline_file_series *series, struct hotline_error *error)
{
    if (series->viewer_fd)
        return make_unnamed(series, error);
    char last[PATH_MAX];
    memcpy(last, series->path, sizeof last);
    while (strcmp(last, series->path) == 0)
        if (!hotline_naming_expand(&series->naming, series->path, error))
            return false;
    return true;
}

bool hotline_series_rotate(struct hotline_file_series *series, struct hotline_draft *draft,
                           uint64_t now_ns, struct hotline_error *error)
{
    if (!hotline_collector_end_file(draft->collector, now_ns, error) ||
        !hotline_output_fini(&draft->output, error))
        return false;
    hotline_series_retire(series);
    if (!take_next_name(series, error) || !hotline_draft_continue(draft, series->path, error) ||
        !hotline_series_commit(series, draft, error))
        return false;
    series->file_count++;
    series->preamble_bytes = written_bytes(draft);
    /* Rotations keep to their times, and those that a stall has missed are left out. */
    const uint64_t interval_ns = series->rotation.interval_ns;
    if (interval_ns && now_ns >= series->due_ns)
        series->due_ns += ((now_ns - series->due_ns) / interval_ns + 1) * interval_ns;
    return true;
}
