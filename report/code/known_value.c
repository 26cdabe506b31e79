#include "code/known_value.h"

#define MOST_STRIDE (UINT64_C(1) << 32)
#define MOST_NAME_BYTES 60
/* A frame that was aligned anew lies at an unknown distance, and so gets offsets of its own. */
#define ALIGNED_FRAME_OFFSET (-(UINT64_C(1) << 40))

static const struct hotline_known_value unknown = {0};

static uint64_t magnitude(uint64_t number)
{
    return (int64_t)number < 0 ? -number : number;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    for (a = magnitude(a), b = magnitude(b); b;) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool is_number(const struct hotline_known_value *value)
{
    return value->base <= HOTLINE_BASE_ZERO;
}

/* Anything is a multiple of 1. */
static struct hotline_known_value as_number(struct hotline_known_value value)
{
    return value.base == HOTLINE_BASE_ZERO
               ? value
               : (struct hotline_known_value){.base = HOTLINE_BASE_ZERO, .stride = 1};
}

bool hotline_known_values_equal(const struct hotline_known_value *a,
                                const struct hotline_known_value *b)
{
    return a->base == b->base && a->symbol == b->symbol && a->offset == b->offset &&
           a->stride == b->stride && a->type == b->type && a->name == b->name &&
           a->names_object == b->names_object && a->is_alone == b->is_alone &&
           a->is_indexed == b->is_indexed;
}

struct hotline_known_value hotline_known_value_scale(struct hotline_known_value value,
                                                     uint64_t scale)
{
    if (scale == 1)
        return value;
    value = as_number(value);
    if (magnitude(scale) >= MOST_STRIDE || magnitude(value.stride) >= MOST_STRIDE / 2)
        return unknown;
    value.offset *= scale;
    value.stride = value.symbol ? value.stride * scale : magnitude(value.stride * scale);
    value.symbol = value.stride ? value.symbol : 0;
    return value;
}

/* Two pointers of one type into one array are a whole number of elements apart. */
static struct hotline_known_value distance(const struct hotline_known_value *to,
                                           const struct hotline_known_value *from)
{
    if (to->base != HOTLINE_BASE_OBJECT || from->base != HOTLINE_BASE_OBJECT ||
        !to->type->size_bytes || !hotline_types_are_same(to->type, from->type))
        return unknown;
    return (struct hotline_known_value){
        .base = HOTLINE_BASE_ZERO,
        .offset = to->offset - from->offset,
        .stride = common_divisor(to->type->size_bytes, common_divisor(to->stride, from->stride))};
}

struct hotline_known_value hotline_known_value_add(struct hotline_known_value a,
                                                   struct hotline_known_value b, uint64_t scale)
{
    if (scale == UINT64_MAX && !is_number(&b))
        return distance(&a, &b);
    b = hotline_known_value_scale(b, scale);
    if (!is_number(&a) && !is_number(&b))
        return unknown;
    const bool is_swapped = !is_number(&b) || hotline_known_value_is_constant(&a);
    struct hotline_known_value sum = is_swapped ? b : a;
    const struct hotline_known_value addend = as_number(is_swapped ? a : b);
    sum = is_number(&sum) ? as_number(sum) : sum;
    sum.offset += addend.offset;
    if (sum.symbol && sum.symbol == addend.symbol) {
        sum.stride += addend.stride;
        sum.symbol = sum.stride ? sum.symbol : 0;
    } else if (addend.stride) {
        sum.stride = common_divisor(sum.stride, addend.stride);
        sum.symbol = 0;
    }
    return sum;
}

struct hotline_known_value hotline_known_value_mask(struct hotline_known_value value, uint64_t mask)
{
    const uint64_t lowest_bit = mask & -mask;
    if (value.base == HOTLINE_BASE_FRAME && !value.stride && mask == -lowest_bit)
        return (struct hotline_known_value){.base = value.base,
                                            .offset = value.offset + ALIGNED_FRAME_OFFSET};
    /* Programs keep flags in the low bits of pointers. */
    if (value.base == HOTLINE_BASE_OBJECT && -mask <= sizeof(uint64_t) && !value.offset &&
        !value.stride && hotline_type_has_members(value.type))
        return value;
    return lowest_bit < MOST_STRIDE
               ? (struct hotline_known_value){.base = HOTLINE_BASE_ZERO, .stride = lowest_bit}
               : unknown;
}

static struct hotline_member_query query_of(const struct hotline_known_value *pointer,
                                            uint64_t size_bytes)
{
    return (struct hotline_member_query){pointer->offset, pointer->stride, size_bytes,
                                         pointer->is_alone, .is_indexed = pointer->is_indexed};
}

/* Whether the object of `inner` is a part of that of `outer`, if both are the same address. */
static bool holds(const struct hotline_known_value *outer, const struct hotline_known_value *inner)
{
    struct hotline_member_query query = query_of(outer, 1);
    query.offset -= inner->offset;
    query.wanted = inner->type;
    struct hotline_member_path path;
    return hotline_member_path_find(outer->type, query, &path);
}

struct hotline_known_value hotline_known_value_join(struct hotline_known_value first,
                                                    struct hotline_known_value second)
{
    if (hotline_known_values_equal(&first, &second))
        return first;
    /* Nothing is accessed through a null pointer. */
    if (hotline_known_value_is_constant(&first) && !first.offset && !is_number(&second))
        return second;
    if (hotline_known_value_is_constant(&second) && !second.offset && !is_number(&first))
        return first;
    if (first.base != second.base || !first.base)
        return unknown;
    if (first.base == HOTLINE_BASE_OBJECT && !hotline_types_are_same(first.type, second.type)) {
        const bool is_outer = holds(&first, &second);
        if (!is_outer && !holds(&second, &first))
            return unknown;
        first = is_outer ? second : first;
        first.is_alone = false;
        return first;
    }
    first.stride =
        common_divisor(common_divisor(first.stride, second.stride), first.offset - second.offset);
    first.symbol = 0;
    if (first.name != second.name || first.names_object != second.names_object) {
        first.name = NULL;
        first.names_object = false;
    }
    first.is_alone &= second.is_alone;
    first.is_indexed |= second.is_indexed;
    return first;
}

static bool is_in_struct(const struct hotline_known_value *value)
{
    return value->base == HOTLINE_BASE_OBJECT && value->type->kind == HOTLINE_TYPE_STRUCT;
}

/* C's other way to derive a struct is to repeat the members of the base at its start. */
static bool extends(const struct hotline_known_value *derived,
                    const struct hotline_known_value *base)
{
    if (!is_in_struct(derived) || !is_in_struct(base) || derived->offset != base->offset ||
        derived->stride)
        return false;
    const GArray *all = hotline_type_members(derived->type),
                 *some = hotline_type_members(base->type);
    for (guint i = 0; i < some->len && i < all->len; i++)
        if (!hotline_types_are_same(g_array_index(all, struct hotline_member, i).type,
                                    g_array_index(some, struct hotline_member, i).type))
            return false;
    return some->len < all->len;
}

bool hotline_known_values_conflict(const struct hotline_known_value *a,
                                   const struct hotline_known_value *b)
{
    return is_in_struct(a) && is_in_struct(b) && !hotline_types_are_same(a->type, b->type) &&
           !holds(a, b) && !holds(b, a) && !extends(b, a);
}

static bool has_own_name(const struct hotline_known_value *value)
{
    return value->name && !hotline_name_is_internal(value->name) &&
           !g_str_equal(value->name, "this");
}

struct hotline_known_value hotline_known_value_refine(struct hotline_known_value computed,
                                                      struct hotline_known_value declared)
{
    /* A register that holds 0 may stand for a null pointer and a counter at once. */
    if (declared.base != HOTLINE_BASE_OBJECT || computed.base == HOTLINE_BASE_FRAME ||
        hotline_known_value_is_constant(&computed))
        return computed;
    if (computed.base != HOTLINE_BASE_OBJECT)
        return declared;
    const uint64_t size = computed.type->size_bytes;
    if (hotline_types_are_same(computed.type, declared.type)) {
        const uint64_t apart = common_divisor(computed.stride, computed.offset - declared.offset);
        if (apart && (!size || apart % size))
            return declared;
        declared.is_indexed = apart || computed.is_indexed;
        return computed.name && !has_own_name(&declared) ? computed : declared;
    }
    if (holds(&computed, &declared) || extends(&computed, &declared))
        return computed;
    /* A pointer to bytes says nothing against a type that explains the address. */
    struct hotline_member_path path;
    return declared.type->size_bytes == 1 && size > 1 && !hotline_type_has_members(declared.type) &&
                   !computed.stride && hotline_known_value_member(&computed, 1, &path)
               ? computed
               : declared;
}

bool hotline_known_value_member(const struct hotline_known_value *pointer, uint64_t size_bytes,
                                struct hotline_member_path *path)
{
    return pointer->base == HOTLINE_BASE_OBJECT &&
           hotline_member_path_find(pointer->type, query_of(pointer, size_bytes), path);
}

static bool is_of_library(struct hotline_type *type)
{
    const char *name = hotline_type_name(type);
    return g_str_has_prefix(name, "std::") || hotline_name_is_of_rust(name) ||
           hotline_name_is_internal(name);
}

/* Inside a container's methods, `this` is none of the user's objects. */
static bool is_named(const struct hotline_known_value *pointer)
{
    return pointer->name && !hotline_name_is_internal(pointer->name) &&
           strlen(pointer->name) <= MOST_NAME_BYTES &&
           !(g_str_equal(pointer->name, "this") && is_of_library(pointer->type));
}

/* A type stands in for a missing name. That of the variables which OpenMP shares has no name
 * either, and they are spelled like the members of `this`. */
const char *hotline_known_value_spell(const struct hotline_known_value *pointer,
                                      const struct hotline_member_path *path)
{
    struct hotline_member_path rest = *path;
    const char *start = is_named(pointer) ? pointer->name : hotline_type_name(pointer->type);
    for (size_t i = 1; !is_named(pointer) && i < path->count; i++) {
        const struct hotline_member_step *step = &path->steps[i];
        if (step->member && step[-1].member && hotline_name_is_internal(step[-1].member->name)) {
            start = hotline_type_name(step->container);
            rest.count = path->count - i;
            memcpy(rest.steps, step, rest.count * sizeof *step);
        }
    }
    const bool is_implicit = (*start == '(' || *start == '.') && rest.count && rest.steps->member;
    g_autoptr(GString) text = g_string_new(is_implicit ? "this" : start);
    hotline_member_path_spell(&rest, is_named(pointer) && !pointer->names_object, text);
    if (!path->count && !pointer->names_object)
        g_string_append(text, pointer->is_indexed ? "[i]" : "[0]");
    return hotline_intern(text->str);
}

struct hotline_known_value hotline_known_value_load(const struct hotline_known_value *pointer)
{
    struct hotline_member_path path;
    if (!hotline_known_value_member(pointer, sizeof(uint64_t), &path) || !path.is_exact ||
        path.leaf->kind != HOTLINE_TYPE_POINTER)
        return unknown;
    struct hotline_type *target = hotline_member_path_target(&path);
    if (target->kind == HOTLINE_TYPE_OPAQUE)
        return unknown;
    const bool has_name = is_named(pointer) || (path.count && !is_of_library(pointer->type));
    return (struct hotline_known_value){
        target, has_name ? hotline_known_value_spell(pointer, &path) : NULL,
        .base = HOTLINE_BASE_OBJECT, .names_object = path.leaf->is_reference};
}
