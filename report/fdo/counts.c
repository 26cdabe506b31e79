/* Turns flows into whole numbers at addresses. */
#include "fdo/counts.h"

#include "base/array.h"
#include "base/features.h"
#include "symbol/elf_file.h"

#include <math.h>

/* Sums of counts must not overflow. */
#define MOST_COUNT 0x1p56

static uint64_t whole(double count)
{
    return count >= 0.5 ? (uint64_t)llround(MIN(count, MOST_COUNT)) : 0;
}

static void clear_block(void *block)
{
    g_free((void *)((struct hotline_counted_block *)block)->instructions);
}

static struct hotline_counted_function *add_function(struct hotline_counts *counts, uint64_t entry)
{
    struct hotline_counted_function *function = g_new(struct hotline_counted_function, 1);
    *function = (struct hotline_counted_function){
        .entry = entry,
        .blocks = g_array_new(false, false, sizeof(struct hotline_counted_block)),
        .edges = g_array_new(false, false, sizeof(struct hotline_counted_edge)),
    };
    g_array_set_clear_func(function->blocks, clear_block);
    g_ptr_array_add(counts->functions, function);
    return function;
}

static void free_function(void *item)
{
    struct hotline_counted_function *function = item;
    g_array_unref(function->blocks);
    g_array_unref(function->edges);
    g_free(function);
}

static int range_order(const void *left, const void *right)
{
    const struct hotline_observed_range *a = left, *b = right;
    return HOTLINE_COMPARE(a->first, b->first);
}

static void add_raw(struct hotline_counts *counts, struct hotline_symbolizer *symbolizer,
                    const struct hotline_observed_ranges *ranges)
{
    g_array_sort(ranges->all, range_order);
    const struct hotline_observed_range *all = (const void *)ranges->all->data;
    struct hotline_counted_function *function = NULL;
    for (guint i = 0; i < ranges->all->len;) {
        const uint64_t address = all[i].first;
        double amount = 0;
        uint64_t observations = 0;
        for (; i < ranges->all->len && all[i].first == address; i++) {
            amount += all[i].amount;
            observations += all[i].observations;
        }
        const uint64_t count = whole(amount * ranges->unit);
        struct hotline_function machine;
        if (!hotline_symbolizer_function(symbolizer, address, &machine))
            continue;
        if (!function || function->entry != machine.elf_vaddr) {
            function = add_function(counts, machine.elf_vaddr);
            function->entry_count = count;
        }
        function->observations += observations;
        const struct hotline_counted_block block = {.instructions =
                                                        g_memdup2(&address, sizeof address),
                                                    .instruction_count = 1,
                                                    .end = address + 1,
                                                    .count = count};
        g_array_append_val(function->blocks, block);
    }
}

static void add_edge(struct hotline_counted_function *function, struct hotline_counted_edge edge)
{
    if (edge.count)
        g_array_append_val(function->edges, edge);
}

/* Jumps that share a junction are taken to have the same mix of targets. */
static void add_jumps(struct hotline_counted_function *function,
                      const struct hotline_estimate *estimate, double unit)
{
    const struct hotline_graph *graph = estimate->graph;
    const double *flows = estimate->flows + graph->block_count;
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        const struct hotline_edge *edge = &graph->edges[i];
        const struct hotline_instruction *last = hotline_block_last(&graph->blocks[edge->from]);
        const struct hotline_block *to = &graph->blocks[edge->to];
        if (!last || !whole(flows[i] * unit))
            continue;
        struct hotline_counted_edge counted = {
            .from = last->elf_vaddr,
            .transfer =
                edge->kind == HOTLINE_EDGE_FALL ? HOTLINE_TRANSFER_FALL : HOTLINE_TRANSFER_JUMP,
        };
        if (to->instruction_count) {
            counted.to = to->instructions->elf_vaddr;
            counted.count = whole(flows[i] * unit);
            add_edge(function, counted);
            continue;
        }
        for (uint32_t j = to->first_edge; j < to->first_edge + to->edge_count; j++) {
            counted.to = graph->blocks[graph->edges[j].to].instructions->elf_vaddr;
            counted.count = whole(flows[i] * flows[j] / estimate->flows[edge->to] * unit);
            add_edge(function, counted);
        }
    }
}

