#include "source/agent/code_watch.h"

#include "base/clock.h"
#include "base/map.h"
#include "source/live.h"
#include "source/procfs.h"

#include <stdlib.h>
#include <string.h>

/* So reading takes at most 0.5 % of a core. */
#define REST_FACTOR 200
#define SEGMENT_PATH "/SYSV"

static uint64_t hash_of(const struct hotline_mapping *mapping)
{
    const uint64_t range = hotline_hash(hotline_hash(mapping->start) ^ mapping->end);
    return hotline_hash(range ^ mapping->file_offset) ^ mapping->inode;
}

static bool holds(const hotline_mapping_hashes *hashes, uint64_t hash)
{
    for (size_t i = 0; i < hashes->count; i++)
        if (hashes->items[i] == hash)
            return true;
    return false;
}

/* The open file stays with the address space, so both passes see the same program. */
static bool has_segment(struct hotline_maps_reader *maps, int segment)
{
    for (struct hotline_mapping mapping; hotline_maps_reader_next(maps, &mapping);)
        if (mapping.inode == (uint64_t)segment &&
            strncmp(mapping.path, SEGMENT_PATH, strlen(SEGMENT_PATH)) == 0)
            return fseek(maps->file, 0, SEEK_SET) == 0;
    return false;
}

/* New code is dated at the look before. `collector` is NULL for the first. */
static bool look(struct hotline_watched_process *process, int segment,
                 struct hotline_collector *collector)
{
    struct hotline_change change = {HOTLINE_CHANGE_MAP, process->read_ns,
                                    .pid = (uint32_t)process->pid};
    hotline_mapping_hashes code = {0};
    struct hotline_maps_reader maps;
    process->read_ns = hotline_now_ns();
    hotline_maps_reader_init(&maps, (uint32_t)hotline_live_thread(process->pid));
    const bool is_ours = has_segment(&maps, segment);
    while (is_ours && hotline_maps_reader_next(&maps, &change.mapping)) {
        const uint64_t hash = hash_of(&change.mapping);
        if (!change.mapping.is_data && change.mapping.inode && HOTLINE_ARRAY_APPEND(&code, hash) &&
            collector && !holds(&process->code, hash))
            hotline_collector_add_change(collector, &change);
    }
    hotline_maps_reader_fini(&maps);
    free(process->code.items);
    process->code = code;
    return is_ours;
}

void hotline_code_watch_add(struct hotline_code_watch *watch, pid_t pid,
                            struct hotline_collector *collector)
{
    watch->due_ns = 0;
    for (size_t i = 0; i < watch->processes.count; i++)
        if (watch->processes.items[i].pid == pid)
            return;
    struct hotline_watched_process process = {.pid = pid};
    look(&process, watch->segment, NULL);
    hotline_observe_process(pid, hotline_birth_ns(pid), collector);
    if (!HOTLINE_ARRAY_APPEND(&watch->processes, process))
        free(process.code.items);
}

void hotline_code_watch_update(struct hotline_code_watch *watch,
                               struct hotline_collector *collector)
{
    if (hotline_now_ns() < watch->due_ns)
        return;
    const uint64_t before_ns = hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    size_t kept = 0;
    for (size_t i = 0; i < watch->processes.count; i++)
        if (look(&watch->processes.items[i], watch->segment, collector))
            watch->processes.items[kept++] = watch->processes.items[i];
    watch->processes.count = kept;
    watch->due_ns =
        hotline_now_ns() + REST_FACTOR * (hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
}

void hotline_code_watch_fini(struct hotline_code_watch *watch)
{
    for (size_t i = 0; i < watch->processes.count; i++)
        free(watch->processes.items[i].code.items);
    free(watch->processes.items);
}
