/* A packed row is a varint with its frame and two flags, and then what the flags announce: a tally
 * other than one sample of the last value, and a latency. A series that comes back in later time
 * slices repeats its frames, so it is added up again whenever it has doubled. Its size then follows
 * the number of distinct frames, and not the length of the run. */
#include "load/samples.h"

#include "format/layout.h"

#define MOST_ROW_BYTES (5 * HOTLINE_VARINT_MAX_BYTES)
/* Adding up a smaller series would take more time than its memory is worth. */
#define SMALL_BYTES ((size_t)16 << 10)
/* In a copy by thread, only the time to read the series counts, and this takes 0.2 ms. */
#define SMALL_COPY_BYTES ((size_t)64 << 10)
#define COPY_GROWTH 4
#define PLACE_KEY_BYTES offsetof(struct hotline_stack_place, stackless_frame)
#define BATCH_ROWS 128
#define BATCH_STEPS 4

_Static_assert(sizeof(struct hotline_columns) ==
                   6 * sizeof(void *) + 7 * sizeof(uint64_t) + 2 * sizeof(enum hotline_state),
               "keys are compared as bytes, so they must have no padding");

static struct hotline_series *series_in(const struct hotline_set *set, uint32_t index)
{
    return (struct hotline_series *)set->items + index;
}

static struct hotline_series *series_at(const struct hotline_samples *samples, uint32_t index)
{
    return series_in(&samples->series, index);
}

static void reserve_open_rows(struct hotline_open_rows *open, uint32_t capacity)
{
    open->items = g_renew(struct hotline_frame_tally, open->items, capacity);
    open->index_of = g_renew(uint32_t, open->index_of, capacity);
}

static void free_open_rows(struct hotline_open_rows *open)
{
    g_clear_pointer(&open->items, g_free);
    g_clear_pointer(&open->index_of, g_free);
}

static uint32_t add_place(struct hotline_samples *samples, uint64_t bucket_index, uint32_t module)
{
    const struct hotline_stack_place place = {bucket_index, module, 0};
    return hotline_set_add(&samples->places, &place, PLACE_KEY_BYTES, sizeof place);
}

static uint32_t find_frame(struct hotline_samples *samples, struct hotline_stack_frame frame)
{
    const uint32_t key = add_place(samples, frame.bucket_index, frame.module);
    if (samples->frames.count < HOTLINE_ROOTS)
        return hotline_trie_append(&samples->frames, frame.caller, key);
    if (frame.caller != HOTLINE_ROOT_STACKLESS)
        return hotline_trie_add(&samples->frames, frame.caller, key);
    struct hotline_stack_place *place = (struct hotline_stack_place *)samples->places.items + key;
    if (!place->stackless_frame)
        place->stackless_frame = hotline_trie_append(&samples->frames, frame.caller, key);
    return place->stackless_frame;
}

uint32_t hotline_samples_add_frame(struct hotline_samples *samples,
                                   struct hotline_stack_frame frame)
{
    const uint32_t count = samples->frames.count;
    const uint32_t index = find_frame(samples, frame);
    if (index < count)
        return index;
    if (index == samples->frame_capacity) {
        const uint32_t capacity = samples->frame_capacity = samples->frames.capacity;
        reserve_open_rows(&samples->open_rows, capacity);
        if (samples->copies.stand_in)
            reserve_open_rows(&samples->copies.scratch, capacity);
        samples->depths = g_renew(uint16_t, samples->depths, capacity);
    }
    samples->open_rows.index_of[index] = 0;
    if (samples->copies.stand_in)
        samples->copies.scratch.index_of[index] = 0;
    samples->depths[index] = index < HOTLINE_ROOTS ? 0 : samples->depths[frame.caller] + 1;
    return samples->depths[index] <= HOTLINE_DEEPEST_STACK ? index : 0;
}

void hotline_samples_init(struct hotline_samples *samples, hotline_thread_stand_in *stand_in)
{
    *samples = (struct hotline_samples){.copies.stand_in = stand_in};
    for (uint32_t root = 0; root < HOTLINE_ROOTS; root++)
        hotline_samples_add_frame(samples, (struct hotline_stack_frame){root, UINT32_MAX, root});
}

