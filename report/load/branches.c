#include "load/branches.h"

#define LEAST_BATCH 4096

static int branch_order(const void *left, const void *right)
{
    const struct hotline_branch *a = left, *b = right;
    const uint64_t keys[][2] = {
        {a->first, b->first},
        {a->last, b->last},
        {a->target_module ? a->target_module->index + 1 : 0,
         b->target_module ? b->target_module->index + 1 : 0},
        {a->target, b->target},
        {a->tracer, b->tracer},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

void hotline_branches_compact(GArray *branches)
{
    g_array_sort(branches, branch_order);
    struct hotline_branch *items = (struct hotline_branch *)branches->data;
    guint kept = 0;
    for (guint i = 0; i < branches->len; i++) {
        if (kept && branch_order(&items[kept - 1], &items[i]) == 0) {
            hotline_tally_add(&items[kept - 1].tally, items[i].tally);
            items[kept - 1].first_half_value += items[i].first_half_value;
        } else {
            items[kept++] = items[i];
        }
    }
    g_array_set_size(branches, kept);
}

void hotline_branches_add(struct hotline_profile_module *module,
                          const struct hotline_branch *branch)
{
    g_array_append_vals(module->branches, branch, 1);
    if (module->branches->len >= 2 * module->compact_branches + LEAST_BATCH) {
        hotline_branches_compact(module->branches);
        module->compact_branches = module->branches->len;
    }
}
