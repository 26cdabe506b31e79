#include "api/helper.h"

#include "base/array.h"
#include "base/quantity.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define HELPER "hotline-measure"
#define STACK_BYTES (32 << 10)
#define NAP_NS 200000
#define NUMBER_BYTES 16

/* The new processes share this memory, and even errno, so they make only bare system calls. */
struct helper_launch {
    alignas(max_align_t) char stacks[2][STACK_BYTES];
    char path[PATH_MAX];
    char segment[NUMBER_BYTES], caller[NUMBER_BYTES];
    const char *arguments[5];
    size_t size_bytes;
    bool waits;
    _Atomic pid_t *pid;
    _Atomic int cause;
    _Atomic bool is_over;
    char *environment[];
};

static int find_own_file(struct dl_phdr_info *module, size_t size, void *name)
{
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)find_own_file - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            *(const char **)name = module->dlpi_name;
    }
    return *(const char **)name != NULL;
}

static char own_path[PATH_MAX]; /* empty if we are linked into the program */

/* Now, because the loader's name for it may be relative to the working directory. */
__attribute__((constructor)) static void remember_own_path(void)
{
    const int saved_errno = errno;
    const char *name = NULL;
    dl_iterate_phdr(find_own_file, (void *)&name);
    if (!name || !realpath(name, own_path))
        own_path[0] = '\0';
    errno = saved_errno;
}

/* A copy of this library may lie anywhere, so what is near it must have the same owner. */
static bool find_nearby(const char *const folders[], const char *name, char path[PATH_MAX])
{
    struct stat own, found;
    if (stat(own_path, &own))
        return false;
    const int length = (int)(strrchr(own_path, '/') - own_path);
    for (; *folders; folders++)
        if (snprintf(path, PATH_MAX, "%.*s/%s/%s", length, own_path, *folders, name) < PATH_MAX &&
            stat(path, &found) == 0 && found.st_uid == own.st_uid)
            return true;
    return false;
}

const char *hotline_locate_module(const char *name, char path[PATH_MAX])
{
    static const char *const nearby[] = {PACKAGE, ".", NULL};
    if (!find_nearby(nearby, name, path))
        snprintf(path, PATH_MAX, "%s/%s", HOTLINE_PKGLIBDIR, name);
    return path;
}

const void *hotline_load_module(const char *path, const char *symbol, struct hotline_error *error)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *export = module ? dlsym(module, symbol) : NULL;
    if (!export)
        hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "cannot load %s", dlerror());
    return export;
}

static bool find_in(const char *folders, char path[PATH_MAX])
{
    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        if (folders[0] == '/' &&
            snprintf(path, PATH_MAX, "%.*s/" HELPER, (int)length, folders) < PATH_MAX &&
            access(path, X_OK) == 0)
            return true;
    }
    return false;
}

static bool find_helper(char path[PATH_MAX], struct hotline_error *error)
{
    /* For libpapi, for libhotline, and for both in the build folder. */
    static const char *const nearby[] = {"../" HOTLINE_LIB_TO_BIN, HOTLINE_LIB_TO_BIN, "..", NULL};
    return find_nearby(nearby, HELPER, path) || find_in(secure_getenv("PATH"), path) ||
           find_in(HOTLINE_BINDIR, path) ||
           hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                        "cannot find " HELPER ": put Hotline's bin folder in PATH");
}

