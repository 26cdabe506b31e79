#include "query/diff/lines.h"

#include "base/map.h"
#include "code/code.h"
#include "symbol/intern.h"

/* Aligning takes a table of this many pairs of lines. Longer functions go by offset alone. */
#define MOST_PAIRS (16 << 20)

/* Evidence that two lines are one. Equal columns outweigh an equal place. */
enum likeness {
    SAME_INSTRUCTION_COUNT = 1,
    SAME_PLACE = 2,
    SAME_COLUMNS = 3,
};

struct line {
    uint32_t number;
    uint32_t later_number; /* 0 if there is none */
    uint32_t instruction_count;
    uint64_t columns; /* a bit for each column that has code, modulo 64 */
};

/* The lines with code of one source function in one file. */
struct outline {
    const char *module, *file, *function; /* interned */
    GArray *lines[HOTLINE_SIDES];         /* by rising number */
    bool aligned;
};

struct hotline_line_map {
    const struct hotline_pairing *modules, *files;
    GHashTable *outlines; /* a set */
};

static guint hash_outline(const void *item)
{
    const struct outline *outline = item;
    return (guint)hotline_hash(hotline_hash((uintptr_t)outline->file) +
                               (uintptr_t)outline->function);
}

static gboolean outlines_equal(const void *left, const void *right)
{
    const struct outline *a = left, *b = right;
    return a->module == b->module && a->file == b->file && a->function == b->function;
}

static void free_outline(void *item)
{
    struct outline *outline = item;
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        g_array_unref(outline->lines[side]);
    g_free(outline);
}

static struct outline *find_outline(struct hotline_line_map *map, enum hotline_side side,
                                    const struct hotline_row_key *key)
{
    const struct outline wanted = {
        .module = hotline_pairing_common(map->modules, side, hotline_intern(key->module->path)),
        .file = hotline_pairing_common(map->files, side, hotline_intern(key->file)),
        .function = hotline_diff_function_name(key->function),
    };
    struct outline *outline = g_hash_table_lookup(map->outlines, &wanted);
    if (!outline) {
        outline = g_memdup2(&wanted, sizeof wanted);
        for (size_t i = 0; i < HOTLINE_SIDES; i++)
            outline->lines[i] = g_array_new(false, false, sizeof(struct line));
        g_hash_table_add(map->outlines, outline);
    }
    return outline;
}

static struct line *line_at(const GArray *lines, size_t index)
{
    return &g_array_index(lines, struct line, index);
}

/* Adds the line if it is new. */
static struct line *find_line(GArray *lines, uint32_t number)
{
    guint low = 0;
    for (guint high = lines->len; low < high;) {
        const guint middle = (low + high) / 2;
        if (line_at(lines, middle)->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == lines->len || line_at(lines, low)->number != number)
        g_array_insert_vals(lines, low, &(struct line){.number = number}, 1);
    return line_at(lines, low);
}

static void outline_function(struct hotline_line_map *map, enum hotline_side side,
                             const struct hotline_locator *locator,
                             const struct hotline_function *function)
{
    struct hotline_code *code =
        hotline_code_create_for_function(locator->symbolizer, function->elf_vaddr);
    for (size_t i = 0; code && i < code->count; i++) {
        const struct hotline_frame *frames;
        const size_t count = hotline_symbolizer_frames(locator->symbolizer,
                                                       code->instructions[i].elf_vaddr, &frames);
        for (const struct hotline_frame *frame = frames; frame < frames + count; frame++) {
            if (!frame->file || !frame->line)
                continue;
            const struct hotline_row_key key = {.module = locator->module,
                                                .function = frame->function ? frame->function
                                                                            : function->name,
                                                .file = frame->file};
            struct line *line = find_line(find_outline(map, side, &key)->lines[side], frame->line);
            line->columns |= frame->column ? UINT64_C(1) << frame->column % 64 : 0;
            line->instruction_count++;
        }
    }
    hotline_code_destroy(code);
}

static void outline_module(struct hotline_line_map *map, enum hotline_side side,
                           const struct hotline_flat *flat,
                           const struct hotline_profile_module *module)
{
    struct hotline_locator locator = {0};
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < flat->rows->len; i++) {
        const struct hotline_row_key *key = &((struct hotline_row *)flat->rows->pdata[i])->key;
        if (key->module != module || !key->line)
            continue;
        if (!locator.module)
            hotline_locator_init(&locator, module, HOTLINE_DEPTH_LINE);
        find_line(find_outline(map, side, key)->lines[side], key->line);
        struct hotline_function function;
        if (locator.symbolizer &&
            hotline_symbolizer_function(locator.symbolizer, key->address, &function) &&
            g_hash_table_add(done, g_memdup2(&function.elf_vaddr, sizeof function.elf_vaddr)))
            outline_function(map, side, &locator, &function);
    }
    hotline_locator_fini(&locator);
}

