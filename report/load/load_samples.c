/* Adds a file's samples to the profile, in as much detail as was asked for. */
#include "load/loader.h"

#include "base/quantity.h"
#include "load/branches.h"

#define LONGEST_ID_GAP 16

bool hotline_loader_add_checked(struct hotline_loader *loader, uint64_t *sum, uint64_t addend)
{
    if (addend > INT64_MAX - *sum)
        return hotline_fail(loader->error, HOTLINE_ERROR_FORMAT,
                            "%s holds counts that add up to more than 2^63", loader->file.path);
    *sum += addend;
    return true;
}

static bool is_in_time(const struct hotline_loader *loader, const struct hotline_file_event *entry,
                       uint64_t start_ns)
{
    return hotline_time_range_holds(loader->detail.time, entry->run->offset_ns + start_ns);
}

/* A caller must be defined already, so no chain can be a cycle. Damage may have taken it. */
static uint32_t find_caller(const struct hotline_loader *loader, uint32_t id, bool is_cut)
{
    if (!id || is_cut)
        return is_cut ? HOTLINE_ROOT_CUT : HOTLINE_ROOT_WHOLE;
    const struct hotline_frame_ids *ids = loader->file.frames;
    if (id < ids->near->len && g_array_index(ids->near, uint32_t, id))
        return g_array_index(ids->near, uint32_t, id);
    const void *known = g_hash_table_lookup(ids->far, GUINT_TO_POINTER(id));
    return known ? GPOINTER_TO_UINT(known) : HOTLINE_ROOT_CUT;
}

static void define_frame(const struct hotline_frame_ids *ids, uint32_t id, uint32_t index)
{
    if (id > ids->near->len + LONGEST_ID_GAP) {
        g_hash_table_insert(ids->far, GUINT_TO_POINTER(id), GUINT_TO_POINTER(index));
        return;
    }
    if (id >= ids->near->len)
        g_array_set_size(ids->near, id + 1);
    g_array_index(ids->near, uint32_t, id) = index;
}

static bool fail_too_deep(struct hotline_loader *loader, int limit)
{
    return hotline_fail(loader->error, HOTLINE_ERROR_FORMAT,
                        "%s holds a stack deeper than the limit of %d frames", loader->file.path,
                        limit);
}

bool hotline_load_frame(struct hotline_loader *loader, const struct hotline_frame_record *record)
{
    if (!loader->detail.stacks && !loader->detail.kernel && !loader->detail.data)
        return true;
    const struct hotline_profile_module *module = hotline_loader_module(loader, record->module);
    if (module->kind == HOTLINE_MODULE_KERNEL_CODE)
        return hotline_load_kernel_frame(loader, record, module) ||
               fail_too_deep(loader, HOTLINE_DEEPEST_KERNEL_STACK);
    if (loader->detail.kernel == HOTLINE_KERNEL_ALONE)
        return true;
    const struct hotline_stack_frame frame = {record->offset, (uint32_t)module->index,
                                              find_caller(loader, record->caller, record->is_cut)};
    /* The agent's wrappers stand between a call and its target, and are not the program's. */
    const uint32_t index = module->is_agent && frame.caller >= HOTLINE_ROOTS
                               ? frame.caller
                               : hotline_samples_add_frame(&loader->profile->samples, frame);
    define_frame(loader->file.frames, record->id, index);
    return index || fail_too_deep(loader, HOTLINE_DEEPEST_STACK);
}

/* Adds the columns that differ within a record, as far as they are kept. */
static struct hotline_columns select_series(struct hotline_loader *loader,
                                            struct hotline_columns columns,
                                            const struct hotline_sample_row *row)
{
    hotline_loader_set_state(loader, row, &columns);
    columns.is_modelled = row->is_modelled != 0;
    columns.is_steady = row->is_steady != 0;
    columns.pattern = loader->detail.patterns
                          ? hotline_pattern_with_level(row->pattern, HOTLINE_LEVEL_UNKNOWN)
                          : 0;
    columns.level = hotline_pattern_level(row->pattern);
    if (loader->detail.data && row->data_kind <= HOTLINE_DATA_OTHER)
        columns.data_kind = row->data_kind;
    if (columns.data_kind == HOTLINE_DATA_GLOBAL || columns.data_kind == HOTLINE_DATA_FILE)
        columns.data_module = hotline_loader_module(loader, row->data_module);
    if (columns.data_kind == HOTLINE_DATA_GLOBAL)
        columns.data_elf_vaddr = row->data_elf_vaddr;
    const uint32_t allocation =
        loader->detail.data ? find_caller(loader, (uint32_t)row->allocation, false) : 0;
    if (allocation >= HOTLINE_ROOTS) {
        columns.allocation = allocation;
        columns.allocation_bytes = row->allocation_bytes;
    }
    hotline_samples_select(&loader->profile->samples, &columns);
    return columns;
}

