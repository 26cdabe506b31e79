/* A recording takes its name when its program has started, and is written to long after that. If a
 * second one then moved it to NAME.old, a third would delete it. So a file is locked for as long as
 * it is open, and only the holder of a file's lock may take its name away. A recording also leaves
 * alone any file that came or was in use since it began. */
#include "base/output.h"

#include "base/array.h"
#include "base/descriptor.h"
#include "base/file_kind.h"
#include "base/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MOST_LINKS 40 /* as in the kernel */
#define OWNER_ONLY (S_IRUSR | S_IWUSR)

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

static bool is_open_as(const struct stat *file, int fd)
{
    struct stat open_file;
    return fstat(fd, &open_file) == 0 && is_same_file(file, &open_file);
}

static bool is_in_procfs(const char *path)
{
    char folder[PATH_MAX];
    struct statfs system;
    return statfs(hotline_folder_of(path, folder), &system) == 0 &&
           system.f_type == PROC_SUPER_MAGIC;
}

/* Unlike realpath, follows a link to nothing, and stops at the link for a descriptor. */
static bool follow_links(const char *path, char end[PATH_MAX])
{
    int length = snprintf(end, PATH_MAX, "%s", path);
    for (int links = 0; length < PATH_MAX && links <= MOST_LINKS; links++) {
        char target[PATH_MAX] = "";
        if (readlink(end, target, sizeof target - 1) < 0 || is_in_procfs(end))
            return true;
        const char *slash = strrchr(end, '/');
        const int kept = slash && target[0] != '/' ? (int)(slash + 1 - end) : 0;
        length = kept + snprintf(end + kept, (size_t)(PATH_MAX - kept), "%s", target);
    }
    errno = length < PATH_MAX ? ELOOP : ENAMETOOLONG;
    return false;
}

/* The inherited descriptor that writes to the path, or -1. Opening the path again would not share
 * its position, and cannot be done for a socket. */
static int find_descriptor(const char *path)
{
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    char end[PATH_MAX];
    struct stat file;
    if (stat(path, &file) || !follow_links(path, end))
        return -1;
    const int named = is_in_procfs(end) ? (int)strtol(basename(end), NULL, 10) : -1;
    const int candidates[] = {named, STDOUT_FILENO, STDERR_FILENO};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(candidates); i++) {
        const int fd = candidates[i];
        if (is_open_as(&file, fd) && fcntl(fd, F_GETFD) == 0 &&
            (fd == named || (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY))
            return fd;
    }
    return -1;
}

bool hotline_output_is_stream(const char *path)
{
    char end[PATH_MAX];
    struct stat file;
    return find_descriptor(path) >= 0 || (stat(path, &file) == 0 && !S_ISREG(file.st_mode)) ||
           (follow_links(path, end) && is_in_procfs(end));
}

bool hotline_output_is_stdout(const char *path)
{
    struct stat file;
    return fstat(find_descriptor(path), &file) == 0 && is_open_as(&file, STDOUT_FILENO) &&
           (!S_ISCHR(file.st_mode) || isatty(STDOUT_FILENO));
}

static bool refuse(const char *path, const char *what, struct hotline_error *error)
{
    return hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "%s is %s, and is not overwritten; give the output another name", path,
                        what);
}

static bool is_profile(enum hotline_output_kind kind)
{
    return kind == HOTLINE_OUTPUT_RECORDING || kind == HOTLINE_OUTPUT_REMAKE;
}

