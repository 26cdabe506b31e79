#include "source/live.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "channel/marks.h"
#include "collect/modules.h"
#include "source/jit_files.h"
#include "source/live_marks.h"
#include "source/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

/* The kernel gives every 64-bit process the same vDSO, so ours stands for the program's. */
static struct hotline_bytes own_vdso(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as an integer. */
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return (struct hotline_bytes){0};
    return (struct hotline_bytes){(const uint8_t *)header,
                                  header->e_shoff + (size_t)header->e_shnum * header->e_shentsize};
}

static void keep(struct hotline_found_mapping *found, const struct hotline_mapping *mapping)
{
    snprintf(found->path, sizeof found->path, "%s", mapping->path);
    found->mapping = *mapping;
    found->mapping.path = found->path;
}

/* Closing a file drops the process's locks on it, so one that records itself opens only libraries.
 */
static bool may_be_binary(const struct hotline_mapping *mapping, bool is_own_process)
{
    return mapping->path[0] == '/' &&
           (!hotline_mapping_is_anonymous(mapping) || hotline_mapping_is_of_memfd(mapping)) &&
           (!is_own_process || strstr(mapping->path, ".so"));
}

/* The kernel remembers where the program's code is, even if every segment has been moved. */
static void find_program(uint32_t tid, struct hotline_found_mapping *program)
{
    char path[64];
    struct stat file;
    struct hotline_task_stat task;
    snprintf(path, sizeof path, "/proc/%u/exe", tid);
    if (stat(path, &file) == 0 && readlink(path, program->path, sizeof program->path - 1) > 0 &&
        hotline_read_thread_stat(tid, tid, &task))
        program->mapping = (struct hotline_mapping){.start = task.code_start,
                                                    .end = task.code_start,
                                                    .path = program->path,
                                                    .inode = file.st_ino};
}

static bool find_mappings(uint32_t pid, uint64_t address, struct hotline_nearby_mappings *nearby)
{
    const uint32_t tid = (uint32_t)hotline_live_thread((pid_t)pid);
    const bool is_own_process = pid == (uint32_t)getpid();
    struct hotline_maps_reader maps;
    struct hotline_mapping mapping = {0};
    hotline_maps_reader_init(&maps, tid);
    while (!nearby->above.mapping.end && hotline_maps_reader_next(&maps, &mapping)) {
        if (mapping.start <= address && address < mapping.end)
            keep(&nearby->here, &mapping);
        else if (may_be_binary(&mapping, is_own_process))
            keep(mapping.start < address ? &nearby->below : &nearby->above, &mapping);
    }
    hotline_maps_reader_fini(&maps);
    if (nearby->here.mapping.end)
        find_program(tid, &nearby->program);
    return mapping.end != 0;
}

/* Reading does not stop the process. */
static int open_memory(uint32_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/mem", hotline_live_thread((pid_t)pid));
    return hotline_open(path, O_RDONLY);
}

/* Only a link with the right text is followed, as others may lead to a server that hangs. */
static void find_descriptor(const struct hotline_module_user *user, const char *path,
                            struct hotline_route_name *name)
{
    char folder_path[64], target[PATH_MAX];
    snprintf(folder_path, sizeof folder_path, "/proc/%u/fd", user->pid);
    name->text[0] = '\0';
    DIR *folder = user->inode ? hotline_open_folder(folder_path) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; !name->text[0] && (entry = readdir(folder));) {
        struct stat status;
        const ssize_t length = readlinkat(dirfd(folder), entry->d_name, target, sizeof target);
        if (length == (ssize_t)strlen(path) && memcmp(target, path, (size_t)length) == 0 &&
            fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && status.st_ino == user->inode)
            snprintf(name->text, sizeof name->text, "%s/%s", folder_path, entry->d_name);
    }
    closedir(folder);
}