/* Whether all but their frames and tallies are the same, which saves looking the rest up. */
static bool are_alike(const struct hotline_sample_row *a, const struct hotline_sample_row *b)
{
    /* A call of memcmp would take longer than all the rest of a row's loading. */
    uint64_t differences = (a->module ^ b->module) | (a->has_stack ^ b->has_stack);
    _Static_assert(offsetof(struct hotline_sample_row, state) % sizeof differences == 0,
                   "the rest of the key is whole words");
#pragma GCC unroll 32
    for (size_t at = offsetof(struct hotline_sample_row, state);
         at < offsetof(struct hotline_sample_row, samples); at += sizeof differences) {
        uint64_t ours, theirs;
        memcpy(&ours, (const char *)a + at, sizeof ours);
        memcpy(&theirs, (const char *)b + at, sizeof theirs);
        differences |= ours ^ theirs;
    }
    return !differences;
}

/* Those at the start that are alike and not empty, with their sum. */
static struct hotline_sample_rows take_alike(struct hotline_sample_rows rows,
                                             struct hotline_frame_tally *sum)
{
    const struct hotline_sample_row *first = rows.items, *row = first;
    struct hotline_tally tally = {0}, latency = {0};
    do {
        hotline_tally_add(&tally, (struct hotline_tally){row->samples, row->value});
        hotline_tally_add(&latency,
                          (struct hotline_tally){row->latency_samples, row->latency_cycles});
    } while (++row < first + rows.count && row->samples && are_alike(row, first));
    *sum = (struct hotline_frame_tally){0, tally, latency};
    return (struct hotline_sample_rows){first, (size_t)(row - first)};
}

static bool add_with_frames(struct hotline_loader *loader, const struct hotline_columns *columns,
                            uint32_t module, struct hotline_sample_rows rows)
{
    const struct hotline_detail detail = loader->detail;
    for (const struct hotline_sample_row *row = rows.items; row < rows.items + rows.count; row++) {
        const struct hotline_stack_frame frame = {
            detail.addresses ? row->offset : 0, module,
            detail.stacks && row->has_stack ? find_caller(loader, row->caller, row->is_cut)
                                            : HOTLINE_ROOT_STACKLESS};
        const uint32_t leaf = detail.kernel
                                  ? hotline_loader_add_kernel_leaf(loader, columns, row, frame)
                                  : hotline_loader_add_leaf(loader, columns, frame);
        if (!leaf)
            return fail_too_deep(loader, HOTLINE_DEEPEST_STACK);
        const struct hotline_frame_tally added = {
            leaf, {row->samples, row->value}, {row->latency_samples, row->latency_cycles}};
        hotline_samples_add(&loader->profile->samples, &added);
    }
    return true;
}

/* Adds rows that are alike to the selected series. */
static bool add_alike(struct hotline_loader *loader, const struct hotline_columns *columns,
                      struct hotline_sample_rows rows, struct hotline_frame_tally sum)
{
    struct hotline_samples *samples = &loader->profile->samples;
    const uint32_t module = (uint32_t)hotline_loader_module(loader, rows.items->module)->index;
    const struct hotline_detail detail = loader->detail;
    const bool has_callers = rows.items->has_stack || hotline_is_off_processor(columns->state);
    if ((detail.stacks && has_callers) || detail.kernel == HOTLINE_KERNEL_ALONE ||
        (detail.kernel && rows.items->kernel_frame))
        return add_with_frames(loader, columns, module, rows);
    if (detail.addresses) {
        hotline_samples_add_stackless(samples, module, rows);
    } else {
        sum.frame = hotline_samples_add_frame(
            samples, (struct hotline_stack_frame){0, module, HOTLINE_ROOT_STACKLESS});
        hotline_samples_add(samples, &sum);
    }
    return true;
}