static bool open_stream(struct hotline_output *output, const char *path,
                        struct hotline_error *error)
{
    if (S_ISBLK(output->earlier.st_mode))
        return refuse(path, "a disk", error);
    const int fd = find_descriptor(path);
    output->fd = fd >= 0 ? hotline_fd_copy(fd) : hotline_open(path, O_WRONLY | O_APPEND | O_NOCTTY);
    if (output->fd < 0)
        return hotline_fail_errno(error, "cannot write %s", path);
    if ((fcntl(output->fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return refuse(path, "an input", error);
    return !is_profile(output->kind) || !isatty(output->fd) ||
           hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "a profile is not text; name a file or a pipe, and not a terminal");
}

static bool check_content(const struct hotline_output *output, struct hotline_error *error)
{
    switch (hotline_file_kind_of(output->path)) {
    case HOTLINE_FILE_UNREADABLE:
        return hotline_fail_errno(error, "cannot write %s", output->path);
    case HOTLINE_FILE_BINARY:
        return refuse(output->path, "a binary", error);
    case HOTLINE_FILE_SOURCE:
        return refuse(output->path, "a source file", error);
    case HOTLINE_FILE_PROFILE:
        return is_profile(output->kind) || refuse(output->path, "a profile", error);
    default:
        return true;
    }
}

static bool is_input(const struct stat *file, const char *const *inputs)
{
    struct stat input;
    for (; inputs && *inputs; inputs++) {
        const char *value = strchr(*inputs, '='); /* as in --input=FILE */
        if ((stat(*inputs, &input) == 0 && is_same_file(file, &input)) ||
            (value && stat(value + 1, &input) == 0 && is_same_file(file, &input)))
            return true;
    }
    return is_open_as(file, STDIN_FILENO);
}

/* Returns the descriptor that holds the lock, or -1 if a recording has it or the file is gone. */
static int lock_file(const char *path)
{
    const int fd = hotline_open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return fd;
    close(fd);
    return -1;
}

/* Closing is not enough while a child that another thread has just forked has a copy. */
static int close_locked(int fd)
{
    flock(fd, LOCK_UN);
    return close(fd);
}

static bool check_earlier(struct hotline_output *output, const char *const *inputs,
                          struct hotline_error *error)
{
    const char *path = output->path;
    if (!check_content(output, error))
        return false;
    /* A wildcard in a recorded command also matches the last profile, which will be kept. */
    const bool is_kept = output->kind == HOTLINE_OUTPUT_RECORDING;
    if (is_input(&output->earlier, inputs) &&
        !(is_kept && hotline_file_kind_of(path) == HOTLINE_FILE_PROFILE))
        return refuse(path, "an input", error);
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) && errno != ENOENT)
        return hotline_fail_errno(error, "cannot write %s", path);
    const int lock = lock_file(path);
    output->is_contested = lock < 0;
    if (lock >= 0)
        close_locked(lock);
    return true;
}

/* Takes from `mode` what would let anyone read a file of this group who cannot read `other`. */
static mode_t as_private_as(const struct stat *other, gid_t group, mode_t mode)
{
    const bool is_public = (other->st_mode & S_IROTH) && (other->st_mode & S_IRGRP);
    return mode & (other->st_gid == group || is_public ? other->st_mode | OWNER_ONLY : OWNER_ONLY);
}

static mode_t choose_mode(const struct hotline_output *output, const char *const *inputs)
{
    if (is_profile(output->kind))
        return OWNER_ONLY;
    char folder[PATH_MAX];
    struct stat other;
    const gid_t group =
        stat(hotline_folder_of(output->path, folder), &other) == 0 && other.st_mode & S_ISGID
            ? other.st_gid
            : getegid();
    mode_t mode = DEFFILEMODE;
    if (output->earlier.st_mode)
        mode = as_private_as(&output->earlier, group, mode);
    for (; output->kind == HOTLINE_OUTPUT_VIEW && inputs && *inputs; inputs++)
        mode = stat(*inputs, &other) ? OWNER_ONLY : as_private_as(&other, group, mode);
    return mode;
}

bool hotline_output_init(struct hotline_output *output, const char *path,
                         enum hotline_output_kind kind, const char *const *inputs,
                         struct hotline_error *error)
{
    *output = (struct hotline_output){.fd = -1, .kind = kind};
    if (!path[0])
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "the name of the output file is empty");
    /* The kernel goes first, because it knows which links are not safe to follow. */
    if ((stat(path, &output->earlier) && errno != ENOENT) || !follow_links(path, output->path))
        return hotline_fail_errno(error, "cannot write %s", path);
    output->is_stream = hotline_output_is_stream(path);
    if (output->is_stream)
        return open_stream(output, path, error);
    if (output->earlier.st_mode && !check_earlier(output, inputs, error))
        return false;
    output->fd =
        hotline_new_file_open(output->path, choose_mode(output, inputs), output->temporary);
    if (output->fd < 0)
        return hotline_fail_errno(error, "cannot write %s", path);
    flock(output->fd, LOCK_EX | LOCK_NB);
    return true;
}

/* NAME.old, unless something other than a profile has that name. */
static bool choose_old_path(const char *path, char old[PATH_MAX])
{
    int length = snprintf(old, PATH_MAX, "%s.old", path);
    for (unsigned number = 2; length < PATH_MAX; number++) {
        struct stat file;
        if (lstat(old, &file) ||
            (S_ISREG(file.st_mode) &&
             (!file.st_size || hotline_file_kind_of(old) == HOTLINE_FILE_PROFILE)))
            return true;
        length = snprintf(old, PATH_MAX, "%s.%u.old", path, number);
    }
    errno = ENAMETOOLONG;
    return false;
}

