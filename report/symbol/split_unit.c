#include "symbol/split_unit.h"

#include "symbol/bundle.h"
#include "symbol/sysroot.h"

#include <glib.h>

static bool find_root(struct hotline_split_unit *unit, uint64_t dwo_id,
                      const struct hotline_dwarf_sections *sections)
{
    unit->dwarf = hotline_dwarf_create(sections, NULL);
    for (size_t i = 0; i < hotline_dwarf_unit_count(unit->dwarf) && !unit->root.handle; i++) {
        struct hotline_unit_header header;
        struct hotline_die root = hotline_dwarf_unit_root(unit->dwarf, i, &header);
        if (root.handle && header.dwo_id == dwo_id && hotline_die_tag(root) == DW_TAG_compile_unit)
            unit->root = root;
        else
            hotline_die_fini(&root);
    }
    if (!unit->root.handle)
        hotline_split_unit_fini(unit);
    return unit->root.handle != NULL;
}

/* Takes over `file`, which may be NULL. */
static bool open_dwo(struct hotline_split_unit *unit, uint64_t dwo_id, struct hotline_elf *file)
{
    unit->file = file;
    if (!unit->file)
        return false;
    const struct hotline_dwarf_sections sections = hotline_dwarf_sections_read(unit->file, true);
    return find_root(unit, dwo_id, &sections);
}

bool hotline_split_unit_init(struct hotline_split_unit *unit, uint64_t dwo_id,
                             struct hotline_elf *package, const char *dwo_path,
                             const char *binary_folder)
{
    *unit = (struct hotline_split_unit){0};
    struct hotline_dwarf_sections sections;
    if (package && hotline_dwarf_sections_unpack(package, dwo_id, &sections) &&
        find_root(unit, dwo_id, &sections))
        return true;
    g_autofree char *name = g_path_get_basename(dwo_path);
    g_autofree char *beside_binary = g_build_filename(binary_folder, name, NULL);
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    hotline_sysroot_add_places(places, dwo_path);
    hotline_sysroot_add_places(places, beside_binary);
    g_autofree char *key = hotline_bundle_unit_key(dwo_id);
    bool found = open_dwo(unit, dwo_id, hotline_bundle_open(key));
    for (size_t i = 0; i < places->len && !found; i++)
        found = open_dwo(unit, dwo_id, hotline_elf_create(places->pdata[i], NULL));
    return found;
}

void hotline_split_unit_fini(struct hotline_split_unit *unit)
{
    hotline_die_fini(&unit->root);
    hotline_dwarf_destroy(unit->dwarf);
    hotline_elf_destroy(unit->file);
    *unit = (struct hotline_split_unit){0};
}
