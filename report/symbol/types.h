/* The types of a program's data. Typedefs and qualifiers are seen through. */
#ifndef HOTLINE_SYMBOL_TYPES_H
#define HOTLINE_SYMBOL_TYPES_H

#include "symbol/declarations.h"

enum hotline_type_kind {
    HOTLINE_TYPE_OPAQUE, /* void, a function, or whatever cannot be read */
    HOTLINE_TYPE_SCALAR,
    HOTLINE_TYPE_POINTER, /* or a reference */
    HOTLINE_TYPE_ARRAY,
    HOTLINE_TYPE_STRUCT, /* or a class */
    HOTLINE_TYPE_UNION,
};

struct hotline_member {
    const char *name; /* NULL for a base class, and for an anonymous struct or union */
    struct hotline_type *type;
    uint64_t offset;
    uint64_t size_bytes; /* of a bit field, the bytes that it touches */
    uint32_t bit_count;  /* 0 unless it is a bit field */
    bool is_base;
};

/* Types and their interned names last as long as their table. Each unit has its own copies. */
struct hotline_type {
    enum hotline_type_kind kind;
    uint64_t size_bytes; /* 0 for an array without bounds, and for a struct only declared so far */
    bool is_reference;
    bool is_closure; /* its members are the variables that it captured */
    /* The rest is filled in by the functions below. */
    struct hotline_types *table;
    struct hotline_die_place place; /* of a struct itself, or of a pointer's target */
    const char *name;
    const char *alias; /* the typedef that names an anonymous type */
    struct hotline_type *target;
    GArray *members;
    bool is_declaration;
    bool has_virtual_base;
};

/* Borrows `declarations`. */
struct hotline_types *hotline_types_create(struct hotline_declarations *declarations);
void hotline_types_destroy(struct hotline_types *types);

/* Never NULL. The place may be zeros, for void. */
struct hotline_type *hotline_types_at(struct hotline_types *types, struct hotline_die_place place);
/* The struct, class or union of this name, or NULL. Of several, one that was in use comes first. */
struct hotline_type *hotline_types_find(struct hotline_types *types, const char *name,
                                        enum hotline_search_effort effort);

const char *hotline_type_name(struct hotline_type *type);
/* What a pointer points to, or the element of an array. */
struct hotline_type *hotline_type_target(struct hotline_type *type);
/* Of struct hotline_member, as declared. Looks for the definition of a declared struct, and then
 * also sets its size. */
const GArray *hotline_type_members(struct hotline_type *type);
/* The first type that an instance of a template or generic struct was made with, or NULL. */
struct hotline_type *hotline_type_first_argument(struct hotline_type *type);
bool hotline_types_are_same(struct hotline_type *a, struct hotline_type *b);

static inline bool hotline_type_has_members(const struct hotline_type *type)
{
    return type->kind == HOTLINE_TYPE_STRUCT || type->kind == HOTLINE_TYPE_UNION;
}

/* Whether a type of this name is from Rust's library, or is a slice. Nothing marks their members as
 * internal. */
static inline bool hotline_name_is_of_rust(const char *name)
{
    return name && (g_str_has_prefix(name, "alloc::") || g_str_has_prefix(name, "core::") ||
                    *name == '&' || *name == '*');
}

/* Whether the name is of the kind that the C and C++ libraries use for their insides. */
static inline bool hotline_name_is_internal(const char *name)
{
    return name && (g_str_has_prefix(name, "__") || g_str_has_prefix(name, "_M_"));
}

#endif