static void end_loading(struct hotline_samples *samples)
{
    free_open_rows(&samples->open_rows);
    free_open_rows(&samples->copies.scratch);
    g_clear_pointer(&samples->depths, g_free);
    hotline_trie_seal(&samples->frames);
    hotline_set_seal(&samples->places);
    hotline_set_seal(&samples->series);
    for (size_t copy = 0; copy < HOTLINE_THREAD_COPIES; copy++)
        hotline_set_seal(&samples->copies.series[copy]);
}

static void free_series(struct hotline_set *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        g_free(series_in(set, i)->bytes);
    hotline_set_fini(set);
}

void hotline_samples_fini(struct hotline_samples *samples)
{
    end_loading(samples);
    free_series(&samples->series);
    for (size_t copy = 0; copy < HOTLINE_THREAD_COPIES; copy++)
        free_series(&samples->copies.series[copy]);
    hotline_trie_fini(&samples->frames);
    hotline_set_fini(&samples->places);
}

static uint8_t *put_number(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static void append(struct hotline_series *series, const uint8_t *bytes, size_t size)
{
    if (!series->bytes || series->size + size > series->capacity) {
        series->capacity = series->size + size + series->size / 2;
        series->bytes = g_realloc(series->bytes, series->capacity);
    }
    memcpy(series->bytes + series->size, bytes, size);
    series->size += size;
}

static void pack(struct hotline_series *series, const struct hotline_frame_tally *rows,
                 size_t count)
{
    uint8_t bytes[64 * MOST_ROW_BYTES], *at = bytes;
    const bool was_empty = !series->size;
    uint32_t last_frame = series->last_frame;
    uint64_t last_value = series->last_value;
    for (const struct hotline_frame_tally *row = rows; row < rows + count; row++) {
        const bool has_tally = row->tally.samples != 1 || row->tally.value != last_value;
        const bool has_latency = row->latency.samples || row->latency.value;
        at = put_number(at, (uint64_t)(row->frame ^ last_frame) << 2 | (unsigned)has_latency << 1 |
                                has_tally);
        if (has_tally)
            at = put_number(put_number(at, row->tally.samples), row->tally.value ^ last_value);
        if (has_latency)
            at = put_number(put_number(at, row->latency.samples), row->latency.value);
        last_frame = row->frame;
        last_value = row->tally.value;
        if (row + 1 < rows + count && at < bytes + sizeof bytes - MOST_ROW_BYTES)
            continue;
        append(series, bytes, (size_t)(at - bytes));
        at = bytes;
    }
    series->last_frame = last_frame;
    series->last_value = last_value;
    if (was_empty)
        series->distinct_size = series->size;
}

static void empty(struct hotline_series *series)
{
    g_free(series->bytes);
    *series = (struct hotline_series){.columns = series->columns};
}

static inline void add_row(struct hotline_open_rows *open, const struct hotline_frame_tally *row)
{
    const uint32_t known = open->index_of[row->frame];
    if (known < open->count && open->items[known].frame == row->frame) {
        hotline_tally_add(&open->items[known].tally, row->tally);
        /* It is rare, and often in another cache line. */
        if (row->latency.samples | row->latency.value)
            hotline_tally_add(&open->items[known].latency, row->latency);
    } else {
        open->index_of[row->frame] = open->count;
        open->items[open->count++] = *row;
    }
}

/* Moves the open rows into the series, which then has no frame twice. */
static void add_up(struct hotline_open_rows *open, struct hotline_series *series)
{
    for (struct hotline_sample_cursor at = {.series = series}; hotline_series_next(&at);)
        add_row(open, &at.row);
    empty(series);
    pack(series, open->items, open->count);
    series->bytes = g_realloc(series->bytes, series->capacity = series->size);
    open->count = 0;
}

static void add_to_copy(struct hotline_thread_copies *copies, enum hotline_thread_copy copy,
                        const struct hotline_frame_tally *rows, size_t count)
{
    struct hotline_series *series = series_in(&copies->series[copy], copies->open_series);
    pack(series, rows, count);
    if (series->size >= MAX(SMALL_COPY_BYTES, COPY_GROWTH * series->distinct_size))
        add_up(&copies->scratch, series);
}

static void close_module(struct hotline_samples *samples)
{
    struct hotline_thread_copies *copies = &samples->copies;
    if (!copies->module_tally.samples && !copies->module_tally.value)
        return;
    const struct hotline_stack_frame frame = {0, copies->open_module, HOTLINE_ROOT_STACKLESS};
    const struct hotline_frame_tally row = {hotline_samples_add_frame(samples, frame),
                                            copies->module_tally, copies->module_latency};
    add_to_copy(copies, HOTLINE_THREAD_MODULES, &row, 1);
    copies->module_tally = copies->module_latency = (struct hotline_tally){0};
}

static void copy_rows(struct hotline_samples *samples, uint32_t module,
                      const struct hotline_frame_tally *rows, size_t count)
{
    struct hotline_thread_copies *copies = &samples->copies;
    add_to_copy(copies, HOTLINE_THREAD_FRAMES, rows, count);
    if (module != copies->open_module)
        close_module(samples);
    struct hotline_tally tally = copies->module_tally, latency = copies->module_latency;
    for (size_t i = 0; i < count; i++) {
        hotline_tally_add(&tally, rows[i].tally);
        hotline_tally_add(&latency, rows[i].latency);
    }
    copies->open_module = module;
    copies->module_tally = tally;
    copies->module_latency = latency;
}

void hotline_samples_add(struct hotline_samples *samples, const struct hotline_frame_tally *row)
{
    add_row(&samples->open_rows, row);
    if (samples->copies.stand_in)
        copy_rows(samples, hotline_samples_frame(samples, row->frame)->module, row, 1);
}

/* Finds the frames that are within a few slots of where their search begins, and leaves the others
 * 0. It has no branch on what it loads, as a wrong guess would end the overlap. */
static void find_known_frames(const struct hotline_set *set, uint32_t module,
                              const struct hotline_sample_row *rows, size_t count, uint32_t *frames)
{
    const struct hotline_stack_place *places = set->items;
    uint32_t pending[BATCH_ROWS], starts[BATCH_ROWS], tried[BATCH_ROWS];
    for (uint32_t i = 0; i < count; i++) {
        const struct hotline_stack_place key = {rows[i].offset, module, 0};
        starts[i] = (uint32_t)hotline_set_hash(&key, PLACE_KEY_BYTES);
        __builtin_prefetch(&set->slots[starts[i] & (set->capacity - 1)]);
        pending[i] = i;
        frames[i] = 0;
    }
    for (uint32_t step = 0; count && step < BATCH_STEPS; step++) {
        for (size_t at = 0; at < count; at++) {
            const uint32_t slot = set->slots[(starts[pending[at]] + step) & (set->capacity - 1)];
            tried[at] = slot - (slot != 0);
            __builtin_prefetch(&places[tried[at]]);
        }
        size_t left = 0;
        for (size_t at = 0; at < count; at++) {
            const struct hotline_stack_place *place = &places[tried[at]];
            const uint32_t i = pending[left] = pending[at];
            const bool is_same =
                (place->bucket_index == rows[i].offset) & (place->module == module);
            frames[i] = place->stackless_frame * is_same;
            left += !is_same;
        }
        count = left;
    }
}

/* A row takes four loads from large tables, each of which needs the one before. Taking one step
 * at a time for many rows lets their cache misses overlap. */
static void add_batch(struct hotline_samples *samples, uint32_t module,
                      const struct hotline_sample_row *rows, size_t count)
{
    uint32_t frames[BATCH_ROWS];
    find_known_frames(&samples->places, module, rows, count, frames);
    for (size_t i = 0; i < count; i++) {
        const struct hotline_stack_frame frame = {rows[i].offset, module, HOTLINE_ROOT_STACKLESS};
        frames[i] = frames[i] ?: hotline_samples_add_frame(samples, frame);
    }
    struct hotline_open_rows open = samples->open_rows; /* can stay in registers */
    struct hotline_frame_tally added[BATCH_ROWS];
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&open.items[open.index_of[frames[i]]]);
        added[i] = (struct hotline_frame_tally){frames[i],
                                                {rows[i].samples, rows[i].value},
                                                {rows[i].latency_samples, rows[i].latency_cycles}};
    }
    for (size_t i = 0; i < count; i++)
        add_row(&open, &added[i]);
    samples->open_rows.count = open.count;
    if (samples->copies.stand_in)
        copy_rows(samples, module, added, count);
}

