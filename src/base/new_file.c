#include "base/new_file.h"

#include "base/clock.h"
#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_DESCRIPTORS "/proc/thread-self/fd"

const char *hotline_folder_of(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    snprintf(folder, PATH_MAX, "%.*s", slash && slash != path ? (int)(slash - path) : 1,
             slash ? path : ".");
    return folder;
}

static bool choose_hidden_name(const char *path, char name[PATH_MAX])
{
    char folder[PATH_MAX];
    errno = ENAMETOOLONG;
    return snprintf(name, PATH_MAX, "%s/.hotline-%d-%" PRIx64, hotline_folder_of(path, folder),
                    gettid(), hotline_clock_ns(CLOCK_REALTIME)) < PATH_MAX;
}

int hotline_new_file_open(const char *path, mode_t mode, char temporary[PATH_MAX])
{
    char folder[PATH_MAX];
    temporary[0] = '\0';
    /* Without privileges, a file with no name can be linked only through /proc. */
    int fd =
        access(OWN_DESCRIPTORS, F_OK)
            ? -1
            : hotline_open_at(AT_FDCWD, hotline_folder_of(path, folder), O_TMPFILE | O_RDWR, mode);
    if (fd < 0 && choose_hidden_name(path, temporary))
        fd = hotline_open_at(AT_FDCWD, temporary, O_CREAT | O_EXCL | O_RDWR, mode);
    if (fd < 0)
        temporary[0] = '\0';
    return fd;
}

static bool rename_hidden(char temporary[PATH_MAX], const char *path)
{
    if (rename(temporary, path))
        return false;
    temporary[0] = '\0';
    return true;
}

bool hotline_new_file_link(int fd, char temporary[PATH_MAX], const char *path)
{
    char unnamed[sizeof OWN_DESCRIPTORS "/-2147483648"];
    snprintf(unnamed, sizeof unnamed, OWN_DESCRIPTORS "/%d", fd);
    if (linkat(AT_FDCWD, temporary[0] ? temporary : unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW))
        /* The name is free, but this file system may have no hard links. */
        return errno != EEXIST && temporary[0] && rename_hidden(temporary, path);
    hotline_new_file_discard(temporary);
    return true;
}

bool hotline_new_file_replace(int fd, char temporary[PATH_MAX], const char *path)
{
    if (temporary[0])
        return rename_hidden(temporary, path);
    if (hotline_new_file_link(fd, temporary, path))
        return true;
    char hidden[PATH_MAX];
    if (errno != EEXIST || !choose_hidden_name(path, hidden))
        return false;
    /* A link cannot replace, so the file needs a second name for a moment. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool linked = hotline_new_file_link(fd, temporary, hidden);
    const bool replaced = linked && rename_hidden(hidden, path);
    if (linked)
        hotline_new_file_discard(hidden);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return replaced;
}

bool hotline_new_file_copy(int from_fd, const char *path, bool replaces)
{
    char temporary[PATH_MAX];
    struct stat from;
    const int fd =
        fstat(from_fd, &from) ? -1 : hotline_new_file_open(path, S_IRUSR | S_IWUSR, temporary);
    if (fd < 0)
        return false;
    off_t copied = 0;
    while (copied < from.st_size &&
           sendfile(fd, from_fd, &copied, (size_t)(from.st_size - copied)) > 0)
        ;
    /* NFS reports a failed write at any close. */
    const bool named =
        copied == from.st_size && close(hotline_fd_copy(fd)) == 0 &&
        (replaces ? hotline_new_file_replace : hotline_new_file_link)(fd, temporary, path);
    hotline_new_file_discard(temporary);
    close(fd);
    return named;
}

void hotline_new_file_discard(char temporary[PATH_MAX])
{
    const int cause = errno;
    if (temporary[0])
        unlink(temporary);
    temporary[0] = '\0';
    errno = cause;
}