static struct helper_launch *launch_create(const struct hotline_helper *helper,
                                           struct hotline_error *error)
{
    size_t count = 0;
    while (helper->environment && helper->environment[count])
        count++;
    /* Populated, so that it adds no page faults to the program's running counters. */
    const size_t size_bytes = sizeof(struct helper_launch) + (count + 1) * sizeof(char *);
    struct helper_launch *launch = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (launch == MAP_FAILED) {
        hotline_fail_memory(error);
        return NULL;
    }
    launch->size_bytes = size_bytes;
    if (!find_helper(launch->path, error)) {
        munmap(launch, launch->size_bytes);
        return NULL;
    }
    for (size_t i = 0, kept = 0; i < count; i++)
        if (!hotline_starts_with(helper->environment[i], "LD_PRELOAD=") &&
            !hotline_starts_with(helper->environment[i], "LD_AUDIT="))
            launch->environment[kept++] = helper->environment[i];
    snprintf(launch->segment, NUMBER_BYTES, "%d", helper->segment);
    snprintf(launch->caller, NUMBER_BYTES, "%d", getpid());
    launch->arguments[0] = HELPER;
    launch->arguments[1] = helper->mark;
    launch->arguments[2] = launch->segment;
    launch->arguments[3] = launch->caller;
    return launch;
}

static int become_helper(void *argument)
{
    struct helper_launch *launch = argument;
    syscall(SYS_execve, launch->path, launch->arguments, launch->environment);
    launch->cause = errno;
    return EXIT_FAILURE;
}

static int stand_between(void *argument)
{
    struct helper_launch *launch = argument;
    const uint64_t by_default[4] = {0};
    syscall(SYS_rt_sigaction, SIGCHLD, by_default, NULL, sizeof(uint64_t));
    syscall(SYS_setsid);
    const pid_t pid = clone(become_helper, launch->stacks[1] + STACK_BYTES,
                            CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    if (pid < 0)
        launch->cause = errno;
    else if (launch->pid)
        *launch->pid = pid;
    const bool waits = launch->waits && pid > 0;
    launch->is_over = true;
    if (waits)
        syscall(SYS_wait4, pid, NULL, 0, NULL);
    /* Returning could read the stack guard of a thread that is gone by now. */
    return (int)syscall(SYS_exit, 0);
}

static bool has_reaped(pid_t pid, int flags)
{
    return syscall(SYS_wait4, pid, NULL, __WCLONE | (unsigned)flags, NULL) != 0;
}

/* Frees `launch`, unless a keeper is running on its stack. */
static bool perform(struct helper_launch *launch, bool has_keeper, struct hotline_error *error)
{
    const uint64_t all = UINT64_MAX;
    uint64_t before;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    /* A keeper with descriptors of its own would hold open what the program closes. */
    const pid_t between = clone(stand_between, launch->stacks[0] + STACK_BYTES,
                                CLONE_VM | (has_keeper ? CLONE_FILES : CLONE_VFORK), launch);
    if (between < 0)
        launch->cause = errno;
    while (between > 0 && has_keeper && !launch->is_over && !has_reaped(between, WNOHANG))
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    const bool is_kept = has_keeper && !launch->cause;
    if (between > 0 && !is_kept)
        has_reaped(between, 0);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
    errno = launch->cause;
    const bool started = !errno || hotline_fail_errno(error, "cannot run %s", launch->path);
    if (!is_kept)
        munmap(launch, launch->size_bytes);
    return started;
}

bool hotline_helper_run(const struct hotline_helper *helper, struct hotline_error *error)
{
    struct helper_launch *launch = launch_create(helper, error);
    if (!launch)
        return false;
    launch->waits = true;
    return perform(launch, false, error);
}

bool hotline_helper_start(const struct hotline_helper *helper, _Atomic pid_t *pid,
                          _Atomic bool *has_keeper, struct hotline_error *error)
{
    struct helper_launch *launch = launch_create(helper, error);
    if (!launch)
        return false;
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    launch->pid = pid;
    *has_keeper = launch->waits = is_subreaper || getpid() == 1;
    return perform(launch, launch->waits, error);
}

/* Unlike a signal, this also tells of one that nobody has reaped. */
bool hotline_helper_has_ended(pid_t pid)
{
    char path[sizeof "/proc//exe" + NUMBER_BYTES], first;
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return readlink(path, &first, 1) < 0 && errno == ENOENT;
}
