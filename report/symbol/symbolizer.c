/* No one table names all code. Symbols miss PLT stubs and stripped functions, and some have no
 * size; the unwind tables know every function's extent but no name; DWARF is slow to read and often
 * absent. Taking the nearest earlier symbol would give stripped code another function's name. So an
 * address is tried against stubs, symbols, Go's table and unwind tables in that order, and a
 * function with no name gets one made from its address. DWARF is opened only for lines, or where
 * the symbols cannot give the name. */
#include "symbol/symbolizer.h"

#include "base/map.h"
#include "cmdline/status_line.h"
#include "elf/eh_frame.h"
#include "elf/rewritten.h"
#include "symbol/advice.h"
#include "symbol/debug_info.h"
#include "symbol/debuginfod.h"
#include "symbol/demangle.h"
#include "symbol/dwarf_sections.h"
#include "symbol/folded.h"
#include "symbol/go_module.h"
#include "symbol/locate.h"
#include "symbol/plt.h"
#include "symbol/sysroot.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct known_function {
    struct hotline_function machine;
    const char *source_name; /* `walk` for walk.cold */
};

struct hotline_symbolizer {
    char *path;                          /* where the binary ran, even if we read a copy */
    struct hotline_module_record module; /* its kind and identity, with that path */
    uint64_t recorded_mtime_ns;          /* 0 unless it is a profile's module */
    struct hotline_elf *binary;
    struct hotline_elf *debug_file;  /* NULL if none is needed or found */
    struct hotline_symbols *symbols; /* NULL, like `plt`, until the first address */
    struct hotline_plt *plt;
    struct hotline_symbols *variables; /* NULL until one is asked for */
    struct hotline_spans unwind_ranges;
    bool has_read_unwind_ranges;
    struct hotline_debug_info *debug_info;
    bool has_read_debug_info;
    struct hotline_go_module *go;
    bool has_sought_go;
    struct hotline_map functions; /* struct known_function, by start address */
    GStringChunk *strings;
    GArray *frames;
    GArray *origins;
    GArray *markers;
    GArray *statements;
    bool found_lines, missed_lines; /* for any address in a symbol so far */
};

static bool has_dwarf(const struct hotline_elf *elf)
{
    return hotline_elf_section(elf, ".debug_info") && hotline_elf_section(elf, ".debug_line");
}

static struct hotline_symbolizer *create(struct hotline_elf *binary, enum hotline_module_kind kind,
                                         const char *path)
{
    struct hotline_symbolizer *symbolizer = g_new0(struct hotline_symbolizer, 1);
    symbolizer->path = g_strdup(path);
    symbolizer->module = (struct hotline_module_record){.kind = kind,
                                                        .path = symbolizer->path,
                                                        .build_id = binary->build_id,
                                                        .size_bytes = binary->bytes.size,
                                                        .mtime_ns = binary->mtime_ns};
    symbolizer->binary = binary;
    hotline_step_set("naming the code of", path);
    if (!has_dwarf(binary))
        symbolizer->debug_file = hotline_locate_debug_file(binary, &symbolizer->module);
    symbolizer->strings = g_string_chunk_new(BUFSIZ);
    symbolizer->frames = g_array_new(FALSE, TRUE, sizeof(struct hotline_frame));
    symbolizer->origins = g_array_new(FALSE, TRUE, sizeof(struct hotline_origin));
    symbolizer->statements = g_array_new(FALSE, TRUE, sizeof(struct hotline_frame));
    symbolizer->markers = g_array_new(FALSE, TRUE, sizeof(struct hotline_marker));
    return symbolizer;
}

struct hotline_symbolizer *hotline_symbolizer_create(const char *path, struct hotline_error *error)
{
    struct hotline_elf *binary = hotline_locate_named_binary(path, error);
    if (!binary)
        return NULL;
    if (binary->header.e_type == ET_EXEC || binary->header.e_type == ET_DYN)
        return create(binary, HOTLINE_MODULE_FILE, hotline_sysroot_strip(binary->path));
    hotline_elf_destroy(binary);
    hotline_fail(error, HOTLINE_ERROR_FORMAT, "%s is not a linked program or shared library", path);
    return NULL;
}

