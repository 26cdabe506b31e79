/* The table from which Go's runtime prints its own stacks (pclntab), and which therefore survives
 * stripping. It has the layouts of Go 1.16, 1.18, and 1.20 and later. */
#ifndef HOTLINE_ELF_GO_TABLE_H
#define HOTLINE_ELF_GO_TABLE_H

#include "base/bytes.h"

#include <stdbool.h>
#include <stdint.h>

/* By the first release that has it. */
enum hotline_go_layout {
    HOTLINE_GO_1_16,
    HOTLINE_GO_1_18,
    HOTLINE_GO_1_20,
};

struct hotline_go_table {
    enum hotline_go_layout layout;
    uint8_t instruction_bytes;
    uint8_t word_bytes;
    uint64_t function_count;
    uint64_t text_start; /* the header's, which may await a relocation or be left out */
    struct hotline_bytes names, unit_files, paths, programs, functions;
};

struct hotline_go_function {
    const char *name;
    uint64_t start; /* ELF addresses */
    uint64_t end;
    uint32_t frame_program, file_program, line_program, inlining_program; /* 0 if it has none */
    uint32_t start_line; /* 0 before 1.20, here and for a callee */
    uint32_t first_file; /* its unit's, in `unit_files` */
    /* Where the list of its inlined calls is: in 1.16 the offset in `functions` of a pointer to it,
     * and later its offset from the module's function data. */
    bool has_inlined_calls;
    uint64_t inlined_calls;
};

struct hotline_go_position {
    const char *file; /* NULL if unknown */
    uint32_t line;
    int32_t inlined_call; /* the innermost one's index, or negative */
};

struct hotline_go_call {
    const char *callee;
    uint64_t call_site; /* an address whose position is that of the call */
    uint32_t start_line;
};

/* Borrows the bytes, which may go on past the table. False if they do not start with one. */
bool hotline_go_table_init(struct hotline_go_table *table, struct hotline_bytes bytes);

bool hotline_go_function_at(const struct hotline_go_table *table, uint64_t index,
                            struct hotline_go_function *function);
bool hotline_go_function_find(const struct hotline_go_table *table, uint64_t elf_vaddr,
                              struct hotline_go_function *function);

struct hotline_go_position hotline_go_position_of(const struct hotline_go_table *table,
                                                  const struct hotline_go_function *function,
                                                  uint64_t elf_vaddr);

/* How far the function has moved the stack pointer down by then. Negative if that is not known. */
int32_t hotline_go_frame_bytes(const struct hotline_go_table *table,
                               const struct hotline_go_function *function, uint64_t elf_vaddr);

/* `calls` starts with the function's list. False if it holds no sound entry there. */
bool hotline_go_call_at(const struct hotline_go_table *table,
                        const struct hotline_go_function *function, struct hotline_bytes calls,
                        uint32_t index, struct hotline_go_call *call);

#endif
