#include "source/procfs.h"

#include "base/clock.h"
#include "base/descriptor.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of /proc/PID/stat, as proc(5) numbers them. */
enum stat_field {
    FIELD_STATE = 3,
    FIELD_PARENT,
    FIELD_FLAGS = 9,
    FIELD_USER = 14,
    FIELD_KERNEL,
    FIELD_CHILDREN_USER,
    FIELD_CHILDREN_KERNEL,
    FIELD_START = 22,
    FIELD_CODE_START = 26,
};

/* The kernel's PF_EXITING. */
#define FLAG_EXITING 0x4

/* Of the first line of /proc/stat. */
enum cpu_field {
    CPU_USER,
    CPU_NICE,
    CPU_SYSTEM,
    CPU_IDLE,
    CPU_IOWAIT,
    CPU_IRQ,
    CPU_SOFTIRQ,
    CPU_STEAL
};

void hotline_maps_reader_init(struct hotline_maps_reader *reader, uint32_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/maps", pid);
    *reader = (struct hotline_maps_reader){.file = hotline_open_to_read(path)};
}

void hotline_maps_reader_fini(struct hotline_maps_reader *reader)
{
    if (reader->file)
        fclose(reader->file);
    free(reader->line);
}

static char *next_field(char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
bool hotline_maps_reader_next(struct hotline_maps_reader *reader, struct hotline_mapping *mapping)
{
    while (reader->file && getline(&reader->line, &reader->line_bytes, reader->file) > 0) {
        reader->line[strcspn(reader->line, "\n")] = '\0';
        char *permissions = next_field(reader->line), *offset = next_field(permissions), *dash;
        if (strlen(permissions) < 3)
            continue;
        char *inode = next_field(next_field(offset));
        *mapping = (struct hotline_mapping){.start = strtoull(reader->line, &dash, 16),
                                            .file_offset = strtoull(offset, NULL, 16),
                                            .path = next_field(inode),
                                            .inode = strtoull(inode, NULL, 10)};
        mapping->is_data = permissions[2] != 'x';
        mapping->end = strtoull(dash + 1, NULL, 16);
        return true;
    }
    return false;
}

bool hotline_read_status(pid_t id, const char *label, enum hotline_status_column column,
                         unsigned long *value)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%d/status", id);
    FILE *file = hotline_open_to_read(path);
    if (!file)
        return false;
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, label, strlen(label)) == 0;
    fclose(file);
    if (!found)
        return false;
    const char *last = column == HOTLINE_LAST_NUMBER ? strrchr(line, '\t') : NULL;
    *value = strtoul(last ? last : line + strlen(label), NULL, 10);
    return true;
}

pid_t hotline_live_thread(pid_t pid)
{
    hotline_tid_array tids = {0};
    unsigned long size_kib;
    pid_t live = pid;
    if (!hotline_read_status(pid, "VmSize:", HOTLINE_FIRST_NUMBER, &size_kib) &&
        hotline_list_threads(pid, &tids, NULL) && tids.count > 1)
        live = tids.items[1];
    free(tids.items);
    return live;
}

static bool read_start_of(const char *path, char *text, size_t room_bytes)
{
    const int fd = hotline_open(path, O_RDONLY);
    if (fd < 0)
        return false;
    const ssize_t size = read(fd, text, room_bytes - 1);
    close(fd);
    text[HOTLINE_MAX(size, 0)] = '\0';
    return size > 0;
}

bool hotline_read_task_name(uint32_t pid, uint32_t tid, struct hotline_task_name *name)
{
    char path[64], line[sizeof name->text + 1];
    snprintf(path, sizeof path, "/proc/%u/task/%u/comm", pid, tid);
    if (!read_start_of(path, line, sizeof line))
        return false;
    /* Less the newline. */
    snprintf(name->text, sizeof name->text, "%.*s", (int)strlen(line) - 1, line);
    return true;
}

bool hotline_list_threads(pid_t pid, hotline_tid_array *tids, struct hotline_error *error)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = hotline_open_folder(path);
    if (!folder)
        return hotline_fail_errno(error, "cannot list the threads in %s", path);
    const pid_t caller = gettid();
    bool listed = true;
    tids->count = 0;
    for (const struct dirent *entry; listed && (entry = readdir(folder));) {
        const pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        listed = !tid || tid == caller || HOTLINE_ARRAY_APPEND(tids, tid);
    }
    closedir(folder);
    return listed || hotline_fail_memory(error);
}