void hotline_samples_add_stackless(struct hotline_samples *samples, uint32_t module,
                                   struct hotline_sample_rows rows)
{
    for (size_t first = 0; first < rows.count; first += BATCH_ROWS)
        add_batch(samples, module, rows.items + first, MIN(rows.count - first, BATCH_ROWS));
}

static uint32_t find_series(struct hotline_set *set, const struct hotline_columns *columns)
{
    const struct hotline_series series = {.columns = *columns};
    return hotline_set_add(set, &series, sizeof *columns, sizeof series);
}

static bool is_selected(const struct hotline_set *set, uint32_t open_series,
                        const struct hotline_columns *columns)
{
    return set->count && !memcmp(&series_in(set, open_series)->columns, columns, sizeof *columns);
}

static void select_series(struct hotline_samples *samples, const struct hotline_columns *columns)
{
    if (is_selected(&samples->series, samples->open_series, columns))
        return;
    if (samples->series.count) {
        struct hotline_series *series = series_at(samples, samples->open_series);
        struct hotline_open_rows *open = &samples->open_rows;
        if (series->size >= MAX(SMALL_BYTES, 2 * series->distinct_size))
            add_up(open, series);
        else
            pack(series, open->items, open->count);
        open->count = 0;
    }
    samples->open_series = find_series(&samples->series, columns);
}