static bool add_rows(struct hotline_loader *loader, const struct hotline_samples_record *record,
                     const struct hotline_file_event *entry)
{
    const struct hotline_detail detail = loader->detail;
    const struct hotline_columns columns = {
        .thread = hotline_loader_thread(loader, record->thread, entry),
        .event = entry->event,
        .state = entry->usual_state,
        .start_ns = detail.slices ? entry->run->offset_ns + record->start_ns : 0,
        .end_ns = detail.slices ? entry->run->offset_ns + record->end_ns : 0,
    };
    for (size_t i = 0; i < record->rows.count; i++) {
        const struct hotline_sample_row *row = &record->rows.items[i];
        if (hotline_row_is_unplaced(row)) {
            struct hotline_columns selected = columns;
            selected.state = HOTLINE_STATE_UNKNOWN;
            hotline_loader_set_state(loader, row, &selected);
            hotline_load_unplaced(loader, entry, &selected,
                                  row->state == HOTLINE_STATE_KERNEL ? HOTLINE_UNPLACED_KERNEL
                                                                     : HOTLINE_UNPLACED_UNSAMPLED,
                                  row->value);
            continue;
        }
        if (!row->samples && !row->value)
            continue;
        const struct hotline_columns selected = select_series(loader, columns, row);
        struct hotline_frame_tally sum;
        const struct hotline_sample_rows alike =
            take_alike((struct hotline_sample_rows){row, record->rows.count - i}, &sum);
        if (!add_alike(loader, &selected, alike, sum))
            return false;
        hotline_tally_add(&entry->event->total, sum.tally);
        entry->event->states[selected.state] += sum.tally.value;
        entry->event->modelled_value += selected.is_modelled ? sum.tally.value : 0;
        i += alike.count - 1;
    }
    return true;
}

/* Counts the rows whether or not they are in the time that was asked for. */
static bool count_rows(struct hotline_loader *loader, struct hotline_sample_rows rows,
                       struct hotline_file_event *entry)
{
    struct hotline_tally sum = {0};
    uint64_t unplaced = 0, bits = 0, kernel_frames = 0;
    uint32_t stacks = 0, running_stacks = 0, data = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const struct hotline_sample_row *row = &rows.items[i];
        hotline_tally_add(&sum, (struct hotline_tally){row->samples, row->value});
        /* A sum cannot wrap before it or an addend has had the top bit. */
        bits |= row->samples | row->value | sum.samples | sum.value;
        unplaced += hotline_row_is_unplaced(row) ? row->value : 0;
        stacks |= row->has_stack;
        running_stacks |= row->state <= HOTLINE_STATE_KERNEL ? row->has_stack : 0;
        kernel_frames |= row->kernel_frame;
        data |= row->has_data;
    }
    struct hotline_profile_event *event = entry->event;
    if (!hotline_loader_add_checked(loader, &event->whole.samples, sum.samples) ||
        !hotline_loader_add_checked(loader, &event->whole.value,
                                    bits > INT64_MAX ? bits : sum.value))
        return false;
    entry->unplaced_read += unplaced;
    hotline_tally_add(&entry->read, (struct hotline_tally){sum.samples, sum.value - unplaced});
    event->has_stacks |= stacks != 0;
    event->has_running_stacks |= running_stacks != 0;
    event->has_kernel_functions |= kernel_frames != 0;
    event->has_data |= data != 0;
    return true;
}

bool hotline_load_samples(struct hotline_loader *loader,
                          const struct hotline_samples_record *record)
{
    struct hotline_file_event *entry = g_hash_table_lookup(loader->file.events, &record->event);
    if (!entry) {
        loader->file.has_orphans = true;
        return true;
    }
    if (!count_rows(loader, record->rows, entry))
        return false;
    const uint64_t offset_ns = entry->run->offset_ns;
    hotline_time_cover_add(&loader->profile->cover, loader->detail.time,
                           offset_ns + record->start_ns, offset_ns + record->end_ns);
    return !is_in_time(loader, entry, record->start_ns) || add_rows(loader, record, entry);
}

bool hotline_load_branches(struct hotline_loader *loader,
                           const struct hotline_branches_record *record)
{
    const struct hotline_file_event *entry =
        g_hash_table_lookup(loader->file.events, &record->event);
    if (!entry)
        return true;
    entry->event->has_branches = true;
    if (!loader->detail.branches || record->last < record->first ||
        !is_in_time(loader, entry, record->start_ns))
        return true;
    struct hotline_profile_module *module = hotline_loader_module(loader, record->module);
    struct hotline_branch branch = {
        .first = record->first,
        .last = record->last,
        .target_module =
            record->target_module ? hotline_loader_module(loader, record->target_module) : NULL,
        .tracer = record->tracer};
    const bool is_first_half =
        record->half ? record->half == 1 : record->start_ns / HOTLINE_NS_PER_SECOND % 2 == 0;
    for (size_t i = 0; i < record->buckets.count; i++) {
        const struct hotline_bucket *bucket = &record->buckets.items[i];
        if (!hotline_loader_add_checked(loader, &loader->branches_read.samples, bucket->samples) ||
            !hotline_loader_add_checked(loader, &loader->branches_read.value, bucket->value))
            return false;
        branch.target = bucket->index;
        branch.tally = (struct hotline_tally){bucket->samples, bucket->value};
        branch.first_half_value = is_first_half ? bucket->value : 0;
        hotline_branches_add(module, &branch);
    }
    return true;
}

