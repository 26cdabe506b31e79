#include "export/gmon.h"

#include "base/array.h"
#include "export/binary.h"
#include "export/caveats.h"
#include "symbol/elf_file.h"

#include <string.h>
#include <sys/gmon_out.h>

#define BIN_BYTES 2 /* of code; the finest that gprof takes */
#define BLOCK_BINS 1024
#define BLOCK_BYTES ((uint64_t)BLOCK_BINS * BIN_BYTES)
#define DIMENSION_BYTES 15
/* gprof adds up records of the same range, which carries a bin past 16 bits. This limit keeps the
 * repeats to a few hundred. */
#define MOST_TICKS (UINT64_C(1) << 24)
#define NS_PER_US 1000
#define NS_PER_S 1000000000

struct bin {
    uint64_t elf_vaddr;
    uint64_t value;
};

/* What one tick of the histogram stands for. */
struct scale {
    uint64_t tick_value;
    uint32_t ticks_per_unit;
    char dimension[DIMENSION_BYTES + 1];
};

/* gprof gives a bin to the function that starts in its second byte, so the last byte of the
 * function before that one goes into the previous bin. */
static uint64_t bin_address(struct hotline_locator *locator, uint64_t elf_vaddr)
{
    const uint64_t start = elf_vaddr - elf_vaddr % BIN_BYTES;
    struct hotline_function next;
    const bool taken = elf_vaddr == start && start >= BIN_BYTES &&
                       hotline_symbolizer_function(locator->symbolizer, start + 1, &next) &&
                       next.elf_vaddr == start + 1;
    return taken ? start - BIN_BYTES : start;
}

struct sample {
    uint64_t bucket_index;
    uint64_t value;
    enum hotline_culprit culprit;
};

static int by_bucket(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return HOTLINE_COMPARE(a->bucket_index, b->bucket_index);
}

static void add_samples(struct hotline_gmon *gmon, const struct hotline_profile *profile,
                        struct hotline_locator *locator, const struct hotline_query *query)
{
    const enum hotline_culprit culprit = hotline_query_culprit(query, gmon->event);
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(struct sample));
    struct sample sample;
    for (struct hotline_sample_cursor at = {0};
         hotline_profile_next_in_module(profile, locator->module, &at, &sample.bucket_index);) {
        sample.value = at.row.tally.value;
        sample.culprit =
            hotline_culprit_of_kind(culprit, hotline_skid_kind_of(&at.series->columns));
        if (at.series->columns.event == gmon->event &&
            hotline_filter_passes_series(&query->filter, &at.series->columns, NULL))
            g_array_append_val(samples, sample);
    }
    g_array_sort(samples, by_bucket);
    for (guint i = 0; i < samples->len; i++) {
        sample = g_array_index(samples, struct sample, i);
        if (sample.culprit &&
            hotline_locator_correct_skid(locator, sample.culprit, &sample.bucket_index))
            gmon->corrected_value += sample.value;
        const struct hotline_location location = hotline_locator_find(locator, sample.bucket_index);
        if (!location.has_address)
            continue;
        const struct bin bin = {bin_address(locator, location.address), sample.value};
        g_array_append_val(gmon->bins, bin);
        gmon->value += bin.value;
    }
}

static int by_address(const void *left, const void *right)
{
    const struct bin *a = left;
    const struct bin *b = right;
    return HOTLINE_COMPARE(a->elf_vaddr, b->elf_vaddr);
}

static void sort_and_merge(GArray *array)
{
    g_array_sort(array, by_address);
    struct bin *bins = (struct bin *)array->data;
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        if (kept && bins[kept - 1].elf_vaddr == bins[i].elf_vaddr)
            bins[kept - 1].value += bins[i].value;
        else
            bins[kept++] = bins[i];
    }
    g_array_set_size(array, kept);
}

static struct hotline_gmon *collect(const struct hotline_profile *profile,
                                    struct hotline_locator *locator,
                                    const struct hotline_profile_event *event,
                                    const struct hotline_query *query)
{
    const struct hotline_elf *elf = hotline_symbolizer_binary(locator->symbolizer);
    struct hotline_gmon *gmon = g_new(struct hotline_gmon, 1);
    *gmon = (struct hotline_gmon){
        .event = event,
        .binary_path = g_strdup(elf->path),
        .bins = g_array_new(false, false, sizeof(struct bin)),
        .address_bytes = elf->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8,
        .big_endian = elf->header.e_ident[EI_DATA] == ELFDATA2MSB,
    };
    add_samples(gmon, profile, locator, query);
    /* gprof's shares are of all bins, so the rest goes to the ELF header, where no function is. */
    const struct bin rest = {0, event->total.value - gmon->value};
    if (rest.value)
        g_array_append_val(gmon->bins, rest);
    sort_and_merge(gmon->bins);
    return gmon;
}

