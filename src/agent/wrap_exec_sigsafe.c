/* The calls that start a program. Each passes the agent on, whatever environment it is given.
 * They may run in the child of a vfork, so they use only the stack. */
#include "agent/agent.h"
#include "agent/libc.h"
#include "agent/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

#define DESCRIPTOR_FOLDER "/proc/self/fd/"

enum call {
    CALL_EXECVE,
    CALL_EXECVPE,
    CALL_EXECVEAT,
    CALL_FEXECVE,
    CALL_SPAWN,
    CALL_SPAWNP,
};

struct launch {
    enum call call;
    const char *path;
    char *const *arguments;
    int fd; /* for the two calls that take one */
    int flags;
    pid_t *child; /* for the spawns */
    const posix_spawn_file_actions_t *file_actions;
    const posix_spawnattr_t *attributes;
};

/* Returns an errno value. */
static int make_call(const struct launch *launch, char *const environment[])
{
    const struct hotline_libc *libc = hotline_libc();
    switch (launch->call) {
    case CALL_EXECVE:
        libc->execve(launch->path, launch->arguments, environment);
        break;
    case CALL_EXECVPE:
        libc->execvpe(launch->path, launch->arguments, environment);
        break;
    case CALL_EXECVEAT:
        /* A program may look for it in a C library that lacks it, and find ours. */
        if (libc->execveat)
            libc->execveat(launch->fd, launch->path, launch->arguments, environment, launch->flags);
        else
            syscall(SYS_execveat, launch->fd, launch->path, launch->arguments, environment,
                    launch->flags);
        break;
    case CALL_FEXECVE:
        libc->fexecve(launch->fd, launch->arguments, environment);
        break;
    case CALL_SPAWN:
    case CALL_SPAWNP:
        return (launch->call == CALL_SPAWN ? libc->posix_spawn : libc->posix_spawnp)(
            launch->child, launch->path, launch->file_actions, launch->attributes,
            launch->arguments, environment);
    }
    return errno;
}

static char *write_decimal(char *out, unsigned number)
{
    unsigned place = 1;
    while (number / place >= 10)
        place *= 10;
    for (; place; place /= 10)
        *out++ = (char)('0' + number / place % 10);
    return out;
}

static struct hotline_program examine(const struct launch *launch)
{
    const bool takes_fd = launch->call == CALL_EXECVEAT || launch->call == CALL_FEXECVE;
    if (!takes_fd || launch->fd < 0 || launch->path[0] == '/')
        return hotline_program_examine(launch->path,
                                       launch->call == CALL_EXECVPE || launch->call == CALL_SPAWNP,
                                       launch->arguments);
    char path[sizeof DESCRIPTOR_FOLDER "4294967295/" + strnlen(launch->path, PATH_MAX)];
    char *end = write_decimal(stpcpy(path, DESCRIPTOR_FOLDER), (unsigned)launch->fd);
    end = stpcpy(end, launch->path[0] ? "/" : "");
    *(char *)mempcpy(end, launch->path, strnlen(launch->path, PATH_MAX)) = '\0';
    return hotline_program_examine(path, false, launch->arguments);
}

enum exec_entry {
    ENTRY_POSSIBLE,
    ENTRY_REFUSED,
    ENTRY_NO_PROGRAM,
    ENTRY_NOT_WANTED,
};

static enum exec_entry judge_entry(const struct launch *launch, char *const environment[])
{
    if (!hotline_agent_is_recording() || !launch->path)
        return ENTRY_NOT_WANTED;
    const struct hotline_program program = examine(launch);
    if (program.kind == HOTLINE_PROGRAM_MISSING)
        return ENTRY_NO_PROGRAM;
    /* After a chroot or a change of user the loader would complain that it cannot find us. */
    return !hotline_program_obstacle(program, HOTLINE_INSTRUMENT_AGENT) &&
                   !hotline_injection_is_barred(environment) &&
                   access(hotline_agent.injection.library, R_OK) == 0
               ? ENTRY_POSSIBLE
               : ENTRY_REFUSED;
}

static void report_not_entered(const struct launch *launch)
{
    struct hotline_channel_header *header = hotline_agent.channel.header;
    if (header->shortfalls[HOTLINE_SHORTFALL_PROGRAM_NOT_ENTERED]++ == 0)
        memcpy(header->first_not_entered, launch->path,
               strnlen(launch->path, sizeof header->first_not_entered - 1));
}

