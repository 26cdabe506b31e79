#include "fdo/counts.h"
#include "fdo/flow.h"
#include "runner.h"

#include <math.h>

#define TOLERANCE 1e-6
#define MOST_ARCS 400
#define CYCLES 3

/* Arcs may be parallel, or loops. */
struct example {
    uint32_t node_count;
    size_t arc_count;
    struct hotline_link arcs[MOST_ARCS];
    struct hotline_arc_cost costs[MOST_ARCS];
    double flows[MOST_ARCS];
};

static void add_arc(struct example *example, GRand *random, struct hotline_link arc, double decades)
{
    example->arcs[example->arc_count] = arc;
    example->costs[example->arc_count] = (struct hotline_arc_cost){
        pow(10, g_rand_double_range(random, -1, decades)), g_rand_double_range(random, 0.2, 2)};
    example->flows[example->arc_count++] = 1;
}

/* A ring, and chords that each close one more cycle. */
static struct example make_example(uint32_t seed, uint32_t node_count, size_t chords,
                                   double decades)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct example example = {.node_count = node_count};
    for (uint32_t i = 0; i < node_count; i++)
        add_arc(&example, random, (struct hotline_link){i, (i + 1) % node_count}, decades);
    for (size_t i = 0; i < chords; i++) {
        const uint32_t from = g_rand_int(random) % node_count, to = g_rand_int(random) % node_count;
        add_arc(&example, random, (struct hotline_link){from, to}, decades);
    }
    struct hotline_network *network =
        hotline_network_create(node_count, example.arcs, example.arc_count);
    ck_assert(hotline_network_solve(network, example.costs, TOLERANCE, example.flows));
    hotline_network_destroy(network);
    return example;
}

static double cost_of(const struct example *example, const double *flows)
{
    double sum = 0;
    for (size_t i = 0; i < example->arc_count; i++) {
        if (flows[i] <= 0)
            return INFINITY;
        sum += example->costs[i].exposure * flows[i] - example->costs[i].seen * log(flows[i]);
    }
    return sum;
}

START_TEST(flow_is_conserved_over_many_orders_of_magnitude)
{
    for (uint32_t seed = 0; seed < 100; seed++) {
        const struct example example = make_example(seed, 2 + seed, seed, 7);
        double balance[MOST_ARCS] = {0}, through[MOST_ARCS] = {0};
        for (size_t i = 0; i < example.arc_count; i++) {
            ck_assert_double_gt(example.flows[i], 0);
            balance[example.arcs[i].from] -= example.flows[i];
            balance[example.arcs[i].to] += example.flows[i];
            through[example.arcs[i].to] += example.flows[i];
        }
        for (uint32_t node = 0; node < example.node_count; node++)
            ck_assert_double_le(fabs(balance[node]), through[node] * TOLERANCE);
    }
}
END_TEST

/* Every circulation is some flow round the ring plus some through each chord and back round it. */
static double cost_of_cycles(const struct example *example, const double *amounts)
{
    double flows[MOST_ARCS] = {0};
    const uint32_t ring = example->node_count;
    for (uint32_t i = 0; i < ring; i++)
        flows[i] = amounts[0];
    for (uint32_t chord = 0; chord + 1 < CYCLES; chord++) {
        const struct hotline_link arc = example->arcs[ring + chord];
        flows[ring + chord] = amounts[chord + 1];
        for (uint32_t node = arc.to; node != arc.from; node = example->arcs[node].to)
            flows[node] += amounts[chord + 1];
    }
    return cost_of(example, flows);
}

START_TEST(no_circulation_on_a_grid_is_cheaper)
{
    const double step = 0.25;
    for (uint32_t seed = 0; seed < 20; seed++) {
        const struct example example = make_example(seed, 2 + seed % 5, CYCLES - 1, 0.5);
        double best = INFINITY;
        for (int ring = -24; ring < 24; ring++)
            for (int first = 1; first < 32; first++)
                for (int second = 1; second < 32; second++)
                    best = fmin(best, cost_of_cycles(&example, (double[]){ring * step, first * step,
                                                                          second * step}));
        ck_assert(isfinite(best));
        ck_assert_double_le(cost_of(&example, example.flows), best + TOLERANCE);
    }
}
END_TEST

/* With convex costs, a circulation is the cheapest exactly if each node has a potential whose
 * differences are the arcs' marginal costs. The ring's arcs fix the potentials. */
