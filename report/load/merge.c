#include "load/merge.h"

#include "base/array.h"
#include "base/map.h"
#include "load/inputs.h"
#include "load/ordered_set.h"

#include <inttypes.h>

/* IDs that inputs do not share. Each file's are moved above those of the files before it, which
 * keeps their order, and so the main event. */
enum id_kind {
    ID_INPUT,
    ID_EVENT,
    ID_THREAD,
    ID_PROCESS,
    ID_LABEL,
    ID_KINDS,
};

struct merger {
    struct hotline_writer *writer;
    struct hotline_error *error;
    uint64_t first_ids[ID_KINDS]; /* of the file being read */
    uint64_t next_ids[ID_KINDS];
    GHashTable *modules; /* from all that a record says to its new ID */
    uint32_t module_count;
    struct hotline_ordered_set frames; /* of hotline_frame_record */
    GHashTable *notes;
    GHashTable *gaps; /* from each input's new ID to a sentence, or NULL if it is whole */
    struct hotline_end_record end;
    bool has_event;
    const char *const *names; /* NULL, or those of the file being read and the later ones */
    /* From the IDs in the file being read to the new ones. */
    GHashTable *module_ids;
    GHashTable *frame_ids;
};

static guint hash_frame(const void *item)
{
    const struct hotline_frame_record *frame = item;
    return (guint)hotline_hash(hotline_hash(frame->offset) + ((uint64_t)frame->caller << 32) +
                               frame->module);
}

static gboolean frames_equal(const void *left, const void *right)
{
    const struct hotline_frame_record *a = left, *b = right;
    return a->caller == b->caller && a->module == b->module && a->offset == b->offset &&
           a->is_cut == b->is_cut;
}

/* New IDs start at 1, so 0 says that there is none. */
static uint32_t look_up(GHashTable *ids, uint32_t id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(ids, GUINT_TO_POINTER(id)));
}

static void move_id(struct merger *merger, enum id_kind kind, uint32_t *id)
{
    const uint64_t moved = merger->first_ids[kind] + *id;
    merger->next_ids[kind] = MAX(merger->next_ids[kind], moved + 1);
    *id = (uint32_t)moved;
}

static char *describe_module(const struct hotline_module_record *module)
{
    char id[HOTLINE_BUILD_ID_TEXT_BYTES];
    return g_strdup_printf(
        "%u %s %" PRIu64 " %" PRIu64 " %" PRIx64 " %s", module->kind,
        hotline_build_id_text(&module->build_id, id), module->size_bytes, module->mtime_ns,
        hotline_hash_bytes(0, module->image.data, module->image.size), module->path);
}

/* Generated code belongs to one process, whatever it is called. */
static uint32_t define_module(struct merger *merger, const struct hotline_module_record *module)
{
    g_autofree char *description = describe_module(module);
    void *id = g_hash_table_lookup(merger->modules, description);
    if (!id || module->kind == HOTLINE_MODULE_ANONYMOUS) {
        struct hotline_record record = {HOTLINE_RECORD_MODULE, .module = *module};
        record.module.id = ++merger->module_count;
        hotline_writer_put(merger->writer, &record);
        id = GUINT_TO_POINTER(record.module.id);
        g_hash_table_insert(merger->modules, g_steal_pointer(&description), id);
    }
    g_hash_table_insert(merger->module_ids, GUINT_TO_POINTER(module->id), id);
    return GPOINTER_TO_UINT(id);
}

static void move_module(struct merger *merger, uint32_t *id)
{
    const struct hotline_module_record stand_in = {.id = *id, .path = HOTLINE_LOST_MODULE};
    const uint32_t known = look_up(merger->module_ids, *id);
    *id = known ? known : define_module(merger, &stand_in);
}

/* A stack ends where damage took a caller. */
static void move_caller(const struct merger *merger, uint32_t *caller, uint32_t *is_cut)
{
    const uint32_t moved = *caller && !*is_cut ? look_up(merger->frame_ids, *caller) : 0;
    *is_cut = *is_cut || (*caller && !moved);
    *caller = moved;
}

static void define_frame(struct merger *merger, struct hotline_frame_record frame)
{
    const uint32_t old_id = frame.id;
    move_caller(merger, &frame.caller, &frame.is_cut);
    frame.id = merger->frames.items->len + 1;
    move_module(merger, &frame.module);
    const struct hotline_frame_record *shared =
        hotline_ordered_set_intern(&merger->frames, &frame, sizeof frame);
    if (shared->id == frame.id)
        hotline_writer_put(merger->writer,
                           &(struct hotline_record){HOTLINE_RECORD_FRAME, .frame = frame});
    g_hash_table_insert(merger->frame_ids, GUINT_TO_POINTER(old_id), GUINT_TO_POINTER(shared->id));
}