struct hotline_symbolizer *
hotline_symbolizer_create_for_module(const struct hotline_module_record *module,
                                     struct hotline_error *error)
{
    struct hotline_elf *binary = hotline_locate_binary(module, error);
    if (!binary)
        return NULL;
    struct hotline_symbolizer *symbolizer = create(binary, module->kind, module->path);
    symbolizer->recorded_mtime_ns = module->mtime_ns;
    return symbolizer;
}

void hotline_symbolizer_destroy(struct hotline_symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    size_t position = 0;
    for (struct known_function *known;
         (known = hotline_map_next(&symbolizer->functions, &position));)
        g_free(known);
    hotline_map_fini(&symbolizer->functions);
    g_array_unref(symbolizer->frames);
    g_array_unref(symbolizer->origins);
    g_array_unref(symbolizer->markers);
    g_array_unref(symbolizer->statements);
    g_string_chunk_free(symbolizer->strings);
    hotline_debug_info_destroy(symbolizer->debug_info);
    hotline_go_module_destroy(symbolizer->go);
    hotline_spans_fini(&symbolizer->unwind_ranges);
    hotline_plt_destroy(symbolizer->plt);
    hotline_symbols_destroy(symbolizer->symbols);
    hotline_symbols_destroy(symbolizer->variables);
    hotline_elf_destroy(symbolizer->debug_file);
    hotline_elf_destroy(symbolizer->binary);
    g_free(symbolizer->path);
    g_free(symbolizer);
}

const struct hotline_elf *hotline_symbolizer_binary(const struct hotline_symbolizer *symbolizer)
{
    return symbolizer->binary;
}

bool hotline_symbolizer_elf_vaddr(const struct hotline_symbolizer *symbolizer, uint64_t file_offset,
                                  uint64_t *elf_vaddr)
{
    return hotline_elf_vaddr(symbolizer->binary, file_offset, elf_vaddr);
}

static struct hotline_elf *dwarf_file(const struct hotline_symbolizer *symbolizer)
{
    return symbolizer->debug_file ? symbolizer->debug_file : symbolizer->binary;
}

bool hotline_symbolizer_has_compressed_lines(const struct hotline_symbolizer *symbolizer)
{
    return hotline_elf_section_is_compressed(
        hotline_elf_section(dwarf_file(symbolizer), ".debug_info"));
}

void hotline_symbolizer_prefetch_lines(struct hotline_symbolizer *symbolizer)
{
    if (has_dwarf(dwarf_file(symbolizer)))
        hotline_dwarf_sections_prefetch(dwarf_file(symbolizer), false);
}

static struct hotline_debug_info *debug_info(struct hotline_symbolizer *symbolizer)
{
    if (!symbolizer->has_read_debug_info && has_dwarf(dwarf_file(symbolizer))) {
        hotline_step_set("finding source lines in", symbolizer->path);
        symbolizer->debug_info = hotline_debug_info_create(
            dwarf_file(symbolizer), &symbolizer->module,
            hotline_locate_builder(symbolizer->binary, dwarf_file(symbolizer),
                                   symbolizer->recorded_mtime_ns),
            symbolizer->strings);
    }
    symbolizer->has_read_debug_info = true;
    return symbolizer->debug_info;
}

struct hotline_debug_info *hotline_symbolizer_debug_info(struct hotline_symbolizer *symbolizer)
{
    return debug_info(symbolizer);
}

static const struct hotline_go_module *go_module(struct hotline_symbolizer *symbolizer)
{
    struct hotline_elf *binary = symbolizer->binary;
    if (!symbolizer->has_sought_go && hotline_may_be_go(binary))
        symbolizer->go = hotline_go_module_create(
            binary, hotline_locate_builder(binary, binary, symbolizer->recorded_mtime_ns));
    symbolizer->has_sought_go = true;
    return symbolizer->go;
}

static const char *keep(struct hotline_symbolizer *symbolizer, char *text)
{
    const char *kept = g_string_chunk_insert(symbolizer->strings, text);
    g_free(text);
    return kept;
}

/* What covers an address: a stub, or else a range with a symbol or without. */
struct extent {
    uint64_t elf_vaddr;
    uint64_t size_bytes;
    const struct hotline_symbol *symbol;
    const char *go_name;
    struct hotline_plt_stub stub;
};