/* The earlier file gets its second name first, so that the path never names nothing. */
static bool keep_and_replace(struct hotline_output *output)
{
    char old[PATH_MAX];
    if (!choose_old_path(output->path, old) || (unlink(old) && errno != ENOENT))
        return false;
    const bool is_linked = link(output->path, old) == 0;
    if (!is_linked && rename(output->path, old))
        return false;
    if (hotline_new_file_replace(output->fd, output->temporary, output->path)) {
        memcpy(output->old_path, old, sizeof old);
        return true;
    }
    const int cause = errno;
    rename(old, output->path);
    errno = cause;
    return false;
}

static bool is_unchanged(const struct hotline_output *output)
{
    struct stat now;
    return lstat(output->path, &now) == 0 && is_same_file(&now, &output->earlier) &&
           memcmp(&now.st_mtim, &output->earlier.st_mtim, sizeof now.st_mtim) == 0;
}

/* Sets `is_contested` if that is why it fails. */
static bool take_name(struct hotline_output *output)
{
    if (!is_profile(output->kind))
        return hotline_new_file_replace(output->fd, output->temporary, output->path);
    if (hotline_new_file_link(output->fd, output->temporary, output->path)) {
        output->is_contested = false;
        return true;
    }
    if (errno != EEXIST)
        return false;
    const int lock = lock_file(output->path);
    output->is_contested |= lock < 0 || !is_unchanged(output);
    const bool taken =
        !output->is_contested &&
        (output->kind == HOTLINE_OUTPUT_RECORDING
             ? keep_and_replace(output)
             : hotline_new_file_replace(output->fd, output->temporary, output->path));
    if (lock >= 0)
        close_locked(lock);
    return taken;
}

bool hotline_output_commit(struct hotline_output *output, struct hotline_error *error)
{
    if (output->is_stream)
        return true;
    /* A counted command has had time to make a file of that name. */
    if (!is_profile(output->kind) && !check_content(output, error))
        return false;
    output->is_named = take_name(output);
    if (output->is_named)
        return true;
    return output->is_contested ? hotline_fail(error, HOTLINE_ERROR_STATE,
                                               "another recording is using %s; give the output "
                                               "another name",
                                               output->path)
                                : hotline_fail_errno(error, "cannot write %s", output->path);
}

bool hotline_output_commit_or_number(struct hotline_output *output, struct hotline_error *error)
{
    if (output->is_stream)
        return true;
    output->is_named = take_name(output);
    const char *path = output->path, *name = basename(path), *dot = strrchr(name, '.');
    const int stem = (int)(dot && dot != name ? (size_t)(dot - path) : strlen(path));
    char numbered[PATH_MAX];
    for (unsigned number = 2; output->is_contested && !output->is_named; number++) {
        errno = ENAMETOOLONG;
        output->is_named =
            snprintf(numbered, PATH_MAX, "%.*s.%u%s", stem, path, number, path + stem) < PATH_MAX &&
            hotline_new_file_link(output->fd, output->temporary, numbered);
        if (output->is_named)
            memcpy(output->path, numbered, sizeof numbered);
        else if (errno != EEXIST)
            break;
    }
    return output->is_named || hotline_fail_errno(error, "cannot write %s", path);
}

/* A recorded command can delete the profile, as `git clean` does. */
static bool restore_if_deleted(const struct hotline_output *output, struct hotline_error *error)
{
    struct stat file;
    return !output->is_named || output->kind != HOTLINE_OUTPUT_RECORDING ||
           fstat(output->fd, &file) || file.st_nlink ||
           hotline_new_file_copy(output->fd, output->path, false) ||
           hotline_fail_errno(error, "%s was deleted meanwhile, and cannot be restored",
                              output->path);
}

bool hotline_output_fini(struct hotline_output *output, struct hotline_error *error)
{
    if (output->fd < 0)
        return true;
    const bool exists = restore_if_deleted(output, error);
    hotline_new_file_discard(output->temporary);
    const int fd = output->fd;
    output->fd = -1;
    const bool is_closed = (output->is_stream ? close(fd) : close_locked(fd)) == 0;
    return (is_closed || hotline_fail_errno(error, "cannot write %s", output->path)) && exists;
}
