/* One unit's line table. We decode it ourselves: libdwarf takes clang's epilogue rows for ends of
 * sequences, its 20210528 release starts DWARF 5 sequences on the wrong file, and it allocates
 * every row. */
#ifndef HOTLINE_SYMBOL_LINE_TABLE_H
#define HOTLINE_SYMBOL_LINE_TABLE_H

#include "symbol/dwarf_sections.h"

#include <glib.h>

struct hotline_line_row {
    uint64_t elf_vaddr;
    uint32_t file;
    uint32_t line; /* 0: the compiler ties the code to no line */
    uint32_t column : 31;
    bool is_statement : 1; /* one begins here */
    uint32_t discriminator;
};

struct hotline_line_table;

/* Borrows the sections' bytes and `unit_folder`, which may be NULL. Drops sequences below
 * `code_start`. A damaged table keeps the sequences that were whole. */
struct hotline_line_table *hotline_line_table_create(const struct hotline_dwarf_sections *sections,
                                                     uint64_t offset, const char *unit_folder,
                                                     uint64_t code_start);
/* Also keeps the rows that another for the same address follows, which takes more memory. */
struct hotline_line_table *
hotline_line_table_create_with_markers(const struct hotline_dwarf_sections *sections,
                                       uint64_t offset, uint64_t code_start);
void hotline_line_table_destroy(struct hotline_line_table *table);

/* NULL if no sequence holds the address. */
const struct hotline_line_row *hotline_line_table_find(const struct hotline_line_table *table,
                                                       uint64_t elf_vaddr);

/* The rows at an address, but for the one that describes its instruction. */
size_t hotline_line_table_markers(const struct hotline_line_table *table, uint64_t elf_vaddr,
                                  const struct hotline_line_row **markers);

const char *hotline_line_table_folder(const struct hotline_line_table *table);
bool hotline_line_table_is_damaged(const struct hotline_line_table *table);
bool hotline_line_table_has_discriminators(const struct hotline_line_table *table);

/* The path of a file, kept in `strings`, or NULL if there is no such file. */
const char *hotline_line_table_path(struct hotline_line_table *table, uint64_t file,
                                    GStringChunk *strings);

/* The 16 bytes of the file's checksum, or NULL. */
const uint8_t *hotline_line_table_md5(const struct hotline_line_table *table, uint64_t file);

#endif
