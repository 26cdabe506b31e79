/* Turns what a file defines under its own IDs into the objects that all files share. */
#include "load/loader.h"

#include <inttypes.h>

/* Bounds the width of a row. Far more than any machine can count at once. */
#define MOST_EVENTS 256

static void define(GHashTable *table, uint32_t id, void *value)
{
    g_hash_table_insert(table, g_memdup2(&id, sizeof id), value);
}

static const char *keep(struct hotline_loader *loader, const char *text)
{
    return text ? g_string_chunk_insert_const(loader->profile->strings, text) : NULL;
}

void hotline_load_input(struct hotline_loader *loader, const struct hotline_input_record *record)
{
    struct hotline_profile_run *run = g_hash_table_lookup(loader->file.runs, &record->id);
    struct hotline_input_record placed = *record;
    hotline_rotation_place(&loader->rotation, &placed);
    if (run)
        hotline_profile_update_run(loader->profile, run, record);
    else
        define(loader->file.runs, record->id,
               hotline_profile_add_run(loader->profile, loader->ranks, &placed));
}

/* Older files hold no states. A timer's signal comes in user mode, wherever the time went. */
static enum hotline_state usual_state(const struct hotline_event_record *record)
{
    if (record->scope == HOTLINE_SCOPE_KERNEL)
        return HOTLINE_STATE_KERNEL;
    return record->scope == HOTLINE_SCOPE_USER && record->method != HOTLINE_METHOD_TIMER
               ? HOTLINE_STATE_USER
               : HOTLINE_STATE_UNKNOWN;
}

bool hotline_load_event(struct hotline_loader *loader, const struct hotline_event_record *record)
{
    struct hotline_loaded_file *file = &loader->file;
    GPtrArray *events = loader->profile->events;
    if (g_hash_table_contains(file->events, &record->id))
        return true;
    struct hotline_file_event *entry = g_new0(struct hotline_file_event, 1);
    entry->run = g_hash_table_lookup(file->runs, &record->input);
    entry->event = hotline_profile_add_event(loader->profile, entry->run, record);
    entry->usual_state = usual_state(record);
    loader->profile->has_waits |=
        loader->detail.waits && record->quantity == HOTLINE_QUANTITY_WALL_TIME;
    g_ptr_array_add(loader->file_events, entry);
    define(file->events, record->id, entry);
    if (!g_ptr_array_find(entry->run->rank->events, entry->event, NULL))
        g_ptr_array_add(entry->run->rank->events, entry->event);
    guint position;
    if (entry->run == loader->profile->runs->pdata[0] && record->id < file->lowest_event_id &&
        g_ptr_array_find(events, entry->event, &position)) {
        file->lowest_event_id = record->id;
        g_ptr_array_insert(events, 0, g_ptr_array_steal_index(events, position));
    }
    return events->len <= MOST_EVENTS ||
           hotline_fail(loader->error, HOTLINE_ERROR_UNSUPPORTED,
                        "%s takes the report past its limit of %d events", file->path, MOST_EVENTS);
}

struct hotline_profile_module *hotline_load_module(struct hotline_loader *loader,
                                                   const struct hotline_module_record *record)
{
    struct hotline_profile_module *module =
        hotline_profile_add_module(loader->profile, loader->modules_by_identity, record);
    define(loader->file.modules, record->id, module);
    loader->profile->may_spin |= loader->detail.spinning && module->runtime >= HOTLINE_RUNTIME_MPI;
    return module;
}

/* A process or thread, and the last of a recording's rotated files that had it. */
struct rotated_task {
    void *task;
    const struct hotline_profile_run *run;
};

/* Finds a process or thread, or makes room for it. `name`, unless NULL, finds one that another
 * file of the recording had. */
static void *find_task(struct hotline_loader *loader, const struct hotline_profile_run *run,
                       GHashTable *by_id, uint32_t id, const char *name, GPtrArray *all,
                       size_t size_bytes)
{
    void *task = g_hash_table_lookup(by_id, &id);
    const struct rotated_task *earlier =
        name ? g_hash_table_lookup(loader->rotated_tasks, name) : NULL;
    if (!task && earlier && earlier->run != run)
        task = earlier->task;
    if (!task) {
        task = g_malloc(size_bytes);
        g_ptr_array_add(all, task);
    }
    define(by_id, id, task);
    const struct rotated_task found = {task, run};
    if (name)
        g_hash_table_insert(loader->rotated_tasks, g_strdup(name), g_memdup2(&found, sizeof found));
    return task;
}

void hotline_load_thread(struct hotline_loader *loader, const struct hotline_thread_record *record)
{
    struct hotline_loaded_file *file = &loader->file;
    const struct hotline_profile_run *run = g_hash_table_lookup(file->runs, &record->input);
    const bool may_be_rotated = run->recording && (record->input || !loader->rotation.is_one_file);
    g_autofree char *process_name = may_be_rotated
                                        ? g_strdup_printf("%" PRIx64 " %u %s", run->recording,
                                                          record->pid, record->process_name)
                                        : NULL;
    struct hotline_profile_process *process =
        find_task(loader, run, file->processes, record->process, process_name,
                  loader->profile->processes, sizeof *process);
    *process = (struct hotline_profile_process){record->pid, keep(loader, record->process_name),
                                                run->rank};
    g_autofree char *name =
        process_name ? g_strdup_printf("%u of %p", record->tid, (void *)process) : NULL;
    struct hotline_profile_thread *thread = find_task(loader, run, file->threads, record->id, name,
                                                      loader->profile->threads, sizeof *thread);
    *thread = (struct hotline_profile_thread){process, record->tid, keep(loader, record->name)};
}

void hotline_load_symbol(struct hotline_loader *loader, const struct hotline_symbol_record *record)
{
    struct hotline_symbol_record kept = *record;
    kept.name = keep(loader, record->name);
    kept.file = keep(loader, record->file);
    hotline_jit_symbols_add(hotline_loader_module(loader, record->module)->jit_symbols, &kept);
}

void hotline_load_note(struct hotline_loader *loader, const struct hotline_note_record *record)
{
    char *text = (char *)keep(loader, record->text);
    if (!g_hash_table_add(loader->notes, text))
        return;
    g_ptr_array_add(loader->profile->notes, text);
    if (!record->is_detail)
        g_ptr_array_add(loader->profile->caveats, text);
}

struct hotline_profile_module *hotline_loader_module(struct hotline_loader *loader, uint32_t id)
{
    struct hotline_profile_module *module = g_hash_table_lookup(loader->file.modules, &id);
    const struct hotline_module_record stand_in = {.id = id, .path = HOTLINE_LOST_MODULE};
    return module ? module : hotline_load_module(loader, &stand_in);
}

const struct hotline_profile_thread *hotline_loader_thread(struct hotline_loader *loader,
                                                           uint32_t id,
                                                           const struct hotline_file_event *entry)
{
    const struct hotline_rank *rank = entry->run->rank;
    if (!loader->detail.threads && !loader->detail.thread_copies)
        return loader->detail.ranks ? &rank->all_threads : NULL;
    struct hotline_profile_thread *thread = g_hash_table_lookup(loader->file.threads, &id);
    if (!thread) {
        thread = find_task(loader, entry->run, loader->file.threads, id, NULL,
                           loader->profile->threads, sizeof *thread);
        *thread = rank->all_threads;
    }
    return thread;
}