static void read_unwind_ranges(struct hotline_symbolizer *symbolizer)
{
    const struct hotline_eh_frame table = hotline_eh_frame_find(symbolizer->binary->handle);
    struct hotline_eh_entry entry;
    for (uint64_t position = 0; hotline_eh_frame_next(&table, &position, &entry);)
        hotline_spans_add(&symbolizer->unwind_ranges, entry.start, entry.end, 0);
    hotline_spans_sort(&symbolizer->unwind_ranges);
}

/* The code that BOLT adds for -hugify or -instrument has no symbols, but a section of its own. */
static bool find_bolt_runtime(const struct hotline_elf *binary, uint64_t elf_vaddr,
                              struct extent *extent)
{
    for (size_t i = 0; i < binary->section_count; i++) {
        const GElf_Shdr *header = &binary->sections[i].header;
        if (elf_vaddr - header->sh_addr < header->sh_size && (header->sh_flags & SHF_EXECINSTR) &&
            strstr(binary->sections[i].name, ".bolt.extra.")) {
            *extent = (struct extent){header->sh_addr, header->sh_size,
                                      .stub.section = binary->sections[i].name};
            return true;
        }
    }
    return false;
}

static bool find_extent(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                        struct extent *extent)
{
    if (!symbolizer->symbols) {
        symbolizer->symbols = hotline_symbols_create(symbolizer->binary, symbolizer->debug_file,
                                                     HOTLINE_SYMBOLS_CODE);
        symbolizer->plt = hotline_plt_create(symbolizer->binary, symbolizer->symbols);
    }
    struct hotline_plt_stub stub;
    if (hotline_plt_find(symbolizer->plt, elf_vaddr, &stub)) {
        *extent = (struct extent){stub.elf_vaddr, stub.size_bytes, .stub = stub};
        return true;
    }
    const struct hotline_symbol *symbol = hotline_symbols_find(symbolizer->symbols, elf_vaddr);
    if (symbol)
        *extent = (struct extent){symbol->elf_vaddr, symbol->size_bytes, .symbol = symbol};
    if (symbol && !symbol->size_is_guessed)
        return true;
    struct hotline_go_function go;
    if (go_module(symbolizer) && hotline_go_module_function(symbolizer->go, elf_vaddr, &go)) {
        *extent = (struct extent){go.start, go.end - go.start, .go_name = go.name};
        return true;
    }
    if (!symbolizer->has_read_unwind_ranges)
        read_unwind_ranges(symbolizer);
    symbolizer->has_read_unwind_ranges = true;
    /* A symbol without a size does not claim the functions that follow it. */
    const struct hotline_span *range = hotline_spans_find(&symbolizer->unwind_ranges, elf_vaddr);
    if (range && (!symbol || range->start > symbol->elf_vaddr))
        *extent = (struct extent){range->start, range->end - range->start, .symbol = NULL};
    return symbol || range || find_bolt_runtime(symbolizer->binary, elf_vaddr, extent);
}

/* gfortran ends the symbols of external procedures, and MAIN__, with an underscore. */
static bool needs_dwarf_name(struct hotline_symbolizer *symbolizer, const struct extent *extent)
{
    if (!extent->symbol)
        return debug_info(symbolizer) != NULL;
    const char *name = extent->symbol->name;
    return *name != '_' && g_str_has_suffix(name, "_") && debug_info(symbolizer) &&
           hotline_debug_info_is_fortran(symbolizer->debug_info, extent->elf_vaddr);
}

static const char *name_without_symbol(struct hotline_symbolizer *symbolizer,
                                       const struct extent *extent)
{
    if (extent->stub.target) {
        g_autofree char *target = hotline_demangle(extent->stub.target);
        return keep(symbolizer, g_strconcat(target, "@plt", NULL));
    }
    if (extent->stub.section)
        return extent->stub.section;
    return keep(symbolizer, g_strdup_printf("fn_0x%" PRIx64, extent->elf_vaddr));
}