static void put_samples(struct merger *merger, struct hotline_record *record)
{
    struct hotline_sample_rows *rows = &record->samples.rows;
    g_autofree struct hotline_sample_row *moved =
        g_memdup2(rows->items, rows->count * sizeof *moved);
    uint32_t old_module = 0, new_module = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct hotline_sample_row *row = &moved[i];
        if (!hotline_row_is_unplaced(row)) {
            /* Neighbours mostly share their module. */
            if (!new_module || row->module != old_module) {
                new_module = old_module = row->module;
                move_module(merger, &new_module);
            }
            row->module = new_module;
        }
        if (row->data_kind == HOTLINE_DATA_GLOBAL || row->data_kind == HOTLINE_DATA_FILE)
            move_module(merger, &row->data_module);
        if (row->system_call)
            move_id(merger, ID_LABEL, &row->system_call);
        if (row->wait_object)
            move_id(merger, ID_LABEL, &row->wait_object);
        uint32_t region = (uint32_t)row->region;
        if (region)
            move_id(merger, ID_LABEL, &region);
        row->region = region;
        move_caller(merger, &row->caller, &row->is_cut);
        if (row->kernel_frame)
            row->kernel_frame = look_up(merger->frame_ids, (uint32_t)row->kernel_frame);
        if (row->allocation)
            row->allocation = look_up(merger->frame_ids, (uint32_t)row->allocation);
    }
    rows->items = moved;
    hotline_writer_put(merger->writer, record);
}

static void put_note(struct merger *merger, struct hotline_note_record note)
{
    if (g_hash_table_add(merger->notes, g_strdup(note.text)))
        hotline_writer_put(merger->writer,
                           &(struct hotline_record){HOTLINE_RECORD_NOTE, .note = note});
}

/* The file's own run and end records are for readers that know no inputs. */
static void account_for(struct merger *merger, const struct hotline_input_record *input)
{
    if (!g_hash_table_size(merger->gaps)) {
        const struct hotline_run_record run = {.command = input->run.command,
                                               .source = HOTLINE_MERGED_SOURCE,
                                               .hotline_version = PACKAGE_VERSION};
        hotline_writer_put(merger->writer,
                           &(struct hotline_record){HOTLINE_RECORD_RUN, .run = run});
    }
    g_hash_table_insert(merger->gaps, GUINT_TO_POINTER(input->id),
                        hotline_input_gap(input->path, input->damaged_bytes, input->has_end));
    merger->end.duration_ns = MAX(merger->end.duration_ns, input->end.duration_ns);
    if (!merger->end.exit_status)
        merger->end.exit_status = input->end.exit_status;
}

static void move_ids(struct merger *merger, struct hotline_record *record)
{
    switch (record->type) {
    case HOTLINE_RECORD_INPUT:
        move_id(merger, ID_INPUT, &record->input.id);
        break;
    case HOTLINE_RECORD_EVENT:
        move_id(merger, ID_EVENT, &record->event.id);
        move_id(merger, ID_INPUT, &record->event.input);
        break;
    case HOTLINE_RECORD_THREAD:
        move_id(merger, ID_THREAD, &record->thread.id);
        move_id(merger, ID_PROCESS, &record->thread.process);
        move_id(merger, ID_INPUT, &record->thread.input);
        break;
    case HOTLINE_RECORD_LABEL:
        move_id(merger, ID_LABEL, &record->label.id);
        break;
    case HOTLINE_RECORD_SYMBOL:
        move_module(merger, &record->symbol.module);
        break;
    case HOTLINE_RECORD_SAMPLES:
    case HOTLINE_RECORD_SHARING:
        move_id(merger, ID_THREAD, &record->samples.thread);
        move_id(merger, ID_EVENT, &record->samples.event);
        break;
    case HOTLINE_RECORD_TOTALS:
        move_id(merger, ID_EVENT, &record->totals.event);
        break;
    case HOTLINE_RECORD_BRANCHES:
        move_id(merger, ID_EVENT, &record->branches.event);
        move_module(merger, &record->branches.module);
        if (record->branches.target_module)
            move_module(merger, &record->branches.target_module);
        break;
    case HOTLINE_RECORD_MODULE:
    case HOTLINE_RECORD_FRAME:
    case HOTLINE_RECORD_NOTE:
    case HOTLINE_RECORD_RUN:
    case HOTLINE_RECORD_END:
    case HOTLINE_RECORD_TYPE_LIMIT:
        break;
    }
}

