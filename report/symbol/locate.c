#include "symbol/locate.h"

#include "base/binary_cache.h"
#include "base/cursor.h"

#include <glib.h>
#include <zlib.h>

static GStrv debug_roots(void)
{
    const char *extra = g_getenv("HOTLINE_DEBUG_PATH");
    g_autofree char *all =
        g_strconcat(extra ? extra : "", extra ? ":" : "", "/usr/lib/debug", NULL);
    return g_strsplit(all, ":", 0);
}

static struct hotline_elf *keep_if(struct hotline_elf *elf, bool wanted)
{
    if (wanted)
        return elf;
    hotline_elf_destroy(elf);
    return NULL;
}

static struct hotline_elf *open_with_id(const char *path, const struct hotline_build_id *id)
{
    struct hotline_elf *elf = hotline_elf_create(path, NULL);
    return keep_if(elf, elf && hotline_build_id_equal(&elf->build_id, id));
}

static struct hotline_elf *find_by_id(const struct hotline_build_id *id)
{
    char text[HOTLINE_BUILD_ID_TEXT_BYTES];
    hotline_build_id_text(id, text);
    g_auto(GStrv) roots = debug_roots();
    struct hotline_elf *elf = NULL;
    for (char **root = roots; id->size && *root && !elf; root++) {
        g_autofree char *path =
            g_strdup_printf("%s/.build-id/%.2s/%s.debug", *root, text, text + 2);
        elf = open_with_id(path, id);
    }
    return elf;
}

static bool is_recorded_build(const struct hotline_elf *elf,
                              const struct hotline_module_record *module)
{
    return hotline_build_id_equal(&elf->build_id, &module->build_id) &&
           (module->build_id.size ||
            (elf->bytes.size == module->size_bytes && elf->mtime_ns == module->mtime_ns));
}

struct hotline_elf *hotline_locate_binary(const struct hotline_module_record *module,
                                          struct hotline_error *error)
{
    if (module->image.size)
        return hotline_elf_create_from_image(module->path, module->image, error);
    struct hotline_elf *elf = hotline_elf_create(module->path, error);
    if (elf && is_recorded_build(elf, module))
        return elf;
    if (elf)
        hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                     "%s has changed since the recording, and no copy of the old build was found; "
                     "record again",
                     module->path);
    hotline_elf_destroy(elf);
    char cached[PATH_MAX];
    elf = hotline_binary_cache_path(&module->build_id, cached)
              ? open_with_id(cached, &module->build_id)
              : NULL;
    return elf ? elf : find_by_id(&module->build_id);
}

/* Build IDs settle it where there are any, which spares reading the whole file. */
static struct hotline_elf *open_linked(const char *path, const struct hotline_elf *binary,
                                       uint64_t checksum)
{
    struct hotline_elf *elf = hotline_elf_create(path, NULL);
    if (!elf || !(hotline_elf_section(elf, ".debug_info") || hotline_elf_section(elf, ".symtab")) ||
        strcmp(elf->path, binary->path) == 0)
        return keep_if(elf, false);
    if (binary->build_id.size && elf->build_id.size)
        return keep_if(elf, hotline_build_id_equal(&elf->build_id, &binary->build_id));
    return keep_if(elf, crc32_z(0, elf->bytes.data, elf->bytes.size) == checksum);
}

/* The places, and their order, are gdb's. */
static struct hotline_elf *find_by_link(struct hotline_elf *binary, const char *path)
{
    const struct hotline_bytes link = hotline_elf_named_bytes(binary, ".gnu_debuglink");
    const char *name = hotline_string_at(link, 0);
    if (!name)
        return NULL;
    struct hotline_cursor after_padding = hotline_cursor_at(link, (strlen(name) + 4) / 4 * 4);
    const uint64_t checksum = hotline_cursor_unsigned(&after_padding, 4);

    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(places, g_build_filename(folder, name, NULL));
    g_ptr_array_add(places, g_build_filename(folder, ".debug", name, NULL));
    g_auto(GStrv) roots = debug_roots();
    for (char **root = roots; *root; root++)
        g_ptr_array_add(places, g_build_filename(*root, folder, name, NULL));

    struct hotline_elf *elf = NULL;
    for (size_t i = 0; i < places->len && !elf; i++)
        elf = open_linked(places->pdata[i], binary, checksum);
    return elf;
}

struct hotline_elf *hotline_locate_debug_file(struct hotline_elf *binary, const char *path)
{
    struct hotline_elf *elf = find_by_id(&binary->build_id);
    return elf ? elf : find_by_link(binary, path);
}

/* A name, and the ID that the named file must have. */
struct supplement_link {
    const char *name;
    struct hotline_build_id id;
};

static struct supplement_link read_supplement_link(struct hotline_elf *elf)
{
    const struct hotline_bytes standard = hotline_elf_named_bytes(elf, ".debug_sup");
    /* The standard section starts with a version and a flag, and gives the ID a length. */
    struct hotline_cursor in =
        standard.size ? hotline_cursor_at(standard, 3)
                      : hotline_cursor_at(hotline_elf_named_bytes(elf, ".gnu_debugaltlink"), 0);
    struct supplement_link link = {.name = hotline_cursor_string(&in)};
    if (standard.size)
        in = hotline_cursor_take(&in, hotline_cursor_uleb(&in));
    if (in.left && in.left <= sizeof link.id.bytes) {
        link.id.size = (uint8_t)in.left;
        memcpy(link.id.bytes, in.next, in.left);
    }
    return link;
}

static struct hotline_elf *open_supplement(const char *path, const struct hotline_build_id *id)
{
    struct hotline_elf *elf = hotline_elf_create(path, NULL);
    if (!elf)
        return NULL;
    const struct hotline_build_id own =
        elf->build_id.size ? elf->build_id : read_supplement_link(elf).id;
    return keep_if(elf, hotline_build_id_equal(&own, id));
}

struct hotline_elf *hotline_locate_supplement(struct hotline_elf *debug_file, const char **name)
{
    const struct supplement_link link = read_supplement_link(debug_file);
    *name = link.name;
    if (!link.name || !link.id.size)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(debug_file->path);
    g_autofree char *path = g_canonicalize_filename(link.name, folder);
    struct hotline_elf *elf = open_supplement(path, &link.id);
    return elf ? elf : find_by_id(&link.id);
}
