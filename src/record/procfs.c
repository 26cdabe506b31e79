#include "record/procfs.h"

#include "base/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of /proc/PID/stat, counting from the one after the name. */
#define START_TIME_FIELD 20

void hotline_maps_reader_init(struct hotline_maps_reader *reader, uint32_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/maps", pid);
    *reader = (struct hotline_maps_reader){.file = fopen(path, "re")};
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

bool hotline_maps_reader_search(struct hotline_maps_reader *reader, uint32_t pid, uint64_t address,
                                uint64_t time_ns, uint64_t *searched_ns,
                                struct hotline_mapping *mapping)
{
    *reader = (struct hotline_maps_reader){0};
    if (time_ns <= *searched_ns)
        return false;
    const uint64_t now_ns = hotline_now_ns();
    hotline_maps_reader_init(reader, pid);
    while (hotline_maps_reader_next(reader, mapping))
        if (mapping->start <= address && address < mapping->end)
            return true;
    *searched_ns = now_ns;
    return false;
}

bool hotline_read_status(pid_t id, const char *label, enum hotline_status_column column,
                         unsigned long *value)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%d/status", id);
    FILE *file = fopen(path, "re");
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

bool hotline_read_task_name(uint32_t pid, uint32_t tid, struct hotline_task_name *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/task/%u/comm", pid, tid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t size = read(fd, name->text, sizeof name->text);
    close(fd);
    if (size > 0)
        name->text[size - 1] = '\0'; /* the newline */
    return size > 0;
}

bool hotline_list_threads(pid_t pid, hotline_tid_array *tids, struct hotline_error *error)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = opendir(path);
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

bool hotline_observe_thread(pid_t pid, pid_t tid, struct hotline_collector *collector)
{
    struct hotline_change change = {.kind = HOTLINE_CHANGE_NAME,
                                    .time_ns = hotline_now_ns(),
                                    .pid = (uint32_t)pid,
                                    .tid = (uint32_t)tid};
    if (!hotline_read_task_name(change.pid, change.tid, &change.name))
        return false;
    hotline_collector_add_change(collector, &change);
    return true;
}

/* By the clock of the samples; now, if it is not known. */
static uint64_t birth_ns(pid_t pid)
{
    char path[64], line[1024];
    const uint64_t now_ns = hotline_now_ns();
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return now_ns;
    char *field = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    if (!field)
        return now_ns;
    for (int i = 0; i < START_TIME_FIELD; i++)
        field = next_field(field);
    const uint64_t tick_ns = HOTLINE_NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    const uint64_t age_ns = hotline_clock_ns(CLOCK_BOOTTIME) - strtoull(field, NULL, 10) * tick_ns;
    return now_ns - HOTLINE_MIN(age_ns, now_ns);
}

void hotline_observe_process(pid_t pid, struct hotline_collector *collector)
{
    /* Its age tells its perf map from that of an earlier process. */
    struct hotline_change birth = {.kind = HOTLINE_CHANGE_EXEC,
                                   .time_ns = birth_ns(pid),
                                   .pid = (uint32_t)pid,
                                   .tid = (uint32_t)pid};
    hotline_read_task_name(birth.pid, birth.tid, &birth.name);
    hotline_collector_add_change(collector, &birth);

    hotline_tid_array tids = {0};
    hotline_list_threads(pid, &tids, NULL);
    for (size_t i = 0; i < tids.count; i++)
        hotline_observe_thread(pid, tids.items[i], collector);
    free(tids.items);

    struct hotline_change change = {
        .kind = HOTLINE_CHANGE_MAP, .time_ns = hotline_now_ns(), .pid = (uint32_t)pid};
    struct hotline_maps_reader maps;
    hotline_maps_reader_init(&maps, (uint32_t)hotline_live_thread(pid));
    while (hotline_maps_reader_next(&maps, &change.mapping))
        hotline_collector_add_change(collector, &change);
    hotline_maps_reader_fini(&maps);
}
