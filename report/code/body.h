/* All the code of one function: its cold parts, and the jump tables that lead into it. */
#ifndef HOTLINE_CODE_BODY_H
#define HOTLINE_CODE_BODY_H

#include "code/code.h"

#include <glib.h>

/* Reads the functions of one binary, and remembers what it learns about their callees. */
struct hotline_code_reader;

struct hotline_jump_table {
    uint64_t elf_vaddr;
    GArray *targets; /* of ELF addresses, each an instruction of the body; may repeat */
};

struct hotline_body {
    const struct hotline_isa *isa;
    struct hotline_function function;
    struct hotline_instruction *instructions; /* of all parts, by address; at least one */
    size_t count;
    GArray *tables; /* of hotline_jump_table, by address */
};

/* Borrows the symbolizer. */
struct hotline_code_reader *hotline_code_reader_create(struct hotline_symbolizer *symbolizer);
void hotline_code_reader_destroy(struct hotline_code_reader *reader);

/* False only if a call to this address cannot come back. */
bool hotline_code_reader_may_return(struct hotline_code_reader *reader, uint64_t elf_vaddr);

/* Whether the binary's data, its exports or a body read so far hold this address, so that calls may
 * come from anywhere. */
bool hotline_code_reader_is_pointed_to(struct hotline_code_reader *reader, uint64_t elf_vaddr);

bool hotline_function_is_cold_part(const struct hotline_function *function);

/* The function that holds the address. A cold part stands for the function that it jumps back
 * into, or failing that for itself. NULL if there is no code that can be decoded. */
struct hotline_body *hotline_body_create(struct hotline_code_reader *reader, uint64_t elf_vaddr);
void hotline_body_destroy(struct hotline_body *body);

/* NULL unless an instruction starts exactly there. */
const struct hotline_instruction *hotline_body_find(const struct hotline_body *body,
                                                    uint64_t elf_vaddr);

#endif
