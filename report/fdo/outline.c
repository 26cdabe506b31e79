#include "fdo/outline.h"

#include "code/code.h"
#include "fdo/pseudo_probes.h"
#include "fdo/spelling.h"
#include "symbol/intern.h"

#include <string.h>

/* Offsets from here on have wrapped around, or hide a count from the compiler. */
#define FIRST_FALSE_OFFSET 0x7fff

static void destroy_function(void *element)
{
    struct hotline_outlined_function *function = element;
    g_array_unref(function->lines);
    g_hash_table_unref(function->calls);
    g_hash_table_unref(function->checksums);
    g_free(function);
}

struct hotline_outline *hotline_outline_create(enum hotline_compiler compiler)
{
    const struct hotline_outline outline = {
        .compiler = compiler,
        .functions = g_hash_table_new_full(NULL, NULL, NULL, destroy_function),
        .by_bare_name = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .spellings = g_hash_table_new(NULL, NULL),
    };
    return g_memdup2(&outline, sizeof outline);
}

void hotline_outline_destroy(struct hotline_outline *outline)
{
    if (!outline)
        return;
    g_hash_table_unref(outline->functions);
    g_hash_table_unref(outline->by_bare_name);
    g_hash_table_unref(outline->spellings);
    g_free(outline);
}

static const char *spell(struct hotline_outline *outline, const char *name)
{
    const char *known = g_hash_table_lookup(outline->spellings, name);
    if (known)
        return known;
    g_autofree char *spelled = outline->compiler == HOTLINE_COMPILER_GCC
                                   ? hotline_gcc_common_name(name)
                                   : hotline_spell_for_clang(name);
    known = hotline_intern(spelled);
    g_hash_table_insert(outline->spellings, (char *)name, (char *)known);
    return known;
}

static const char *without_hash(const char *name)
{
    const char *hash = strstr(name, HOTLINE_UNIQUE_SUFFIX);
    g_autofree char *cut = g_strndup(name, hash ? (size_t)(hash - name) : strlen(name));
    return hotline_intern(cut);
}

/* Clang mangles the name of a static function in C when it adds the hash. */
static const char *bare_name(const char *name)
{
    if (!g_str_has_prefix(name, "_ZL"))
        return without_hash(name);
    char *start;
    const uint64_t length = g_ascii_strtoull(name + strlen("_ZL"), &start, 10);
    g_autofree char *bare = g_strndup(start, MIN(length, strlen(start)));
    return hotline_intern(bare);
}

struct hotline_outlined_function *hotline_outline_find(struct hotline_outline *outline,
                                                       const char *name)
{
    return g_hash_table_lookup(outline->functions, spell(outline, name));
}

static struct hotline_outlined_function *add_function(struct hotline_outline *outline,
                                                      const char *name)
{
    struct hotline_outlined_function *function = hotline_outline_find(outline, name);
    if (function)
        return function;
    function = g_new0(struct hotline_outlined_function, 1);
    function->name = spell(outline, name);
    function->lines = g_array_new(FALSE, FALSE, sizeof(struct hotline_code_line));
    function->calls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    function->checksums = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    hotline_code_lines_add(function->lines, 1);
    g_hash_table_insert(outline->functions, (char *)function->name, function);

    const char *bare = bare_name(function->name);
    if (!g_hash_table_contains(outline->by_bare_name, bare))
        g_hash_table_insert(outline->by_bare_name, (char *)bare, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(outline->by_bare_name, bare), function);
    return function;
}

static void add_call(struct hotline_outlined_function *function, uint32_t number,
                     const struct hotline_outlined_function *callee)
{
    GHashTable *names = g_hash_table_lookup(function->calls, GUINT_TO_POINTER(number));
    if (!names) {
        names = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(function->calls, GUINT_TO_POINTER(number), names);
    }
    g_hash_table_add(names, (char *)callee->name);
}

