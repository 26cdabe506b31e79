#include "fdo/modules.h"

#include "base/array.h"
#include "export/binary.h"
#include "symbol/elf_file.h"

#include <stdlib.h>
#include <string.h>

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Returns whether the recording ran another build under the same name. */
static bool add_inputs(struct hotline_fdo_module *module,
                       const struct hotline_weighted_profile *recording)
{
    const struct hotline_elf *binary = hotline_symbolizer_binary(module->symbolizer);
    const struct hotline_profile *profile = recording->profile;
    double *values = hotline_module_values(profile);
    bool has_other_build = false;
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct hotline_fdo_input input = {profile, profile->modules->pdata[i],
                                                recording->weight};
        if (input.module->kind != HOTLINE_MODULE_FILE || values[i] < 0)
            continue;
        if (hotline_binary_was_recorded_as(binary, input.module))
            g_array_append_val(module->inputs, input);
        else
            has_other_build |=
                strcmp(last_part(input.module->path), last_part(module->path)) == 0 ||
                strcmp(last_part(input.module->path), last_part(binary->path)) == 0;
    }
    g_free(values);
    return has_other_build;
}

static int largest_first(const void *left, const void *right)
{
    const struct hotline_compiler_share *a = left, *b = right;
    return HOTLINE_COMPARE(b->share, a->share);
}

static void find_compilers(struct hotline_fdo_module *module)
{
    /* Go needs no DWARF, as its programs have a line table of their own. */
    const struct hotline_toolchain without_dwarf = {
        .tool = hotline_elf_section(hotline_symbolizer_binary(module->symbolizer), ".go.buildinfo")
                    ? HOTLINE_TOOL_GO
                    : HOTLINE_TOOL_UNKNOWN};
    double total = 0;
    for (guint i = 0; i < module->inputs->len; i++) {
        const struct hotline_fdo_input *input =
            &g_array_index(module->inputs, struct hotline_fdo_input, i);
        const char *last_producer = NULL;
        struct hotline_toolchain own = without_dwarf;
        uint64_t offset, elf_vaddr;
        for (struct hotline_sample_cursor at = {0};
             hotline_profile_next_in_module(input->profile, input->module, &at, &offset);) {
            if (!hotline_symbolizer_elf_vaddr(module->symbolizer, offset, &elf_vaddr))
                continue;
            const char *producer =
                hotline_symbolizer_compilation(module->symbolizer, elf_vaddr).producer;
            if (producer != last_producer)
                own = producer ? hotline_toolchain_of_producer(producer) : without_dwarf;
            last_producer = producer;
            const double samples = input->weight * (double)MAX(at.row.tally.samples, 1);
            module->compilers[own.tool].toolchain = own;
            module->compilers[own.tool].share += own.tool ? samples : 0;
            total += samples;
        }
    }
    for (size_t i = 0; total > 0 && i < G_N_ELEMENTS(module->compilers); i++)
        module->compilers[i].share /= total;
    qsort(module->compilers, G_N_ELEMENTS(module->compilers), sizeof *module->compilers,
          largest_first);
    module->toolchain = module->compilers[0].toolchain;
}

static struct hotline_fdo_module *create_module(const char *path,
                                                struct hotline_symbolizer *symbolizer)
{
    struct hotline_fdo_module *module = g_new0(struct hotline_fdo_module, 1);
    module->path = g_strdup(path);
    module->symbolizer = symbolizer;
    module->inputs = g_array_new(FALSE, FALSE, sizeof(struct hotline_fdo_input));
    return module;
}

struct hotline_fdo_module *hotline_fdo_module_create(struct hotline_recordings *recordings,
                                                     const char *path, struct hotline_error *error)
{
    struct hotline_symbolizer *symbolizer = hotline_symbolizer_create(path, error);
    if (!symbolizer)
        return NULL;
    struct hotline_fdo_module *module = create_module(path, symbolizer);
    const struct hotline_elf *binary = hotline_symbolizer_binary(symbolizer);
    for (guint i = 0; i < recordings->all->len; i++) {
        const struct hotline_weighted_profile *recording =
            &g_array_index(recordings->all, struct hotline_weighted_profile, i);
        const guint before = module->inputs->len;
        const bool has_other_build = add_inputs(module, recording);
        if (module->inputs->len > before)
            continue;
        if (has_other_build) {
            hotline_fail(error, HOTLINE_ERROR_INVALID,
                         "%s recorded another build of %s (the %s differs); give --binary the "
                         "build that ran, or record again",
                         last_part(recording->path), last_part(binary->path),
                         binary->build_id.size ? "build ID" : "size or time");
            hotline_fdo_module_destroy(module);
            return NULL;
        }
        g_ptr_array_add(recordings->warnings,
                        g_strdup_printf("%s has no samples in %s", recording->path, binary->path));
    }
    g_autoptr(GArray) recorded = hotline_recorded_modules(recordings);
    for (guint i = 0; i < recorded->len; i++) {
        const struct hotline_recorded_module *one =
            &g_array_index(recorded, struct hotline_recorded_module, i);
        module->share += hotline_binary_was_recorded_as(binary, one->module) ? one->share : 0;
    }
    find_compilers(module);
    return module;
}

