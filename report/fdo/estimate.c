/* Samples do not count executions. Slow instructions get more than their share, and most blocks get
 * none, so the mean of a block's samples is biased and calls much of what ran cold. Here each block
 * is an arc of a flow network, whose cost is how unlikely its samples are at a given flow.
 * Conservation then lets the blocks correct each other, and a weak prior on each branch keeps the
 * unsampled paths above zero. The weights depend on the flows, so the two are found in alternate
 * rounds. Flows stay positive from round to round, as the weights divide by them. */
#include "fdo/estimate.h"

#include <float.h>
#include <math.h>

/* What the guess at a branch's odds is worth, in samples. It keeps unsampled paths alive. */
#define PRIOR_SAMPLES 0.1
/* The same for exact counts and branch records, which need it only to settle ties. */
#define PRIOR_OBSERVATIONS 1e-3
/* The share of that worth with which any other arc holds on to its flow of the round before. */
#define INERTIA 0.01
/* The odds of a way into a cold part or to certain failure. */
#define COLD_ODDS 1e-3
/* What a way in that the graph does not show costs, relative to the prior. */
#define HIDDEN_ENTRY_EXPOSURE 100
/* How much an excess of samples lowers their weight: a cache miss can explain any number. */
#define OUTLIER_DISCOUNT 0.15
/* For samples that no model was trained on. */
#define UNTRAINED_SHAPE 2
/* A flow is negligible below this many samples for an instruction, and this share of the busiest.
 */
#define NEGLIGIBLE_SAMPLES 0.3
#define NEGLIGIBLE_SHARE 0.02
#define SAMPLED_TOLERANCE 0.02
#define EXACT_TOLERANCE 1e-3

enum {
    OUTSIDE
};

static uint32_t top_of(uint32_t block)
{
    return 2 * block + 1;
}

static uint32_t bottom_of(uint32_t block)
{
    return 2 * block + 2;
}

static struct hotline_link arc_at(const struct hotline_estimate *estimate, uint32_t index)
{
    return g_array_index(estimate->arcs, struct hotline_link, index);
}

/* HOTLINE_NO_BLOCK unless the arc is one of the ways out of a block. */
static uint32_t source_of(const struct hotline_estimate *estimate, uint32_t arc)
{
    const uint32_t node = arc_at(estimate, arc).from;
    return node != OUTSIDE && node % 2 == 0 ? node / 2 - 1 : HOTLINE_NO_BLOCK;
}

static void add_arc(struct hotline_estimate *estimate, uint32_t from, uint32_t to)
{
    g_array_append_vals(estimate->arcs, &(struct hotline_link){from, to}, 1);
}

static void add_arcs(struct hotline_estimate *estimate)
{
    const struct hotline_graph *graph = estimate->graph;
    bool *ends = g_new(bool, graph->block_count);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        add_arc(estimate, top_of(i), bottom_of(i));
        ends[i] = graph->blocks[i].leaves || !graph->blocks[i].edge_count;
    }
    for (uint32_t i = 0; i < graph->edge_count; i++)
        add_arc(estimate, bottom_of(graph->edges[i].from), top_of(graph->edges[i].to));
    add_arc(estimate, OUTSIDE, top_of(graph->entry));
    hotline_graph_spread(graph, true, ends);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const struct hotline_block *block = &graph->blocks[i];
        if (block->has_hidden_entry)
            add_arc(estimate, OUTSIDE, top_of(i));
        /* An endless loop is left through some call in it. */
        if (block->leaves || !block->edge_count || !ends[i]) {
            estimate->exit_arcs[i] = estimate->arcs->len;
            add_arc(estimate, bottom_of(i), OUTSIDE);
        }
    }
    g_free(ends);
}

static bool is_unlikely(const struct hotline_block *from, const struct hotline_block *to)
{
    return (to->is_cold && !from->is_cold) || (to->never_returns && !from->never_returns);
}

