#include "load/jit_symbols.h"

#include "base/array.h"

#include <glib.h>

struct range {
    uint64_t first;
    uint64_t last;
    struct hotline_jit_symbol symbol; /* all zero where symbols disagree */
};

struct hotline_jit_symbols {
    GTree *ranges; /* disjoint, ordered by their last address */
};

static int by_last(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct range *a = left, *b = right;
    return HOTLINE_COMPARE(a->last, b->last);
}

struct hotline_jit_symbols *hotline_jit_symbols_create(void)
{
    struct hotline_jit_symbols *symbols = g_new(struct hotline_jit_symbols, 1);
    symbols->ranges = g_tree_new_full(by_last, NULL, g_free, NULL);
    return symbols;
}

void hotline_jit_symbols_destroy(struct hotline_jit_symbols *symbols)
{
    if (symbols)
        g_tree_unref(symbols->ranges);
    g_free(symbols);
}

static const struct range *first_overlap(const struct hotline_jit_symbols *symbols, uint64_t first,
                                         uint64_t last)
{
    GTreeNode *node = g_tree_lower_bound(symbols->ranges, &(struct range){.last = first});
    const struct range *range = node ? g_tree_node_key(node) : NULL;
    return range && range->first <= last ? range : NULL;
}

static void insert(struct hotline_jit_symbols *symbols, struct range range)
{
    g_tree_insert(symbols->ranges, g_memdup2(&range, sizeof range), NULL);
}

static bool are_same(const struct hotline_frame *a, const struct hotline_frame *b)
{
    return !g_strcmp0(a->function, b->function) && !g_strcmp0(a->file, b->file) &&
           a->line == b->line;
}

void hotline_jit_symbols_add(struct hotline_jit_symbols *symbols,
                             const struct hotline_symbol_record *record)
{
    if (!record->size_bytes)
        return;
    const uint64_t start = record->start;
    const uint64_t last = start + MIN(record->size_bytes - 1, UINT64_MAX - start);
    const bool has_line = record->line && record->file && *record->file;
    const struct hotline_jit_symbol symbol = {{*record->name ? record->name : NULL,
                                               has_line ? record->file : NULL,
                                               has_line ? record->line : 0, 0, 0},
                                              record->file_changed_unix_ns};
    struct range disputed = {UINT64_MAX, 0, {{0}, 0}};
    for (const struct range *overlap; (overlap = first_overlap(symbols, start, last));) {
        const struct range old = *overlap;
        g_tree_remove(symbols->ranges, &old);
        if (old.first < start)
            insert(symbols, (struct range){old.first, start - 1, old.symbol});
        if (old.last > last)
            insert(symbols, (struct range){last + 1, old.last, old.symbol});
        /* One range for all that is disputed, so that no file can make this quadratic. */
        if (!record->replaces && !are_same(&old.symbol.frame, &symbol.frame)) {
            disputed.first = MIN(disputed.first, MAX(old.first, start));
            disputed.last = MIN(old.last, last);
        }
    }
    if (disputed.first > disputed.last) {
        insert(symbols, (struct range){start, last, symbol});
        return;
    }
    if (start < disputed.first)
        insert(symbols, (struct range){start, disputed.first - 1, symbol});
    insert(symbols, disputed);
    if (disputed.last < last)
        insert(symbols, (struct range){disputed.last + 1, last, symbol});
}

const struct hotline_jit_symbol *hotline_jit_symbols_find(const struct hotline_jit_symbols *symbols,
                                                          uint64_t ip)
{
    const struct range *range = first_overlap(symbols, ip, ip);
    return range && range->symbol.frame.function ? &range->symbol : NULL;
}

void hotline_jit_symbols_visit_names(const struct hotline_jit_symbols *symbols,
                                     void (*visit)(const char *name, void *context), void *context)
{
    for (GTreeNode *node = g_tree_node_first(symbols->ranges); node;
         node = g_tree_node_next(node)) {
        const struct range *range = g_tree_node_key(node);
        if (range->symbol.frame.function)
            visit(range->symbol.frame.function, context);
    }
}
