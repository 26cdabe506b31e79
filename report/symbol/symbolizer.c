#include "symbol/symbolizer.h"

#include "base/map.h"
#include "symbol/demangle.h"
#include "symbol/eh_frame.h"
#include "symbol/locate.h"
#include "symbol/plt.h"

#include <inttypes.h>
#include <string.h>

struct hotline_symbolizer {
    char *path;
    struct hotline_elf *binary;
    struct hotline_symbols *symbols;
    struct hotline_plt *plt;
    struct hotline_map names;
    GStringChunk *strings;
    struct hotline_frame frame;
};

static struct hotline_symbolizer *create(struct hotline_elf *binary, const char *path)
{
    if (!binary)
        return NULL;
    struct hotline_symbolizer *symbolizer = g_new0(struct hotline_symbolizer, 1);
    symbolizer->path = g_strdup(path);
    symbolizer->binary = binary;
    symbolizer->symbols = hotline_symbols_create(binary, NULL);
    symbolizer->strings = g_string_chunk_new(4096);
    return symbolizer;
}

struct hotline_symbolizer *hotline_symbolizer_create(const char *path, struct hotline_error *error)
{
    return create(hotline_elf_create(path, error), path);
}

struct hotline_symbolizer *
hotline_symbolizer_create_for_module(const struct hotline_module_record *module,
                                     struct hotline_error *error)
{
    return create(hotline_locate_binary(module, error), module->path);
}

void hotline_symbolizer_destroy(struct hotline_symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    g_string_chunk_free(symbolizer->strings);
    hotline_symbols_destroy(symbolizer->symbols);
    hotline_elf_destroy(symbolizer->binary);
    g_free(symbolizer->path);
    g_free(symbolizer);
}

bool hotline_symbolizer_elf_vaddr(const struct hotline_symbolizer *symbolizer, uint64_t file_offset,
                                  uint64_t *elf_vaddr)
{
    return hotline_elf_vaddr(symbolizer->binary, file_offset, elf_vaddr);
}

bool hotline_symbolizer_function(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                 struct hotline_function *function)
{
    const struct hotline_symbol *symbol = hotline_symbols_find(symbolizer->symbols, elf_vaddr);
    if (!symbol)
        return false;
    g_autofree char *name = hotline_demangle(symbol->name);
    *function = (struct hotline_function){g_string_chunk_insert_const(symbolizer->strings, name),
                                          symbol->elf_vaddr, symbol->size_bytes};
    return true;
}

size_t hotline_symbolizer_frames(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                 const struct hotline_frame **frames)
{
    struct hotline_function function = {0};
    hotline_symbolizer_function(symbolizer, elf_vaddr, &function);
    symbolizer->frame.function = function.name;
    *frames = &symbolizer->frame;
    return 1;
}

const char *hotline_symbolizer_advice(struct hotline_symbolizer *symbolizer)
{
    return hotline_elf_section(symbolizer->binary, ".debug_line") ? NULL : "rebuild with -g";
}