void hotline_samples_select(struct hotline_samples *samples, const struct hotline_columns *columns)
{
    struct hotline_thread_copies *copies = &samples->copies;
    if (!copies->stand_in) {
        select_series(samples, columns);
        return;
    }
    if (is_selected(copies->series, copies->open_series, columns))
        return;
    close_module(samples);
    copies->open_series = find_series(&copies->series[HOTLINE_THREAD_FRAMES], columns);
    if (copies->open_series == copies->series[HOTLINE_THREAD_MODULES].count)
        find_series(&copies->series[HOTLINE_THREAD_MODULES], columns);
    struct hotline_columns together = *columns;
    together.thread = copies->stand_in(columns->thread);
    select_series(samples, &together);
}

void hotline_samples_seal(struct hotline_samples *samples)
{
    close_module(samples);
    const struct hotline_set *totals = &samples->copies.series[HOTLINE_THREAD_MODULES];
    for (uint32_t i = 0; i < totals->count; i++)
        add_up(&samples->copies.scratch, series_in(totals, i));
    if (samples->open_rows.count)
        add_up(&samples->open_rows, series_at(samples, samples->open_series));
    for (uint32_t i = 0; i < samples->series.count; i++)
        if (series_at(samples, i)->size > series_at(samples, i)->distinct_size)
            add_up(&samples->open_rows, series_at(samples, i));
    end_loading(samples);
}

void hotline_samples_move(struct hotline_samples *samples, hotline_row_test *test, void *context,
                          uint32_t module)
{
    const uint32_t index = samples->frames.count;
    if (module != HOTLINE_NO_MODULE) {
        const uint32_t key = samples->places.count++;
        struct hotline_stack_place *places = samples->places.items =
            g_renew(struct hotline_stack_place, samples->places.items, samples->places.count);
        places[key] = (struct hotline_stack_place){.module = module};
        hotline_trie_append(&samples->frames, HOTLINE_ROOT_WHOLE, key);
    }
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(struct hotline_frame_tally));
    for (uint32_t i = 0; i < samples->series.count; i++) {
        struct hotline_series *series = series_at(samples, i);
        struct hotline_frame_tally sum = {.frame = index};
        g_array_set_size(kept, 0);
        for (struct hotline_sample_cursor at = {.series = series}; hotline_series_next(&at);) {
            if (test(&series->columns, at.row.frame, context))
                hotline_tally_add(&sum.tally, at.row.tally);
            else
                g_array_append_val(kept, at.row);
        }
        if (!sum.tally.samples && !sum.tally.value)
            continue;
        if (module != HOTLINE_NO_MODULE)
            g_array_append_val(kept, sum);
        empty(series);
        if (kept->len)
            pack(series, (const void *)kept->data, kept->len);
    }
}

bool hotline_samples_next(const struct hotline_samples *samples, struct hotline_sample_cursor *at)
{
    if (!samples->series.count)
        return false;
    if (!at->series)
        at->series = series_at(samples, 0);
    while (!hotline_series_next(at)) {
        if (at->series == series_at(samples, samples->series.count - 1))
            return false;
        *at = (struct hotline_sample_cursor){.series = at->series + 1};
    }
    return true;
}