static int call_with_agent(const struct launch *launch, char *const environment[])
{
    const struct hotline_environment_size size =
        hotline_injection_measure(&hotline_agent.injection, environment);
    char *entries[size.entries];
    char preload[size.preload_bytes];
    hotline_injection_apply(&hotline_agent.injection, environment, entries, preload);
    const int failure = make_call(launch, entries);
    return failure == E2BIG ? make_call(launch, environment) : failure;
}

/* The new program inherits the mask and an ignored signal, so these become real for the call. */
static int run(const struct launch *launch, char *const environment[])
{
    if (!hotline_agent.loaded)
        return make_call(launch, environment);
    const int saved_errno = errno;
    const enum exec_entry entry = judge_entry(launch, environment);
    if (entry == ENTRY_REFUSED)
        report_not_entered(launch);
    const struct sigaction action = *hotline_signals_action();
    const bool inheriting = hotline_signals_begin_inheriting();
    if (action.sa_handler == SIG_IGN)
        hotline_libc()->sigaction(HOTLINE_AGENT_SIGNAL, &action, NULL);

    const int failure = entry == ENTRY_POSSIBLE ? call_with_agent(launch, environment)
                                                : make_call(launch, environment);
    /* A spawn's file actions can change the folder, and with it what a relative path means. */
    if (!failure && entry == ENTRY_NO_PROGRAM)
        report_not_entered(launch);

    if (action.sa_handler == SIG_IGN && hotline_agent_owns_process())
        hotline_dispatcher_install(&hotline_sample_dispatcher, &action);
    hotline_signals_end_inheriting(inheriting);
    errno = saved_errno;
    return failure;
}

static int replace_program(const struct launch *launch, char *const environment[])
{
    errno = run(launch, environment);
    return -1;
}

static int exec_vector(enum call call, const char *path, char *const arguments[],
                       char *const environment[])
{
    return replace_program(&(struct launch){.call = call, .path = path, .arguments = arguments},
                           environment);
}

static int exec_list(enum call call, const char *path, const char *first, va_list rest,
                     bool has_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec_vector(call, path, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXEC_LIST(name, call, has_environment)                             \
    HOTLINE_EXPORT int name(const char *path, const char *first, ...)             \
    {                                                                             \
        va_list rest;                                                             \
        va_start(rest, first);                                                    \
        const int result = exec_list(call, path, first, rest, (has_environment)); \
        va_end(rest);                                                             \
        return result;                                                            \
    }

DEFINE_EXEC_LIST(execl, CALL_EXECVE, false)
DEFINE_EXEC_LIST(execle, CALL_EXECVE, true)
DEFINE_EXEC_LIST(execlp, CALL_EXECVPE, false)

HOTLINE_EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return exec_vector(CALL_EXECVE, path, arguments, environment);
}

HOTLINE_EXPORT int execv(const char *path, char *const arguments[])
{
    return exec_vector(CALL_EXECVE, path, arguments, environ);
}

HOTLINE_EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    return exec_vector(CALL_EXECVPE, name, arguments, environment);
}

HOTLINE_EXPORT int execvp(const char *name, char *const arguments[])
{
    return exec_vector(CALL_EXECVPE, name, arguments, environ);
}

HOTLINE_EXPORT int execveat(int folder_fd, const char *path, char *const arguments[],
                            char *const environment[], int flags)
{
    const struct launch launch = {.call = CALL_EXECVEAT,
                                  .path = path,
                                  .arguments = arguments,
                                  .fd = folder_fd,
                                  .flags = flags};
    return replace_program(&launch, environment);
}

HOTLINE_EXPORT int fexecve(int fd, char *const arguments[], char *const environment[])
{
    const struct launch launch = {
        .call = CALL_FEXECVE, .path = "", .arguments = arguments, .fd = fd};
    return replace_program(&launch, environment);
}

#define DEFINE_SPAWN(name, call)                                                                 \
    HOTLINE_EXPORT int name(                                                                     \
        pid_t *child, const char *path, const posix_spawn_file_actions_t *file_actions,          \
        const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) \
    {                                                                                            \
        const struct launch launch = {call, path,  arguments,    -1,                             \
                                      0,    child, file_actions, attributes};                    \
        return run(&launch, environment);                                                        \
    }

/* NOLINTBEGIN(readability-non-const-parameter): the C library writes through the pointer. */
DEFINE_SPAWN(posix_spawn, CALL_SPAWN)
DEFINE_SPAWN(posix_spawnp, CALL_SPAWNP)
/* NOLINTEND(readability-non-const-parameter) */