static double guess_odds(const struct hotline_estimate *estimate, uint32_t arc)
{
    const struct hotline_graph *graph = estimate->graph;
    const struct hotline_block *from = &graph->blocks[source_of(estimate, arc)];
    if (arc_at(estimate, arc).to == OUTSIDE)
        return from->leaves ? 1 : COLD_ODDS;
    const struct hotline_edge *edge = &graph->edges[arc - graph->block_count];
    const struct hotline_features features = hotline_bias_describe_edge(graph, edge);
    return hotline_bias_predict(hotline_bias_coefficients, &features).rate *
           (is_unlikely(from, &graph->blocks[edge->to]) ? COLD_ODDS : 1);
}

static void guess_all_odds(struct hotline_estimate *estimate)
{
    double *sums = g_new0(double, estimate->graph->block_count);
    for (uint32_t i = 0; i < estimate->arcs->len; i++) {
        if (source_of(estimate, i) != HOTLINE_NO_BLOCK) {
            estimate->odds[i] = guess_odds(estimate, i);
            sums[source_of(estimate, i)] += estimate->odds[i];
        }
    }
    for (uint32_t i = 0; i < estimate->arcs->len; i++)
        if (source_of(estimate, i) != HOTLINE_NO_BLOCK)
            estimate->odds[i] /= sums[source_of(estimate, i)];
    g_free(sums);
}

/* Whether the stretch can have run straight through. A gap in a trace makes up some that cannot. */
static bool is_straight(const struct hotline_graph *graph,
                        const struct hotline_observed_range *stretch)
{
    const uint32_t last = hotline_graph_block_at(graph, stretch->last);
    uint32_t block = hotline_graph_block_at(graph, stretch->first);
    if (last == HOTLINE_NO_BLOCK || block == HOTLINE_NO_BLOCK || stretch->first > stretch->last)
        return false;
    while (block < last && hotline_graph_find_edge(
                               graph, (struct hotline_edge){block, block + 1, HOTLINE_EDGE_FALL}))
        block++;
    return block == last;
}

static bool see_edge(struct hotline_estimate *estimate, struct hotline_edge wanted, double amount)
{
    const struct hotline_edge *edge = hotline_graph_find_edge(estimate->graph, wanted);
    if (edge)
        estimate->edge_seen[edge - estimate->graph->edges] += amount;
    return edge != NULL;
}

static void add_range(struct hotline_estimate *estimate, const struct hotline_observed_range *range)
{
    const struct hotline_graph *graph = estimate->graph;
    if (!is_straight(graph, range))
        return;
    const struct hotline_instruction *all = graph->body->instructions;
    const struct hotline_instruction *first = hotline_body_find(graph->body, range->first);
    const struct hotline_instruction *last = hotline_body_find(graph->body, range->last);
    const uint32_t end = graph->block_of[last - all];
    estimate->observations += range->observations;
    for (const struct hotline_instruction *at = first; at <= last; at++) {
        estimate->seen[at - all] += range->amount;
        estimate->total += range->amount;
    }
    /* No stretch crosses from a call to the next instruction, so the call stands for its return. */
    const bool returns_to_next =
        last->flow == HOTLINE_FLOW_CALL && last == hotline_block_last(&graph->blocks[end]);
    for (uint32_t i = graph->block_of[first - all]; i < end + returns_to_next; i++)
        see_edge(estimate, (struct hotline_edge){i, i + 1, HOTLINE_EDGE_FALL}, range->amount);
    if (!range->target || last->flow == HOTLINE_FLOW_RETURN || last->flow == HOTLINE_FLOW_NEXT)
        return;
    const struct hotline_edge jump = {end, hotline_graph_block_at(graph, range->target),
                                      HOTLINE_EDGE_JUMP};
    if (last->has_target && last->target != range->target)
        return;
    if ((last->flow == HOTLINE_FLOW_CALL || !see_edge(estimate, jump, range->amount)) &&
        !last->has_target)
        g_array_append_vals(estimate->calls_seen, range, 1);
}

