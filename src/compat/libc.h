/* What glibc has gained since 2.28. Where it or the kernel's headers are old, configure has the
 * compiler read this before every file, so the rest of the source uses today's names. */
#ifndef HOTLINE_COMPAT_LIBC_H
#define HOTLINE_COMPAT_LIBC_H

#include "linux.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 30)
/* Only declared, for its type. */
int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                           const struct timespec *until);

#define gettid hotline_compat_gettid
static inline pid_t gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

#define tgkill hotline_compat_tgkill
static inline int tgkill(pid_t pid, pid_t tid, int number)
{
    return (int)syscall(SYS_tgkill, pid, tid, number);
}

/* Setting the date during the wait changes its length. */
#define sem_clockwait hotline_compat_sem_clockwait
static inline int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *until)
{
    const long second_ns = 1000000000;
    struct timespec now, date;
    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, &date);
    const long end_ns = (date.tv_sec + until->tv_sec - now.tv_sec) * second_ns + date.tv_nsec +
                        until->tv_nsec - now.tv_nsec;
    return sem_timedwait(semaphore, &(struct timespec){end_ns / second_ns, end_ns % second_ns});
}

struct hotline_compat_walk {
    void (*visit)(const void *node, VISIT order, void *context);
    void *context;
};

static inline struct hotline_compat_walk *hotline_compat_current_walk(void)
{
    static _Thread_local struct hotline_compat_walk walk;
    return &walk;
}

static inline void hotline_compat_visit(const void *node, VISIT order, int depth)
{
    (void)depth;
    hotline_compat_current_walk()->visit(node, order, hotline_compat_current_walk()->context);
}

#define twalk_r hotline_compat_twalk_r
static inline void twalk_r(const void *root, void (*visit)(const void *, VISIT, void *),
                           void *context)
{
    const struct hotline_compat_walk outer = *hotline_compat_current_walk();
    *hotline_compat_current_walk() = (struct hotline_compat_walk){visit, context};
    twalk(root, hotline_compat_visit);
    *hotline_compat_current_walk() = outer;
}
#endif

#if !__GLIBC_PREREQ(2, 34)
/* Only declared, as the agent defines it. */
int execveat(int folder_fd, const char *path, char *const arguments[], char *const environment[],
             int flags);

/* It allocates nothing, as it runs after a fork. */
#define closefrom hotline_compat_closefrom
static inline void closefrom(int lowest)
{
    if (syscall(SYS_close_range, lowest, ~0U, 0) == 0)
        return;
    close(lowest); /* or there might be no descriptor left for the folder */
    const int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
    if (folder < 0) {
        for (long fd = sysconf(_SC_OPEN_MAX); fd-- > lowest;)
            close((int)fd);
        return;
    }
    struct dirent64 entries[4];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            const int fd = (int)strtol(entry->d_name, NULL, 10);
            if (entry->d_name[0] != '.' && fd >= lowest && fd != folder)
                close(fd);
            at += entry->d_reclen;
        }
    }
    close(folder);
}
#endif

/* These are weak, so they are there whenever the running C library has them. */
#if !__GLIBC_PREREQ(2, 32)
extern char __libc_single_threaded __attribute__((weak));

int hotline_compat_newer_getsigmask(const pthread_attr_t *attributes,
                                    sigset_t *mask) __asm__("pthread_attr_getsigmask_np")
    __attribute__((weak));

#define pthread_attr_getsigmask_np hotline_compat_getsigmask
static inline int pthread_attr_getsigmask_np(const pthread_attr_t *attributes, sigset_t *mask)
{
    const int has_no_mask = -1;
    return hotline_compat_newer_getsigmask ? hotline_compat_newer_getsigmask(attributes, mask)
                                           : has_no_mask;
}
#endif

#if !__GLIBC_PREREQ(2, 35)
struct dl_find_object {
    unsigned long long dlfo_flags;
    void *dlfo_map_start;
    void *dlfo_map_end;
    struct link_map *dlfo_link_map;
    void *dlfo_eh_frame;
    unsigned long long dlfo_reserved[7];
};

int _dl_find_object(void *address, struct dl_find_object *result) __attribute__((weak));
#endif

#endif
