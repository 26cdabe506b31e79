/* We decode location lists ourselves, for the reason given in code_ranges.h. */
#include "symbol/variables.h"

#include "elf/cursor.h"

#define MOST_DEPTH 200
#define MOST_LOCATIONS 500000

struct variable_walk {
    struct hotline_types *types;
    struct hotline_declarations *declarations;
    const struct hotline_unit_entries *unit;
    uint64_t lists_base;
    struct hotline_variable_location frame_base;
    bool has_frame_base;
    GArray *locations;
    uint64_t offset; /* only rises, whatever the damage */
    unsigned depth;
    bool is_rust;
    bool is_in_library; /* in a function of Rust's library, whose names mean nothing to the user */
    /* The variable at hand. Its name and type are read once it has a location that we can use. */
    struct hotline_die variable;
    const char *name;
    struct hotline_type *type;
    bool has_list;
};

static bool take_operation(struct hotline_cursor *in, uint8_t operation)
{
    return in->left && *in->next == operation && hotline_cursor_skip(in, 1);
}

static bool read_base(const struct variable_walk *walk, struct hotline_cursor *in,
                      struct hotline_variable_location *location)
{
    const uint8_t operation = hotline_cursor_byte(in);
    location->offset = 0;
    location->is_in_memory = operation < DW_OP_reg0 || operation > DW_OP_reg31;
    if (!location->is_in_memory) {
        location->base = (uint32_t)(operation - DW_OP_reg0);
    } else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
        location->base = (uint32_t)(operation - DW_OP_breg0);
        location->offset = hotline_cursor_sleb(in);
    } else if (operation == DW_OP_fbreg && walk->has_frame_base) {
        location->base = walk->frame_base.base;
        location->offset = walk->frame_base.offset + hotline_cursor_sleb(in);
    } else if (operation == DW_OP_call_frame_cfa) {
        location->base = HOTLINE_CALL_FRAME;
    } else {
        return false;
    }
    if (take_operation(in, DW_OP_plus_uconst))
        location->offset += hotline_cursor_uleb(in);
    if (take_operation(in, DW_OP_stack_value))
        location->is_in_memory = false;
    return true;
}

/* Passes over the pieces that are common beside those that we can use. */
static void skip_constant(struct hotline_cursor *in)
{
    const uint8_t operation = in->left ? *in->next : 0;
    if ((operation >= DW_OP_lit0 && operation <= DW_OP_lit31) || operation == DW_OP_regx ||
        operation == DW_OP_constu || operation == DW_OP_consts) {
        hotline_cursor_byte(in);
        if (operation < DW_OP_lit0 || operation > DW_OP_lit31)
            hotline_cursor_uleb(in);
    } else if (operation == DW_OP_entry_value || operation == DW_OP_GNU_entry_value ||
               operation == DW_OP_implicit_value) {
        hotline_cursor_byte(in);
        hotline_cursor_skip(in, hotline_cursor_uleb(in));
    }
    take_operation(in, DW_OP_stack_value);
}

static void add_location(struct variable_walk *walk, struct hotline_variable_location location)
{
    if (!walk->type) {
        const struct hotline_die_identity identity = hotline_die_identity(walk->variable);
        walk->name = walk->is_in_library ? NULL : hotline_intern(identity.name);
        walk->type = hotline_types_at(walk->types, identity.type);
    }
    location.name = walk->name;
    location.type = walk->type;
    location.spans_scope = !walk->has_list;
    if (location.is_in_memory && walk->type->is_declaration)
        hotline_type_members(walk->type);
    if (!location.piece_bytes)
        location.piece_bytes = walk->type->size_bytes;
    if ((location.is_in_memory || walk->type->kind > HOTLINE_TYPE_SCALAR) &&
        walk->locations->len < MOST_LOCATIONS)
        g_array_append_val(walk->locations, location);
}

static void read_expression(struct variable_walk *walk, struct hotline_cursor in, uint64_t start,
                            uint64_t end)
{
    struct hotline_variable_location location = {.start = start, .end = end};
    while (in.left && start <= end && start >= walk->unit->tables->code_start) {
        const struct hotline_cursor piece = in;
        const bool is_usable = read_base(walk, &in, &location);
        if (!is_usable) {
            in = piece;
            skip_constant(&in);
        }
        const bool is_piece = take_operation(&in, DW_OP_piece);
        if (in.failed || (!is_piece && in.left))
            return;
        location.piece_bytes = is_piece ? hotline_cursor_uleb(&in) : 0;
        if (is_usable)
            add_location(walk, location);
        location.piece_offset += location.piece_bytes;
    }
}

static void read_dwarf4_list(struct variable_walk *walk, struct hotline_cursor in)
{
    const size_t size_bytes = walk->unit->tables->header.address_bytes;
    for (uint64_t base = walk->unit->tables->low_pc;;) {
        const uint64_t start = hotline_cursor_unsigned(&in, size_bytes);
        const uint64_t end = hotline_cursor_unsigned(&in, size_bytes);
        if (in.failed || (start == 0 && end == 0))
            return;
        if (start == UINT64_MAX)
            base = end;
        else
            read_expression(walk, hotline_cursor_take(&in, hotline_cursor_unsigned(&in, 2)),
                            base + start, base + end);
    }
}

static uint64_t read_bound(const struct variable_walk *walk, struct hotline_cursor *in,
                           uint8_t kind)
{
    const struct hotline_range_tables *tables = walk->unit->tables;
    return kind <= DW_LLE_startx_length
               ? hotline_range_tables_address(tables, hotline_cursor_uleb(in))
               : hotline_cursor_unsigned(in, tables->header.address_bytes);
}

