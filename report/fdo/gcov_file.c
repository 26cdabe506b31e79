#include "fdo/gcov_file.h"

#include "elf/cursor.h"
#include "symbol/intern.h"

#include <string.h>

#define NOTES_MAGIC 0x67636e6fu
#define COUNTS_MAGIC 0x67636461u
#define TAG_FUNCTION 0x01000000u
#define TAG_BLOCKS 0x01410000u
#define TAG_ARCS 0x01430000u
#define TAG_LINES 0x01450000u
#define TAG_ARC_COUNTS 0x01a10000u
#define TAG_SUMMARY 0xa1000000u
#define ARC_ON_TREE 1u
#define ARC_FAKE 2u
#define ARC_FALLS_THROUGH 4u
#define LONGEST_GAP_LINES 8 /* between two statements of a lambda */
#define WORD_BYTES sizeof(uint32_t)
/* Each block but the exit has a record of its arcs, with a tag, a length and its number. */
#define LEAST_BLOCK_BYTES (3 * WORD_BYTES)

struct notes_reader {
    struct hotline_cursor cursor;
    size_t length_unit_bytes;
};

hotline_gcov_place hotline_gcov_place_of(const char *file, uint32_t line)
{
    const char *slash = file ? strrchr(file, '/') : NULL;
    return (uint64_t)(file ? g_str_hash(slash ? slash + 1 : file) : 0) << 32 | line;
}

/* Release 12 began to count lengths in bytes, and added a checksum to the header. */
static bool counts_bytes(const struct hotline_gcov_unit *unit)
{
    return unit->release >= 12;
}

static uint32_t take_word(struct notes_reader *in)
{
    return (uint32_t)hotline_cursor_unsigned(&in->cursor, WORD_BYTES);
}

static struct notes_reader take_sized(struct notes_reader *in)
{
    const uint64_t size_bytes = (uint64_t)take_word(in) * in->length_unit_bytes;
    return (struct notes_reader){hotline_cursor_take(&in->cursor, size_bytes),
                                 in->length_unit_bytes};
}

static const char *take_string(struct notes_reader *in)
{
    struct hotline_cursor text = take_sized(in).cursor;
    const char *string = text.left ? hotline_cursor_string(&text) : "";
    if (!string)
        hotline_cursor_fail(&in->cursor);
    return string ? string : "";
}

static void destroy_function(void *pointer)
{
    struct hotline_gcov_function *function = pointer;
    g_array_unref(function->blocks);
    g_array_unref(function->arcs);
    g_array_unref(function->places);
    g_free(function);
}

static struct hotline_gcov_function *read_function(struct notes_reader *in)
{
    struct hotline_gcov_function *function = g_new0(struct hotline_gcov_function, 1);
    function->id = take_word(in);
    function->line_checksum = take_word(in);
    function->graph_checksum = take_word(in);
    function->symbol = hotline_intern(take_string(in));
    function->is_lambda =
        g_str_has_prefix(function->symbol, "_ZZ") && strstr(function->symbol, "Ul");
    take_word(in); /* whether the compiler made it up */
    const char *file = take_string(in);
    function->start = hotline_gcov_place_of(file, take_word(in));
    take_word(in); /* the column */
    function->end = hotline_gcov_place_of(file, take_word(in));
    function->blocks = g_array_new(FALSE, TRUE, sizeof(struct hotline_gcov_block));
    function->arcs = g_array_new(FALSE, FALSE, sizeof(struct hotline_gcov_arc));
    function->places = g_array_new(FALSE, FALSE, sizeof(hotline_gcov_place));
    return function;
}

/* `allowance` is how many more blocks the file is large enough for. */
static bool read_blocks(struct notes_reader *in, struct hotline_gcov_function *function,
                        size_t *allowance)
{
    const uint32_t count = take_word(in);
    if (function->blocks->len || count <= HOTLINE_GCOV_EXIT || count > *allowance)
        return false;
    *allowance -= count;
    g_array_set_size(function->blocks, count);
    return true;
}