static void add_calls(struct hotline_counted_function *function,
                      const struct hotline_estimate *estimate, double unit)
{
    g_autoptr(GArray) calls = hotline_estimate_calls(estimate);
    for (guint i = 0; i < calls->len; i++) {
        const struct hotline_inferred_call *call =
            &g_array_index(calls, struct hotline_inferred_call, i);
        const struct hotline_instruction *at = call->instruction;
        double flow = estimate->flows[call->arc];
        if (estimate->evidence == HOTLINE_EVIDENCE_SIMULATION &&
            at->flow != HOTLINE_FLOW_CONDITIONAL)
            flow = estimate->seen[at - estimate->graph->body->instructions];
        add_edge(function,
                 (struct hotline_counted_edge){at->elf_vaddr, at->target, HOTLINE_TRANSFER_CALL,
                                               whole(flow * unit), false});
    }
    for (guint i = 0; i < estimate->calls_seen->len; i++) {
        const struct hotline_observed_range *call =
            &g_array_index(estimate->calls_seen, struct hotline_observed_range, i);
        add_edge(function,
                 (struct hotline_counted_edge){call->last, call->target, HOTLINE_TRANSFER_CALL,
                                               whole(call->amount * unit), true});
    }
}

static int edge_order(const void *left, const void *right)
{
    const struct hotline_counted_edge *a = left, *b = right;
    if (a->from != b->from)
        return HOTLINE_COMPARE(a->from, b->from);
    return a->to != b->to ? HOTLINE_COMPARE(a->to, b->to)
                          : HOTLINE_COMPARE(a->transfer, b->transfer);
}

static void merge_edges(GArray *edges)
{
    g_array_sort(edges, edge_order);
    struct hotline_counted_edge *all = (void *)edges->data;
    guint kept = 0;
    for (guint i = 0; i < edges->len; i++) {
        if (kept && edge_order(&all[kept - 1], &all[i]) == 0)
            all[kept - 1].count += all[i].count;
        else
            all[kept++] = all[i];
    }
    g_array_set_size(edges, kept);
}

static void add_blocks(struct hotline_counted_function *function,
                       const struct hotline_estimate *estimate, double unit)
{
    const struct hotline_graph *graph = estimate->graph;
    const double negligible_flow = hotline_estimate_negligible_flow(estimate);
    for (uint32_t i = 0; i < graph->block_count && graph->blocks[i].instruction_count; i++) {
        const struct hotline_block *block = &graph->blocks[i];
        const struct hotline_instruction *last = hotline_block_last(block);
        uint64_t *addresses = g_new(uint64_t, block->instruction_count);
        bool calls = false;
        for (uint32_t j = 0; j < block->instruction_count; j++) {
            addresses[j] = block->instructions[j].elf_vaddr;
            calls |= block->instructions[j].flow == HOTLINE_FLOW_CALL;
        }
        const struct hotline_counted_block counted = {
            .instructions = addresses,
            .instruction_count = block->instruction_count,
            .end = last->elf_vaddr + last->bytes.size,
            .count = whole(estimate->flows[i] * unit),
            .branch_target = last->flow == HOTLINE_FLOW_CONDITIONAL ? last->target : 0,
            .calls = calls,
            .is_guess =
                estimate->flows[i] < negligible_flow && !hotline_estimate_was_seen(estimate, block),
        };
        g_array_append_val(function->blocks, counted);
    }
}

