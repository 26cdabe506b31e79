/* A profile touches a few hundred addresses of a binary whose DWARF may take gigabytes, so reading
 * it all first would take longer than the recording. Only the table of the units' addresses is read
 * at the start; a unit, and a function's inlined calls, are read when an address first falls into
 * them. A unit may lie in a .dwo or .dwp file and refer to a dwz file. Whatever is missing or
 * damaged makes the answer shorter, and is remembered for one warning. */
#include "symbol/debug_info.h"

#include "base/map.h"
#include "symbol/aranges.h"
#include "symbol/demangle.h"
#include "symbol/line_table.h"
#include "symbol/locate.h"
#include "symbol/signature.h"
#include "symbol/source_claims.h"
#include "symbol/source_path.h"
#include "symbol/split_unit.h"

#include <string.h>

/* Where libdwarf and elfutils share a prefix, as under conda, dwarf.h may be that of elfutils. */
#ifndef DW_AT_GNU_discriminator
#define DW_AT_GNU_discriminator 0x2136
#endif

/* Read when an address first falls into it. */
struct unit {
    struct hotline_die root;
    struct hotline_range_tables tables;
    struct hotline_scopes *scopes;           /* NULL until an address needs them */
    struct hotline_line_table *lines;        /* NULL if it has none */
    struct hotline_line_table *marked_lines; /* NULL until markers are asked for */
    struct hotline_split_unit split;
    const char *producer;
    bool is_fortran;
};

struct hotline_debug_info {
    struct hotline_elf *elf;
    struct hotline_dwarf_sections sections;
    struct hotline_dwarf *dwarf;
    struct hotline_elf *supplement_file;
    struct hotline_dwarf *supplement;
    struct hotline_elf *package;
    char *binary_folder;
    char *missing_file;
    bool has_damaged_lines;
    uint64_t code_start;
    GPtrArray *units;                  /* by their index in `dwarf`; NULL until read */
    struct hotline_spans listed_spans; /* from .debug_aranges; values are offsets of units */
    GHashTable *listed;                /* those offsets; NULL once the other units are indexed */
    struct hotline_spans other_spans;  /* values index `units` */
    struct hotline_map names;          /* by the address of their mangled form */
    GStringChunk *strings;
    uid_t builder;
    GHashTable *claimed; /* a set of source paths in `strings` */
};

static void index_by_root(struct hotline_debug_info *info, size_t index)
{
    struct hotline_unit_header header;
    struct hotline_die root = hotline_dwarf_unit_root(info->dwarf, index, &header);
    if (root.handle) {
        const struct hotline_range_tables tables =
            hotline_range_tables_of(root, &header, info->code_start);
        hotline_code_ranges_add(&tables, root, index, &info->other_spans);
    }
    hotline_die_fini(&root);
    hotline_dwarf_close_unit(info->dwarf, index);
}

static void make_room_for_units(struct hotline_debug_info *info, size_t count)
{
    g_ptr_array_set_size(info->units, (gint)MAX(count, info->units->len));
}

/* clang emits no .debug_aranges, so the table may list all units, some or none. Those that it lacks
 * have not been read, so no entry of theirs is held. */
static void index_other_units(struct hotline_debug_info *info)
{
    if (!info->listed)
        return;
    for (size_t i = 0, count = hotline_dwarf_unit_count(info->dwarf); i < count; i++) {
        const uint64_t offset = hotline_dwarf_unit_offset(info->dwarf, i);
        if (!g_hash_table_contains(info->listed, GSIZE_TO_POINTER(offset)))
            index_by_root(info, i);
    }
    hotline_spans_sort(&info->other_spans);
    g_clear_pointer(&info->listed, g_hash_table_unref);
}

static void open_supplement(struct hotline_debug_info *info, struct hotline_elf *elf)
{
    const char *name;
    info->supplement_file = hotline_locate_supplement(elf, &name);
    if (!info->supplement_file) {
        info->missing_file = g_strdup(name);
        return;
    }
    const struct hotline_dwarf_sections sections =
        hotline_dwarf_sections_read(info->supplement_file, false);
    info->supplement = hotline_dwarf_create(&sections, NULL);
}

