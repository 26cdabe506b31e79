/* From an address to its source lines, by DWARF. */
#ifndef HOTLINE_SYMBOL_DEBUG_INFO_H
#define HOTLINE_SYMBOL_DEBUG_INFO_H

#include "symbol/bundle.h"
#include "symbol/frame.h"
#include "symbol/scopes.h"

#include <glib.h>

struct hotline_debug_info;

/* Borrows `elf`, and keeps the strings of frames in `strings`. Split DWARF is also looked for
 * beside the module. `builder` is for source_claims.h. NULL if the file describes no code. */
struct hotline_debug_info *hotline_debug_info_create(struct hotline_elf *elf,
                                                     const struct hotline_module_record *module,
                                                     uid_t builder, GStringChunk *strings);
void hotline_debug_info_destroy(struct hotline_debug_info *info);

/* Appends a struct hotline_frame for each level of inlining, innermost first, or none. The
 * outermost is left without a name, which its symbol gives more cheaply. `in_function` tells code
 * from padding, which is not worth a long search. */
void hotline_debug_info_frames(struct hotline_debug_info *info, uint64_t elf_vaddr,
                               bool in_function, GArray *frames);

/* Likewise with struct hotline_origin, and with the outermost's names. */
void hotline_debug_info_origins(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                GArray *origins);
void hotline_debug_info_statements(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                   GArray *frames);
void hotline_debug_info_markers(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                GArray *markers);
struct hotline_compilation hotline_debug_info_compilation(struct hotline_debug_info *info,
                                                          uint64_t elf_vaddr);

/* The source name of the machine function at an address, or NULL. */
const char *hotline_debug_info_function(struct hotline_debug_info *info, uint64_t elf_vaddr);

bool hotline_debug_info_is_fortran(struct hotline_debug_info *info, uint64_t elf_vaddr);

/* What it takes to read a unit's entries. All of it is borrowed. */
struct hotline_unit_entries {
    struct hotline_die root; /* of the split unit, if there is one */
    const struct hotline_range_tables *tables;
    bool is_split;
    /* These two only for a unit that was found by an address. */
    struct hotline_scopes *scopes;
    struct hotline_bytes location_lists;
};

bool hotline_debug_info_entries_at(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                   struct hotline_unit_entries *entries);
size_t hotline_debug_info_unit_count(struct hotline_debug_info *info);
/* The root has no handle if the unit is unreadable. */
struct hotline_unit_entries hotline_debug_info_entries(struct hotline_debug_info *info,
                                                       size_t index);

/* Visits the dwz, .dwp and .dwo files that any address might need. */
void hotline_debug_info_visit_files(struct hotline_debug_info *info,
                                    const struct hotline_module_record *module,
                                    hotline_file_visitor *visit, void *context);

/* In a part that was read so far. */
bool hotline_debug_info_is_damaged(const struct hotline_debug_info *info);

/* The path of a .dwo or dwz file that was needed so far and not found, or NULL. */
const char *hotline_debug_info_missing_file(const struct hotline_debug_info *info);

enum hotline_result hotline_debug_info_result(struct hotline_debug_info *info, uint64_t elf_vaddr,
                                              size_t level);

#endif
