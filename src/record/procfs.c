#include "record/procfs.h"

#include "base/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
        *mapping = (struct hotline_mapping){.start = strtoull(reader->line, &dash, 16),
                                            .file_offset = strtoull(offset, NULL, 16),
                                            .path = next_field(next_field(next_field(offset)))};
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

void hotline_observe_process(pid_t pid, struct hotline_collector *collector)
{
    hotline_tid_array tids = {0};
    hotline_list_threads(pid, &tids, NULL);
    for (size_t i = 0; i < tids.count; i++)
        hotline_observe_thread(pid, tids.items[i], collector);
    free(tids.items);

    struct hotline_change change = {
        .kind = HOTLINE_CHANGE_MAP, .time_ns = hotline_now_ns(), .pid = (uint32_t)pid};
    struct hotline_maps_reader maps;
    hotline_maps_reader_init(&maps, change.pid);
    while (hotline_maps_reader_next(&maps, &change.mapping))
        hotline_collector_add_change(collector, &change);
    hotline_maps_reader_fini(&maps);
}
