#include "symbol/member_path.h"

#include <inttypes.h>
#include <string.h>

/* Unions multiply the ways down. */
#define MOST_VISITS 2000
#define MOST_NAMES_BYTES 40

/* How well an access fits a member. */
enum member_fit {
    FIT_NONE,
    FIT_BITS,
    FIT_PART, /* or it goes on into the next members */
    FIT_WHOLE,
};

struct member_search {
    const struct hotline_member_query *query;
    unsigned visits;
};

static enum member_fit descend(struct member_search *search, struct hotline_type *type,
                               uint64_t offset, uint64_t stride, struct hotline_member_path *path);

static enum member_fit fit_of_leaf(const struct hotline_member_query *query,
                                   const struct hotline_type *type, uint64_t offset)
{
    /* Code may test a byte of a pointer, but one that takes half of it has another type there. */
    if (type->kind == HOTLINE_TYPE_POINTER && query->size_bytes > 1 &&
        query->size_bytes < type->size_bytes)
        return FIT_NONE;
    if (offset == 0)
        return query->size_bytes == type->size_bytes ? FIT_WHOLE : FIT_PART;
    return offset < type->size_bytes && query->size_bytes <= type->size_bytes - offset ? FIT_PART
                                                                                       : FIT_NONE;
}

/* Old code declares it with one element. */
static bool is_flexible_array(const struct hotline_type *type)
{
    return type->kind == HOTLINE_TYPE_ARRAY && type->size_bytes <= type->target->size_bytes;
}

static const struct hotline_member *flexible_member(struct hotline_type *type)
{
    const GArray *members = type->kind == HOTLINE_TYPE_STRUCT ? hotline_type_members(type) : NULL;
    const struct hotline_member *last =
        members && members->len ? &g_array_index(members, struct hotline_member, members->len - 1)
                                : NULL;
    return last && is_flexible_array(last->type) ? last : NULL;
}

static enum member_fit enter_array(struct member_search *search, struct hotline_type *array,
                                   uint64_t offset, uint64_t stride,
                                   struct hotline_member_path *path)
{
    const uint64_t size = array->target->size_bytes;
    if (!size || (!is_flexible_array(array) && MAX(offset, stride) >= array->size_bytes))
        return FIT_NONE;
    path->steps[path->count++] =
        (struct hotline_member_step){array, .index = offset / size, .is_indexed = stride != 0};
    return descend(search, array->target, offset % size, stride % size ? stride : 0, path);
}

static enum member_fit enter_member(struct member_search *search, struct hotline_type *owner,
                                    const struct hotline_member *member, uint64_t offset,
                                    uint64_t stride, struct hotline_member_path *path)
{
    const size_t level = path->count++;
    path->steps[level] = (struct hotline_member_step){owner, member, .offset = member->offset};
    if (member->bit_count) {
        path->leaf = member->type;
        return stride || search->query->wanted ? FIT_NONE : FIT_BITS;
    }
    const enum member_fit fit =
        descend(search, member->type, offset - member->offset, stride, path);
    for (size_t i = level + 1; i < path->count; i++) {
        if (path->steps[i].member) {
            path->steps[level].offset += path->steps[i].offset;
            break;
        }
    }
    return fit;
}

static bool is_touched(const struct hotline_member *member, uint64_t offset, uint64_t size_bytes)
{
    return offset - member->offset < member->size_bytes ||
           (member->bit_count && member->offset - offset < size_bytes);
}

static void add_name(GString *names, const struct hotline_member_path *path, size_t level)
{
    while (level + 1 < path->count &&
           !(path->steps[level].member && path->steps[level].member->name))
        level++;
    const struct hotline_member *member = path->steps[level].member;
    if (names->len < MOST_NAMES_BYTES && member && member->name)
        g_string_append_printf(names, "%s%s", names->len ? "|" : "", member->name);
    else if (!g_str_has_suffix(names->str, "..."))
        g_string_append(names, "|...");
}