static void name_route(enum hotline_route route, const struct hotline_module_user *user,
                       const char *path, struct hotline_route_name *name)
{
    if (route == HOTLINE_BY_ROOT)
        snprintf(name->text, sizeof name->text, "/proc/%u/root%s", user->pid, path);
    else if (route == HOTLINE_BY_MAPPING)
        snprintf(name->text, sizeof name->text, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
                 user->pid, user->start, user->end);
    else if (route == HOTLINE_BY_DESCRIPTOR)
        find_descriptor(user, path, name);
    else
        snprintf(name->text, sizeof name->text, "/proc/%u/exe", user->pid);
}

/* The line is "running", or ends with the stack and instruction pointers. */
static bool find_stack_pointer(uint32_t pid, uint32_t tid, uint64_t *stack_pointer)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/%u/task/%u/syscall", pid, tid);
    const int fd = hotline_open(text, O_RDONLY);
    if (fd < 0)
        return false;
    const ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    const char *last = strrchr(text, ' ');
    const char *before_last = last ? memrchr(text, ' ', (size_t)(last - text)) : NULL;
    *stack_pointer = before_last ? strtoull(before_last, NULL, 16) : 0;
    return *stack_pointer || text[0] == 'r';
}

struct hotline_system hotline_live_system(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    return (struct hotline_system){.clock_ns = hotline_clock_ns,
                                   .file_tick_ns = hotline_timespec_ns(tick),
                                   .vdso = own_vdso(),
                                   .own_pid = (uint32_t)getpid(),
                                   .find_mappings = find_mappings,
                                   .open_memory = open_memory,
                                   .find_stack_pointer = find_stack_pointer,
                                   .name_route = name_route,
                                   .examine_jit_owner = hotline_examine_jit_owner,
                                   .open_perf_map = hotline_open_perf_map,
                                   .open_jit_dump = hotline_open_jit_dump,
                                   .take_offered_marks = hotline_live_marks_take_offered,
                                   .find_marks = hotline_live_marks_find,
                                   .find_own_tid = hotline_live_marks_own_tid};
}

static struct hotline_change change_now(enum hotline_change_kind kind, pid_t pid, pid_t tid)
{
    return (struct hotline_change){
        .kind = kind, .time_ns = hotline_now_ns(), .pid = (uint32_t)pid, .tid = (uint32_t)tid};
}

bool hotline_observe_thread(pid_t pid, pid_t tid, struct hotline_collector *collector)
{
    struct hotline_change change = change_now(HOTLINE_CHANGE_NAME, pid, tid);
    if (!hotline_read_task_name(change.pid, change.tid, &change.name))
        return false;
    hotline_collector_add_change(collector, &change);
    return true;
}

void hotline_observe_exit(pid_t pid, pid_t tid, struct hotline_collector *collector)
{
    const struct hotline_change change = change_now(HOTLINE_CHANGE_EXIT, pid, tid);
    hotline_collector_add_change(collector, &change);
}

static void add_marks(void *collector, uint32_t pid, int fd)
{
    hotline_collector_add_marks(collector, pid, fd);
}

void hotline_observe_marks(pid_t pid, struct hotline_collector *collector)
{
    hotline_live_marks_find((uint32_t)pid, add_marks, collector);
}

void hotline_observe_process(pid_t pid, uint64_t began_ns, struct hotline_collector *collector)
{
    struct hotline_change change = change_now(HOTLINE_CHANGE_EXEC, pid, pid);
    change.time_ns = began_ns;
    hotline_read_task_name(change.pid, change.tid, &change.name);
    hotline_collector_add_change(collector, &change);

    hotline_tid_array tids = {0};
    hotline_list_threads(pid, &tids, NULL);
    for (size_t i = 0; i < tids.count; i++)
        hotline_observe_thread(pid, tids.items[i], collector);
    free(tids.items);

    change = change_now(HOTLINE_CHANGE_MAP, pid, 0);
    struct hotline_maps_reader maps;
    bool has_marks = false;
    hotline_maps_reader_init(&maps, (uint32_t)hotline_live_thread(pid));
    while (hotline_maps_reader_next(&maps, &change.mapping)) {
        hotline_collector_add_change(collector, &change);
        has_marks |= hotline_is_marks_path(change.mapping.path);
    }
    hotline_maps_reader_fini(&maps);
    if (has_marks)
        hotline_observe_marks(pid, collector);
}
