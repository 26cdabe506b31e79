/* From an address in one module to its function and source lines. One thread at a time. */
#ifndef HOTLINE_SYMBOL_SYMBOLIZER_H
#define HOTLINE_SYMBOL_SYMBOLIZER_H

#include "base/error.h"
#include "format/records.h"
#include "symbol/frame.h"

struct hotline_debug_info;
struct hotline_elf;
struct hotline_symbol;
struct hotline_symbolizer;

/* The machine function that holds an address. */
struct hotline_function {
    const char *name; /* made up from the address if only the unwind tables know the function */
    uint64_t elf_vaddr;
    uint64_t size_bytes;
};

/* Opens a binary by its path, whatever its build ID. Bundles and the sysroot come first. */
struct hotline_symbolizer *hotline_symbolizer_create(const char *path, struct hotline_error *error);

/* Opens a recorded FILE or VDSO module, and only ever the very build that was recorded: from its
 * path, its image or the binary cache. The error says which file changed or went missing. */
struct hotline_symbolizer *
hotline_symbolizer_create_for_module(const struct hotline_module_record *module,
                                     struct hotline_error *error);
void hotline_symbolizer_destroy(struct hotline_symbolizer *symbolizer);

const struct hotline_elf *hotline_symbolizer_binary(const struct hotline_symbolizer *symbolizer);

/* False if no loaded segment holds this offset. */
bool hotline_symbolizer_elf_vaddr(const struct hotline_symbolizer *symbolizer, uint64_t file_offset,
                                  uint64_t *elf_vaddr);

/* Uses symbols, PLT stubs and unwind tables. False if none of them covers the address. */
bool hotline_symbolizer_function(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                 struct hotline_function *function);

/* The global or static variable that holds the address, or NULL. */
const struct hotline_symbol *hotline_symbolizer_variable(struct hotline_symbolizer *symbolizer,
                                                         uint64_t elf_vaddr);

/* NULL if the module has no DWARF. */
struct hotline_debug_info *hotline_symbolizer_debug_info(struct hotline_symbolizer *symbolizer);

/* Optional: starts to decompress, in the background, what hotline_symbolizer_frames will need. */
void hotline_symbolizer_prefetch_lines(struct hotline_symbolizer *symbolizer);
bool hotline_symbolizer_has_compressed_lines(const struct hotline_symbolizer *symbolizer);

/* The inline chain, innermost first, and its length, which is at least 1. The array lasts until
 * the next call. */
size_t hotline_symbolizer_frames(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                 const struct hotline_frame **frames);

/* Of the function at this index in that chain. */
enum hotline_result hotline_symbolizer_result(struct hotline_symbolizer *symbolizer,
                                              uint64_t elf_vaddr, size_t level);

/* The same chain for compilers, which is empty unless DWARF has a line there. */
size_t hotline_symbolizer_origins(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                  const struct hotline_origin **origins);
/* The array lasts until the next call. */
size_t hotline_symbolizer_markers(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                  const struct hotline_marker **markers);
/* The statements that begin at the address, with no function. The array lasts until the next call.
 */
size_t hotline_symbolizer_statements(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr,
                                     const struct hotline_frame **statements);
struct hotline_compilation hotline_symbolizer_compilation(struct hotline_symbolizer *symbolizer,
                                                          uint64_t elf_vaddr);

/* The mangled name of the symbol at an address, or of the one that a PLT stub calls, or NULL. */
const char *hotline_symbolizer_link_name(struct hotline_symbolizer *symbolizer, uint64_t elf_vaddr);

/* Lends each file that describes the module, with its key in a bundle. An image is left out. */
void hotline_symbolizer_visit_files(struct hotline_symbolizer *symbolizer,
                                    void (*visit)(const char *key, const struct hotline_elf *file,
                                                  void *context),
                                    void *context);

/* One line that names a damaged file, or NULL if none was met so far. */
const char *hotline_symbolizer_damage(struct hotline_symbolizer *symbolizer);

/* That line, or one on how to get this module's debug information, or NULL if it has usable line
 * tables. */
const char *hotline_symbolizer_advice(struct hotline_symbolizer *symbolizer);

#endif
