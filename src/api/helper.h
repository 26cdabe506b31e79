/* Runs hotline-measure for a library, which so needs none of its dependencies.
 *
 * The program must not notice: it gets no SIGCHLD, its wait() finds no child, no fork handler runs
 * and no memory is copied. Only a child that has not called exec can be hidden like that, so one
 * such stands between the two. It ends at once, and the helper goes to init.
 *
 * A program that is itself init, or a subreaper, would get the helper back. There the one between
 * stays as its "keeper", and holds the program's address space until the helper has ended. */
#ifndef HOTLINE_API_HELPER_H
#define HOTLINE_API_HELPER_H

#include "base/error.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

/* The helper's arguments are the mark, the ID of a segment and the pid of this process. It starts
 * with all signals blocked, in a session of its own, and without preloaded libraries. */
struct hotline_helper {
    const char *mark;
    int segment;
    char *const *environment;
};

/* Returns once it has ended. Its results are in the segment. */
bool hotline_helper_run(const struct hotline_helper *helper, struct hotline_error *error);

/* Returns once it runs. `pid` and `has_keeper` must be in the segment. */
bool hotline_helper_start(const struct hotline_helper *helper, _Atomic pid_t *pid,
                          _Atomic bool *has_keeper, struct hotline_error *error);

bool hotline_helper_has_ended(pid_t pid);

/* One of the libraries that Hotline loads on demand. Falls back on the configured folder. */
const char *hotline_locate_module(const char *name, char path[PATH_MAX]);

/* Loads one for good, out of the program's sight, and returns its export. */
const void *hotline_load_module(const char *path, const char *symbol, struct hotline_error *error);

#endif