struct hotline_debug_info *hotline_debug_info_create(struct hotline_elf *elf,
                                                     const struct hotline_module_record *module,
                                                     uid_t builder, GStringChunk *strings)
{
    struct hotline_debug_info *info = g_new0(struct hotline_debug_info, 1);
    info->elf = elf;
    info->strings = strings;
    info->builder = builder;
    info->claimed = g_hash_table_new(NULL, NULL);
    info->units = g_ptr_array_new();
    info->code_start = hotline_elf_code_start(elf);
    info->listed = g_hash_table_new(NULL, NULL);
    hotline_aranges_read(hotline_elf_named_bytes(elf, ".debug_aranges"), info->code_start,
                         &info->listed_spans, info->listed);
    hotline_spans_sort(&info->listed_spans);
    const bool is_listed = hotline_spans_count(&info->listed_spans) > 0;
    info->sections = hotline_dwarf_sections_read(elf, false);
    open_supplement(info, elf);
    info->dwarf = hotline_dwarf_create(&info->sections, info->supplement);
    if (!is_listed)
        index_other_units(info);
    if (is_listed ? !info->sections.bytes[HOTLINE_DEBUG_INFO].size
                  : !hotline_spans_count(&info->other_spans)) {
        elf->is_damaged |= hotline_dwarf_is_damaged(info->dwarf);
        hotline_debug_info_destroy(info);
        return NULL;
    }
    info->package = hotline_locate_package(module);
    info->binary_folder = g_path_get_dirname(module->path);
    return info;
}

void hotline_debug_info_destroy(struct hotline_debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->units->len; i++) {
        struct unit *unit = info->units->pdata[i];
        if (!unit)
            continue;
        hotline_scopes_destroy(unit->scopes);
        hotline_line_table_destroy(unit->lines);
        hotline_line_table_destroy(unit->marked_lines);
        hotline_split_unit_fini(&unit->split);
        hotline_die_fini(&unit->root);
        g_free(unit);
    }
    g_ptr_array_unref(info->units);
    g_hash_table_unref(info->claimed);
    g_clear_pointer(&info->listed, g_hash_table_unref);
    hotline_spans_fini(&info->listed_spans);
    hotline_spans_fini(&info->other_spans);
    hotline_map_fini(&info->names);
    hotline_dwarf_destroy(info->dwarf);
    hotline_dwarf_destroy(info->supplement);
    hotline_elf_destroy(info->supplement_file);
    hotline_elf_destroy(info->package);
    g_free(info->binary_folder);
    g_free(info->missing_file);
    g_free(info);
}

