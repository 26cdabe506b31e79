#include "source/wall/wait_reader.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "event/open.h"
#include "overflow/arch.h"
#include "source/wall/system_calls.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/wait.h>

#define SOCKET_PREFIX "socket:["
#define STOP_CHECK_NS 250000
/* Values of a lock's word, which in a container are also the IDs of threads. */
#define MOST_LOCK_STATE 2
/* Yama's settings. */
#define TRACE_ONLY_DESCENDANTS 1
#define TRACE_NOTHING 3

void hotline_wait_reader_fini(struct hotline_wait_reader *reader)
{
    hotline_sockets_fini(&reader->sockets);
    free(reader->stack);
}

static bool is_denial(int cause)
{
    return cause == EACCES || cause == EPERM || cause == ENOSYS;
}

/* Up to the end of the mapping. Some sandboxes forbid only the faster of the two ways. */
static ssize_t read_memory(uint32_t tid, uint64_t address, void *copy, size_t size_bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process. */
    const struct iovec here = {copy, size_bytes}, there = {(void *)address, size_bytes};
    ssize_t size = process_vm_readv((pid_t)tid, &here, 1, &there, 1, 0);
    if (size >= 0 || !is_denial(errno))
        return size;
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/mem", tid);
    const int fd = hotline_open(path, O_RDONLY);
    if (fd < 0)
        return -1;
    size = pread(fd, copy, size_bytes, (off_t)address);
    close(fd);
    return size;
}

static bool runs_32_bit_code(uint32_t tid, const struct hotline_blocked_call *call)
{
    if ((call->sp | call->ip) > UINT32_MAX)
        return false;
    char path[64];
    unsigned char identity[EI_NIDENT];
    snprintf(path, sizeof path, "/proc/%u/exe", tid);
    const int fd = hotline_open(path, O_RDONLY);
    if (fd < 0)
        return false;
    const bool is_read = read(fd, identity, sizeof identity) == sizeof identity;
    close(fd);
    return is_read && identity[EI_CLASS] == ELFCLASS32;
}

static void name_descriptor(struct hotline_wait_reader *reader, uint32_t tid, int fd,
                            char name[PATH_MAX])
{
    char link[64];
    snprintf(link, sizeof link, "/proc/%u/fd/%d", tid, fd);
    const ssize_t length = readlink(link, name, PATH_MAX - 1);
    name[HOTLINE_MAX(length, 0)] = '\0';
    if (strncmp(name, SOCKET_PREFIX, strlen(SOCKET_PREFIX)) != 0)
        return;
    const char *address = hotline_sockets_name(&reader->sockets, tid, link,
                                               strtoull(name + strlen(SOCKET_PREFIX), NULL, 10));
    if (address)
        snprintf(name, PATH_MAX, "%s", address);
}

/* A join waits for the kernel to clear a word that holds the other thread's ID, and that takes a
 * shared futex. A mutex that holds its owner's ID sets a bit beside it, or uses another command. */
