/* The file that a recording goes to. It is written under a temporary name until the program has
 * started, so that a failed start replaces nothing. */
#ifndef HOTLINE_RECORD_OUTPUT_H
#define HOTLINE_RECORD_OUTPUT_H

#include "base/error.h"

#include <limits.h>

struct hotline_output {
    int fd;
    char path[PATH_MAX];
    char temporary[PATH_MAX + 8]; /* empty once in place, and for a device or a pipe */
    bool kept_old;
};

/* Only its owner can read the new file. */
bool hotline_output_init(struct hotline_output *output, const char *path,
                         struct hotline_error *error);

/* Gives the file its name. What had that name becomes NAME.old. */
bool hotline_output_commit(struct hotline_output *output, struct hotline_error *error);

/* Removes the file if it was never committed. Closing can be the first to report a full disk. */
bool hotline_output_fini(struct hotline_output *output, struct hotline_error *error);

#endif