static struct hotline_graph *create_graph(struct hotline_code_reader *reader,
                                          struct hotline_body *body, const GArray *ranges)
{
    g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(struct hotline_jump));
    for (guint i = 0; i < ranges->len; i++) {
        const struct hotline_observed_range *at =
            &g_array_index(ranges, struct hotline_observed_range, i);
        if (at->target && at->target != body->function.elf_vaddr)
            g_array_append_vals(jumps, &(struct hotline_jump){at->last, at->target}, 1);
    }
    return hotline_graph_create(reader, body, jumps);
}

struct hotline_estimate *hotline_estimate_create(struct hotline_code_reader *reader,
                                                 struct hotline_body *body,
                                                 enum hotline_evidence evidence,
                                                 const GArray *ranges, const GArray *mispredictions)
{
    struct hotline_estimate *estimate = g_new0(struct hotline_estimate, 1);
    estimate->graph = create_graph(reader, body, ranges);
    estimate->evidence = evidence;
    estimate->seen = g_new0(double, body->count);
    estimate->mispredicted = g_new0(double, body->count);
    estimate->edge_seen = g_new0(double, estimate->graph->edge_count);
    estimate->calls_seen = g_array_new(false, false, sizeof(struct hotline_observed_range));
    for (guint i = 0; i < ranges->len; i++)
        add_range(estimate, &g_array_index(ranges, struct hotline_observed_range, i));
    for (guint i = 0; i < mispredictions->len; i++) {
        const struct hotline_observed_range *miss =
            &g_array_index(mispredictions, struct hotline_observed_range, i);
        const struct hotline_instruction *at = hotline_body_find(body, miss->first);
        if (at)
            estimate->mispredicted[at - body->instructions] += miss->amount;
    }
    estimate->arcs = g_array_new(false, false, sizeof(struct hotline_link));
    estimate->exit_arcs = g_new0(uint32_t, estimate->graph->block_count);
    add_arcs(estimate);
    const guint count = estimate->arcs->len;
    estimate->flows = g_new(double, count);
    estimate->odds = g_new0(double, count);
    estimate->costs = g_new0(struct hotline_arc_cost, count);
    estimate->call_costs = g_new0(struct hotline_arc_cost, count);
    guess_all_odds(estimate);
    const double mean = (estimate->total + 1) / (double)body->count;
    for (guint i = 0; i < count; i++)
        estimate->flows[i] = estimate->odds[i] > 0 ? mean * estimate->odds[i] : mean;
    return estimate;
}

void hotline_estimate_destroy(struct hotline_estimate *estimate)
{
    if (!estimate)
        return;
    hotline_graph_destroy(estimate->graph);
    hotline_network_destroy(estimate->network);
    g_array_unref(estimate->calls_seen);
    g_array_unref(estimate->arcs);
    g_free(estimate->exit_arcs);
    g_free(estimate->seen);
    g_free(estimate->mispredicted);
    g_free(estimate->edge_seen);
    g_free(estimate->flows);
    g_free(estimate->odds);
    g_free(estimate->costs);
    g_free(estimate->call_costs);
    g_free(estimate);
}

static double mean_seen(const struct hotline_estimate *estimate, const struct hotline_block *block)
{
    double sum = 0, count = 0;
    for (uint32_t i = 0; i < block->instruction_count; i++) {
        /* The simulator counts each turn of a repeated instruction. */
        if (estimate->evidence == HOTLINE_EVIDENCE_SIMULATION && block->instructions[i].repeats &&
            block->instruction_count > 1)
            continue;
        sum += hotline_estimate_seen_in(estimate, block)[i];
        count++;
    }
    return count > 0 ? sum / count : 0;
}

