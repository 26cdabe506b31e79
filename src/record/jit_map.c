#include "record/jit_map.h"

#include "base/clock.h"
#include "record/procfs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Longer names are cut. */
#define LONGEST_LINE_BYTES 8192
/* File times come from a coarser clock. */
#define CLOCK_SLACK_NS (20 * HOTLINE_NS_PER_MS)

/* A process in a container has its own /tmp, and knows itself by another pid. */
static int open_in_its_view(uint32_t pid)
{
    const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW;
    char path[96];
    unsigned long own_pid = pid;
    hotline_read_status((pid_t)pid, "NSpid:", HOTLINE_LAST_NUMBER, &own_pid);
    snprintf(path, sizeof path, "/proc/%u/root/tmp/perf-%lu.map", pid, own_pid);
    const int fd = open(path, flags);
    if (fd >= 0)
        return fd;
    snprintf(path, sizeof path, "/tmp/perf-%u.map", pid);
    return open(path, flags);
}

/* Anyone can write to /tmp, so the file must be a plain one that this user may believe. */
static FILE *open_map(const struct hotline_jit_map *map)
{
    const int fd = open_in_its_view(map->pid);
    if (fd < 0)
        return NULL;
    struct stat status;
    FILE *file = NULL;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
        (status.st_uid == geteuid() || status.st_uid == 0 || geteuid() == 0) &&
        hotline_timespec_ns(status.st_mtim) + CLOCK_SLACK_NS >= map->born_unix_ns)
        file = fdopen(fd, "r");
    if (!file)
        close(fd);
    return file;
}

static bool skip_past_newline(FILE *file)
{
    int letter;
    while ((letter = getc(file)) != EOF && letter != '\n')
        ;
    return letter == '\n';
}

void hotline_jit_map_copy(struct hotline_jit_map *map, uint32_t module, bool finished,
                          struct hotline_writer *writer)
{
    FILE *file = open_map(map);
    if (!file)
        return;
    char line[LONGEST_LINE_BYTES];
    fseeko(file, (off_t)map->copied_bytes, SEEK_SET);
    while (fgets(line, sizeof line, file)) {
        if (!strchr(line, '\n') && !skip_past_newline(file) && !finished)
            break;
        map->copied_bytes = (uint64_t)ftello(file);
        struct hotline_record record = {HOTLINE_RECORD_SYMBOL, .symbol.module = module};
        if (hotline_jit_map_parse_line(line, &record.symbol))
            hotline_writer_put(writer, &record);
    }
    fclose(file);
}
