/* How code that runs inside a user's program makes a descriptor.
 *
 * The kernel hands out the lowest free number. If the program has closed a standard stream, that is
 * the stream's: what it prints would land in our file, and what it opens to replace the stream
 * would get another number. So every new descriptor moves above them at once. All close on exec. */
#ifndef HOTLINE_BASE_DESCRIPTOR_H
#define HOTLINE_BASE_DESCRIPTOR_H

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These three are safe in a signal handler, and no cancellation points. */
static inline int hotline_fd_copy(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static inline void hotline_fd_discard(int fd)
{
    const int cause = errno;
    syscall(SYS_close, fd);
    errno = cause;
}

/* Takes the result of a call that makes a descriptor, and gives the one to use, or -1 and errno. */
static inline int hotline_fd_lift(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    const int lifted = hotline_fd_copy(fd);
    hotline_fd_discard(fd);
    return lifted;
}

/* For calls into other libraries, which do not lift theirs: fills the closed streams' numbers with
 * descriptors that can be neither read nor written. Returns a bit for each. */
static inline unsigned hotline_streams_reserve(void)
{
    unsigned reserved = 0;
    int fd;
    while ((fd = openat(AT_FDCWD, "/", O_PATH | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
        reserved |= 1U << fd;
    if (fd >= 0)
        hotline_fd_discard(fd);
    return reserved;
}

/* Another thread may have put a stream there meanwhile. */
static inline void hotline_streams_release(unsigned reserved)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (reserved >> fd & 1 && fcntl(fd, F_GETFL) == O_PATH)
            hotline_fd_discard(fd);
}

static inline int hotline_open_at(int folder, const char *path, int flags, mode_t mode)
{
    return hotline_fd_lift(openat(folder, path, flags | O_CLOEXEC, mode));
}

/* For a file that exists. */
static inline int hotline_open(const char *path, int flags)
{
    return hotline_open_at(AT_FDCWD, path, flags, 0);
}

/* Takes the descriptor, which may be -1. */
static inline FILE *hotline_fd_stream(int fd, const char *mode)
{
    FILE *file = fd < 0 ? NULL : fdopen(fd, mode);
    if (!file && fd >= 0)
        hotline_fd_discard(fd);
    return file;
}

static inline FILE *hotline_open_to_read(const char *path)
{
    return hotline_fd_stream(hotline_open(path, O_RDONLY), "r");
}

static inline DIR *hotline_open_folder(const char *path)
{
    const int fd = hotline_open(path, O_RDONLY | O_DIRECTORY | O_NONBLOCK);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder && fd >= 0)
        hotline_fd_discard(fd);
    return folder;
}

#endif
