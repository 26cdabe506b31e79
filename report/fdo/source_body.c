#include "fdo/source_body.h"

#include "base/array.h"

#include <math.h>
#include <string.h>

static int compare_targets(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct hotline_call_target *a = left, *b = right;
    return strcmp(a->name, b->name);
}

static int compare_lines(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct hotline_counted_line *a = left, *b = right;
    return HOTLINE_COMPARE(a->location, b->location);
}

static int compare_bodies(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct hotline_source_body *a = left, *b = right;
    if (a->location != b->location)
        return HOTLINE_COMPARE(a->location, b->location);
    return a->name == b->name ? 0 : strcmp(a->name, b->name);
}

void hotline_counted_line_destroy(struct hotline_counted_line *line)
{
    g_clear_pointer(&line->targets, g_tree_destroy);
    g_free(line);
}

static void destroy_body(void *body)
{
    hotline_source_body_destroy(body);
}

struct hotline_source_body *hotline_source_body_create(const char *name, uint32_t location)
{
    struct hotline_source_body *body = g_new0(struct hotline_source_body, 1);
    body->name = name;
    body->location = location;
    body->lines =
        g_tree_new_full(compare_lines, NULL, (GDestroyNotify)hotline_counted_line_destroy, NULL);
    body->inlined = g_tree_new_full(compare_bodies, NULL, destroy_body, NULL);
    return body;
}

void hotline_source_body_destroy(struct hotline_source_body *body)
{
    if (!body)
        return;
    g_tree_destroy(body->lines);
    g_tree_destroy(body->inlined);
    g_free(body);
}

struct hotline_source_body *hotline_source_body_inlined(struct hotline_source_body *body,
                                                        uint32_t location, const char *name)
{
    const struct hotline_source_body key = {.name = name, .location = location};
    struct hotline_source_body *inlined = g_tree_lookup(body->inlined, &key);
    if (!inlined) {
        inlined = hotline_source_body_create(name, location);
        g_tree_insert(body->inlined, inlined, inlined);
    }
    return inlined;
}

static void *find_or_copy(GTree *tree, const void *key, size_t size_bytes)
{
    void *element = g_tree_lookup(tree, key);
    if (!element) {
        element = g_memdup2(key, size_bytes);
        g_tree_insert(tree, element, element);
    }
    return element;
}

struct hotline_counted_line *hotline_source_body_line(struct hotline_source_body *body,
                                                      uint32_t location)
{
    const struct hotline_counted_line key = {.location = location};
    return find_or_copy(body->lines, &key, sizeof key);
}

void hotline_counted_line_add_target(struct hotline_counted_line *line, const char *name,
                                     double count)
{
    if (!line->targets)
        line->targets = g_tree_new_full(compare_targets, NULL, g_free, NULL);
    const struct hotline_call_target key = {.name = name};
    struct hotline_call_target *target = find_or_copy(line->targets, &key, sizeof key);
    target->count += count;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
void hotline_source_body_add(struct hotline_source_body *sum,
                             const struct hotline_source_body *addend, double share)
{
    sum->bytes_run += share * addend->bytes_run;
    sum->checksum = sum->checksum ? sum->checksum : addend->checksum;
    HOTLINE_TREE_EACH (node, addend->lines) {
        const struct hotline_counted_line *from = g_tree_node_value(node);
        struct hotline_counted_line *to = hotline_source_body_line(sum, from->location);
        to->count += share * from->count;
        to->misleads |= from->misleads;
        to->calls_indirectly |= from->calls_indirectly;
        HOTLINE_TREE_EACH (call, from->targets) {
            const struct hotline_call_target *target = g_tree_node_value(call);
            hotline_counted_line_add_target(to, target->name, share * target->count);
        }
    }
    HOTLINE_TREE_EACH (node, addend->inlined) {
        const struct hotline_source_body *from = g_tree_node_value(node);
        hotline_source_body_add(hotline_source_body_inlined(sum, from->location, from->name), from,
                                share);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
double hotline_source_body_largest_count(const struct hotline_source_body *body)
{
    double largest = body->entry_count;
    HOTLINE_TREE_EACH (node, body->lines)
        largest =
            fmax(largest, ((const struct hotline_counted_line *)g_tree_node_value(node))->count);
    HOTLINE_TREE_EACH (node, body->inlined)
        largest = fmax(largest, hotline_source_body_largest_count(g_tree_node_value(node)));
    return largest;
}