struct hotline_line_map *hotline_line_map_create(struct hotline_flat *const flats[HOTLINE_SIDES],
                                                 const struct hotline_pairing *modules,
                                                 const struct hotline_pairing *files)
{
    struct hotline_line_map *map = g_new(struct hotline_line_map, 1);
    *map = (struct hotline_line_map){
        modules, files, g_hash_table_new_full(hash_outline, outlines_equal, free_outline, NULL)};
    for (enum hotline_side side = 0; side < HOTLINE_SIDES; side++) {
        const GPtrArray *all = flats[side]->profile->modules;
        for (guint i = 0; i < all->len; i++)
            if (!hotline_diff_has_build(flats[!side]->profile, all->pdata[i]))
                outline_module(map, side, flats[side], all->pdata[i]);
    }
    return map;
}

void hotline_line_map_destroy(struct hotline_line_map *map)
{
    if (!map)
        return;
    g_hash_table_unref(map->outlines);
    g_free(map);
}

static int64_t shift_between(const GArray *before, size_t i, const GArray *after, size_t j)
{
    return (int64_t)line_at(after, j)->number - line_at(before, i)->number;
}

static uint32_t likeness(const GArray *before, size_t i, const GArray *after, size_t j)
{
    const struct line *a = line_at(before, i), *b = line_at(after, j);
    const int64_t shift = shift_between(before, i, after, j);
    uint32_t sum = 0;
    if (a->columns && a->columns == b->columns)
        sum += SAME_COLUMNS;
    if (a->columns == b->columns && a->instruction_count == b->instruction_count)
        sum += SAME_INSTRUCTION_COUNT;
    if (shift == shift_between(before, 0, after, 0) ||
        shift == shift_between(before, before->len - 1, after, after->len - 1))
        sum += SAME_PLACE;
    return sum;
}

/* Finds the pairs, in order, with the greatest sum of likeness. */
static void pair_alike_lines(GArray *before, const GArray *after)
{
    const size_t width = after->len + 1;
    uint32_t *best = g_new0(uint32_t, (before->len + 1) * width);
    for (size_t i = before->len; i--;)
        for (size_t j = after->len; j--;) {
            uint32_t *cell = &best[i * width + j];
            const uint32_t paired = likeness(before, i, after, j) + cell[width + 1];
            *cell = MAX(paired, MAX(cell[1], cell[width]));
        }
    for (size_t i = 0, j = 0; i < before->len && j < after->len;) {
        const uint32_t *cell = &best[i * width + j], gain = likeness(before, i, after, j);
        if (gain && *cell == gain + cell[width + 1])
            line_at(before, i++)->later_number = line_at(after, j++)->number;
        else if (*cell == cell[width])
            i++;
        else
            j++;
    }
    g_free(best);
}

/* An edited line keeps its distance from the paired line above, if there is room for it. */
static void pair_remaining_lines(GArray *before, int64_t shift)
{
    for (size_t i = 0, next = 0; i < before->len; i++) {
        struct line *line = line_at(before, i);
        while (next < before->len && (next < i || !line_at(before, next)->later_number))
            next++;
        const int64_t limit = next < before->len ? line_at(before, next)->later_number : UINT32_MAX;
        if (line->later_number)
            shift = (int64_t)line->later_number - line->number;
        else if (line->number + shift < limit)
            line->later_number = (uint32_t)(line->number + shift);
    }
}

uint32_t hotline_line_map_find(struct hotline_line_map *map, const struct hotline_row_key *key)
{
    struct outline *outline = find_outline(map, HOTLINE_BEFORE, key);
    GArray *before = outline->lines[HOTLINE_BEFORE];
    const GArray *after = outline->lines[HOTLINE_AFTER];
    if (!before->len) /* both profiles have this very build */
        return key->line;
    if (!outline->aligned && after->len) {
        if ((uint64_t)before->len * after->len <= MOST_PAIRS)
            pair_alike_lines(before, after);
        pair_remaining_lines(before, shift_between(before, 0, after, 0));
    }
    outline->aligned = true;
    return find_line(before, key->line)->later_number;
}