static void add_estimate(struct hotline_counts *counts, struct hotline_estimate *estimate,
                         double unit)
{
    const struct hotline_function *machine = &estimate->graph->body->function;
    hotline_estimate_settle(estimate);
    const uint64_t entries = whole(estimate->flows[hotline_estimate_entry_arc(estimate)] * unit);
    if (!entries && !estimate->observations)
        return;
    struct hotline_counted_function *function = add_function(counts, machine->elf_vaddr);
    function->entry_count = MAX(entries, 1);
    function->observations = estimate->observations;
    add_blocks(function, estimate, unit);
    add_jumps(function, estimate, unit);
    add_calls(function, estimate, unit);
    merge_edges(function->edges);
    if (estimate->is_rough)
        g_ptr_array_add(counts->notes, g_strdup_printf("the counts of %s are only roughly balanced",
                                                       machine->name));
    if (estimate->is_too_complex)
        g_ptr_array_add(counts->notes,
                        g_strdup_printf("the control flow of %s is too complex to balance, so each "
                                        "of its blocks is estimated on its own",
                                        machine->name));
}

static int function_order(const void *left, const void *right)
{
    const struct hotline_counted_function *const *a = left, *const *b = right;
    return HOTLINE_COMPARE((*a)->entry, (*b)->entry);
}

static void add_inferred(struct hotline_counts *counts, struct hotline_symbolizer *symbolizer,
                         const struct hotline_observed_ranges *ranges)
{
    struct hotline_inference *inference = hotline_inference_create(symbolizer, ranges);
    hotline_inference_run(inference, counts->step);
    for (guint i = 0; i < inference->estimates->len; i++)
        add_estimate(counts, inference->estimates->pdata[i], ranges->unit);
    g_ptr_array_sort(counts->functions, function_order);
    hotline_inference_destroy(inference);
}

struct hotline_counts *hotline_counts_infer(struct hotline_symbolizer *symbolizer,
                                            const struct hotline_fdo_input *inputs,
                                            size_t input_count, enum hotline_inference_step step,
                                            struct hotline_error *error)
{
    struct hotline_observed_ranges ranges;
    if (!hotline_observed_ranges_init(&ranges, symbolizer, inputs, input_count, error))
        return NULL;
    struct hotline_counts *counts = g_new(struct hotline_counts, 1);
    *counts = (struct hotline_counts){ranges.evidence,
                                      step,
                                      0,
                                      ranges.bursts,
                                      g_ptr_array_new_with_free_func(free_function),
                                      g_ptr_array_new_with_free_func(g_free)};
    if (step != HOTLINE_STEP_RAW && !hotline_code_isa(symbolizer)) {
        counts->step = HOTLINE_STEP_RAW;
        g_ptr_array_add(counts->notes,
                        g_strdup_printf("%s, so lines get their counts as they were sampled",
                                        HOTLINE_LACKS_ZYDIS
                                            ? "this Hotline was built without Zydis 4"
                                            : "there is no decoder for this binary's processor"));
    }
    (counts->step == HOTLINE_STEP_RAW ? add_raw : add_inferred)(counts, symbolizer, &ranges);
    for (guint i = 0; i < counts->functions->len; i++)
        counts->observations +=
            ((const struct hotline_counted_function *)counts->functions->pdata[i])->observations;
    if (!counts->observations) {
        hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                     "nothing that was recorded fits a function of %s; record it unstripped",
                     hotline_symbolizer_binary(symbolizer)->path);
        g_clear_pointer(&counts, hotline_counts_destroy);
    }
    hotline_observed_ranges_fini(&ranges);
    return counts;
}

void hotline_counts_destroy(struct hotline_counts *counts)
{
    if (!counts)
        return;
    g_ptr_array_unref(counts->functions);
    g_ptr_array_unref(counts->notes);
    g_free(counts);
}

guint hotline_counted_block_at(const GArray *blocks, uint64_t elf_vaddr)
{
    guint low = 0;
    for (guint high = blocks->len; high - low > 1;) {
        const guint middle = low + (high - low) / 2;
        if (g_array_index(blocks, struct hotline_counted_block, middle).instructions[0] <=
            elf_vaddr)
            low = middle;
        else
            high = middle;
    }
    return low;
}

double hotline_instructions_run(const struct hotline_counted_function *function)
{
    double sum = 0;
    for (guint i = 0; i < function->blocks->len; i++) {
        const struct hotline_counted_block *block =
            &g_array_index(function->blocks, struct hotline_counted_block, i);
        sum += (double)block->count * (double)block->instruction_count;
    }
    return sum;
}