/* Without conservation, a block's count is shared out as its successors' counts suggest. */
static void share_out(struct hotline_estimate *estimate)
{
    const struct hotline_graph *graph = estimate->graph;
    double *flows = estimate->flows, *edge_flows = flows + graph->block_count;
    for (uint32_t i = 0; i < graph->block_count; i++)
        flows[i] = graph->blocks[i].instruction_count ? flows[i] : 0;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const struct hotline_block *block = &graph->blocks[i];
        const uint32_t end = block->first_edge + block->edge_count;
        double sum = 0;
        for (uint32_t j = block->first_edge; j < end; j++) {
            const uint32_t to = graph->edges[j].to;
            sum += edge_flows[j] = graph->blocks[to].instruction_count ? flows[to] : 1;
        }
        for (uint32_t j = block->first_edge; sum > 0 && j < end; j++) {
            edge_flows[j] *= flows[i] / sum;
            if (!graph->blocks[graph->edges[j].to].instruction_count)
                flows[graph->edges[j].to] += edge_flows[j];
        }
    }
    for (uint32_t i = 0; i < graph->block_count; i++)
        if (estimate->exit_arcs[i])
            flows[estimate->exit_arcs[i]] = flows[i] * estimate->odds[estimate->exit_arcs[i]];
    flows[hotline_estimate_entry_arc(estimate)] = flows[graph->entry];
}

void hotline_estimate_average(struct hotline_estimate *estimate)
{
    for (uint32_t i = 0; i < estimate->graph->block_count; i++)
        estimate->flows[i] = mean_seen(estimate, &estimate->graph->blocks[i]);
}

struct hotline_arc_cost hotline_weigh_samples(double seen, double flow,
                                              struct hotline_sample_rate model)
{
    const double expected = flow * model.rate;
    const double weight =
        model.shape / (model.shape + expected + OUTLIER_DISCOUNT * (seen - expected));
    return (struct hotline_arc_cost){weight * seen, weight * model.rate};
}

static void weigh_samples(struct hotline_estimate *estimate)
{
    const struct hotline_graph *graph = estimate->graph;
    const bool is_trained =
        estimate->evidence == HOTLINE_EVIDENCE_CLOCK && graph->body->isa == &hotline_isa_x86_64;
    struct hotline_arrival *arrivals = g_new(struct hotline_arrival, graph->block_count);
    g_autoptr(GArray) features = g_array_new(false, false, sizeof(struct hotline_features));
    hotline_bias_find_arrivals(graph, estimate->flows, estimate->flows + graph->block_count,
                               arrivals);
    for (uint32_t i = 0; i < graph->block_count && graph->blocks[i].instruction_count; i++) {
        const struct hotline_block *block = &graph->blocks[i];
        const ptrdiff_t first = block->instructions - graph->body->instructions;
        struct hotline_features *all =
            (void *)g_array_set_size(features, block->instruction_count)->data;
        if (is_trained)
            hotline_bias_describe_block(graph, arrivals, i, all);
        for (uint32_t j = 0; j < block->instruction_count; j++) {
            struct hotline_sample_rate model = {1, UNTRAINED_SHAPE};
            if (is_trained)
                model = hotline_bias_predict(hotline_bias_coefficients, &all[j]);
            /* Samples pile up where the processor recovers from a misprediction. */
            model.shape /= 1 + log1p(estimate->mispredicted[first + j]);
            hotline_arc_cost_add(
                &estimate->costs[i],
                hotline_weigh_samples(estimate->seen[first + j], estimate->flows[i], model));
        }
    }
    g_free(arrivals);
}

static void weigh_counts(struct hotline_estimate *estimate)
{
    const struct hotline_graph *graph = estimate->graph;
    for (uint32_t i = 0; i < graph->block_count && graph->blocks[i].instruction_count; i++)
        estimate->costs[i] = (struct hotline_arc_cost){mean_seen(estimate, &graph->blocks[i]), 1};
    for (uint32_t i = 0; estimate->evidence == HOTLINE_EVIDENCE_BRANCHES && i < graph->edge_count;
         i++)
        estimate->costs[graph->block_count + i] =
            (struct hotline_arc_cost){estimate->edge_seen[i], 1};
}

/* A prior on each branch's odds, which says nothing about how often the branch runs. */
static struct hotline_arc_cost prior_of(const struct hotline_estimate *estimate, uint32_t arc)
{
    const uint32_t source = source_of(estimate, arc);
    if (source != HOTLINE_NO_BLOCK && estimate->odds[arc] < 1)
        return (struct hotline_arc_cost){estimate->odds[arc], 1 / estimate->flows[source]};
    if (source == HOTLINE_NO_BLOCK && arc > hotline_estimate_entry_arc(estimate))
        return (struct hotline_arc_cost){COLD_ODDS, HIDDEN_ENTRY_EXPOSURE};
    return (struct hotline_arc_cost){INERTIA, INERTIA / estimate->flows[arc]};
}