struct hotline_gmon *hotline_gmon_create(const struct hotline_profile *profile,
                                         const struct hotline_profile_event *event,
                                         const struct hotline_query *query, const char *binary,
                                         struct hotline_error *error)
{
    const struct hotline_profile_module *module =
        hotline_binary_choose(profile, event, binary, error);
    if (!module)
        return NULL;
    struct hotline_locator locator;
    hotline_locator_init(&locator, module, HOTLINE_DEPTH_FUNCTION);
    struct hotline_gmon *gmon =
        locator.symbolizer ? collect(profile, &locator, event, query) : NULL;
    if (!gmon)
        hotline_fail(error, locator.failure.status, "%s", locator.failure.detail);
    hotline_locator_fini(&locator);
    return gmon;
}

void hotline_gmon_destroy(struct hotline_gmon *gmon)
{
    if (!gmon)
        return;
    g_free(gmon->binary_path);
    g_array_unref(gmon->bins);
    g_free(gmon);
}

/* A name is never cut to fit: "L1-dcache-load-misses" would read as loads. */
static void name_dimension(struct scale *scale, const struct hotline_profile_event *event,
                           int exponent)
{
    g_autofree char *factor = exponent ? g_strdup_printf("1e%d ", exponent) : g_strdup("");
    g_autofree char *event_name = hotline_export_event_name(event);
    const char *name = event_name;
    if (event->record.unit == HOTLINE_UNIT_NS)
        name = "seconds";
    else if (strlen(factor) + strlen(name) >= DIMENSION_BYTES || !g_str_is_ascii(name))
        name = "events";
    g_snprintf(scale->dimension, sizeof scale->dimension, "%s%s", factor, name);
}

static struct scale choose_scale(const struct hotline_gmon *gmon)
{
    uint64_t largest = 0;
    for (guint i = 0; i < gmon->bins->len; i++)
        largest = MAX(largest, g_array_index(gmon->bins, struct bin, i).value);
    struct scale scale = {.tick_value = 1, .ticks_per_unit = 1};
    if (gmon->event->record.unit == HOTLINE_UNIT_NS)
        scale = (struct scale){.tick_value = NS_PER_US, .ticks_per_unit = NS_PER_S / NS_PER_US};
    int exponent = 0;
    for (; largest / scale.tick_value > MOST_TICKS; scale.tick_value *= 10) {
        if (scale.ticks_per_unit > 1)
            scale.ticks_per_unit /= 10;
        else
            exponent++;
    }
    name_dimension(&scale, gmon->event, exponent);
    return scale;
}

static void put_number(const struct hotline_gmon *gmon, uint64_t number, size_t bytes, FILE *stream)
{
    for (size_t i = 0; i < bytes; i++)
        putc((uint8_t)(number >> 8 * (gmon->big_endian ? bytes - 1 - i : i)), stream);
}

/* Takes up to 16 bits from each of the ticks, and returns whether any are left. */
static bool put_record(const struct hotline_gmon *gmon, const struct scale *scale, uint64_t start,
                       uint64_t ticks[BLOCK_BINS], FILE *stream)
{
    putc(GMON_TAG_TIME_HIST, stream);
    put_number(gmon, start, gmon->address_bytes, stream);
    put_number(gmon, start + BLOCK_BYTES, gmon->address_bytes, stream);
    put_number(gmon, BLOCK_BINS, sizeof(uint32_t), stream);
    put_number(gmon, scale->ticks_per_unit, sizeof(uint32_t), stream);
    fwrite(scale->dimension, 1, DIMENSION_BYTES, stream);
    putc(strcmp(scale->dimension, "seconds") == 0 ? 's' : '1', stream);
    bool more = false;
    for (size_t i = 0; i < BLOCK_BINS; i++) {
        const uint64_t taken = MIN(ticks[i], UINT16_MAX);
        put_number(gmon, taken, sizeof(uint16_t), stream);
        ticks[i] -= taken;
        more |= ticks[i] > 0;
    }
    return more;
}

void hotline_gmon_write(const struct hotline_gmon *gmon, FILE *stream)
{
    static const struct gmon_hdr blank;
    fputs(GMON_MAGIC, stream);
    put_number(gmon, GMON_VERSION, sizeof blank.version, stream);
    fwrite(blank.spare, 1, sizeof blank.spare, stream);

    const struct scale scale = choose_scale(gmon);
    const struct bin *bins = (const struct bin *)gmon->bins->data;
    /* Carried from bin to bin, so that rounding costs no function more than one tick. */
    uint64_t remainder = scale.tick_value / 2;
    for (guint i = 0; i < gmon->bins->len;) {
        const uint64_t start = bins[i].elf_vaddr - bins[i].elf_vaddr % BLOCK_BYTES;
        uint64_t ticks[BLOCK_BINS] = {0};
        for (; i < gmon->bins->len && bins[i].elf_vaddr - start < BLOCK_BYTES; i++) {
            remainder += bins[i].value;
            ticks[(bins[i].elf_vaddr - start) / BIN_BYTES] = remainder / scale.tick_value;
            remainder %= scale.tick_value;
        }
        while (put_record(gmon, &scale, start, ticks, stream))
            continue;
    }
}