uint64_t hotline_procfs_tick_ns(void)
{
    return HOTLINE_NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
}

bool hotline_parse_task_stat(char *line, struct hotline_task_stat *stat)
{
    const char *name = strchr(line, '(');
    char *field = name ? strrchr(line, ')') : NULL;
    if (!field)
        return false;
    const int name_length = (int)(field - name - 1);
    field = next_field(field);
    const char state = *field;
    uint64_t numbers[FIELD_CODE_START + 1];
    for (int i = FIELD_STATE; i <= FIELD_CODE_START; i++, field = next_field(field))
        numbers[i] = strtoull(field, NULL, 10);
    const uint64_t tick_ns = hotline_procfs_tick_ns();
    *stat = (struct hotline_task_stat){
        .user_ns = numbers[FIELD_USER] * tick_ns,
        .kernel_ns = numbers[FIELD_KERNEL] * tick_ns,
        .children_ns = (numbers[FIELD_CHILDREN_USER] + numbers[FIELD_CHILDREN_KERNEL]) * tick_ns,
        .start_ns = numbers[FIELD_START] * tick_ns,
        .code_start = numbers[FIELD_CODE_START],
        .parent = (pid_t)numbers[FIELD_PARENT],
        .is_ending = numbers[FIELD_FLAGS] & FLAG_EXITING,
        .is_running = state == 'R',
        .is_stopped = state == 'T' || state == 't'};
    snprintf(stat->name.text, sizeof stat->name.text, "%.*s", name_length, name + 1);
    return true;
}

static bool read_stat(const char *path, struct hotline_task_stat *stat)
{
    char line[HOTLINE_STAT_LINE_BYTES];
    return read_start_of(path, line, sizeof line) && hotline_parse_task_stat(line, stat);
}

bool hotline_read_process_stat(uint32_t pid, struct hotline_task_stat *stat)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/stat", pid);
    return read_stat(path, stat);
}

bool hotline_read_thread_stat(uint32_t pid, uint32_t tid, struct hotline_task_stat *stat)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/task/%u/stat", pid, tid);
    return read_stat(path, stat);
}

bool hotline_has_command_line(uint32_t pid)
{
    char path[64], start[2];
    snprintf(path, sizeof path, "/proc/%u/cmdline", pid);
    return read_start_of(path, start, sizeof start);
}

bool hotline_read_machine_times(struct hotline_machine_times *times)
{
    char line[256], *field = line;
    if (!read_start_of("/proc/stat", line, sizeof line))
        return false;
    *times = (struct hotline_machine_times){0};
    for (int i = CPU_USER; i <= CPU_STEAL; i++) {
        field = next_field(field);
        if (i != CPU_IDLE && i != CPU_IOWAIT)
            *(i == CPU_STEAL ? &times->stolen : &times->busy) += strtoull(field, NULL, 10);
    }
    return true;
}

bool hotline_procfs_has_our_pids(void)
{
    char pid[16] = "";
    return readlink("/proc/self", pid, sizeof pid - 1) > 0 && strtol(pid, NULL, 10) == getpid();
}

uint64_t hotline_birth_ns(pid_t pid)
{
    const uint64_t now_ns = hotline_now_ns();
    struct hotline_task_stat stat;
    if (!hotline_read_process_stat((uint32_t)pid, &stat))
        return now_ns;
    const uint64_t age_ns = hotline_clock_ns(CLOCK_BOOTTIME) - stat.start_ns;
    return now_ns - HOTLINE_MIN(age_ns, now_ns);
}

void hotline_append_children(pid_t pid, pid_t tid, hotline_tid_array *children)
{
    char path[64], *word = NULL;
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, tid);
    FILE *file = hotline_open_to_read(path);
    if (!file)
        return;
    for (size_t word_bytes = 0; getdelim(&word, &word_bytes, ' ', file) > 0;)
        (void)HOTLINE_ARRAY_APPEND(children, (pid_t)strtol(word, NULL, 10));
    free(word);
    fclose(file);
}