static bool take_record(void *context, const struct hotline_record *original)
{
    struct merger *merger = context;
    struct hotline_record record = *original;
    move_ids(merger, &record);
    merger->has_event |= record.type == HOTLINE_RECORD_EVENT;
    if (record.type == HOTLINE_RECORD_INPUT && merger->names)
        record.input.path = *merger->names;
    if (record.type == HOTLINE_RECORD_INPUT)
        account_for(merger, &record.input);
    if (record.type == HOTLINE_RECORD_SAMPLES || record.type == HOTLINE_RECORD_SHARING)
        put_samples(merger, &record);
    else if (record.type == HOTLINE_RECORD_MODULE)
        define_module(merger, &record.module);
    else if (record.type == HOTLINE_RECORD_FRAME)
        define_frame(merger, record.frame);
    else if (record.type == HOTLINE_RECORD_NOTE)
        put_note(merger, record.note);
    else
        hotline_writer_put(merger->writer, &record);
    return true;
}

static bool add_file(struct merger *merger, struct hotline_inputs *inputs, const char *path)
{
    g_hash_table_remove_all(merger->module_ids);
    g_hash_table_remove_all(merger->frame_ids);
    if (!hotline_inputs_read(inputs, path, take_record, merger, merger->error))
        return false;
    for (size_t kind = 0; kind < ID_KINDS; kind++) {
        if (merger->next_ids[kind] > UINT32_MAX)
            return hotline_fail(merger->error, HOTLINE_ERROR_UNSUPPORTED,
                                "cannot merge %s: its IDs and those of the files before it add up "
                                "to more than 2^32",
                                path);
        merger->first_ids[kind] = merger->next_ids[kind];
    }
    if (merger->names)
        merger->names++;
    return true;
}

static int rising(const void *left, const void *right)
{
    return HOTLINE_COMPARE(left, right);
}

static void warn(const struct merger *merger, const struct hotline_inputs *inputs,
                 GPtrArray *warnings)
{
    g_autoptr(GPtrArray) gaps = g_ptr_array_new();
    g_autoptr(GList) ids = g_list_sort(g_hash_table_get_keys(merger->gaps), rising);
    for (const GList *id = ids; id; id = id->next) {
        char *gap = g_hash_table_lookup(merger->gaps, id->data);
        if (gap)
            g_ptr_array_add(gaps, gap);
    }
    hotline_inputs_warn(inputs, gaps, warnings);
}

static bool add_files(struct merger *merger, struct hotline_inputs *inputs,
                      const char *const *paths, size_t path_count)
{
    for (size_t i = 0; i < path_count; i++)
        if (!add_file(merger, inputs, paths[i]))
            return false;
    if (!merger->has_event)
        return hotline_fail_no_recording(merger->error, paths[0]);
    for (guint i = 0; i < inputs->gaps->len; i++)
        put_note(merger, (struct hotline_note_record){.text = inputs->gaps->pdata[i]});
    hotline_writer_put(merger->writer,
                       &(struct hotline_record){HOTLINE_RECORD_END, .end = merger->end});
    return hotline_writer_flush(merger->writer, merger->error);
}

size_t hotline_merge(const char *const *paths, size_t path_count, struct hotline_writer *writer,
                     GPtrArray *warnings, struct hotline_error *error)
{
    return hotline_merge_as(paths, NULL, path_count, writer, warnings, error);
}

size_t hotline_merge_as(const char *const *paths, const char *const *names, size_t path_count,
                        struct hotline_writer *writer, GPtrArray *warnings,
                        struct hotline_error *error)
{
    g_autoptr(GHashTable) modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) gaps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) module_ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) frame_ids = g_hash_table_new(NULL, NULL);
    struct merger merger = {.writer = writer,
                            .error = error,
                            .names = names,
                            .first_ids[ID_INPUT] = 1,
                            .next_ids[ID_INPUT] = 1,
                            .modules = modules,
                            .frames = hotline_ordered_set_make(hash_frame, frames_equal),
                            .notes = notes,
                            .gaps = gaps,
                            .module_ids = module_ids,
                            .frame_ids = frame_ids};
    struct hotline_inputs inputs;
    hotline_inputs_init(&inputs);
    const bool merged = add_files(&merger, &inputs, paths, path_count);
    warn(&merger, &inputs, warnings);
    hotline_inputs_fini(&inputs);
    hotline_ordered_set_fini(&merger.frames);
    return merged ? g_hash_table_size(gaps) : 0;
}