unsigned hotline_outline_calls_in_common(const struct hotline_outlined_function *before,
                                         uint32_t number,
                                         const struct hotline_outlined_function *after,
                                         uint32_t later_number)
{
    GHashTable *own = g_hash_table_lookup(before->calls, GUINT_TO_POINTER(number));
    GHashTable *later = g_hash_table_lookup(after->calls, GUINT_TO_POINTER(later_number));
    if (!own || !later)
        return 0;
    unsigned count = 0;
    GHashTableIter each;
    void *name;
    for (g_hash_table_iter_init(&each, own); g_hash_table_iter_next(&each, &name, NULL);)
        count += g_hash_table_contains(later, name) ? 1 : 0;
    return count;
}

static uint32_t number_of(uint32_t offset)
{
    return offset < FIRST_FALSE_OFFSET ? offset + 1 : 0;
}

uint32_t hotline_outline_line_of(uint32_t location)
{
    return number_of(location >> HOTLINE_LOCATION_BITS);
}

/* DWARF lacks the mangled names of local C++ functions. */
static const char *name_of(const struct hotline_origin *origin, const char *symbol)
{
    if (origin->linkage_name)
        return origin->linkage_name;
    return symbol && (!origin->plain_name || g_str_has_prefix(symbol, "_Z")) ? symbol
                                                                             : origin->plain_name;
}

static void add_instruction(struct hotline_outline *outline, struct hotline_symbolizer *symbolizer,
                            uint64_t elf_vaddr, const char *symbol)
{
    const struct hotline_marker *markers;
    const struct hotline_frame *frames;
    const struct hotline_origin *origins;
    const size_t marker_count = outline->compiler == HOTLINE_COMPILER_GCC
                                    ? hotline_symbolizer_markers(symbolizer, elf_vaddr, &markers)
                                    : 0;
    const size_t frame_count = hotline_symbolizer_frames(symbolizer, elf_vaddr, &frames);
    const size_t depth = hotline_symbolizer_origins(symbolizer, elf_vaddr, &origins);
    struct hotline_outlined_function *callee = NULL;
    for (size_t i = 0; i < depth; i++) {
        const char *name = name_of(&origins[i], i + 1 == depth ? symbol : NULL);
        if (!name)
            continue;
        struct hotline_outlined_function *function = add_function(outline, name);
        const struct hotline_frame frame =
            frame_count == depth ? frames[i] : (struct hotline_frame){0};
        const uint32_t first = origins[i].decl_line;
        const uint32_t number = first ? number_of(origins[i].line - first) : 0;
        if (number) {
            hotline_code_lines_count(function->lines, number, frame.column);
            function->file = function->file ? function->file : hotline_intern(frame.file);
            function->first_line = first;
            outline->has_lines = true;
        }
        if (number && callee)
            add_call(function, number, callee);
        for (size_t k = 0; first && k < marker_count; k++)
            if (markers[k].frame == i && number_of(markers[k].line - first))
                hotline_code_lines_add(function->lines, number_of(markers[k].line - first));
        callee = function;
    }
}

static void add_section(struct hotline_outline *outline, struct hotline_symbolizer *symbolizer,
                        const GElf_Shdr *header)
{
    const struct hotline_elf *binary = hotline_symbolizer_binary(symbolizer);
    const uint64_t start = header->sh_addr;
    const uint64_t size_bytes = MIN(header->sh_size, hotline_elf_loaded_bytes(binary, start).size);
    for (uint64_t at = start; at - start < size_bytes; at++) {
        struct hotline_function function;
        if (!hotline_symbolizer_function(symbolizer, at, &function))
            continue;
        const char *symbol = hotline_symbolizer_link_name(symbolizer, at);
        /* A thunk is described as the function that it calls. */
        if (symbol && g_str_has_prefix(symbol, "_ZT"))
            add_function(outline, symbol);
        struct hotline_code *code = hotline_code_create_flow(symbolizer, at);
        for (size_t i = 0; code && i < code->count; i++)
            add_instruction(outline, symbolizer, code->instructions[i].elf_vaddr, symbol);
        hotline_code_destroy(code);
        at = MAX(at, MIN(function.elf_vaddr + function.size_bytes, start + size_bytes) - 1);
    }
}

