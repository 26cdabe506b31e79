/* DWARF's tree of entries (DIEs), through any version of libdwarf. Whatever is damaged reads as
 * missing. Strings last as long as the sections. */
#ifndef HOTLINE_SYMBOL_DIE_H
#define HOTLINE_SYMBOL_DIE_H

#include "symbol/dwarf_sections.h"

#include <dwarf.h>

struct hotline_dwarf;
struct hotline_dwarf_unit;

/* Release each with hotline_die_fini, before its tree is destroyed. */
struct hotline_die {
    struct hotline_dwarf_unit *unit;
    struct Dwarf_Die_s *handle; /* NULL: there is no such entry */
};

/* What a reference points to. */
struct hotline_die_place {
    struct hotline_dwarf *dwarf;
    uint64_t offset;
};

enum hotline_value_kind {
    HOTLINE_VALUE_MISSING,
    HOTLINE_VALUE_NUMBER, /* a constant, or an offset into another section */
    HOTLINE_VALUE_ADDRESS,
    HOTLINE_VALUE_INDEX, /* into the unit's table of addresses or of lists */
};

struct hotline_value {
    enum hotline_value_kind kind;
    uint64_t number; /* 0 if missing */
};

struct hotline_unit_header {
    uint16_t version;
    uint16_t address_bytes;
    uint16_t offset_bytes;
    uint64_t dwo_id; /* ties a skeleton to its split unit */
};

/* Borrows the sections' bytes and `supplement`, which is the dwz file's tree or NULL. */
struct hotline_dwarf *hotline_dwarf_create(const struct hotline_dwarf_sections *sections,
                                           struct hotline_dwarf *supplement);
void hotline_dwarf_destroy(struct hotline_dwarf *dwarf);

/* Whether the tree of entries broke off anywhere that was walked so far. */
bool hotline_dwarf_is_damaged(const struct hotline_dwarf *dwarf);

/* To count them takes a pass over all of .debug_info. */
size_t hotline_dwarf_unit_count(struct hotline_dwarf *dwarf);
uint64_t hotline_dwarf_unit_offset(const struct hotline_dwarf *dwarf, size_t index);
/* The index of the unit that starts at this offset in .debug_info. */
bool hotline_dwarf_find_unit(struct hotline_dwarf *dwarf, uint64_t offset, size_t *index);
/* Ask only once until the unit is closed. The header is valid if the root is. */
struct hotline_die hotline_dwarf_unit_root(struct hotline_dwarf *dwarf, size_t index,
                                           struct hotline_unit_header *header);
/* Frees the memory of a unit, none of whose entries may be held. It opens again when needed. */
void hotline_dwarf_close_unit(struct hotline_dwarf *dwarf, size_t index);

/* A whole section of the file that holds the entry. */
struct hotline_bytes hotline_die_section(struct hotline_die die,
                                         enum hotline_dwarf_section section);

struct hotline_die hotline_die_at(struct hotline_die_place place);
struct hotline_die hotline_die_child(struct hotline_die die);
struct hotline_die hotline_die_sibling(struct hotline_die die);
void hotline_die_fini(struct hotline_die *die);

/* From the start of its unit. */
uint64_t hotline_die_offset(struct hotline_die die);
uint16_t hotline_die_tag(struct hotline_die die);
struct hotline_value hotline_die_value(struct hotline_die die, uint16_t attribute);
const char *hotline_die_string(struct hotline_die die, uint16_t attribute);
bool hotline_die_reference(struct hotline_die die, uint16_t attribute,
                           struct hotline_die_place *target);
/* A DWARF expression. False if the attribute has another form. */
bool hotline_die_block(struct hotline_die die, uint16_t attribute, struct hotline_bytes *block);
bool hotline_die_flag(struct hotline_die die, uint16_t attribute);

struct hotline_die_place hotline_die_place_of(struct hotline_die die);
struct hotline_die_place hotline_die_root_place(struct hotline_die die);
/* For hash tables whose keys point to places. */
unsigned hotline_die_place_hash(const void *place);
int hotline_die_places_equal(const void *left, const void *right);

/* Moves `child`, which starts as zeros, to the parent's next child. False, with nothing to release,
 * after the last. */
bool hotline_die_next_child(struct hotline_die parent, struct hotline_die *child);

/* An instance refers to its abstract origin, and a definition to its declaration. This follows
 * those references. It starts as {.die = DIE}, which it borrows. */
struct hotline_die_origins {
    struct hotline_die die;
    unsigned hops;
};

bool hotline_die_origins_next(struct hotline_die_origins *origins);
void hotline_die_origins_fini(struct hotline_die_origins *origins);

/* The name and type of a variable or function, which may be its origin's or its declaration's. */
struct hotline_die_identity {
    const char *name;              /* or NULL */
    struct hotline_die_place type; /* zeros if it has none */
};

struct hotline_die_identity hotline_die_identity(struct hotline_die die);

#endif
