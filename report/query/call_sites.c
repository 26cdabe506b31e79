#include "query/call_sites.h"

/* Functions of one name differ in their address or, if they are inlined, their file. */
struct function_key {
    const char *module_identity;
    const char *name;
    uint64_t address_or_file;
    uint64_t is_inlined;
};

struct named_bucket {
    uint64_t bucket_index;
    uint32_t site;
};

static const char *keep(struct hotline_site_table *table, const char *text)
{
    char *kept = text ? hotline_map_get(&table->kept_strings, (uintptr_t)text) : NULL;
    if (text && !kept) {
        kept = g_string_chunk_insert_const(table->strings, text);
        /* Without memory for the entry, the text is only looked up again. */
        hotline_map_put(&table->kept_strings, (uintptr_t)text, kept);
    }
    return kept;
}

static struct hotline_call_function *find_function(struct hotline_site_table *table,
                                                   struct hotline_call_function function)
{
    const struct function_key key = {
        function.module ? function.module->identity : NULL, function.name,
        function.is_inlined ? (uintptr_t)function.file : function.address, function.is_inlined};
    function.index = hotline_set_add(&table->function_keys, &key, sizeof key, sizeof key);
    if (function.index == table->functions->len)
        g_ptr_array_add(table->functions, g_memdup2(&function, sizeof function));
    return table->functions->pdata[function.index];
}

void hotline_site_table_init(struct hotline_site_table *table, GPtrArray *functions, GArray *sites,
                             GStringChunk *strings)
{
    *table =
        (struct hotline_site_table){.functions = functions, .sites = sites, .strings = strings};
    const struct hotline_call_site cut = {
        .function = find_function(table, (struct hotline_call_function){.name = HOTLINE_CUT_NAME})};
    g_array_append_val(sites, cut);
}

void hotline_site_table_fini(struct hotline_site_table *table)
{
    hotline_set_fini(&table->function_keys);
}

static void add_sites(struct hotline_site_table *table, const struct hotline_location *location,
                      const struct hotline_call_function *machine)
{
    const size_t count = MAX(location->frame_count, 1);
    for (size_t level = 0; level < count; level++) {
        const struct hotline_frame frame =
            location->frame_count ? location->frames[count - 1 - level] : (struct hotline_frame){0};
        struct hotline_call_site site = {
            .function = machine,
            .source_name = keep(table, frame.function),
            .file = keep(table, frame.file),
            .line = frame.line,
            .start_line = frame.start_line,
            .has_address = location->has_address,
            .address = location->address,
        };
        if (level)
            site.function = find_function(table, (struct hotline_call_function){
                                                     .module = machine->module,
                                                     .name = site.source_name,
                                                     .is_inlined = true,
                                                     .file = site.file,
                                                 });
        g_array_append_val(table->sites, site);
    }
}

static void find_first_line(struct hotline_site_table *table, struct hotline_locator *locator,
                            struct hotline_call_function *function)
{
    if (!function->address || locator->depth != HOTLINE_DEPTH_LINE)
        return;
    const struct hotline_frame *frames;
    const size_t count = hotline_symbolizer_frames(locator->symbolizer, function->address, &frames);
    function->file = keep(table, frames[count - 1].file);
    function->first_line = frames[count - 1].line;
}

uint32_t hotline_site_table_find(struct hotline_site_table *table, struct hotline_locator *locator,
                                 uint64_t bucket_index)
{
    const uint32_t index =
        hotline_set_add(&table->places, &(struct named_bucket){.bucket_index = bucket_index},
                        sizeof bucket_index, sizeof(struct named_bucket));
    struct named_bucket *place = (struct named_bucket *)table->places.items + index;
    if (place->site)
        return place->site;
    const struct hotline_location location = hotline_locator_find(locator, bucket_index);
    const size_t known_functions = table->functions->len;
    struct hotline_call_function *machine = find_function(
        table, (struct hotline_call_function){.module = locator->module,
                                              .name = keep(table, location.function.name),
                                              .address = location.function.elf_vaddr});
    add_sites(table, &location, machine);
    /* Last, as it overwrites the location's frames. */
    if (machine->index == known_functions)
        find_first_line(table, locator, machine);
    return place->site = table->sites->len - 1;
}

void hotline_site_table_end_module(struct hotline_site_table *table)
{
    hotline_set_fini(&table->places);
    hotline_map_fini(&table->kept_strings);
    table->kept_strings = (struct hotline_map){0};
}

bool hotline_site_passes(const struct hotline_call_site *site, const struct hotline_filter *filter)
{
    if (!site->function->module || !hotline_filter_passes_module(filter, site->function->module) ||
        !hotline_filter_passes_file(filter, site->file))
        return false;
    for (; site->function->is_inlined; site--)
        if (hotline_filter_passes_function(filter, site->source_name))
            return true;
    return hotline_filter_passes_function(filter, site->function->name) ||
           hotline_filter_passes_function(filter, site->source_name);
}
