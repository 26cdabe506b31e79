#include "record/tasks.h"

#include "base/clock.h"
#include "record/data.h"
#include "record/procfs.h"

#include <stdlib.h>
#include <string.h>

static void copy_jit_symbols(struct hotline_tasks *tasks, const struct hotline_process *process,
                             bool finished)
{
    struct hotline_module *module = process->anonymous;
    if (module && module->record.id)
        hotline_jit_map_copy(&module->jit_map, module->record.id, finished, tasks->writer);
}

static void process_destroy(struct hotline_process *process)
{
    size_t position = 0;
    for (struct hotline_thread *thread; (thread = hotline_map_next(&process->threads, &position));)
        free(thread);
    hotline_map_fini(&process->threads);
    hotline_address_space_fini(&process->space);
    hotline_address_space_fini(&process->data);
    free(process);
}

static void end_process(struct hotline_tasks *tasks, uint32_t pid)
{
    struct hotline_process *process = hotline_map_remove(&tasks->processes, pid);
    if (process) {
        copy_jit_symbols(tasks, process, true);
        process_destroy(process);
    }
}

static struct hotline_process *process_of(struct hotline_tasks *tasks, uint32_t pid,
                                          uint64_t time_ns)
{
    struct hotline_process *process = hotline_map_get(&tasks->processes, pid);
    if (process)
        return process;
    process = calloc(1, sizeof *process);
    if (!process || !hotline_map_put(&tasks->processes, pid, process)) {
        free(process);
        return NULL;
    }
    process->key = ++tasks->process_count;
    process->pid = pid;
    process->born_ns = time_ns;
    return process;
}

static struct hotline_thread *thread_of(struct hotline_process *process, uint32_t tid)
{
    struct hotline_thread *thread = hotline_map_get(&process->threads, tid);
    if (thread)
        return thread;
    thread = calloc(1, sizeof *thread);
    if (!thread || !hotline_map_put(&process->threads, tid, thread)) {
        free(thread);
        return NULL;
    }
    *thread = (struct hotline_thread){.tid = tid, .name = process->name, .process = process};
    process->seen_without_threads = false;
    return thread;
}

static void write_thread(struct hotline_tasks *tasks, const struct hotline_thread *thread)
{
    const struct hotline_process *process = thread->process;
    const struct hotline_record record = {
        HOTLINE_RECORD_THREAD, .thread = {thread->id, process->key, process->pid, thread->tid,
                                          process->name.text, thread->name.text, 0}};
    hotline_writer_put(tasks->writer, &record);
}

/* As in ps, a process goes by the name of its first thread. */
static void name_thread(struct hotline_tasks *tasks, struct hotline_process *process, uint32_t tid,
                        struct hotline_task_name name)
{
    struct hotline_thread *thread = thread_of(process, tid);
    name.text[sizeof name.text - 1] = '\0';
    if (!thread || strcmp(thread->name.text, name.text) == 0)
        return;
    thread->name = name;
    if (tid == process->pid)
        process->name = name;
    if (thread->id)
        write_thread(tasks, thread);
}

static void apply_fork(struct hotline_tasks *tasks, struct hotline_process *process,
                       const struct hotline_change *change)
{
    const struct hotline_process *parent = hotline_map_get(&tasks->processes, change->parent_pid);
    if (!parent)
        return;
    if (parent != process) {
        hotline_address_space_inherit(&process->space, &parent->space, change->time_ns);
        hotline_address_space_inherit(&process->data, &parent->data, change->time_ns);
        process->name = parent->name;
    }
    const struct hotline_thread *creator = hotline_map_get(&parent->threads, change->parent_tid);
    name_thread(tasks, process, change->tid, creator ? creator->name : parent->name);
}

static struct hotline_module *anonymous_module(struct hotline_tasks *tasks,
                                               struct hotline_process *process)
{
    if (!process->anonymous)
        process->anonymous = hotline_modules_anonymous(&tasks->modules, process->key, process->pid,
                                                       process->born_ns);
    return process->anonymous;
}

static void apply_mapping(struct hotline_tasks *tasks, struct hotline_process *process,
                          const struct hotline_change *change, uint64_t since_ns)
{
    const struct hotline_mapping *mapping = &change->mapping;
    if (mapping->is_data) {
        hotline_data_map(tasks, process, mapping);
        return;
    }
    struct hotline_region region = {.start = mapping->start,
                                    .end = mapping->end,
                                    .offset = mapping->file_offset,
                                    .since_ns = since_ns};
    if (change->kind == HOTLINE_CHANGE_MAP && hotline_mapping_is_anonymous(mapping)) {
        region.module = anonymous_module(tasks, process);
        region.offset = mapping->start;
    } else if (change->kind == HOTLINE_CHANGE_MAP) {
        region.module = hotline_modules_of_mapping(&tasks->modules, change);
    }
    hotline_address_space_set(&process->space, region);
}

static void forget_mappings(struct hotline_tasks *tasks, uint32_t pid)
{
    size_t position = 0;
    for (struct hotline_process *process;
         (process = hotline_map_next(&tasks->processes, &position));)
        if (pid == HOTLINE_EVERY_PROCESS || pid == process->pid) {
            hotline_address_space_fini(&process->space);
            hotline_address_space_fini(&process->data);
        }
}

