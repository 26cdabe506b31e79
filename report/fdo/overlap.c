#include "fdo/counts.h"

/* From each instruction's address to its block. */
static GHashTable *index_blocks(const struct hotline_counts *counts)
{
    GHashTable *blocks = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < counts->functions->len; i++) {
        const struct hotline_counted_function *function = counts->functions->pdata[i];
        for (guint j = 0; j < function->blocks->len; j++) {
            struct hotline_counted_block *block =
                &g_array_index(function->blocks, struct hotline_counted_block, j);
            for (size_t k = 0; k < block->instruction_count; k++)
                g_hash_table_insert(blocks, (void *)&block->instructions[k], block);
        }
    }
    return blocks;
}

/* Where the estimate is cut more finely, a block takes the largest count, as in a compiler. */
static double count_for(GHashTable *blocks, const struct hotline_counted_block *block)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < block->instruction_count; i++) {
        const struct hotline_counted_block *found =
            g_hash_table_lookup(blocks, &block->instructions[i]);
        largest = found ? MAX(largest, found->count) : largest;
    }
    return (double)largest;
}

struct pair {
    double estimate;
    double exact;
};

static struct pair add_up(const GArray *pairs, guint first)
{
    struct pair sum = {0, 0};
    for (guint i = first; i < pairs->len; i++) {
        sum.estimate += g_array_index(pairs, struct pair, i).estimate;
        sum.exact += g_array_index(pairs, struct pair, i).exact;
    }
    return sum;
}

/* Of the pairs from `first` on, in exact counts. */
static double shared(const GArray *pairs, guint first, struct pair total)
{
    double sum = 0;
    for (guint i = first; total.estimate > 0 && i < pairs->len; i++) {
        const struct pair pair = g_array_index(pairs, struct pair, i);
        sum += MIN(pair.estimate / total.estimate * total.exact, pair.exact);
    }
    return sum;
}

/* What the estimate gives to functions that never ran. */
static double misplaced(const struct hotline_counts *estimate, const struct hotline_counts *exact)
{
    g_autoptr(GHashTable) exact_blocks = index_blocks(exact);
    double sum = 0;
    for (guint i = 0; i < estimate->functions->len; i++) {
        const GArray *blocks =
            ((const struct hotline_counted_function *)estimate->functions->pdata[i])->blocks;
        for (guint j = 0; j < blocks->len; j++) {
            const struct hotline_counted_block *block =
                &g_array_index(blocks, struct hotline_counted_block, j);
            if (!g_hash_table_contains(exact_blocks, block->instructions))
                sum += (double)block->count;
        }
    }
    return sum;
}

struct hotline_overlap hotline_counts_overlap(const struct hotline_counts *estimate,
                                              const struct hotline_counts *exact)
{
    g_autoptr(GHashTable) blocks = index_blocks(estimate);
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(struct pair));
    double within_functions = 0;
    for (guint i = 0; i < exact->functions->len; i++) {
        const struct hotline_counted_function *function = exact->functions->pdata[i];
        const guint first = pairs->len;
        for (guint j = 0; j < function->blocks->len; j++) {
            const struct hotline_counted_block *block =
                &g_array_index(function->blocks, struct hotline_counted_block, j);
            const struct pair pair = {count_for(blocks, block), (double)block->count};
            g_array_append_val(pairs, pair);
        }
        within_functions += shared(pairs, first, add_up(pairs, first));
    }
    struct pair total = add_up(pairs, 0);
    if (total.exact == 0)
        return (struct hotline_overlap){0, 0};
    total.estimate += misplaced(estimate, exact);
    return (struct hotline_overlap){within_functions / total.exact,
                                    shared(pairs, 0, total) / total.exact};
}