static bool read_arcs(struct notes_reader *in, struct hotline_gcov_function *function)
{
    const uint32_t from = take_word(in);
    if (from >= function->blocks->len || from == HOTLINE_GCOV_EXIT ||
        hotline_gcov_block_at(function, from)->end_arc)
        return false;
    struct hotline_gcov_block *block = hotline_gcov_block_at(function, from);
    block->first_arc = function->arcs->len;
    while (in->cursor.left) {
        const uint32_t to = take_word(in), flags = take_word(in);
        if (to >= function->blocks->len || to == HOTLINE_GCOV_ENTRY)
            return false;
        const struct hotline_gcov_arc arc = {from, to, flags & ARC_ON_TREE, flags & ARC_FAKE,
                                             flags & ARC_FALLS_THROUGH};
        g_array_append_val(function->arcs, arc);
    }
    block->end_arc = function->arcs->len;
    return true;
}

static bool read_lines(struct notes_reader *in, struct hotline_gcov_function *function)
{
    const uint32_t index = take_word(in);
    if (index >= function->blocks->len)
        return false;
    struct hotline_gcov_block *block = hotline_gcov_block_at(function, index);
    block->first_place = function->places->len;
    for (hotline_gcov_place file = 0; in->cursor.left;) {
        const hotline_gcov_place place = file | take_word(in);
        if (place == file)
            file = hotline_gcov_place_of(take_string(in), 0);
        else
            g_array_append_val(function->places, place);
        /* The notes have a lambda end where it starts. */
        if (function->is_lambda && place > function->end &&
            place - function->end <= LONGEST_GAP_LINES)
            function->end = place;
    }
    block->end_place = function->places->len;
    return true;
}

static bool read_records(struct notes_reader *in, struct hotline_gcov_unit *unit)
{
    size_t allowance = in->cursor.left / LEAST_BLOCK_BYTES;
    struct hotline_gcov_function *function = NULL;
    for (uint32_t tag; in->cursor.left && (tag = take_word(in));) {
        struct notes_reader record = take_sized(in);
        bool is_sound = true;
        if (tag == TAG_FUNCTION) {
            is_sound = !function || function->blocks->len;
            function = read_function(&record);
            g_ptr_array_add(unit->functions, function);
        } else if (tag == TAG_BLOCKS) {
            is_sound = function && read_blocks(&record, function, &allowance);
        } else if (tag == TAG_ARCS) {
            is_sound = function && read_arcs(&record, function);
        } else if (tag == TAG_LINES) {
            is_sound = function && read_lines(&record, function);
        }
        if (!is_sound || record.cursor.failed)
            return false;
    }
    return !in->cursor.failed && (!function || function->blocks->len);
}

static bool read_unit(struct notes_reader *in, struct hotline_gcov_unit *unit, const char *path,
                      struct hotline_error *error)
{
    if (take_word(in) != NOTES_MAGIC)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "%s is not a notes file of GCC's", path);
    /* Four characters, such as "B22*" for 12.2. */
    unit->version = take_word(in);
    const unsigned tens = (unit->version >> 24) - 'A', ones = (unit->version >> 16 & 0xff) - '0';
    unit->release = tens < 10 && ones < 10 ? 10 * tens + ones : 0;
    if (unit->release < HOTLINE_GCOV_FIRST_RELEASE)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "%s is not from GCC %u or later", path,
                            HOTLINE_GCOV_FIRST_RELEASE);
    in->length_unit_bytes = counts_bytes(unit) ? 1 : WORD_BYTES;
    unit->stamp = take_word(in);
    if (counts_bytes(unit))
        take_word(in);
    unit->folder = g_strdup(take_string(in));
    take_word(in); /* for gcov's listings */
    return read_records(in, unit) || hotline_fail(error, HOTLINE_ERROR_INVALID,
                                                  "%s is damaged or cut short; build again", path);
}

