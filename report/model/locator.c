#include "model/locator.h"

void hotline_locator_init(struct hotline_locator *locator,
                          const struct hotline_profile_module *module, enum hotline_depth depth)
{
    *locator = (struct hotline_locator){.module = module, .depth = depth};
    if (depth == HOTLINE_DEPTH_MODULE ||
        (module->kind != HOTLINE_MODULE_FILE && module->kind != HOTLINE_MODULE_VDSO))
        return;
    for (guint i = 0; i < module->copies->len && !locator->symbolizer; i++)
        locator->symbolizer = hotline_symbolizer_create_for_module(
            &g_array_index(module->copies, struct hotline_module_record, i),
            i ? NULL : &locator->failure);
    if (locator->symbolizer)
        locator->failure.status = HOTLINE_OK;
}

void hotline_locator_fini(struct hotline_locator *locator)
{
    hotline_symbolizer_destroy(locator->symbolizer);
    locator->symbolizer = NULL;
}

struct hotline_location hotline_locator_find(struct hotline_locator *locator, uint64_t bucket_index)
{
    const struct hotline_profile_module *module = locator->module;
    struct hotline_symbolizer *symbolizer = locator->symbolizer;
    struct hotline_location location = {0};
    if (module->kind == HOTLINE_MODULE_ANONYMOUS || module->kind == HOTLINE_MODULE_UNKNOWN) {
        location.has_address = true;
        location.address = bucket_index;
        location.function.name = hotline_jit_symbols_find(module->jit_symbols, bucket_index);
    } else if (symbolizer &&
               hotline_symbolizer_elf_vaddr(symbolizer, bucket_index, &location.address)) {
        location.has_address = true;
        if (!hotline_symbolizer_function(symbolizer, location.address, &location.function))
            location.function = (struct hotline_function){0};
        if (locator->depth == HOTLINE_DEPTH_LINE)
            location.frame_count =
                hotline_symbolizer_frames(symbolizer, location.address, &location.frames);
    }
    return location;
}
