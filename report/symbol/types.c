/* One type leads to most of a program's others, so the target of a pointer and the members of a
 * struct are read only when asked for. Damaged types may hold themselves: whoever descends must
 * limit the depth. */
#include "symbol/types.h"

#include "elf/cursor.h"

#include <inttypes.h>

#define MOST_DEPTH 32
#define MOST_DIMENSIONS 16
#define MOST_BYTES (UINT64_C(1) << 48)

struct hotline_types {
    struct hotline_declarations *declarations;
    GHashTable *by_place;
    GHashTable *in_use; /* by interned name: the first struct whose members were read */
    GPtrArray *all;
    struct hotline_type *opaque;
};

static void free_type(void *item)
{
    struct hotline_type *type = item;
    g_clear_pointer(&type->members, g_array_unref);
    g_free(type);
}

static struct hotline_type *add_type(struct hotline_types *types, struct hotline_type type)
{
    type.table = types;
    if (type.size_bytes > MOST_BYTES)
        type.size_bytes = 0;
    g_ptr_array_add(types->all, g_memdup2(&type, sizeof type));
    return types->all->pdata[types->all->len - 1];
}

struct hotline_types *hotline_types_create(struct hotline_declarations *declarations)
{
    struct hotline_types *types = g_new(struct hotline_types, 1);
    *types = (struct hotline_types){
        declarations,
        g_hash_table_new_full(hotline_die_place_hash, hotline_die_places_equal, g_free, NULL),
        g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(free_type), NULL};
    types->opaque = add_type(types, (struct hotline_type){.name = hotline_intern("void")});
    return types;
}

void hotline_types_destroy(struct hotline_types *types)
{
    if (!types)
        return;
    g_hash_table_unref(types->by_place);
    g_hash_table_unref(types->in_use);
    g_ptr_array_unref(types->all);
    g_free(types);
}

static struct hotline_die_place type_place(struct hotline_die die)
{
    struct hotline_die_place place = {0};
    hotline_die_reference(die, DW_AT_type, &place);
    return place;
}

static struct hotline_type *type_at(struct hotline_types *types, struct hotline_die_place place,
                                    unsigned depth);

static uint64_t element_count(struct hotline_die subrange)
{
    const struct hotline_value upper = hotline_die_value(subrange, DW_AT_upper_bound);
    return upper.kind == HOTLINE_VALUE_NUMBER
               ? upper.number + 1 - hotline_die_value(subrange, DW_AT_lower_bound).number
               : hotline_die_value(subrange, DW_AT_count).number;
}

static struct hotline_type *read_array(struct hotline_types *types, struct hotline_die die,
                                       unsigned depth)
{
    /* Fortran's allocatable arrays are descriptors. */
    struct hotline_bytes data_location;
    if (hotline_die_block(die, DW_AT_data_location, &data_location))
        return types->opaque;
    uint64_t counts[MOST_DIMENSIONS];
    size_t dimensions = 0;
    for (struct hotline_die child = {0}; hotline_die_next_child(die, &child);)
        if (dimensions < MOST_DIMENSIONS && hotline_die_tag(child) == DW_TAG_subrange_type)
            counts[dimensions++] = element_count(child);
    struct hotline_type *type = type_at(types, type_place(die), depth);
    if (type->is_declaration && depth < MOST_DEPTH)
        hotline_type_members(type);
    while (dimensions--) {
        struct hotline_type array = {HOTLINE_TYPE_ARRAY, .target = type};
        if (__builtin_mul_overflow(counts[dimensions], type->size_bytes, &array.size_bytes))
            return types->opaque;
        /* Rows whose length is known only at run time are taken as one long row. */
        if (type->size_bytes || type->kind != HOTLINE_TYPE_ARRAY)
            type = add_type(types, array);
    }
    return type;
}

/* rustc names it. In C++ it is a class without a name that has a call operator. */
static bool is_closure(struct hotline_die type)
{
    const char *name = hotline_die_string(type, DW_AT_name);
    if (name)
        return g_str_has_prefix(name, "{closure_env#") || g_str_has_prefix(name, "<lambda");
    bool is_callable = false;
    for (struct hotline_die child = {0}; hotline_die_next_child(type, &child);) {
        const char *member = hotline_die_string(child, DW_AT_name);
        is_callable |= member && g_str_has_prefix(member, "operator()");
    }
    return is_callable;
}

static bool is_rust_reference(struct hotline_die pointer)
{
    const char *name = hotline_die_string(pointer, DW_AT_name);
    return name && *name == '&';
}