struct hotline_gcov_unit *hotline_gcov_unit_create(const char *path, const void *bytes,
                                                   size_t size_bytes, struct hotline_error *error)
{
    struct hotline_gcov_unit *unit = g_new0(struct hotline_gcov_unit, 1);
    unit->functions = g_ptr_array_new_with_free_func(destroy_function);
    struct notes_reader in = {.cursor = {.next = bytes, .left = size_bytes}};
    if (read_unit(&in, unit, path, error))
        return unit;
    hotline_gcov_unit_destroy(unit);
    return NULL;
}

void hotline_gcov_unit_destroy(struct hotline_gcov_unit *unit)
{
    if (!unit)
        return;
    g_ptr_array_unref(unit->functions);
    g_free(unit->folder);
    g_free(unit);
}

bool hotline_gcov_arc_is_exceptional(const struct hotline_gcov_function *function, guint index)
{
    const struct hotline_gcov_arc *arc = hotline_gcov_arc_at(function, index);
    const struct hotline_gcov_block *block = hotline_gcov_block_at(function, arc->from);
    if (arc->from == HOTLINE_GCOV_ENTRY || arc->falls_through)
        return false;
    /* A call has one way on, and at most a handler and a fake arc besides. */
    if (block->end_arc - block->first_arc > 3)
        return false;
    bool calls = false;
    for (guint i = block->first_arc; i < block->end_arc; i++)
        calls |= hotline_gcov_arc_at(function, i)->is_fake;
    return calls && block->end_arc - block->first_arc > 1;
}

static void put_words(FILE *stream, const uint32_t *words, size_t count)
{
    fwrite(words, sizeof *words, count, stream);
}

static void start_record(const struct hotline_gcov_unit *unit, FILE *stream, uint32_t tag,
                         uint32_t words)
{
    put_words(stream, (uint32_t[]){tag, counts_bytes(unit) ? words * (uint32_t)WORD_BYTES : words},
              2);
}

static void put_function(const struct hotline_gcov_unit *unit,
                         const struct hotline_gcov_function *function, FILE *stream)
{
    start_record(unit, stream, TAG_FUNCTION, 3);
    put_words(stream, (uint32_t[]){function->id, function->line_checksum, function->graph_checksum},
              3);
    uint32_t counters = 0;
    for (guint i = 0; i < function->arcs->len; i++)
        counters += !hotline_gcov_arc_at(function, i)->is_derived;
    /* A negative length stands for so many zeros. */
    if (!function->counts && counts_bytes(unit)) {
        start_record(unit, stream, TAG_ARC_COUNTS, 0 - 2 * counters);
        return;
    }
    start_record(unit, stream, TAG_ARC_COUNTS, 2 * counters);
    for (guint i = 0; i < function->arcs->len; i++) {
        const uint64_t count = function->counts ? function->counts[i] : 0;
        if (!hotline_gcov_arc_at(function, i)->is_derived)
            put_words(stream, (uint32_t[]){(uint32_t)count, (uint32_t)(count >> 32)}, 2);
    }
}

void hotline_gcov_unit_write(const struct hotline_gcov_unit *unit, uint64_t largest_count,
                             FILE *stream)
{
    put_words(stream, (uint32_t[]){COUNTS_MAGIC, unit->version, unit->stamp, 0},
              counts_bytes(unit) ? 4 : 3);
    start_record(unit, stream, TAG_SUMMARY, 2);
    const uint32_t runs = 1;
    put_words(stream, (uint32_t[]){runs, (uint32_t)MIN(largest_count, UINT32_MAX)}, 2);
    for (guint i = 0; i < unit->functions->len; i++)
        put_function(unit, unit->functions->pdata[i], stream);
    put_words(stream, (uint32_t[]){0}, 1);
}
