#include "fdo/earlier_builds.h"

#include "export/binary.h"
#include "fdo/outline.h"
#include "symbol/elf_file.h"

#include <string.h>

static bool has_same_name(const char *path, void *other_path)
{
    g_autofree char *name = g_path_get_basename(path), *other = g_path_get_basename(other_path);
    return strcmp(name, other) == 0;
}

/* Of the samples outside `main`, which says nothing. */
static double share_in_functions_of(const struct hotline_fdo_module *module,
                                    struct hotline_outline *outline)
{
    double all = 0, found = 0;
    for (guint i = 0; i < module->inputs->len; i++) {
        const struct hotline_fdo_input *input =
            &g_array_index(module->inputs, struct hotline_fdo_input, i);
        uint64_t offset, elf_vaddr;
        for (struct hotline_sample_cursor at = {0};
             hotline_profile_next_in_module(input->profile, input->module, &at, &offset);) {
            const struct hotline_origin *origins;
            if (!hotline_symbolizer_elf_vaddr(module->symbolizer, offset, &elf_vaddr) ||
                !hotline_symbolizer_origins(module->symbolizer, elf_vaddr, &origins))
                continue;
            const char *name = origins->linkage_name ? origins->linkage_name : origins->plain_name;
            if (!name || strcmp(name, "main") == 0)
                continue;
            all += (double)at.row.tally.samples;
            if (hotline_outline_find_renamed(outline, name, NULL))
                found += (double)at.row.tally.samples;
        }
    }
    return all > 0 ? found / all : 0;
}

static GPtrArray *find_by_functions(struct hotline_recordings *recordings,
                                    struct hotline_symbolizer *later)
{
    GPtrArray *modules = hotline_fdo_modules_find(recordings, NULL, NULL);
    struct hotline_outline *outline = hotline_outline_create(HOTLINE_COMPILER_CLANG);
    hotline_outline_add_binary(outline, later, &(struct hotline_error){0});
    for (guint i = modules->len; i--;)
        if (share_in_functions_of(modules->pdata[i], outline) <= 0.5)
            g_ptr_array_remove_index(modules, i);
    hotline_outline_destroy(outline);
    return modules;
}

/* NULL if the file is the recorded build, or is unreadable. */
static struct hotline_symbolizer *open_later(const struct hotline_fdo_module *module,
                                             const char *path)
{
    struct hotline_symbolizer *later = hotline_symbolizer_create(path, &(struct hotline_error){0});
    if (later && module->inputs->len &&
        !hotline_binary_was_recorded_as(
            hotline_symbolizer_binary(later),
            g_array_index(module->inputs, struct hotline_fdo_input, 0).module))
        return later;
    hotline_symbolizer_destroy(later);
    return NULL;
}

bool hotline_fdo_modules_add_builds(GPtrArray *modules, struct hotline_recordings *recordings,
                                    const char *path, struct hotline_error *error)
{
    const guint earlier_warnings = recordings->warnings->len;
    struct hotline_fdo_module *own = hotline_fdo_module_create(recordings, path, error);
    if (own && own->inputs->len) {
        g_ptr_array_add(modules, own);
        return true;
    }
    if (!own && !g_file_test(path, G_FILE_TEST_EXISTS))
        return false;
    const guint own_warnings = recordings->warnings->len - earlier_warnings;
    g_autoptr(GPtrArray) found =
        own ? find_by_functions(recordings, own->symbolizer)
            : hotline_fdo_modules_find(recordings, has_same_name, (char *)path);
    bool has_earlier = false;
    for (guint i = 0; i < found->len; i++) {
        struct hotline_fdo_module *module = found->pdata[i];
        module->later = open_later(module, path);
        has_earlier |= module->later != NULL;
    }
    if (!has_earlier) {
        if (own)
            g_ptr_array_add(modules, own);
        return own != NULL;
    }
    hotline_fdo_module_destroy(own);
    g_ptr_array_remove_range(recordings->warnings, earlier_warnings, own_warnings);
    g_ptr_array_extend_and_steal(modules, g_steal_pointer(&found));
    *error = (struct hotline_error){0};
    return true;
}

void hotline_fdo_modules_follow_rebuilds(GPtrArray *modules)
{
    for (guint i = 0; i < modules->len; i++) {
        struct hotline_fdo_module *module = modules->pdata[i];
        module->later = open_later(module, module->path);
        if (module->later && hotline_symbolizer_advice(module->later))
            g_clear_pointer(&module->later, hotline_symbolizer_destroy);
    }
}