static bool add_line_use(struct hotline_loader *loader, const struct hotline_sharing_record *record,
                         const struct hotline_file_event *entry,
                         const struct hotline_sample_row *row)
{
    struct hotline_profile *profile = loader->profile;
    const struct hotline_stack_frame place = {
        row->offset, (uint32_t)hotline_loader_module(loader, row->module)->index,
        row->has_stack ? find_caller(loader, row->caller, row->is_cut) : HOTLINE_ROOT_STACKLESS};
    const struct hotline_profile_line_use key = {
        hotline_loader_thread(loader, record->samples.thread, entry),
        entry->event,
        record->line_address,
        hotline_samples_add_frame(&profile->samples, place),
        record->bytes.read,
        .written_bytes = record->bytes.written};
    if (!key.frame)
        return fail_too_deep(loader, HOTLINE_DEEPEST_STACK);
    struct hotline_profile_line_use *use = g_hash_table_lookup(profile->line_uses, &key);
    if (!use) {
        use = g_memdup2(&key, sizeof key);
        g_hash_table_add(profile->line_uses, use);
        select_series(
            loader,
            (struct hotline_columns){.thread = key.thread, .event = key.event, .line_use = use},
            row);
        hotline_samples_add(&profile->samples,
                            &(struct hotline_frame_tally){.frame = (uint32_t)key.frame});
    }
    use->is_atomic |= record->bytes.is_atomic != 0;
    hotline_tally_add(&use->tally, (struct hotline_tally){row->samples, row->value});
    return hotline_loader_add_checked(loader, &loader->line_uses_read.samples, row->samples) &&
           hotline_loader_add_checked(loader, &loader->line_uses_read.value, row->value);
}

bool hotline_load_sharing(struct hotline_loader *loader,
                          const struct hotline_sharing_record *record)
{
    const struct hotline_file_event *entry =
        g_hash_table_lookup(loader->file.events, &record->samples.event);
    if (!entry || !loader->detail.sharing || !is_in_time(loader, entry, record->samples.start_ns))
        return true;
    loader->profile->has_sharing = true;
    if (!loader->detail.threads || !loader->detail.stacks)
        return true;
    for (size_t i = 0; i < record->samples.rows.count; i++)
        if (!add_line_use(loader, record, entry, &record->samples.rows.items[i]))
            return false;
    return true;
}

void hotline_load_totals(struct hotline_loader *loader, const struct hotline_totals_record *record)
{
    struct hotline_file_event *entry = g_hash_table_lookup(loader->file.events, &record->event);
    if (!entry)
        return;
    entry->totals = *record;
    /* A clock's scope limits only its samples, so this count would hold user time too. */
    const struct hotline_event_record *event = &entry->event->record;
    if (event->unit == HOTLINE_UNIT_NS && event->scope == HOTLINE_SCOPE_KERNEL)
        entry->totals.counted_value = 0;
}

bool hotline_loader_settle_event(struct hotline_loader *loader,
                                 const struct hotline_file_event *entry)
{
    struct hotline_profile_event *event = entry->event;
    const struct hotline_totals_record *totals = &entry->totals;
    event->partly_uncounted |= !totals->counted_value && entry->read.samples;
    if (totals->running_ns < totals->enabled_ns)
        event->least_running_percent = MIN(event->least_running_percent,
                                           hotline_percent(totals->running_ns, totals->enabled_ns));
    return hotline_loader_add_checked(loader, &event->lost_samples, totals->lost_samples) &&
           hotline_loader_add_checked(loader, &event->lost_samples,
                                      totals->samples -
                                          MIN(totals->samples, entry->read.samples)) &&
           hotline_loader_add_checked(loader, &event->throttles, totals->throttles) &&
           hotline_loader_add_checked(loader, &event->counted_value, totals->counted_value);
}