void hotline_fdo_module_destroy(struct hotline_fdo_module *module)
{
    if (!module)
        return;
    hotline_counts_destroy(module->counts);
    g_array_unref(module->inputs);
    hotline_symbolizer_destroy(module->symbolizer);
    hotline_symbolizer_destroy(module->later);
    g_free(module->path);
    g_free(module);
}

int hotline_fdo_modules_hottest_first(const void *left, const void *right)
{
    const struct hotline_fdo_module *const *a = left, *const *b = right;
    return HOTLINE_COMPARE((*b)->share, (*a)->share);
}

static struct hotline_symbolizer *open_any_copy(const struct hotline_profile_module *module,
                                                struct hotline_error *error)
{
    struct hotline_symbolizer *symbolizer = NULL;
    for (guint i = 0; !symbolizer && i < module->copies->len; i++)
        symbolizer = hotline_symbolizer_create_for_module(
            &g_array_index(module->copies, struct hotline_module_record, i), error);
    return symbolizer;
}

GPtrArray *hotline_fdo_modules_find(struct hotline_recordings *recordings,
                                    hotline_module_filter *filter, void *context)
{
    GPtrArray *modules = g_ptr_array_new_with_free_func((GDestroyNotify)hotline_fdo_module_destroy);
    g_autoptr(GArray) recorded = hotline_recorded_modules(recordings);
    for (guint i = 0; i < recorded->len; i++) {
        const struct hotline_recorded_module *one =
            &g_array_index(recorded, struct hotline_recorded_module, i);
        if (filter ? !filter(one->module->path, context) : one->is_system)
            continue;
        struct hotline_error error = {0};
        struct hotline_symbolizer *symbolizer = open_any_copy(one->module, &error);
        if (!symbolizer) {
            if (one->share >= HOTLINE_FDO_HOT_SHARE)
                g_ptr_array_add(recordings->warnings, g_strdup(error.detail));
            continue;
        }
        struct hotline_fdo_module *module = create_module(one->module->path, symbolizer);
        for (guint k = 0; k < recordings->all->len; k++)
            add_inputs(module, &g_array_index(recordings->all, struct hotline_weighted_profile, k));
        module->share = one->share;
        find_compilers(module);
        g_ptr_array_add(modules, module);
    }
    return modules;
}

static bool has_run(const struct hotline_counts *counts)
{
    for (guint i = 0; i < counts->functions->len; i++) {
        const struct hotline_counted_function *function = counts->functions->pdata[i];
        for (guint k = 0; k < function->blocks->len; k++)
            if (g_array_index(function->blocks, struct hotline_counted_block, k).count)
                return true;
    }
    return false;
}

struct hotline_counts *hotline_fdo_module_infer(const struct hotline_fdo_module *module,
                                                enum hotline_inference_step step,
                                                struct hotline_error *error)
{
    const GArray *inputs = module->inputs;
    if (inputs->len) {
        struct hotline_counts *counts =
            hotline_counts_infer(module->symbolizer, (const struct hotline_fdo_input *)inputs->data,
                                 inputs->len, step, error);
        if (!counts || has_run(counts))
            return counts;
        hotline_counts_destroy(counts);
    }
    hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                 "no samples fell in the functions of %s; record a longer run of this build with "
                 "'hotline record --fdo', or see 'hotline report --by module' for where they did",
                 last_part(module->path));
    return NULL;
}

bool hotline_fdo_modules_infer(GPtrArray *modules, enum hotline_inference_step step,
                               struct hotline_error *error)
{
    for (guint i = modules->len; i--;) {
        struct hotline_fdo_module *module = modules->pdata[i];
        struct hotline_error own = {0};
        module->counts = hotline_fdo_module_infer(module, step, &own);
        if (module->counts)
            continue;
        if (modules->len == 1 || own.status != HOTLINE_ERROR_NOT_FOUND)
            return hotline_fail(error, own.status, "%s", own.detail);
        g_ptr_array_remove_index(modules, i);
    }
    return modules->len || hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                                        "no samples fell in a program or library that you built; "
                                        "name one of the system's with --binary");
}
