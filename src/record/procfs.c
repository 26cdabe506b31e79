#include "record/procfs.h"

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
        if (strlen(permissions) < 3 || permissions[2] != 'x')
            continue;
        *mapping = (struct hotline_mapping){.start = strtoull(reader->line, &dash, 16),
                                            .file_offset = strtoull(offset, NULL, 16),
                                            .path = next_field(next_field(next_field(offset)))};
        mapping->end = strtoull(dash + 1, NULL, 16);
        return true;
    }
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
