#include "export/binary.h"

#include "elf/rewritten.h"
#include "query/filter.h"
#include "symbol/elf_file.h"

/* By module. The caller frees it. */
static uint64_t *find_values(const struct hotline_profile *profile,
                             const struct hotline_profile_event *event)
{
    uint64_t *values = g_new0(uint64_t, profile->modules->len);
    for (struct hotline_sample_cursor at = {0}; hotline_samples_next(&profile->samples, &at);)
        if (at.series->columns.event == event)
            values[hotline_samples_frame(&profile->samples, at.row.frame)->module] +=
                at.row.tally.value;
    return values;
}

/* An interpreter is no sign of a program: the C library names one too. */
static bool is_program(const struct hotline_elf *elf)
{
    const struct hotline_section *section = hotline_elf_section(elf, ".dynamic");
    Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            return true;
    return elf->header.e_type == ET_EXEC;
}

static const struct hotline_profile_module *main_program(const struct hotline_profile *profile,
                                                         const struct hotline_profile_event *event,
                                                         struct hotline_error *error)
{
    const struct hotline_profile_module *best = NULL;
    uint64_t most = 0;
    uint64_t *values = find_values(profile, event);
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct hotline_profile_module *module = profile->modules->pdata[i];
        const uint64_t value = values[i];
        if (!hotline_module_is_programs_file(module) || value <= most)
            continue;
        struct hotline_locator locator;
        hotline_locator_init(&locator, module, HOTLINE_DEPTH_FUNCTION);
        /* One that is gone may have been the program, and then the caller must say so. */
        if (!locator.symbolizer || is_program(hotline_symbolizer_binary(locator.symbolizer))) {
            best = module;
            most = value;
        }
        hotline_locator_fini(&locator);
    }
    g_free(values);
    if (!best)
        hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                     "no program has %s samples in its own code; choose a library with --binary, "
                     "from 'hotline report --by module'",
                     event->label);
    return best;
}

bool hotline_binary_was_recorded_as(const struct hotline_elf *elf,
                                    const struct hotline_profile_module *module)
{
    if (module->build_id.size || elf->build_id.size)
        return hotline_build_id_matches(&elf->build_id, &module->build_id);
    for (guint i = 0; i < module->copies->len; i++) {
        const struct hotline_module_record *copy =
            &g_array_index(module->copies, struct hotline_module_record, i);
        if (copy->size_bytes == elf->bytes.size && copy->mtime_ns == elf->mtime_ns)
            return true;
    }
    return false;
}

const struct hotline_profile_module *
hotline_binary_choose(const struct hotline_profile *profile,
                      const struct hotline_profile_event *event, const char *name,
                      struct hotline_error *error)
{
    if (!name)
        return main_program(profile, event, error);
    struct hotline_error not_a_binary = {0};
    struct hotline_elf *elf = hotline_elf_create(name, &not_a_binary);
    struct hotline_filter filter = {0};
    hotline_filter_add(&filter, HOTLINE_FILTER_MODULE, name);
    const struct hotline_profile_module *found = NULL;
    size_t matches = 0;
    uint64_t *values = find_values(profile, event);
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct hotline_profile_module *module = profile->modules->pdata[i];
        if (hotline_module_is_programs_file(module) && values[i] &&
            (elf ? hotline_binary_was_recorded_as(elf, module)
                 : hotline_filter_passes_module(&filter, module))) {
            found = module;
            matches++;
        }
    }
    g_free(values);
    if (matches > 1)
        hotline_fail(error, HOTLINE_ERROR_INVALID,
                     "'%s' matches %zu binaries; give --binary the path of one", name, matches);
    else if (!matches)
        hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                     "no %s samples fell in %s '%s'; 'hotline report --by module' shows where "
                     "they did",
                     event->label, elf ? "this build of" : "a binary named", name);
    hotline_filter_fini(&filter);
    hotline_elf_destroy(elf);
    return matches == 1 ? found : NULL;
}