static void add_priors(struct hotline_estimate *estimate, double worth)
{
    for (uint32_t i = 0; i < estimate->arcs->len; i++) {
        const struct hotline_arc_cost prior = prior_of(estimate, i);
        hotline_arc_cost_add(&estimate->costs[i],
                             (struct hotline_arc_cost){worth * prior.seen, worth * prior.exposure});
        hotline_arc_cost_add(&estimate->costs[i], estimate->call_costs[i]);
    }
}

/* A block's own samples say nothing about its branch, so that keeps its prior odds. */
static void estimate_blocks_alone(struct hotline_estimate *estimate)
{
    const struct hotline_graph *graph = estimate->graph;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const struct hotline_arc_cost cost = estimate->costs[i];
        if (cost.exposure > 0)
            estimate->flows[i] = MAX(cost.seen / cost.exposure, FLT_MIN);
    }
    for (uint32_t i = graph->block_count; i < estimate->arcs->len; i++)
        if (source_of(estimate, i) != HOTLINE_NO_BLOCK)
            estimate->flows[i] = estimate->flows[source_of(estimate, i)] * estimate->odds[i];
}

void hotline_estimate_refine(struct hotline_estimate *estimate, bool conserve)
{
    const bool is_sampled = hotline_evidence_is_sampled(estimate->evidence);
    if (conserve && !estimate->network && !estimate->is_too_complex) {
        estimate->network =
            hotline_network_create(top_of(estimate->graph->block_count),
                                   (const void *)estimate->arcs->data, estimate->arcs->len);
        estimate->is_too_complex = !estimate->network;
    }
    memset(estimate->costs, 0, estimate->arcs->len * sizeof *estimate->costs);
    (is_sampled ? weigh_samples : weigh_counts)(estimate);
    if (!conserve || estimate->is_too_complex) {
        estimate_blocks_alone(estimate);
        return;
    }
    add_priors(estimate, is_sampled ? PRIOR_SAMPLES : PRIOR_OBSERVATIONS);
    estimate->is_rough =
        !hotline_network_solve(estimate->network, estimate->costs,
                               is_sampled ? SAMPLED_TOLERANCE : EXACT_TOLERANCE, estimate->flows);
}

void hotline_estimate_settle(struct hotline_estimate *estimate)
{
    const struct hotline_graph *graph = estimate->graph;
    if (!estimate->network)
        share_out(estimate);
    for (uint32_t i = 0; estimate->evidence == HOTLINE_EVIDENCE_SIMULATION &&
                         i < graph->block_count && graph->blocks[i].instruction_count;
         i++)
        estimate->flows[i] = mean_seen(estimate, &graph->blocks[i]);
    for (guint i = 0; estimate->evidence == HOTLINE_EVIDENCE_BRANCHES && i < estimate->arcs->len;
         i++)
        if (estimate->flows[i] < 2 * PRIOR_OBSERVATIONS)
            estimate->flows[i] = 0;
}

bool hotline_estimate_was_seen(const struct hotline_estimate *estimate,
                               const struct hotline_block *block)
{
    for (uint32_t i = 0; i < block->instruction_count; i++)
        if (hotline_estimate_seen_in(estimate, block)[i] > 0)
            return true;
    return false;
}

double hotline_estimate_negligible_flow(const struct hotline_estimate *estimate)
{
    if (!hotline_evidence_is_sampled(estimate->evidence))
        return 0;
    double busiest = 0;
    for (uint32_t i = 0; i < estimate->graph->block_count; i++)
        busiest = MAX(busiest, estimate->flows[i]);
    return MIN(NEGLIGIBLE_SAMPLES, NEGLIGIBLE_SHARE * busiest);
}