static bool open_split_unit(struct hotline_debug_info *info, struct unit *unit,
                            struct hotline_die skeleton, const char *folder)
{
    const struct hotline_unit_header *header = &unit->tables.header;
    const char *name =
        hotline_die_string(skeleton, header->version >= 5 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
    if (!name)
        return false;
    g_autofree char *path = hotline_source_path(NULL, folder, name);
    if (hotline_split_unit_init(&unit->split, header->dwo_id, info->package, path,
                                info->binary_folder)) {
        hotline_range_tables_split(&unit->tables, skeleton, unit->split.root);
        return true;
    }
    if (!info->missing_file)
        info->missing_file = g_steal_pointer(&path);
    return false;
}

static bool is_fortran(struct hotline_die root)
{
    const uint64_t language = hotline_die_value(root, DW_AT_language).number;
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static struct unit *open_unit(struct hotline_debug_info *info, size_t index)
{
    make_room_for_units(info, index + 1);
    if (info->units->pdata[index])
        return info->units->pdata[index];
    struct unit *unit = info->units->pdata[index] = g_new0(struct unit, 1);
    struct hotline_unit_header header;
    unit->root = hotline_dwarf_unit_root(info->dwarf, index, &header);
    if (unit->root.handle) {
        unit->tables = hotline_range_tables_of(unit->root, &header, info->code_start);
        open_split_unit(info, unit, unit->root, hotline_die_string(unit->root, DW_AT_comp_dir));
    }
    return unit;
}

static struct hotline_unit_entries entries_of(const struct unit *unit)
{
    const bool is_split = unit->split.root.handle != NULL;
    return (struct hotline_unit_entries){is_split ? unit->split.root : unit->root, &unit->tables,
                                         is_split, .scopes = unit->scopes};
}

static void read_unit(struct hotline_debug_info *info, struct unit *unit)
{
    const struct hotline_value lines = hotline_die_value(unit->root, DW_AT_stmt_list);
    if (lines.kind != HOTLINE_VALUE_MISSING)
        unit->lines = hotline_line_table_create(&info->sections, lines.number,
                                                hotline_die_string(unit->root, DW_AT_comp_dir),
                                                unit->tables.code_start);
    info->has_damaged_lines |= unit->lines && hotline_line_table_is_damaged(unit->lines);
    const struct hotline_die root = entries_of(unit).root;
    unit->producer = hotline_die_string(root, DW_AT_producer);
    unit->is_fortran = is_fortran(root);
    unit->scopes = hotline_scopes_create(root, &unit->tables);
}

static bool find_unit(struct hotline_debug_info *info, uint64_t elf_vaddr, size_t *index)
{
    const struct hotline_span *span = hotline_spans_find(&info->listed_spans, elf_vaddr);
    if (span && hotline_dwarf_find_unit(info->dwarf, span->value, index))
        return true;
    index_other_units(info);
    span = hotline_spans_find(&info->other_spans, elf_vaddr);
    *index = span ? span->value : 0;
    return span != NULL;
}

static struct unit *unit_at(struct hotline_debug_info *info, uint64_t elf_vaddr)
{
    size_t index;
    if (!find_unit(info, elf_vaddr, &index))
        return NULL;
    struct unit *unit = open_unit(info, index);
    if (unit->root.handle && !unit->scopes)
        read_unit(info, unit);
    return unit->scopes ? unit : NULL;
}

/* Location lists are large and few reports need them, so they are not among `sections`. */
bool hotline_debug_info_entries_at(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                   struct hotline_unit_entries *entries)
{
    const struct unit *unit = unit_at(info, elf_vaddr);
    if (!unit)
        return false;
    *entries = entries_of(unit);
    const bool is_dwarf5 = unit->tables.header.version >= 5;
    if (!entries->is_split)
        entries->location_lists =
            hotline_elf_named_bytes(info->elf, is_dwarf5 ? ".debug_loclists" : ".debug_loc");
    else if (unit->split.file)
        entries->location_lists = hotline_elf_named_bytes(
            unit->split.file, is_dwarf5 ? ".debug_loclists.dwo" : ".debug_loc.dwo");
    return true;
}

size_t hotline_debug_info_unit_count(struct hotline_debug_info *info)
{
    return hotline_dwarf_unit_count(info->dwarf);
}

struct hotline_unit_entries hotline_debug_info_entries(struct hotline_debug_info *info,
                                                       size_t index)
{
    index_other_units(info); /* now, as it closes units */
    return entries_of(open_unit(info, index));
}

struct names {
    const char *plain;
    const char *linkage;
    struct hotline_value decl_file;
    uint32_t decl_line;
};

/* Stopping at the linkage name is enough to show a function, and faster. */
static struct names find_names(struct hotline_die start, bool wants_all)
{
    struct names names = {0};
    struct hotline_die_origins origins = {.die = start};
    do {
        const struct hotline_die die = origins.die;
        if (!names.plain)
            names.plain = hotline_die_string(die, DW_AT_name);
        if (wants_all && !names.decl_line)
            names.decl_line = (uint32_t)hotline_die_value(die, DW_AT_decl_line).number;
        if (wants_all && names.decl_file.kind == HOTLINE_VALUE_MISSING)
            names.decl_file = hotline_die_value(die, DW_AT_decl_file);
        if (!names.linkage)
            names.linkage = hotline_die_string(die, DW_AT_linkage_name);
        if (!names.linkage)
            names.linkage = hotline_die_string(die, DW_AT_MIPS_linkage_name);
    } while ((!names.linkage || wants_all) && hotline_die_origins_next(&origins));
    hotline_die_origins_fini(&origins);
    return names;
}

static const char *readable_name(struct hotline_debug_info *info, const struct unit *unit,
                                 struct names names)
{
    /* Outside modules, a Fortran linkage name only adds an underscore or hides the name. */
    if (!names.linkage || (unit->is_fortran && names.plain && !strstr(names.linkage, "_MOD_")))
        return names.plain;
    char *name = hotline_map_get(&info->names, (uintptr_t)names.linkage);
    if (!name) {
        g_autofree char *demangled = hotline_demangle_origin(names.linkage);
        name = g_string_chunk_insert(info->strings, demangled);
        hotline_map_put(&info->names, (uintptr_t)names.linkage, name);
    }
    return name;
}

static void describe(struct hotline_debug_info *info, const struct unit *unit,
                     struct hotline_scope_entry *scope)
{
    if (scope->is_described)
        return;
    const struct hotline_die die = scope->die;
    scope->name = readable_name(info, unit, find_names(die, false));
    const struct hotline_value file = hotline_die_value(die, DW_AT_call_file);
    scope->call_file = file.kind == HOTLINE_VALUE_MISSING ? UINT64_MAX : file.number;
    scope->call_line = (uint32_t)hotline_die_value(die, DW_AT_call_line).number;
    scope->call_column = (uint32_t)hotline_die_value(die, DW_AT_call_column).number;
    scope->is_described = true;
}

static void find_origin(struct hotline_scope_entry *scope)
{
    if (scope->has_origin)
        return;
    const struct names names = find_names(scope->die, true);
    scope->linkage_name = names.linkage;
    scope->plain_name = names.plain;
    scope->decl_file = names.decl_file.number;
    scope->decl_line = names.decl_line;
    scope->call_line = (uint32_t)hotline_die_value(scope->die, DW_AT_call_line).number;
    scope->call_discriminator =
        (uint32_t)hotline_die_value(scope->die, DW_AT_GNU_discriminator).number;
    scope->has_origin = true;
}

static struct hotline_frame frame_at(struct hotline_debug_info *info, const struct unit *unit,
                                     uint64_t file, uint32_t line, uint32_t column)
{
    const char *path =
        unit->lines ? hotline_line_table_path(unit->lines, file, info->strings) : NULL;
    if (path && g_hash_table_add(info->claimed, (char *)path))
        hotline_claim_source(path, info->builder, hotline_line_table_md5(unit->lines, file));
    return (struct hotline_frame){.file = path, .line = line, .column = column};
}

/* Returns its start line. */
static uint32_t claim_function(const struct unit *unit, const char *path,
                               struct hotline_scope_entry *scope)
{
    if (!path || !scope)
        return 0;
    find_origin(scope);
    /* Go leaves the line out, but gives it to the function's first instruction. */
    const struct hotline_line_row *first =
        scope->decl_line || scope->caller
            ? NULL
            : hotline_line_table_find(unit->lines,
                                      hotline_die_value(scope->die, DW_AT_low_pc).number);
    const uint32_t line = first ? first->line : scope->decl_line;
    hotline_claim_function(path, scope->plain_name, line);
    return line;
}

void hotline_debug_info_frames(struct hotline_debug_info *info, uint64_t elf_vaddr,
                               bool in_function, GArray *frames)
{
    const struct unit *unit = unit_at(info, elf_vaddr);
    if (!unit)
        return;
    const struct hotline_line_row *row =
        unit->lines ? hotline_line_table_find(unit->lines, elf_vaddr) : NULL;
    struct hotline_frame frame =
        row ? frame_at(info, unit, row->file, row->line, row->column) : (struct hotline_frame){0};
    struct hotline_scope_entry *scope = hotline_scopes_find(unit->scopes, elf_vaddr, in_function);
    for (; scope && scope->caller; scope = scope->caller) {
        frame.start_line = claim_function(unit, frame.file, scope);
        describe(info, unit, scope);
        frame.function = scope->name;
        g_array_append_val(frames, frame);
        frame = frame_at(info, unit, scope->call_file, scope->call_line, scope->call_column);
    }
    frame.start_line = claim_function(unit, frame.file, scope);
    g_array_append_val(frames, frame);
}

enum hotline_result hotline_debug_info_result(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                              size_t level)
{
    const struct unit *unit = unit_at(info, elf_vaddr);
    const struct hotline_scope_entry *scope =
        unit ? hotline_scopes_find(unit->scopes, elf_vaddr, true) : NULL;
    for (; scope && level; level--)
        scope = scope->caller;
    return scope ? hotline_signature_result(scope->die) : HOTLINE_RESULT_UNKNOWN;
}

void hotline_debug_info_origins(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                GArray *origins)
{
    const struct unit *unit = unit_at(info, elf_vaddr);
    const struct hotline_line_row *row =
        unit && unit->lines ? hotline_line_table_find(unit->lines, elf_vaddr) : NULL;
    if (!row)
        return;
    struct hotline_origin origin = {.line = row->line, .discriminator = row->discriminator};
    for (struct hotline_scope_entry *scope = hotline_scopes_find(unit->scopes, elf_vaddr, true);
         scope; scope = scope->caller) {
        find_origin(scope);
        origin.linkage_name = scope->linkage_name;
        origin.plain_name = scope->plain_name;
        origin.decl_line = scope->decl_line;
        g_array_append_val(origins, origin);
        origin.line = scope->call_line;
        origin.discriminator = scope->call_discriminator;
    }
    /* With line tables alone, clang describes only the functions that hold inlined calls. */
    if (origins->len == 0)
        g_array_append_val(origins, origin);
}

/* The table does not tell whose line a marker is. Functions do not overlap in a file, apart from
 * nested ones, so it belongs to the one that starts last before it. */
static bool find_owner(struct hotline_scope_entry *scope, const struct hotline_line_row *row,
                       size_t *frame)
{
    uint32_t nearest = 0;
    for (size_t i = 0; scope; scope = scope->caller, i++) {
        find_origin(scope);
        if (scope->decl_file == row->file && scope->decl_line <= row->line &&
            scope->decl_line > nearest) {
            nearest = scope->decl_line;
            *frame = i;
        }
    }
    return nearest;
}

/* NULL unless it has lines. */
static const struct unit *marked_unit_at(struct hotline_debug_info *info, uint64_t elf_vaddr)
{
    struct unit *unit = unit_at(info, elf_vaddr);
    if (!unit || !unit->lines)
        return NULL;
    if (!unit->marked_lines)
        unit->marked_lines = hotline_line_table_create_with_markers(
            &info->sections, hotline_die_value(unit->root, DW_AT_stmt_list).number,
            unit->tables.code_start);
    return unit;
}

void hotline_debug_info_statements(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                   GArray *frames)
{
    const struct unit *unit = marked_unit_at(info, elf_vaddr);
    const struct hotline_line_row *rows = NULL;
    const size_t last = unit ? hotline_line_table_markers(unit->marked_lines, elf_vaddr, &rows) : 0;
    for (size_t i = 0; rows && i <= last; i++) {
        if (!rows[i].is_statement || rows[i].elf_vaddr != elf_vaddr)
            continue;
        const struct hotline_frame frame =
            frame_at(info, unit, rows[i].file, rows[i].line, rows[i].column);
        g_array_append_val(frames, frame);
    }
}

void hotline_debug_info_markers(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                GArray *markers)
{
    const struct unit *unit = marked_unit_at(info, elf_vaddr);
    if (!unit)
        return;
    const struct hotline_line_row *rows;
    const size_t count = hotline_line_table_markers(unit->marked_lines, elf_vaddr, &rows);
    struct hotline_scope_entry *scope =
        count ? hotline_scopes_find(unit->scopes, elf_vaddr, true) : NULL;
    for (size_t i = 0; i < count; i++) {
        struct hotline_marker marker = {.line = rows[i].line,
                                        .discriminator = rows[i].discriminator};
        if (find_owner(scope, &rows[i], &marker.frame))
            g_array_append_val(markers, marker);
    }
}

struct hotline_compilation hotline_debug_info_compilation(struct hotline_debug_info *info,
                                                          uint64_t elf_vaddr)
{
    const struct unit *unit = unit_at(info, elf_vaddr);
    if (!unit || !unit->lines)
        return (struct hotline_compilation){0};
    return (struct hotline_compilation){unit->producer,
                                        hotline_line_table_has_discriminators(unit->lines),
                                        hotline_line_table_folder(unit->lines)};
}

const char *hotline_debug_info_function(struct hotline_debug_info *info, uint64_t elf_vaddr)
{
    const struct unit *unit = unit_at(info, elf_vaddr);
    struct hotline_scope_entry *scope =
        unit ? hotline_scopes_find(unit->scopes, elf_vaddr, true) : NULL;
    if (!scope)
        return NULL;
    while (scope->caller)
        scope = scope->caller;
    describe(info, unit, scope);
    return scope->name;
}

bool hotline_debug_info_is_fortran(struct hotline_debug_info *info, uint64_t elf_vaddr)
{
    const struct unit *unit = unit_at(info, elf_vaddr);
    return unit && unit->is_fortran;
}

/* Unlike open_unit, this keeps nothing, as a program can have thousands of units. Returns whether
 * the unit is in the package instead. */
static bool visit_split_unit(struct hotline_debug_info *info, size_t index,
                             hotline_file_visitor *visit, void *context)
{
    struct hotline_unit_header header;
    struct unit unit = {.root = hotline_dwarf_unit_root(info->dwarf, index, &header)};
    if (unit.root.handle) {
        unit.tables = hotline_range_tables_of(unit.root, &header, info->code_start);
        open_split_unit(info, &unit, unit.root, hotline_die_string(unit.root, DW_AT_comp_dir));
    }
    if (unit.split.file) {
        g_autofree char *key = hotline_bundle_unit_key(header.dwo_id);
        visit(key, unit.split.file, context);
    }
    const bool is_packaged = unit.split.root.handle && !unit.split.file;
    hotline_split_unit_fini(&unit.split);
    hotline_die_fini(&unit.root);
    if (!info->units->pdata[index])
        hotline_dwarf_close_unit(info->dwarf, index);
    return is_packaged;
}

void hotline_debug_info_visit_files(struct hotline_debug_info *info,
                                    const struct hotline_module_record *module,
                                    hotline_file_visitor *visit, void *context)
{
    if (info->supplement_file) {
        const struct hotline_build_id id = hotline_supplement_id(info->supplement_file);
        g_autofree char *key = hotline_bundle_id_key(HOTLINE_ROLE_SUPPLEMENT, &id);
        visit(key, info->supplement_file, context);
    }
    /* A package is found by its name alone, so only a unit in it shows that it is the right one. */
    bool uses_package = false;
    make_room_for_units(info, hotline_dwarf_unit_count(info->dwarf));
    for (size_t i = 0; i < info->units->len; i++)
        uses_package |= visit_split_unit(info, i, visit, context);
    if (uses_package) {
        g_autofree char *key = hotline_bundle_module_key(HOTLINE_ROLE_PACKAGE, module);
        visit(key, info->package, context);
    }
}

bool hotline_debug_info_is_damaged(const struct hotline_debug_info *info)
{
    return info->has_damaged_lines || hotline_dwarf_is_damaged(info->dwarf);
}

const char *hotline_debug_info_missing_file(const struct hotline_debug_info *info)
{
    return info->missing_file;
}
