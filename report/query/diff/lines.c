#include "query/diff/lines.h"

#include "base/map.h"
#include "code/code.h"
#include "query/diff/align.h"
#include "symbol/intern.h"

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
            outline->lines[i] = g_array_new(false, false, sizeof(struct hotline_code_line));
        g_hash_table_add(map->outlines, outline);
    }
    return outline;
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
            hotline_code_lines_count(find_outline(map, side, &key)->lines[side], frame->line,
                                     frame->column);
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
        hotline_code_lines_add(find_outline(map, side, key)->lines[side], key->line);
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

uint32_t hotline_line_map_find(struct hotline_line_map *map, const struct hotline_row_key *key)
{
    struct outline *outline = find_outline(map, HOTLINE_BEFORE, key);
    GArray *before = outline->lines[HOTLINE_BEFORE];
    const GArray *after = outline->lines[HOTLINE_AFTER];
    if (!before->len) /* both profiles have this very build */
        return key->line;
    if (!outline->aligned)
        hotline_code_lines_align(before, after);
    outline->aligned = true;
    return hotline_code_lines_add(before, key->line)->later_number;
}
