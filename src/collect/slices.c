#include "collect/slices.h"

#include "base/quantity.h"

#include <stdlib.h>
#include <string.h>

/* Branches are many, and no timeline shows them. */
#define BRANCH_SLICE_NS HOTLINE_NS_PER_SECOND
#define ROWS_PER_RECORD 256
/* A value that is a smaller part of its span would fill many rows, and show in none. */
#define THINNEST_SPREAD 1000

struct stretch_tally {
    struct hotline_record record;
    struct hotline_histogram targets;
};

/* Slices lengthen as the run goes on, so a timeline has about the same detail whatever its length.
 * Each limit is a multiple of the lengths on both sides of it. */
static uint64_t slice_length_ns(uint64_t time_ns)
{
    static const struct {
        uint64_t until_ms, length_ms;
    } steps[] = {{1000, 20}, {10000, 100}, {60000, 250}};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(steps); i++)
        if (time_ns < steps[i].until_ms * HOTLINE_NS_PER_MS)
            return steps[i].length_ms * HOTLINE_NS_PER_MS;
    return HOTLINE_NS_PER_SECOND;
}

void hotline_slices_fini(struct hotline_slices *slices)
{
    size_t position = 0;
    for (struct stretch_tally *tally; (tally = hotline_map_next(&slices->stretches, &position));) {
        hotline_histogram_fini(&tally->targets);
        free(tally);
    }
    hotline_map_fini(&slices->stretches);
    hotline_map_fini(&slices->row_numbers);
    free(slices->rows.items);
    *slices = (struct hotline_slices){0};
}

static uint64_t hash_key(const struct hotline_sliced_row *row)
{
    uint64_t words[(offsetof(struct hotline_sliced_row, row) + HOTLINE_ROW_KEY_BYTES) / 8],
        hash = 0;
    memcpy(words, row, sizeof words);
    for (size_t i = 0; i < HOTLINE_COUNT_OF(words); i++)
        hash = hotline_hash(hash + i) ^ words[i];
    return hash;
}

bool hotline_slices_add(struct hotline_slices *slices, struct hotline_sliced_row addend)
{
    addend.start_ns -= addend.start_ns % slice_length_ns(addend.start_ns);
    const uint64_t key = hash_key(&addend);
    const uintptr_t number = (uintptr_t)hotline_map_get(&slices->row_numbers, key);
    if (!number) {
        if (!HOTLINE_ARRAY_APPEND(&slices->rows, addend))
            return false;
        /* If this fails, the next sample only gets a row of its own. */
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the number is the whole value. */
        hotline_map_put(&slices->row_numbers, key, (void *)slices->rows.count);
        return true;
    }
    struct hotline_sample_row *sum = &slices->rows.items[number - 1].row;
    sum->samples += addend.row.samples;
    sum->value += addend.row.value;
    sum->latency_cycles += addend.row.latency_cycles;
    sum->latency_samples += addend.row.latency_samples;
    return true;
}

bool hotline_slices_add_branch(struct hotline_slices *slices,
                               struct hotline_branches_record stretch,
                               const struct hotline_bucket *target)
{
    stretch.start_ns -= stretch.start_ns % BRANCH_SLICE_NS;
    uint64_t key = hotline_hash(hotline_hash(stretch.start_ns + stretch.half) ^ stretch.event);
    key = hotline_hash(key ^ ((uint64_t)stretch.module << 32 | stretch.target_module));
    key = hotline_hash(key ^ stretch.first) ^ stretch.last;
    struct stretch_tally *tally = hotline_map_get(&slices->stretches, key);
    if (!tally) {
        tally = malloc(sizeof *tally);
        if (!tally || !hotline_map_put(&slices->stretches, key, tally)) {
            free(tally);
            return false;
        }
        *tally = (struct stretch_tally){.record = {HOTLINE_RECORD_BRANCHES, .branches = stretch}};
    }
    return hotline_histogram_merge(&tally->targets, target);
}

static uint64_t share_of(uint64_t value, uint64_t part, uint64_t whole)
{
    return part < whole ? (uint64_t)((double)value * (double)part / (double)whole) : value;
}

void hotline_slices_spread(struct hotline_slices *slices, struct hotline_sliced_row whole,
                           uint64_t end_ns, struct hotline_writer *writer)
{
    whole.start_ns = HOTLINE_MIN(whole.start_ns, end_ns);
    if (whole.row.value < (end_ns - whole.start_ns) / THINNEST_SPREAD)
        whole.start_ns = end_ns - whole.row.value;
    while (whole.row.value) {
        const uint64_t length_ns = slice_length_ns(whole.start_ns);
        const uint64_t left_ns = length_ns - whole.start_ns % length_ns;
        struct hotline_sliced_row part = whole;
        part.row.value = share_of(whole.row.value, left_ns, end_ns - whole.start_ns);
        const struct hotline_samples_record alone = {
            part.thread, part.event, part.start_ns, part.start_ns + length_ns, {&part.row, 1}};
        if (writer && left_ns == length_ns && alone.end_ns <= end_ns)
            hotline_writer_put(writer,
                               &(struct hotline_record){HOTLINE_RECORD_SAMPLES, .samples = alone});
        else if (!hotline_slices_add(slices, part))
            return;
        whole.row.value -= part.row.value;
        whole.row.samples = 0;
        whole.start_ns += left_ns;
    }
}