/* A split unit of DWARF 4 has the first kinds of these, with lengths of a fixed size. */
static void read_dwarf5_list(struct variable_walk *walk, struct hotline_cursor in)
{
    const bool is_dwarf4 = walk->unit->tables->header.version < 5;
    for (uint64_t base = walk->unit->tables->low_pc;;) {
        const uint8_t kind = hotline_cursor_byte(&in);
        uint64_t start, end;
        if (kind == DW_LLE_base_address || kind == DW_LLE_base_addressx) {
            base = read_bound(walk, &in, kind);
            continue;
        }
        if (kind == DW_LLE_offset_pair) {
            start = base + hotline_cursor_uleb(&in);
            end = base + hotline_cursor_uleb(&in);
        } else if (kind == DW_LLE_start_end || kind == DW_LLE_startx_endx) {
            start = read_bound(walk, &in, kind);
            end = read_bound(walk, &in, kind);
        } else if (kind == DW_LLE_start_length || kind == DW_LLE_startx_length) {
            start = read_bound(walk, &in, kind);
            end = start + (is_dwarf4 ? hotline_cursor_unsigned(&in, 4) : hotline_cursor_uleb(&in));
        } else {
            return;
        }
        const uint64_t size =
            is_dwarf4 ? hotline_cursor_unsigned(&in, 2) : hotline_cursor_uleb(&in);
        read_expression(walk, hotline_cursor_take(&in, size), start, end);
    }
}

static void read_variable(struct variable_walk *walk, struct hotline_die die,
                          const struct hotline_spans *scope)
{
    const struct hotline_unit_entries *unit = walk->unit;
    walk->variable = die;
    walk->type = NULL;
    struct hotline_bytes expression;
    walk->has_list = !hotline_die_block(die, DW_AT_location, &expression);
    if (!walk->has_list) {
        hotline_declarations_add_variable(walk->declarations, unit->tables, die);
        for (size_t i = 0; scope->array && i < scope->array->len; i++)
            read_expression(walk, hotline_cursor_at(expression, 0),
                            hotline_spans_at(scope, i)->start, hotline_spans_at(scope, i)->end);
        return;
    }
    struct hotline_value list = hotline_die_value(die, DW_AT_location);
    if (list.kind == HOTLINE_VALUE_MISSING)
        return;
    if (list.kind == HOTLINE_VALUE_INDEX) {
        const size_t size_bytes = unit->tables->header.offset_bytes;
        struct hotline_cursor entry =
            hotline_cursor_at(unit->location_lists, walk->lists_base + list.number * size_bytes);
        list.number = walk->lists_base + hotline_cursor_unsigned(&entry, size_bytes);
    }
    const struct hotline_cursor in = hotline_cursor_at(unit->location_lists, list.number);
    if (unit->tables->header.version < 5 && !unit->is_split)
        read_dwarf4_list(walk, in);
    else
        read_dwarf5_list(walk, in);
}

/* The patterns are of the older mangling, for functions and for methods of traits, and the newer.
 */
static bool is_of_rust_library(struct hotline_die function)
{
    static const char *const patterns[] = {"_ZN4core*17h*E", "_ZN5alloc*17h*E", "_ZN*$core..*",
                                           "_ZN*$alloc..*",  "_R*_4core*",      "_R*_5alloc*"};
    const char *name = NULL;
    struct hotline_die_origins origins = {.die = function};
    do
        name = hotline_die_string(origins.die, DW_AT_linkage_name);
    while (!name && hotline_die_origins_next(&origins));
    bool matches = false;
    for (size_t i = 0; name && i < G_N_ELEMENTS(patterns); i++)
        matches |= g_pattern_match_simple(patterns[i], name);
    hotline_die_origins_fini(&origins);
    return matches;
}

static void read_scope(struct variable_walk *walk, struct hotline_die parent,
                       const struct hotline_spans *outer)
{
    struct hotline_spans own = {0};
    hotline_code_ranges_add(walk->unit->tables, parent, 0, &own);
    const struct hotline_spans *scope = hotline_spans_count(&own) ? &own : outer;
    const bool was_in_library = walk->is_in_library;
    if (walk->is_rust && hotline_die_tag(parent) != DW_TAG_lexical_block)
        walk->is_in_library = is_of_rust_library(parent);
    struct hotline_die die = {0};
    for (walk->depth++; walk->depth < MOST_DEPTH && hotline_die_next_child(parent, &die) &&
                        hotline_die_offset(die) > walk->offset;) {
        walk->offset = hotline_die_offset(die);
        const uint16_t tag = hotline_die_tag(die);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            read_variable(walk, die, scope);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
                 tag == DW_TAG_GNU_formal_parameter_pack)
            read_scope(walk, die, scope);
    }
    walk->depth--;
    walk->is_in_library = was_in_library;
    hotline_die_fini(&die);
    hotline_spans_fini(&own);
}

void hotline_variables_read(struct hotline_types *types, struct hotline_declarations *declarations,
                            const struct hotline_unit_entries *unit, struct hotline_die function,
                            GArray *locations)
{
    struct variable_walk walk = {types, declarations, unit, .locations = locations};
    walk.is_rust = hotline_die_value(unit->root, DW_AT_language).number == DW_LANG_Rust;
    /* A split unit has lists of its own, right after their header. */
    walk.lists_base = !unit->is_split ? hotline_die_value(unit->root, DW_AT_loclists_base).number
                      : unit->tables->header.offset_bytes == 8 ? 20
                                                               : 12;
    struct hotline_bytes frame_base;
    if (hotline_die_block(function, DW_AT_frame_base, &frame_base)) {
        struct hotline_cursor in = hotline_cursor_at(frame_base, 0);
        walk.has_frame_base = read_base(&walk, &in, &walk.frame_base) && !in.left;
    }
    read_scope(&walk, function, &(struct hotline_spans){0});
}