static void name_futex(uint32_t tid, const uint64_t *arguments, char name[PATH_MAX])
{
    const uint32_t command = (uint32_t)arguments[1] & ~(uint32_t)FUTEX_CLOCK_REALTIME;
    const uint32_t value = (uint32_t)arguments[2];
    char task[64];
    snprintf(task, sizeof task, "/proc/%u/task/%u", tid, value);
    if ((command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && value > MOST_LOCK_STATE &&
        value != tid && access(task, F_OK) == 0)
        snprintf(name, PATH_MAX, "thread %u", value);
    else
        snprintf(name, PATH_MAX, "lock %#" PRIx64, arguments[0]);
}

static void name_object(struct hotline_wait_reader *reader, uint32_t tid,
                        enum hotline_wait_argument kind, const uint64_t *arguments,
                        char name[PATH_MAX])
{
    struct pollfd polled;
    ssize_t length;
    switch (kind) {
    case HOTLINE_WAITS_FOR_DESCRIPTOR:
        name_descriptor(reader, tid, (int)arguments[0], name);
        break;
    case HOTLINE_WAITS_FOR_POLL_ARRAY:
        if ((uint32_t)arguments[1] == 1 &&
            read_memory(tid, arguments[0], &polled, sizeof polled) == sizeof polled)
            name_descriptor(reader, tid, polled.fd, name);
        break;
    case HOTLINE_WAITS_FOR_FUTEX:
        name_futex(tid, arguments, name);
        break;
    case HOTLINE_WAITS_FOR_CHILD:
        if ((pid_t)arguments[0] > 0)
            snprintf(name, PATH_MAX, "pid %d", (pid_t)arguments[0]);
        break;
    case HOTLINE_WAITS_FOR_PATH:
    case HOTLINE_WAITS_FOR_PATH_AT:
        length = read_memory(tid, arguments[kind == HOTLINE_WAITS_FOR_PATH_AT], name, PATH_MAX - 1);
        name[HOTLINE_MAX(length, 0)] = '\0';
        break;
    case HOTLINE_WAITS_FOR_OTHER:
        break;
    }
}

struct wait_labels {
    char system_call[32];
    char object[PATH_MAX];
};

/* A stopped thread still shows the call that the stop interrupted. A process stops as a whole, so
 * one thread answers for those that are read right after it. */
static bool is_stopped_now(struct hotline_wait_reader *reader, struct hotline_thread_files *files)
{
    struct hotline_task_stat stat;
    const uint64_t now_ns = hotline_now_ns();
    if (reader->unstopped_pid == files->pid && now_ns < reader->unstopped_ns + STOP_CHECK_NS)
        return false;
    const bool is_stopped = hotline_thread_files_stat(files, &stat) && stat.is_stopped;
    reader->unstopped_pid = is_stopped ? 0 : files->pid;
    reader->unstopped_ns = now_ns;
    return is_stopped;
}

static void name_wait(struct hotline_wait_reader *reader, struct hotline_thread_files *files,
                      const struct hotline_blocked_call *call, bool is_32_bit,
                      struct wait_labels *labels)
{
    const struct hotline_system_call *known = hotline_system_call_find(call->number, is_32_bit);
    const bool is_stopped = is_stopped_now(reader, files);
    labels->object[0] = '\0';
    if (is_stopped || call->number < 0) {
        snprintf(labels->system_call, sizeof labels->system_call, "%s",
                 is_stopped ? "[stopped]" : "[page fault]");
    } else if (known) {
        snprintf(labels->system_call, sizeof labels->system_call, "%s", known->name);
        name_object(reader, files->tid, known->argument, call->arguments, labels->object);
    } else {
        snprintf(labels->system_call, sizeof labels->system_call, "syscall %" PRId64, call->number);
    }
}

static void see_failure(struct hotline_wait_reader *reader, uint32_t pid)
{
    const int cause = errno;
    struct hotline_task_stat stat;
    /* The files of a process that has let go of its memory belong to root. */
    if (is_denial(cause) && !reader->denied_pid && hotline_read_process_stat(pid, &stat) &&
        !stat.is_ending)
        reader->denied_pid = pid;
    errno = cause;
}

static size_t copy_stack(struct hotline_wait_reader *reader,
                         const struct hotline_thread_files *files, uint64_t sp)
{
    if (!reader->stack && !(reader->stack = malloc(reader->stack_bytes)))
        return 0;
    const ssize_t size = read_memory(files->tid, sp, reader->stack, reader->stack_bytes);
    if (size < 0)
        see_failure(reader, files->pid);
    reader->has_read_any |= size > 0;
    return (size_t)HOTLINE_MAX(size, 0);
}

static size_t register_position(unsigned number)
{
    return (size_t)__builtin_popcountll(HOTLINE_PERF_STACK_REGS & ((UINT64_C(1) << number) - 1));
}

bool hotline_wait_reader_read(struct hotline_wait_reader *reader,
                              struct hotline_collector *collector,
                              struct hotline_thread_files *files, bool is_brief,
                              struct hotline_wait_reading *reading)
{
    struct hotline_blocked_call call, again;
    *reading = (struct hotline_wait_reading){.began_ns = hotline_now_ns()};
    if (!hotline_thread_files_call(files, &call)) {
        see_failure(reader, files->pid);
        return false;
    }
    /* Such are the kernel's own workers in a process, and threads that are ending. */
    if (!call.ip) {
        errno = ESRCH;
        return false;
    }
    uint64_t registers[HOTLINE_REGISTER_COUNT] = {0};
    registers[register_position(HOTLINE_PERF_REG_SP)] = call.sp;
    registers[register_position(HOTLINE_PERF_REG_IP)] = call.ip;
    const size_t stack_bytes = copy_stack(reader, files, call.sp);
    reading->ended_ns = hotline_now_ns();
    reading->is_repeated = is_brief && hotline_thread_files_call(files, &again) &&
                           memcmp(&call, &again, sizeof call) == 0;
    const struct hotline_sample sample = {
        .time_ns = reading->began_ns,
        .ip = call.ip,
        .pid = files->pid,
        .tid = files->tid,
        .stack = {.registers = registers,
                  .bytes = reader->stack,
                  .size_bytes = stack_bytes,
                  .is_32_bit = runs_32_bit_code(files->tid, &call),
                  .has_only_sp_and_ip = true}};
    struct wait_labels labels;
    name_wait(reader, files, &call, sample.stack.is_32_bit, &labels);
    reading->place =
        hotline_collector_place_wait(collector, &sample, labels.system_call, labels.object);
    return true;
}

const char *hotline_wait_denial_remedy(void)
{
    long scope = 0;
    hotline_kernel_setting("yama/ptrace_scope", &scope);
    if (scope >= TRACE_NOTHING)
        return "kernel.yama.ptrace_scope is 3, which only a reboot can lower";
    if (scope > TRACE_ONLY_DESCENDANTS)
        return "record as root, or run 'sysctl kernel.yama.ptrace_scope=1'";
    if (scope == TRACE_ONLY_DESCENDANTS)
        return "let Hotline start the program, record as root, or run 'sysctl "
               "kernel.yama.ptrace_scope=0'";
    return "record as root with CAP_SYS_PTRACE; in a container, add '--cap-add SYS_PTRACE'";
}

void hotline_wait_reader_note(const struct hotline_wait_reader *reader,
                              struct hotline_collector *collector)
{
    if (reader->denied_pid)
        hotline_collector_explain(
            collector, hotline_wait_denial_remedy(),
            "%s waits have no line or stack, as Hotline lacks the right to trace process %u",
            reader->has_read_any ? "some" : "the", reader->denied_pid);
}

bool hotline_waits_are_readable(void)
{
    const pid_t pid = fork();
    if (pid == 0) {
        pause();
        _exit(0);
    }
    if (pid < 0)
        return false;
    struct hotline_thread_files files = {.pid = (uint32_t)pid, .tid = (uint32_t)pid};
    struct hotline_blocked_call call;
    char byte;
    const bool is_readable = (hotline_thread_files_call(&files, &call) || errno == EAGAIN) &&
                             read_memory(files.tid, (uintptr_t)&files, &byte, 1) == 1;
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return is_readable;
}