static struct hotline_type *read_type(struct hotline_types *types, struct hotline_die die,
                                      unsigned depth)
{
    const uint16_t tag = hotline_die_tag(die);
    struct hotline_type type = {.size_bytes = hotline_die_value(die, DW_AT_byte_size).number};
    switch (tag) {
    case DW_TAG_typedef: {
        struct hotline_type *named = type_at(types, type_place(die), depth);
        if (!named->alias)
            named->alias = hotline_declarations_type_name(types->declarations, die);
        return named;
    }
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
        return type_at(types, type_place(die), depth);
    case DW_TAG_subroutine_type:
        type.name = hotline_intern("function");
        break;
    case DW_TAG_array_type:
        return read_array(types, die, depth);
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_ptr_to_member_type:
        type.kind = HOTLINE_TYPE_SCALAR;
        type.name = hotline_intern(hotline_die_string(die, DW_AT_name));
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        type.kind = HOTLINE_TYPE_POINTER;
        type.size_bytes = type.size_bytes ? type.size_bytes : sizeof(uint64_t);
        type.is_reference = tag != DW_TAG_pointer_type || is_rust_reference(die);
        type.place = type_place(die);
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        type.kind = tag == DW_TAG_union_type ? HOTLINE_TYPE_UNION : HOTLINE_TYPE_STRUCT;
        type.place = hotline_die_place_of(die);
        type.name = hotline_declarations_type_name(types->declarations, die);
        type.is_declaration = hotline_die_flag(die, DW_AT_declaration);
        type.is_closure = is_closure(die);
        break;
    default:
        return types->opaque;
    }
    return add_type(types, type);
}

static struct hotline_type *type_at(struct hotline_types *types, struct hotline_die_place place,
                                    unsigned depth)
{
    if (!place.dwarf || depth > MOST_DEPTH)
        return types->opaque;
    struct hotline_type *type = g_hash_table_lookup(types->by_place, &place);
    if (type)
        return type;
    /* Meanwhile, a type that leads back here is opaque. */
    g_hash_table_insert(types->by_place, g_memdup2(&place, sizeof place), types->opaque);
    struct hotline_die die = hotline_die_at(place);
    type = die.handle ? read_type(types, die, depth + 1) : types->opaque;
    hotline_die_fini(&die);
    g_hash_table_insert(types->by_place, g_memdup2(&place, sizeof place), type);
    return type;
}

struct hotline_type *hotline_types_at(struct hotline_types *types, struct hotline_die_place place)
{
    return type_at(types, place, 0);
}

struct hotline_type *hotline_types_find(struct hotline_types *types, const char *name,
                                        enum hotline_search_effort effort)
{
    struct hotline_type *type = g_hash_table_lookup(types->in_use, hotline_intern(name));
    struct hotline_die_place place;
    if (!type && hotline_declarations_find_type(types->declarations, name, effort, &place))
        type = hotline_types_at(types, place);
    return type && hotline_type_has_members(type) ? type : NULL;
}

struct hotline_type *hotline_type_target(struct hotline_type *type)
{
    if (!type->target)
        type->target = hotline_types_at(type->table, type->place);
    return type->target;
}

const char *hotline_type_name(struct hotline_type *type)
{
    if (type->name)
        return type->name;
    g_autoptr(GString) name = g_string_new("");
    struct hotline_type *inner = type;
    for (size_t bounds = 0, depth = 0; depth < MOST_DEPTH; depth++) {
        if (inner->kind == HOTLINE_TYPE_POINTER) {
            g_string_prepend(name, inner->is_reference ? "&" : "*");
            bounds = 0;
        } else if (inner->kind == HOTLINE_TYPE_ARRAY) {
            const uint64_t count = inner->size_bytes / MAX(inner->target->size_bytes, 1);
            g_autofree char *text = g_strdup_printf(count ? "[%" PRIu64 "]" : "[]", count);
            g_string_insert(name, (gssize)bounds, text);
            bounds += strlen(text);
        } else {
            break;
        }
        inner = hotline_type_target(inner);
    }
    if (name->len && *name->str != '[')
        g_string_prepend_c(name, ' ');
    const bool is_derived =
        inner->kind == HOTLINE_TYPE_POINTER || inner->kind == HOTLINE_TYPE_ARRAY;
    g_string_prepend(name, inner->name && !is_derived ? inner->name
                           : inner->alias             ? inner->alias
                                                      : "(anonymous)");
    return hotline_intern(name->str);
}

