#include "record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OLD_SUFFIX ".old"

static bool check_replaceable(const char *path, struct hotline_error *error)
{
    char old[PATH_MAX + sizeof OLD_SUFFIX];
    struct stat status;
    snprintf(old, sizeof old, "%s" OLD_SUFFIX, path);
    if (access(path, W_OK))
        return hotline_fail_errno(error, "cannot write %s", path);
    if (lstat(old, &status) == 0 && S_ISDIR(status.st_mode))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "cannot keep the existing profile: %s is a folder", old);
    return true;
}

bool hotline_output_init(struct hotline_output *output, const char *path,
                         struct hotline_error *error)
{
    *output = (struct hotline_output){.fd = -1};
    if (!path[0])
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "the name of the output file is empty");
    if (snprintf(output->path, sizeof output->path, "%s", path) >= (int)sizeof output->path)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "the name of the output file is too long");
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    } else {
        /* A link stays a link, and the file behind it is replaced. */
        if (exists && !realpath(path, output->path))
            return hotline_fail_errno(error, "cannot write %s", path);
        if (exists && !check_replaceable(output->path, error))
            return false;
        snprintf(output->temporary, sizeof output->temporary, "%s.XXXXXX", output->path);
        output->fd = mkostemp(output->temporary, O_CLOEXEC);
    }
    return output->fd >= 0 || hotline_fail_errno(error, "cannot write %s", path);
}

bool hotline_output_commit(struct hotline_output *output, struct hotline_error *error)
{
    if (!output->temporary[0])
        return true;
    char old[PATH_MAX + sizeof OLD_SUFFIX];
    snprintf(old, sizeof old, "%s" OLD_SUFFIX, output->path);
    output->kept_old = rename(output->path, old) == 0;
    if ((!output->kept_old && errno != ENOENT) || rename(output->temporary, output->path))
        return hotline_fail_errno(error, "cannot replace %s", output->path);
    output->temporary[0] = '\0';
    return true;
}

bool hotline_output_fini(struct hotline_output *output, struct hotline_error *error)
{
    if (output->fd < 0)
        return true;
    if (output->temporary[0])
        unlink(output->temporary);
    const int fd = output->fd;
    output->fd = -1;
    return close(fd) == 0 || hotline_fail_errno(error, "cannot write %s", output->path);
}
