/* How a load or store moves through memory, as far as the instructions of its loop tell. */
#ifndef HOTLINE_CODE_LOOP_ACCESS_H
#define HOTLINE_CODE_LOOP_ACCESS_H

#include "code/body.h"
#include "format/pattern.h"

struct hotline_loop_access {
    struct hotline_pattern pattern;
    bool is_search; /* the address comes from a number that is halved in each turn */
};

/* Unknown outside a loop of its own function, and on other processors than x86-64. */
struct hotline_loop_access hotline_loop_access_read(struct hotline_code_reader *reader,
                                                    uint64_t elf_vaddr);

#endif