static struct known_function name_extent(struct hotline_symbolizer *symbolizer,
                                         const struct extent *extent)
{
    char *folded = extent->symbol ? hotline_folded_name(symbolizer->symbols, extent->symbol) : NULL;
    const char *name = folded ? keep(symbolizer, folded) : extent->go_name, *source_name = NULL;
    if (!name && !extent->stub.section && needs_dwarf_name(symbolizer, extent))
        name = hotline_debug_info_function(symbolizer->debug_info, extent->elf_vaddr);
    if (!name && extent->symbol) {
        name = keep(symbolizer, hotline_demangle(extent->symbol->name));
        if (strchr(extent->symbol->name, '.'))
            source_name = keep(symbolizer, hotline_demangle_origin(extent->symbol->name));
    }
    if (!name)
        name = name_without_symbol(symbolizer, extent);
    return (struct known_function){{name, extent->elf_vaddr, extent->size_bytes},
                                   source_name ? source_name : name};
}

static struct known_function function_of(struct hotline_symbolizer *symbolizer,
                                         const struct extent *extent)
{
    const struct known_function *known = hotline_map_get(&symbolizer->functions, extent->elf_vaddr);
    if (known && known->machine.size_bytes == extent->size_bytes)
        return *known;
    const struct known_function function = name_extent(symbolizer, extent);
    struct known_function *copy = g_memdup2(&function, sizeof function);
    if (known || !hotline_map_put(&symbolizer->functions, extent->elf_vaddr, copy))
        g_free(copy);
    return function;
}

bool hotline_symbolizer_function(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                 struct hotline_function *function)
{
    struct extent extent;
    if (!find_extent(symbolizer, elf_vaddr, &extent))
        return false;
    *function = function_of(symbolizer, &extent).machine;
    return true;
}

const struct hotline_symbol *hotline_symbolizer_variable(struct hotline_symbolizer *symbolizer,
                                                         uint64_t elf_vaddr)
{
    if (!symbolizer->variables)
        symbolizer->variables = hotline_symbols_create(symbolizer->binary, symbolizer->debug_file,
                                                       HOTLINE_SYMBOLS_DATA);
    return hotline_symbols_find(symbolizer->variables, elf_vaddr);
}

size_t hotline_symbolizer_frames(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                 const struct hotline_frame **frames)
{
    struct extent extent = {0};
    const bool in_function = find_extent(symbolizer, elf_vaddr, &extent);
    GArray *chain = g_array_set_size(symbolizer->frames, 0);
    if (debug_info(symbolizer))
        hotline_debug_info_frames(symbolizer->debug_info, elf_vaddr, in_function, chain);
    if (chain->len == 0 && go_module(symbolizer))
        hotline_go_module_frames(symbolizer->go, elf_vaddr, chain);
    if (chain->len == 0)
        g_array_set_size(chain, 1);

    struct hotline_frame *outermost = &g_array_index(chain, struct hotline_frame, chain->len - 1);
    if (in_function)
        outermost->function = function_of(symbolizer, &extent).source_name;
    else if (symbolizer->debug_info && !hotline_elf_section(dwarf_file(symbolizer), ".symtab"))
        outermost->function = hotline_debug_info_function(symbolizer->debug_info, elf_vaddr);
    symbolizer->found_lines |= outermost->file != NULL;
    symbolizer->missed_lines |= !outermost->file && extent.symbol;
    *frames = &g_array_index(chain, struct hotline_frame, 0);
    return chain->len;
}

enum hotline_result hotline_symbolizer_result(struct hotline_symbolizer *symbolizer,
                                              uint64_t elf_vaddr, size_t level)
{
    return debug_info(symbolizer)
               ? hotline_debug_info_result(symbolizer->debug_info, elf_vaddr, level)
               : HOTLINE_RESULT_UNKNOWN;
}

size_t hotline_symbolizer_origins(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                  const struct hotline_origin **origins)
{
    GArray *chain = g_array_set_size(symbolizer->origins, 0);
    if (debug_info(symbolizer))
        hotline_debug_info_origins(symbolizer->debug_info, elf_vaddr, chain);
    *origins = (const struct hotline_origin *)chain->data;
    return chain->len;
}

size_t hotline_symbolizer_markers(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                  const struct hotline_marker **markers)
{
    GArray *found = g_array_set_size(symbolizer->markers, 0);
    if (debug_info(symbolizer))
        hotline_debug_info_markers(symbolizer->debug_info, elf_vaddr, found);
    *markers = (const struct hotline_marker *)found->data;
    return found->len;
}