START_TEST(marginal_costs_cancel_round_every_cycle)
{
    for (uint32_t seed = 0; seed < 100; seed++) {
        const struct example example = make_example(seed, 2 + seed, 2 * (size_t)seed, 3);
        double potentials[MOST_ARCS] = {0}, scale = 0;
        for (size_t i = 0; i < example.arc_count; i++)
            scale += example.costs[i].seen / example.flows[i];
        for (size_t i = 0; i < example.arc_count; i++) {
            const struct hotline_link arc = example.arcs[i];
            const double reached = potentials[arc.from] + example.costs[i].exposure -
                                   example.costs[i].seen / example.flows[i];
            if (i + 1 < example.node_count)
                potentials[arc.to] = reached;
            ck_assert_double_eq_tol(potentials[arc.to], reached, scale * TOLERANCE);
        }
    }
}
END_TEST

START_TEST(a_ring_takes_the_pooled_estimate)
{
    const struct example example = make_example(1, 50, 0, 3);
    double seen = 0, exposure = 0;
    for (size_t i = 0; i < example.arc_count; i++) {
        seen += example.costs[i].seen;
        exposure += example.costs[i].exposure;
    }
    ck_assert_double_eq_tol(example.flows[7] * exposure / seen, 1, TOLERANCE);
}
END_TEST

START_TEST(a_tangle_is_refused)
{
    const uint32_t nodes = 3000;
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    g_autoptr(GArray) arcs = g_array_new(false, false, sizeof(struct hotline_link));
    for (uint32_t i = 0; i < 4 * nodes; i++) {
        const struct hotline_link arc = {i % nodes,
                                         (i < nodes ? i + 1 : g_rand_int(random)) % nodes};
        g_array_append_val(arcs, arc);
    }
    ck_assert_ptr_null(hotline_network_create(nodes, (const void *)arcs->data, arcs->len));
}
END_TEST

#define BLOCKS 4

/* Two functions of two blocks each. */
struct sketch {
    struct hotline_counts counts;
    struct hotline_counted_function functions[2];
};

static void sketch_init(struct sketch *sketch, const uint64_t *counts)
{
    static const uint64_t addresses[BLOCKS] = {10, 20, 30, 40};
    sketch->counts.functions = g_ptr_array_new();
    for (size_t i = 0; i < BLOCKS; i++) {
        struct hotline_counted_function *function = &sketch->functions[i / 2];
        const struct hotline_counted_block block = {.instructions = &addresses[i],
                                                    .instruction_count = 1,
                                                    .end = addresses[i] + 1,
                                                    .count = counts[i]};
        if (i % 2 == 0)
            function->blocks = g_array_new(false, false, sizeof block);
        g_array_append_val(function->blocks, block);
        if (i % 2 && counts[i - 1] + counts[i])
            g_ptr_array_add(sketch->counts.functions, function);
    }
}

START_TEST(overlap_is_the_sum_of_lesser_shares)
{
    static const struct {
        uint64_t counts[2][BLOCKS]; /* the estimate, and the exact ones */
        struct hotline_overlap expected;
    } cases[] = {
        {{{2, 4, 6, 8}, {1, 2, 3, 4}}, {1, 1}},
        {{{1, 3, 20, 20}, {10, 30, 2, 2}}, {1, 8.0 / 44}},
        {{{1, 1, 0, 0}, {60, 20, 10, 10}}, {0.8 * 0.75, 0.7}},
        {{{1, 1, 1, 1}, {5, 5, 0, 0}}, {1, 0.5}},
        {{{1, 1, 1, 1}, {0, 0, 0, 0}}, {0, 0}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct sketch sketches[2];
        for (size_t j = 0; j < 2; j++)
            sketch_init(&sketches[j], cases[i].counts[j]);
        const struct hotline_overlap overlap =
            hotline_counts_overlap(&sketches[0].counts, &sketches[1].counts);
        ck_assert_double_eq_tol(overlap.per_function, cases[i].expected.per_function, TOLERANCE);
        ck_assert_double_eq_tol(overlap.global, cases[i].expected.global, TOLERANCE);
        for (size_t j = 0; j < 2; j++) {
            g_ptr_array_unref(sketches[j].counts.functions);
            g_array_unref(sketches[j].functions[0].blocks);
            g_array_unref(sketches[j].functions[1].blocks);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("inference", flow_is_conserved_over_many_orders_of_magnitude,
                    no_circulation_on_a_grid_is_cheaper, marginal_costs_cancel_round_every_cycle,
                    a_ring_takes_the_pooled_estimate, a_tangle_is_refused,
                    overlap_is_the_sum_of_lesser_shares);
}
