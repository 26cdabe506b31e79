/* A packed row is a varint with its frame and two flags, and then what the flags announce: a tally
 * other than one sample of the last value, and a latency. A series that comes back in later time
 * slices repeats its frames, so it is added up again whenever it has doubled. Its size then follows
 * the number of distinct frames, and not the length of the run. */
#include "load/samples.h"

#include "format/layout.h"

#define MOST_ROW_BYTES (5 * HOTLINE_VARINT_MAX_BYTES)
/* Adding up a smaller series would take more time than its memory is worth. */
#define SMALL_BYTES ((size_t)16 << 10)
#define PLACE_KEY_BYTES offsetof(struct hotline_stack_place, stackless_frame)
#define BATCH_ROWS 128
#define BATCH_STEPS 4

_Static_assert(sizeof(struct hotline_columns) ==
                   6 * sizeof(void *) + 7 * sizeof(uint64_t) + 2 * sizeof(enum hotline_state),
               "keys are compared as bytes, so they must have no padding");

static struct hotline_series *series_at(const struct hotline_samples *samples, uint32_t index)
{
    return (struct hotline_series *)samples->series.items + index;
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
        samples->open_rows = g_renew(struct hotline_frame_tally, samples->open_rows, capacity);
        samples->open_row_of = g_renew(uint32_t, samples->open_row_of, capacity);
        samples->depths = g_renew(uint16_t, samples->depths, capacity);
    }
    samples->open_row_of[index] = 0;
    samples->depths[index] = index < HOTLINE_ROOTS ? 0 : samples->depths[frame.caller] + 1;
    return samples->depths[index] <= HOTLINE_DEEPEST_STACK ? index : 0;
}

void hotline_samples_init(struct hotline_samples *samples)
{
    *samples = (struct hotline_samples){0};
    for (uint32_t root = 0; root < HOTLINE_ROOTS; root++)
        hotline_samples_add_frame(samples, (struct hotline_stack_frame){root, UINT32_MAX, root});
}

static void end_loading(struct hotline_samples *samples)
{
    g_clear_pointer(&samples->open_rows, g_free);
    g_clear_pointer(&samples->open_row_of, g_free);
    g_clear_pointer(&samples->depths, g_free);
    hotline_trie_seal(&samples->frames);
    hotline_set_seal(&samples->places);
    hotline_set_seal(&samples->series);
}

void hotline_samples_fini(struct hotline_samples *samples)
{
    end_loading(samples);
    for (uint32_t i = 0; i < samples->series.count; i++)
        g_free(series_at(samples, i)->bytes);
    hotline_trie_fini(&samples->frames);
    hotline_set_fini(&samples->places);
    hotline_set_fini(&samples->series);
}

static inline void add_row(struct hotline_samples *samples, const struct hotline_frame_tally *row)
{
    const uint32_t known = samples->open_row_of[row->frame];
    if (known < samples->open_count && samples->open_rows[known].frame == row->frame) {
        hotline_tally_add(&samples->open_rows[known].tally, row->tally);
        hotline_tally_add(&samples->open_rows[known].latency, row->latency);
    } else {
        samples->open_row_of[row->frame] = samples->open_count;
        samples->open_rows[samples->open_count++] = *row;
    }
}

void hotline_samples_add(struct hotline_samples *samples, const struct hotline_frame_tally *row)
{
    add_row(samples, row);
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
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&samples->open_rows[samples->open_row_of[frames[i]]]);
    for (size_t i = 0; i < count; i++)
        add_row(samples,
                &(struct hotline_frame_tally){frames[i],
                                              {rows[i].samples, rows[i].value},
                                              {rows[i].latency_samples, rows[i].latency_cycles}});
}

void hotline_samples_add_stackless(struct hotline_samples *samples, uint32_t module,
                                   struct hotline_sample_rows rows)
{
    for (size_t first = 0; first < rows.count; first += BATCH_ROWS)
        add_batch(samples, module, rows.items + first, MIN(rows.count - first, BATCH_ROWS));
}

static uint8_t *put_number(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static void pack(struct hotline_series *series, const struct hotline_frame_tally *rows,
                 size_t count)
{
    uint8_t bytes[64 * MOST_ROW_BYTES], *at = bytes;
    const bool was_empty = !series->size;
    for (const struct hotline_frame_tally *row = rows; row < rows + count; row++) {
        const bool has_tally = row->tally.samples != 1 || row->tally.value != series->last_value;
        const bool has_latency = row->latency.samples || row->latency.value;
        at = put_number(at, (uint64_t)(row->frame ^ series->last_frame) << 2 |
                                (unsigned)has_latency << 1 | has_tally);
        if (has_tally)
            at = put_number(put_number(at, row->tally.samples),
                            row->tally.value ^ series->last_value);
        if (has_latency)
            at = put_number(put_number(at, row->latency.samples), row->latency.value);
        series->last_frame = row->frame;
        series->last_value = row->tally.value;
        if (row + 1 < rows + count && at < bytes + sizeof bytes - MOST_ROW_BYTES)
            continue;
        const size_t size = (size_t)(at - bytes);
        series->bytes = g_realloc(series->bytes, series->size + size);
        memcpy(series->bytes + series->size, bytes, size);
        series->size += size;
        at = bytes;
    }
    if (was_empty)
        series->distinct_size = series->size;
}

static void empty(struct hotline_series *series)
{
    g_free(series->bytes);
    *series = (struct hotline_series){.columns = series->columns};
}

static void close_series(struct hotline_samples *samples, struct hotline_series *series,
                         bool adds_up)
{
    if (adds_up) {
        for (struct hotline_sample_cursor at = {.series = series}; hotline_series_next(&at);)
            hotline_samples_add(samples, &at.row);
        empty(series);
    }
    pack(series, samples->open_rows, samples->open_count);
    samples->open_count = 0;
}

void hotline_samples_select(struct hotline_samples *samples, const struct hotline_columns *columns)
{
    if (samples->series.count) {
        struct hotline_series *open = series_at(samples, samples->open_series);
        if (memcmp(&open->columns, columns, sizeof *columns) == 0)
            return;
        close_series(samples, open, open->size >= MAX(SMALL_BYTES, 2 * open->distinct_size));
    }
    const struct hotline_series series = {.columns = *columns};
    samples->open_series =
        hotline_set_add(&samples->series, &series, sizeof *columns, sizeof series);
}

void hotline_samples_seal(struct hotline_samples *samples)
{
    if (samples->open_count)
        close_series(samples, series_at(samples, samples->open_series), true);
    for (uint32_t i = 0; i < samples->series.count; i++) {
        struct hotline_series *series = series_at(samples, i);
        close_series(samples, series, series->size > series->distinct_size);
    }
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
