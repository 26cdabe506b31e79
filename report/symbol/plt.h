/* The stubs through which x86-64 and arm64 code calls other modules. */
#ifndef HOTLINE_SYMBOL_PLT_H
#define HOTLINE_SYMBOL_PLT_H

#include "symbol/symbols.h"

struct hotline_plt_stub {
    const char *target;  /* mangled; NULL for the header, and for a stub with no named target */
    const char *section; /* such as ".plt.sec" */
    uint64_t elf_vaddr;
    uint64_t size_bytes;
};

struct hotline_plt;

/* Borrows both arguments. Reads nothing until an address falls into a PLT. */
struct hotline_plt *hotline_plt_create(struct hotline_elf *binary,
                                       const struct hotline_symbols *symbols);
void hotline_plt_destroy(struct hotline_plt *plt);

bool hotline_plt_find(struct hotline_plt *plt, uint64_t elf_vaddr, struct hotline_plt_stub *stub);

#endif
