#include "source/wall/thread_files.h"

#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define OPENINGS_BEFORE_KEEPING 2
/* Left for the profile and the binaries. */
#define SPARE_DESCRIPTORS 256
/* Each open file holds a page of the kernel's memory. */
#define HIGHEST_KEPT_DESCRIPTOR 16384

void hotline_thread_files_fini(struct hotline_thread_files *files)
{
    for (size_t i = 0; i < HOTLINE_THREAD_FILES; i++)
        if (files->fds[i])
            close(files->fds[i]);
}

static bool may_keep(int fd)
{
    struct rlimit limit;
    return fd > 0 && fd <= HIGHEST_KEPT_DESCRIPTOR && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           (rlim_t)fd + SPARE_DESCRIPTORS < limit.rlim_cur;
}

static bool read_text(struct hotline_thread_files *files, enum hotline_thread_file which,
                      char *text, size_t room_bytes)
{
    static const char *const names[] = {"stat", "schedstat", "syscall"};
    int fd = files->fds[which];
    if (!fd) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%u/task/%u/%s", files->pid, files->tid, names[which]);
        if ((fd = hotline_open(path, O_RDONLY)) < 0)
            return false;
        if (++files->openings[which] >= OPENINGS_BEFORE_KEEPING && may_keep(fd))
            files->fds[which] = fd;
    }
    const ssize_t size = pread(fd, text, room_bytes - 1, 0);
    const int cause = size < 0 ? errno : ENODATA;
    if (!files->fds[which])
        close(fd);
    text[HOTLINE_MAX(size, 0)] = '\0';
    errno = cause;
    return size > 0;
}

bool hotline_thread_files_stat(struct hotline_thread_files *files, struct hotline_task_stat *stat)
{
    char line[HOTLINE_STAT_LINE_BYTES];
    return read_text(files, HOTLINE_THREAD_STAT, line, sizeof line) &&
           hotline_parse_task_stat(line, stat);
}

bool hotline_thread_files_scheduling(struct hotline_thread_files *files,
                                     struct hotline_scheduling *scheduling)
{
    char line[80], *at = line;
    if (!read_text(files, HOTLINE_THREAD_SCHEDSTAT, line, sizeof line))
        return false;
    scheduling->running_ns = strtoull(at, &at, 10);
    scheduling->runnable_ns = strtoull(at, &at, 10);
    scheduling->turns = strtoull(at, &at, 10);
    return true;
}

/* The line is "running", or "-1 SP IP", or the number, six arguments, SP and IP. */
bool hotline_thread_files_call(struct hotline_thread_files *files,
                               struct hotline_blocked_call *call)
{
    char line[256], *at;
    if (!read_text(files, HOTLINE_THREAD_SYSCALL, line, sizeof line))
        return false;
    *call = (struct hotline_blocked_call){.number = strtoll(line, &at, 10)};
    if (at == line) {
        errno = EAGAIN;
        return false;
    }
    for (size_t i = 0; call->number >= 0 && i < HOTLINE_SYSTEM_CALL_ARGUMENTS; i++)
        call->arguments[i] = strtoull(at, &at, 16);
    call->sp = strtoull(at, &at, 16);
    call->ip = strtoull(at, &at, 16);
    return true;
}