/* Waits are left out, as they are measured and not estimated. */
static struct hotline_sample_row *next_unplaced(struct hotline_slices *slices, uint32_t event,
                                                size_t *position)
{
    while (*position < slices->rows.count) {
        struct hotline_sliced_row *sliced = &slices->rows.items[(*position)++];
        if (sliced->event == event && hotline_row_is_unplaced(&sliced->row) &&
            sliced->row.state <= HOTLINE_STATE_KERNEL)
            return &sliced->row;
    }
    return NULL;
}

static uint64_t *sum_for(struct hotline_unplaced_sums *sums, const struct hotline_sample_row *row)
{
    return row->state == HOTLINE_STATE_KERNEL ? &sums->kernel : &sums->other;
}

struct hotline_unplaced_sums hotline_slices_limit_unplaced(struct hotline_slices *slices,
                                                           uint32_t event, uint64_t room)
{
    struct hotline_unplaced_sums wanted = {0}, kept = {0};
    struct hotline_sample_row *row;
    for (size_t position = 0; (row = next_unplaced(slices, event, &position));)
        *sum_for(&wanted, row) += row->value;
    struct hotline_unplaced_sums rooms = {room, room - HOTLINE_MIN(room, wanted.kernel)};
    for (size_t position = 0; (row = next_unplaced(slices, event, &position));) {
        row->value = share_of(row->value, *sum_for(&rooms, row), *sum_for(&wanted, row));
        *sum_for(&kept, row) += row->value;
    }
    return kept;
}

static uint64_t end_of(uint64_t start_ns, uint64_t length_ns, uint64_t now_ns)
{
    return HOTLINE_MAX(start_ns, HOTLINE_MIN(start_ns + length_ns, now_ns));
}

/* Returns by how much the value grew. */
static uint64_t scale_up(uint64_t *value, double scale)
{
    const uint64_t added = (uint64_t)((double)*value * (scale - 1));
    *value += added;
    return added;
}

static int by_slice(const struct hotline_sliced_row *a, const struct hotline_sliced_row *b)
{
    int order = HOTLINE_COMPARE(a->event, b->event);
    order = order ?: HOTLINE_COMPARE(a->start_ns, b->start_ns);
    return order ?: HOTLINE_COMPARE(a->thread, b->thread);
}

static int by_slice_and_key(const void *left, const void *right)
{
    const struct hotline_sliced_row *a = left, *b = right;
    return by_slice(a, b) ?: hotline_row_order(&a->row, &b->row);
}

/* Queues one record of sorted rows from `first` on, and returns where the next begins. */
static size_t write_rows(const struct hotline_slices *slices, size_t first,
                         struct hotline_writer *writer, uint64_t now_ns)
{
    const struct hotline_sliced_row *all = slices->rows.items, *slice = &all[first];
    struct hotline_sample_row rows[ROWS_PER_RECORD];
    size_t next = first, count = 0;
    for (; next < slices->rows.count && count < ROWS_PER_RECORD && !by_slice(slice, &all[next]);
         next++)
        if (all[next].row.samples || all[next].row.value)
            rows[count++] = all[next].row;
    const uint64_t end_ns = end_of(slice->start_ns, slice_length_ns(slice->start_ns), now_ns);
    const struct hotline_record record = {
        HOTLINE_RECORD_SAMPLES,
        .samples = {slice->thread, slice->event, slice->start_ns, end_ns, {rows, count}}};
    hotline_writer_put(writer, &record);
    return next;
}

void hotline_slices_write(struct hotline_slices *slices, struct hotline_writer *writer,
                          uint64_t now_ns, const double scales[],
                          struct hotline_totals_record totals[])
{
    struct hotline_sliced_row *rows = slices->rows.items;
    for (size_t i = 0; i < slices->rows.count; i++)
        if (rows[i].row.samples)
            totals[rows[i].event].value += scale_up(&rows[i].row.value, scales[rows[i].event]);
    if (slices->rows.count)
        qsort(rows, slices->rows.count, sizeof *rows, by_slice_and_key);
    for (size_t next = 0; next < slices->rows.count;)
        next = write_rows(slices, next, writer, now_ns);

    size_t position = 0;
    for (struct stretch_tally *tally; (tally = hotline_map_next(&slices->stretches, &position));) {
        struct hotline_branches_record *stretch = &tally->record.branches;
        stretch->end_ns = end_of(stretch->start_ns, BRANCH_SLICE_NS, now_ns);
        stretch->buckets =
            (struct hotline_buckets){hotline_histogram_seal(&tally->targets), tally->targets.count};
        for (size_t i = 0; i < tally->targets.count; i++)
            scale_up(&tally->targets.slots[i].value, scales[stretch->event]);
        hotline_writer_put(writer, &tally->record);
    }
    hotline_slices_fini(slices);
}