static enum member_fit enter_struct(struct member_search *search, struct hotline_type *type,
                                    uint64_t offset, uint64_t stride,
                                    struct hotline_member_path *path)
{
    const GArray *members = hotline_type_members(type);
    const struct hotline_member *flexible = flexible_member(type);
    const size_t level = path->count;
    enum member_fit best = FIT_NONE;
    g_autoptr(GString) names = NULL;
    for (guint i = 0; i < members->len; i++) {
        const struct hotline_member *member = &g_array_index(members, struct hotline_member, i);
        if (flexible && member == flexible ? offset < member->offset
                                           : !is_touched(member, offset, search->query->size_bytes))
            continue;
        struct hotline_member_path tried = *path;
        tried.count = level;
        const enum member_fit fit = enter_member(search, type, member, offset, stride, &tried);
        if (fit > best) {
            best = fit;
            *path = tried;
            if (names)
                g_string_free(g_steal_pointer(&names), true);
        } else if (fit == best && fit && !search->query->wanted) {
            if (!names)
                add_name(names = g_string_new(""), path, level);
            add_name(names, &tried, level);
        }
    }
    if (names) {
        path->count = level + 1;
        path->steps[level].names = hotline_intern(names->str);
        path->leaf = type;
    }
    return best;
}

static enum member_fit descend(struct member_search *search, struct hotline_type *type,
                               uint64_t offset, uint64_t stride, struct hotline_member_path *path)
{
    struct hotline_type *wanted = search->query->wanted;
    path->leaf = type;
    if (wanted && !offset && !stride && hotline_types_are_same(type, wanted))
        return FIT_WHOLE;
    if (++search->visits > MOST_VISITS || path->count == HOTLINE_MOST_MEMBER_STEPS)
        return FIT_NONE;
    if (type->kind == HOTLINE_TYPE_ARRAY)
        return enter_array(search, type, offset, stride, path);
    if (hotline_type_has_members(type))
        return enter_struct(search, type, offset, stride, path);
    return wanted || stride || !type->size_bytes ? FIT_NONE
                                                 : fit_of_leaf(search->query, type, offset);
}

/* Past a struct's end may lie its neighbour in an array, but just as well the rest of a larger
 * struct that it was cast from. So it takes evidence of an array to go there. */
bool hotline_member_path_find(struct hotline_type *type, struct hotline_member_query query,
                              struct hotline_member_path *path)
{
    const struct hotline_member *flexible = flexible_member(type);
    const uint64_t size = type->size_bytes;
    const bool is_plain = type->kind == HOTLINE_TYPE_SCALAR || type->kind == HOTLINE_TYPE_POINTER;
    const bool is_in_tail = flexible && (int64_t)query.offset >= (int64_t)flexible->offset;
    uint64_t offset = query.offset, stride = query.stride;
    bool needs_whole = false;
    path->count = 0;
    if (size && !query.is_alone && !is_in_tail && (stride || offset >= size)) {
        const bool is_stepped = stride && stride % size == 0;
        if (is_stepped || is_plain || (!stride && query.is_indexed && !flexible)) {
            const int64_t rest = (int64_t)offset % (int64_t)size;
            const uint64_t inside = (uint64_t)rest + (rest < 0 ? size : 0);
            path->steps[path->count++] = (struct hotline_member_step){
                .index = (uint64_t)((int64_t)(offset - inside) / (int64_t)size),
                .is_indexed = stride != 0};
            needs_whole = is_plain ? stride % size != 0 : !is_stepped;
            offset = inside;
            stride = 0;
        }
    }
    if ((int64_t)offset < 0)
        return false;
    const enum member_fit fit =
        descend(&(struct member_search){.query = &query}, type, offset, stride, path);
    path->is_exact = fit == FIT_WHOLE && !(path->count && path->steps[path->count - 1].names);
    return needs_whole ? fit == FIT_WHOLE : fit != FIT_NONE;
}

static void spell_index(const struct hotline_member_step *step, GString *text)
{
    char letter = 'i';
    while (letter < 'n' && strstr(text->str, (const char[]){'[', letter, ']', '\0'}))
        letter++;
    if (step->is_indexed)
        g_string_append_printf(text, "[%c]", letter);
    else
        g_string_append_printf(text, "[%" PRId64 "]", (int64_t)step->index);
}

/* NULL for a member that the source does not name. */
static const char *source_name(const struct hotline_member_path *path, size_t index)
{
    const struct hotline_member_step *step = &path->steps[index];
    const char *name = step->names ? step->names : step->member->name;
    const bool is_value = index + 1 == path->count && path->leaf->kind != HOTLINE_TYPE_POINTER;
    if (!name || (hotline_name_is_of_rust(step->container->name) && !is_value))
        return NULL;
    if (!step->container->is_closure)
        return hotline_name_is_internal(name) ? NULL : name;
    /* rustc and GCC put these before the name of a captured variable. */
    return name + (g_str_has_prefix(name, "_ref__") ? strlen("_ref__")
                   : g_str_has_prefix(name, "__")   ? strlen("__")
                                                    : 0);
}