static bool add_probes(struct hotline_outline *outline, const struct hotline_elf *binary,
                       struct hotline_error *error)
{
    struct hotline_pseudo_probes *probes = hotline_pseudo_probes_create(binary, error);
    for (guint i = 0; probes && i < probes->bodies->len; i++) {
        const struct hotline_probed_body *body =
            &g_array_index(probes->bodies, struct hotline_probed_body, i);
        g_hash_table_add(add_function(outline, hotline_intern(body->name))->checksums,
                         g_memdup2(&body->checksum, sizeof body->checksum));
    }
    const bool is_read = probes != NULL;
    outline->has_probes |= is_read;
    hotline_pseudo_probes_destroy(probes);
    return is_read;
}

bool hotline_outline_add_binary(struct hotline_outline *outline,
                                struct hotline_symbolizer *symbolizer, struct hotline_error *error)
{
    const struct hotline_elf *binary = hotline_symbolizer_binary(symbolizer);
    for (size_t i = 0; i < binary->section_count; i++)
        if (binary->sections[i].header.sh_flags & SHF_EXECINSTR)
            add_section(outline, symbolizer, &binary->sections[i].header);
    return outline->compiler == HOTLINE_COMPILER_GCC || !hotline_has_pseudo_probes(binary) ||
           add_probes(outline, binary, error);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the readers bound */
static struct hotline_outlined_function *add_body(struct hotline_outline *outline,
                                                  const struct hotline_source_body *body)
{
    struct hotline_outlined_function *function = add_function(outline, body->name);
    *(body->checksum ? &outline->has_probes : &outline->has_lines) = true;
    HOTLINE_TREE_EACH (node, body->lines) {
        const struct hotline_counted_line *line = g_tree_node_value(node);
        hotline_code_lines_add(function->lines, MAX(hotline_outline_line_of(line->location), 1));
    }
    HOTLINE_TREE_EACH (node, body->inlined) {
        const struct hotline_source_body *call = g_tree_node_value(node);
        const uint32_t number = MAX(hotline_outline_line_of(call->location), 1);
        hotline_code_lines_add(function->lines, number);
        add_call(function, number, add_body(outline, call));
    }
    return function;
}

void hotline_outline_add_profile(struct hotline_outline *outline,
                                 const struct hotline_source_body *root)
{
    HOTLINE_TREE_EACH (node, root->inlined)
        add_body(outline, g_tree_node_value(node));
}

static bool may_be_renamed(const char *name, const char *later_name)
{
    const char *own = without_hash(name), *later = without_hash(later_name);
    const bool has_hash = strcmp(own, name) != 0, later_has_hash = later != later_name;
    return (has_hash || later_has_hash) &&
           (own == later || !g_str_has_prefix(has_hash ? later_name : name, "_Z"));
}

static size_t common_end(const char *a, const char *b)
{
    size_t count = 0;
    for (size_t i = a ? strlen(a) : 0, k = b ? strlen(b) : 0; i && k && a[--i] == b[--k];)
        count++;
    return count;
}

struct hotline_outlined_function *hotline_outline_find_renamed(struct hotline_outline *outline,
                                                               const char *name, const char *file)
{
    struct hotline_outlined_function *best = hotline_outline_find(outline, name);
    const GPtrArray *all =
        best ? NULL : g_hash_table_lookup(outline->by_bare_name, bare_name(name));
    for (guint i = 0; all && i < all->len; i++) {
        struct hotline_outlined_function *one = all->pdata[i];
        if (may_be_renamed(name, one->name) &&
            (!best || common_end(one->file, file) > common_end(best->file, file)))
            best = one;
    }
    return best;
}