/* DWARF 2 and 3 give it as an expression, as later ones do for a virtual base. */
static bool read_member_offset(struct hotline_die die, uint64_t *offset)
{
    struct hotline_bytes expression;
    if (!hotline_die_block(die, DW_AT_data_member_location, &expression)) {
        *offset = hotline_die_value(die, DW_AT_data_member_location).number;
        return true;
    }
    struct hotline_cursor in = hotline_cursor_at(expression, 0);
    const uint8_t operation = hotline_cursor_byte(&in);
    *offset = hotline_cursor_uleb(&in);
    return operation == DW_OP_plus_uconst;
}

/* The older attribute counts from the highest bit of the storage unit. */
static void place_bit_field(struct hotline_die die, struct hotline_member *member)
{
    const struct hotline_value from_top = hotline_die_value(die, DW_AT_bit_offset);
    const uint64_t first_bit =
        from_top.kind == HOTLINE_VALUE_MISSING
            ? 8 * member->offset + hotline_die_value(die, DW_AT_data_bit_offset).number
            : 8 * (member->offset + member->size_bytes) - from_top.number - member->bit_count;
    member->offset = first_bit / 8;
    member->size_bytes = (first_bit % 8 + member->bit_count + 7) / 8;
}

static void read_member(struct hotline_type *owner, struct hotline_die die, bool is_base)
{
    struct hotline_member member = {.is_base = is_base};
    if (hotline_die_flag(die, DW_AT_declaration)) /* a static member */
        return;
    if (!read_member_offset(die, &member.offset)) {
        owner->has_virtual_base = true;
        return;
    }
    member.name = hotline_intern(hotline_die_string(die, DW_AT_name));
    member.type = hotline_types_at(owner->table, type_place(die));
    if (member.type->is_declaration)
        hotline_type_members(member.type);
    member.size_bytes = member.type->size_bytes;
    member.bit_count = (uint8_t)hotline_die_value(die, DW_AT_bit_size).number;
    if (member.bit_count)
        place_bit_field(die, &member);
    if (member.offset <= owner->size_bytes)
        g_array_append_val(owner->members, member);
}

/* libstdc++ keeps the value of a node in raw bytes, whose true type is the template's argument. */
static bool is_raw_storage(const char *name)
{
    return name && (g_str_has_prefix(name, "__gnu_cxx::__aligned_membuf<") ||
                    g_str_has_prefix(name, "__gnu_cxx::__aligned_buffer<"));
}

static void read_members(struct hotline_type *type)
{
    const bool is_raw = is_raw_storage(type->name);
    struct hotline_die die = hotline_die_at(type->place);
    for (struct hotline_die child = {0}; hotline_die_next_child(die, &child);) {
        const uint16_t tag = hotline_die_tag(child);
        if (is_raw ? tag == DW_TAG_template_type_parameter
                   : tag == DW_TAG_member || tag == DW_TAG_inheritance)
            read_member(type, child, tag == DW_TAG_inheritance);
    }
    hotline_die_fini(&die);
    if (is_raw && type->members->len)
        g_array_index(type->members, struct hotline_member, 0).name = hotline_intern("_M_value");
}

const GArray *hotline_type_members(struct hotline_type *type)
{
    if (type->members)
        return type->members;
    type->members = g_array_new(false, false, sizeof(struct hotline_member));
    if (type->is_declaration) {
        const struct hotline_type *defined =
            type->name ? hotline_types_find(type->table, type->name, HOTLINE_SEARCH_BRIEF) : NULL;
        if (!defined || defined->is_declaration)
            return type->members;
        type->place = defined->place;
        type->size_bytes = defined->size_bytes;
        type->is_declaration = false;
    }
    read_members(type);
    const char *name = hotline_type_name(type);
    if (!g_hash_table_contains(type->table->in_use, name))
        g_hash_table_insert(type->table->in_use, (char *)name, type);
    return type->members;
}

struct hotline_type *hotline_type_first_argument(struct hotline_type *type)
{
    struct hotline_die die = hotline_die_at(type->place);
    struct hotline_type *argument = NULL;
    for (struct hotline_die child = {0}; hotline_die_next_child(die, &child);)
        if (!argument && hotline_die_tag(child) == DW_TAG_template_type_parameter)
            argument = hotline_types_at(type->table, type_place(child));
    hotline_die_fini(&die);
    return argument;
}

bool hotline_types_are_same(struct hotline_type *a, struct hotline_type *b)
{
    return a == b || (a->kind == b->kind &&
                      (a->size_bytes == b->size_bytes || a->is_declaration || b->is_declaration) &&
                      hotline_type_name(a) == hotline_type_name(b));
}
