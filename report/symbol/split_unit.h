/* The part of a unit that -gsplit-dwarf leaves out of the binary. */
#ifndef HOTLINE_SYMBOL_SPLIT_UNIT_H
#define HOTLINE_SYMBOL_SPLIT_UNIT_H

#include "symbol/die.h"

struct hotline_split_unit {
    struct hotline_elf *file; /* NULL if it is part of a package */
    struct hotline_dwarf *dwarf;
    struct hotline_die root; /* owns its tree */
};

/* Looks in `package`, which may be NULL, in bundles, at `dwo_path`, and in `binary_folder`. Only a
 * unit with this ID counts. Leaves `unit` zeroed on failure. */
bool hotline_split_unit_init(struct hotline_split_unit *unit, uint64_t dwo_id,
                             struct hotline_elf *package, const char *dwo_path,
                             const char *binary_folder);
void hotline_split_unit_fini(struct hotline_split_unit *unit);

#endif