void hotline_member_path_spell(const struct hotline_member_path *path, bool is_pointer,
                               GString *text)
{
    for (size_t i = 0; i < path->count; i++) {
        const struct hotline_member_step *step = &path->steps[i];
        if (!step->member) {
            /* As in a mutex, whose bytes are an array only to give it its size. */
            const bool is_padding = i && step[-1].member && step[-1].member->name &&
                                    step[-1].container->kind == HOTLINE_TYPE_UNION &&
                                    g_str_equal(step[-1].member->name, "__size");
            if (!is_padding)
                spell_index(step, text);
            is_pointer = false;
            continue;
        }
        const char *name = source_name(path, i);
        if (!name)
            continue;
        if (g_str_equal(text->str, "this") || step->container->is_closure)
            g_string_truncate(text, 0);
        else
            g_string_append(text, is_pointer ? "->" : ".");
        g_string_append(text, name);
        is_pointer = false;
    }
}

/* The caller frees it. */
static char *template_argument(const char *arguments, unsigned position)
{
    const char *start = arguments;
    for (unsigned depth = 0; *arguments; arguments++) {
        if (!depth && (*arguments == ',' || *arguments == '>')) {
            if (!position--)
                return g_strstrip(g_strndup(start, (size_t)(arguments - start)));
            start = arguments + 1;
        } else {
            depth += *arguments == '<' || *arguments == '(';
            depth -= *arguments == '>' || *arguments == ')';
        }
    }
    return NULL;
}

static struct hotline_type *node_of_container(struct hotline_type *container)
{
    static const struct {
        const char *container, *node;
        unsigned argument;
    } known[] = {
        {"std::_List_base<", "std::_List_node", 0},
        {"std::_List_iterator<", "std::_List_node", 0},
        {"std::_List_const_iterator<", "std::_List_node", 0},
        {"std::_Fwd_list_base<", "std::_Fwd_list_node", 0},
        {"std::_Fwd_list_iterator<", "std::_Fwd_list_node", 0},
        {"std::_Fwd_list_const_iterator<", "std::_Fwd_list_node", 0},
        {"std::_Rb_tree<", "std::_Rb_tree_node", 1},
        {"std::_Rb_tree_iterator<", "std::_Rb_tree_node", 0},
        {"std::_Rb_tree_const_iterator<", "std::_Rb_tree_node", 0},
    };
    for (size_t i = 0; container->name && i < G_N_ELEMENTS(known); i++) {
        if (!g_str_has_prefix(container->name, known[i].container))
            continue;
        g_autofree char *value =
            template_argument(container->name + strlen(known[i].container), known[i].argument);
        if (!value)
            return NULL;
        g_autofree char *name = g_strdup_printf("%s<%s%s>", known[i].node, value,
                                                g_str_has_suffix(value, ">") ? " " : "");
        return hotline_types_find(container->table, name, HOTLINE_SEARCH_BRIEF);
    }
    return NULL;
}

static bool starts_with(struct hotline_type *type, struct hotline_type *base)
{
    struct hotline_member_path path;
    return type && hotline_member_path_find(
                       type, (struct hotline_member_query){.size_bytes = 1, .wanted = base}, &path);
}

/* Rust's Vec keeps a pointer to bytes. NULL if the path does not lead through one. */
static struct hotline_type *element_of_vec(const struct hotline_member_path *path)
{
    for (size_t i = path->count; i-- && path->steps[i].member;) {
        struct hotline_type *container = path->steps[i].container;
        if (container->name && g_str_has_prefix(container->name, "alloc::raw_vec::RawVec<"))
            return hotline_type_first_argument(container);
    }
    return NULL;
}

struct hotline_type *hotline_member_path_target(const struct hotline_member_path *path)
{
    struct hotline_type *element = element_of_vec(path);
    if (element)
        return element;
    struct hotline_type *declared = hotline_type_target(path->leaf);
    if (!declared->name || !g_str_has_prefix(declared->name, "std::") ||
        !strstr(declared->name, "_node_base"))
        return declared;
    for (size_t i = 0; i < path->count; i++) {
        const struct hotline_member_step *step = &path->steps[i];
        if (!step->member)
            continue;
        struct hotline_type *node = node_of_container(step->container);
        if (starts_with(node, declared))
            return node;
        if (step->member->is_base &&
            g_str_has_prefix(hotline_type_name(step->container), "std::") &&
            strstr(hotline_type_name(step->container), "_node<") &&
            starts_with(step->container, declared))
            return step->container;
    }
    return declared;
}