void hotline_tasks_apply(struct hotline_tasks *tasks, const struct hotline_change *change)
{
    if (change->kind == HOTLINE_CHANGE_MAPPINGS_UNKNOWN) {
        forget_mappings(tasks, change->pid);
        return;
    }
    if (change->kind == HOTLINE_CHANGE_EXEC ||
        (change->kind == HOTLINE_CHANGE_FORK && change->pid != change->parent_pid))
        end_process(tasks, change->pid);
    struct hotline_process *process = process_of(tasks, change->pid, change->time_ns);
    if (!process)
        return;
    if (change->kind == HOTLINE_CHANGE_EXEC || change->kind == HOTLINE_CHANGE_NAME)
        name_thread(tasks, process, change->tid, change->name);
    else if (change->kind == HOTLINE_CHANGE_FORK)
        apply_fork(tasks, process, change);
    else if (change->kind == HOTLINE_CHANGE_EXIT)
        free(hotline_map_remove(&process->threads, change->tid));
    else
        apply_mapping(tasks, process, change, change->time_ns);
}

/* Finds code that no source reported, such as a JIT's under the agent. */
static void search_procfs(struct hotline_tasks *tasks, struct hotline_process *process, uint64_t ip,
                          uint64_t time_ns)
{
    struct hotline_change change = {.kind = HOTLINE_CHANGE_MAP, .pid = process->pid};
    struct hotline_maps_reader maps;
    if (hotline_maps_reader_search(&maps, process->pid, ip, time_ns, &process->searched_ns,
                                   &change.mapping)) {
        change.time_ns = hotline_now_ns();
        if (change.mapping.is_data)
            process->searched_ns = change.time_ns;
        else
            apply_mapping(tasks, process, &change, 0);
    }
    hotline_maps_reader_fini(&maps);
}

struct hotline_module *hotline_tasks_find_code(struct hotline_tasks *tasks,
                                               struct hotline_process *process, uint64_t ip,
                                               uint64_t time_ns, uint64_t *offset)
{
    const struct hotline_region *region = hotline_address_space_find(&process->space, ip);
    if (!region && ip) {
        search_procfs(tasks, process, ip, time_ns);
        region = hotline_address_space_find(&process->space, ip);
    }
    /* A sample that arrives late may be from an earlier tenant of the address. */
    if (!region || region->since_ns > time_ns)
        return NULL;
    *offset = ip - region->start + region->offset;
    /* Inherited code is named by the child's own perf map. */
    return region->module->record.kind == HOTLINE_MODULE_ANONYMOUS
               ? anonymous_module(tasks, process)
               : region->module;
}

static struct hotline_module *resolve(struct hotline_tasks *tasks, struct hotline_process *process,
                                      const struct hotline_sample *sample, uint64_t *offset)
{
    /* The kernel may be in the middle of an exec, and /proc already show the next program. */
    const bool is_sought =
        !sample->in_kernel || hotline_address_space_find(&process->space, sample->ip);
    struct hotline_module *module =
        is_sought ? hotline_tasks_find_code(tasks, process, sample->ip, sample->time_ns, offset)
                  : NULL;
    if (module)
        return module;
    *offset = sample->in_kernel ? 0 : sample->ip;
    return hotline_modules_placeholder(&tasks->modules, sample->in_kernel ? HOTLINE_MODULE_KERNEL
                                                                          : HOTLINE_MODULE_UNKNOWN);
}

bool hotline_tasks_locate(struct hotline_tasks *tasks, const struct hotline_sample *sample,
                          struct hotline_place *place)
{
    struct hotline_process *process = process_of(tasks, sample->pid, sample->time_ns);
    struct hotline_thread *thread = process ? thread_of(process, sample->tid) : NULL;
    struct hotline_module *module = thread ? resolve(tasks, process, sample, &place->offset) : NULL;
    if (!module)
        return false;
    if (!thread->id) {
        thread->id = ++tasks->written_thread_count;
        write_thread(tasks, thread);
    }
    place->process = process;
    place->thread = thread->id;
    place->module = hotline_modules_write(&tasks->modules, module, tasks->writer);
    return true;
}

void hotline_tasks_tidy(struct hotline_tasks *tasks, bool finished)
{
    HOTLINE_ARRAY(uint32_t) ended = {0};
    size_t position = 0;
    for (struct hotline_process *process;
         (process = hotline_map_next(&tasks->processes, &position));) {
        copy_jit_symbols(tasks, process, finished);
        if (process->seen_without_threads && !HOTLINE_ARRAY_APPEND(&ended, process->pid))
            continue;
        process->seen_without_threads = !process->threads.count;
    }
    for (size_t i = 0; i < ended.count; i++)
        end_process(tasks, ended.items[i]);
    free(ended.items);
}

void hotline_tasks_begin_file(struct hotline_tasks *tasks, struct hotline_writer *writer)
{
    tasks->writer = writer;
    tasks->written_thread_count = 0;
    size_t position = 0;
    for (struct hotline_process *process;
         (process = hotline_map_next(&tasks->processes, &position));) {
        size_t inner = 0;
        for (struct hotline_thread *thread; (thread = hotline_map_next(&process->threads, &inner));)
            thread->id = 0;
    }
    hotline_modules_begin_file(&tasks->modules);
}

void hotline_tasks_fini(struct hotline_tasks *tasks)
{
    size_t position = 0;
    for (struct hotline_process *process;
         (process = hotline_map_next(&tasks->processes, &position));)
        process_destroy(process);
    hotline_map_fini(&tasks->processes);
    hotline_modules_fini(&tasks->modules);
}
