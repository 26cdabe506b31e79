/* The files of one recording: a single one, or a new one whenever the last is old or large enough.
 */
#ifndef HOTLINE_RECORD_SERIES_H
#define HOTLINE_RECORD_SERIES_H

#include "base/array.h"
#include "record/draft.h"
#include "record/naming.h"

/* Each is 0 for no limit. */
struct hotline_rotation_limits {
    uint64_t interval_ns;
    uint64_t size_bytes;
    uint64_t kept_files;
};

/* Zero it, and set the rotation and the viewer. */
struct hotline_file_series {
    struct hotline_rotation_limits rotation;
    int viewer_fd;     /* unless 0, the files have no names and go there: see format/live.h */
    int unnamed_fd;    /* the latest of those, or 0 */
    uint64_t began_ns; /* when that file did */
    bool has_lost_viewer;
    struct hotline_naming naming;
    char path[PATH_MAX]; /* of the latest file */
    uint64_t file_count;
    uint64_t due_ns;                /* 0 unless the clock is running */
    uint64_t preamble_bytes;        /* a file with no more than this is never too large */
    HOTLINE_ARRAY(char *) finished; /* those that may have to go, oldest first */
};

bool hotline_series_rotates(const struct hotline_file_series *series);

/* Settles the names, the first of which is then in `path`. */
bool hotline_series_init(struct hotline_file_series *series, const char *name, pid_t pid,
                         struct hotline_error *error);
void hotline_series_fini(struct hotline_file_series *series);

/* Gives the draft's file its name. If another recording is using that, `path` changes. */
bool hotline_series_commit(struct hotline_file_series *series, struct hotline_draft *draft,
                           struct hotline_error *error);

/* When sampling begins. */
void hotline_series_start_clock(struct hotline_file_series *series,
                                const struct hotline_draft *draft, uint64_t now_ns);

bool hotline_series_is_due(const struct hotline_file_series *series,
                           const struct hotline_draft *draft, uint64_t now_ns);

/* Completes the draft's file with what the collector has processed, which is all up to `now_ns`,
 * and moves it on to the next. */
bool hotline_series_rotate(struct hotline_file_series *series, struct hotline_draft *draft,
                           uint64_t now_ns, struct hotline_error *error);

/* Once the draft's file is complete: sends it to the viewer, or removes those that are too many. */
void hotline_series_retire(struct hotline_file_series *series);

#endif