size_t hotline_symbolizer_statements(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                     const struct hotline_frame **statements)
{
    GArray *found = g_array_set_size(symbolizer->statements, 0);
    if (debug_info(symbolizer))
        hotline_debug_info_statements(symbolizer->debug_info, elf_vaddr, found);
    *statements = (const struct hotline_frame *)found->data;
    return found->len;
}

struct hotline_compilation hotline_symbolizer_compilation(struct hotline_symbolizer *symbolizer,
                                                          uint64_t elf_vaddr)
{
    return debug_info(symbolizer)
               ? hotline_debug_info_compilation(symbolizer->debug_info, elf_vaddr)
               : (struct hotline_compilation){0};
}

const char *hotline_symbolizer_link_name(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr)
{
    struct extent extent = {0};
    find_extent(symbolizer, elf_vaddr, &extent);
    return extent.symbol ? extent.symbol->name : extent.stub.target;
}

void hotline_symbolizer_visit_files(struct hotline_symbolizer *symbolizer,
                                    hotline_file_visitor *visit, void *context)
{
    const struct hotline_module_record *module = &symbolizer->module;
    g_autofree char *binary_key = hotline_bundle_module_key(HOTLINE_ROLE_BINARY, module);
    g_autofree char *debug_key = hotline_bundle_module_key(HOTLINE_ROLE_DEBUG, module);
    if (module->kind == HOTLINE_MODULE_FILE)
        visit(binary_key, symbolizer->binary, context);
    if (symbolizer->debug_file)
        visit(debug_key, symbolizer->debug_file, context);
    if (debug_info(symbolizer))
        hotline_debug_info_visit_files(symbolizer->debug_info, module, visit, context);
}

const char *hotline_symbolizer_damage(struct hotline_symbolizer *symbolizer)
{
    const struct hotline_elf *elf =
        symbolizer->binary->is_damaged ? symbolizer->binary : dwarf_file(symbolizer);
    if (!elf->is_damaged &&
        !(symbolizer->debug_info && hotline_debug_info_is_damaged(symbolizer->debug_info)))
        return NULL;
    return keep(symbolizer, g_strdup_printf("%s is damaged or cut short, so its names and lines "
                                            "may be missing or wrong; restore or rebuild it",
                                            elf->path));
}

const char *hotline_symbolizer_advice(struct hotline_symbolizer *symbolizer)
{
    const char *damage = hotline_symbolizer_damage(symbolizer);
    if (damage)
        return damage;
    const char *path = symbolizer->path;
    const struct hotline_debug_info *info = symbolizer->debug_info;
    if (info && hotline_debug_info_missing_file(info))
        return keep(symbolizer,
                    g_strdup_printf("%s lacks inlined calls: restore %s, which is missing or from "
                                    "another build",
                                    path, hotline_debug_info_missing_file(info)));
    const bool lacks_dwarf = !has_dwarf(dwarf_file(symbolizer));
    if (lacks_dwarf && go_module(symbolizer))
        return NULL;
    if (lacks_dwarf && hotline_is_rewritten(symbolizer->binary->handle))
        return keep(symbolizer,
                    g_strdup_printf("%s has no debug information: build it with -g, and "
                                    "give llvm-bolt -update-debug-sections",
                                    path));
    if (lacks_dwarf && !symbolizer->binary->section_count)
        return keep(symbolizer,
                    g_strdup_printf("%s has no lines and names only what it exports, as it was "
                                    "deleted while it ran or has no section headers: run it from "
                                    "a file that stays and is not stripped",
                                    path));
    const char *problem;
    if (lacks_dwarf)
        problem = "no debug information";
    else if (symbolizer->has_read_debug_info && !info)
        problem = "unreadable debug information";
    else if (symbolizer->missed_lines && !symbolizer->found_lines)
        problem = "no debug information for this code";
    else
        return NULL;
    g_autofree char *remedy = hotline_advice_to_get_debug_info(path);
    const char *failure = hotline_debuginfod_problem(&symbolizer->module.build_id);
    return keep(symbolizer, failure ? g_strdup_printf("%s has %s (debuginfod failed: %s): %s", path,
                                                      problem, failure, remedy)
                                    : g_strdup_printf("%s has %s: %s", path, problem, remedy));
}
