/* The marks that Clang's -fpseudo-probe-for-profiling leaves: where each basic block and call of
 * the unoptimized code ended up. They survive optimization better than lines do. */
#ifndef HOTLINE_FDO_PSEUDO_PROBES_H
#define HOTLINE_FDO_PSEUDO_PROBES_H

#include "symbol/elf_file.h"

#include <glib.h>

#define HOTLINE_NO_CALLER UINT32_MAX

/* A function, or one inlined copy of it. Its caller comes before it. */
struct hotline_probed_body {
    const char *name;
    uint64_t checksum; /* of its control-flow graph */
    uint32_t caller;
    uint32_t call_probe; /* the number of the call in that caller */
};

struct hotline_pseudo_probe {
    uint64_t elf_vaddr;
    uint32_t body;
    uint32_t number; /* within its function, whose entry is 1 */
    bool is_call;
};

struct hotline_pseudo_probes {
    GStringChunk *names;
    GArray *bodies;
    GArray *probes; /* by address */
};

bool hotline_has_pseudo_probes(const struct hotline_elf *binary);

/* Fails if the sections are damaged, or the symbols that they refer to are gone. */
struct hotline_pseudo_probes *hotline_pseudo_probes_create(const struct hotline_elf *binary,
                                                           struct hotline_error *error);
void hotline_pseudo_probes_destroy(struct hotline_pseudo_probes *probes);

/* The index of the first probe at or above the address. */
guint hotline_pseudo_probes_seek(const struct hotline_pseudo_probes *probes, uint64_t elf_vaddr);

#endif
