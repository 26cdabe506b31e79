/* A primal-dual interior-point method. At the optimum, flow * price = seen on every arc, where the
 * price is the arc's exposure plus the rise in potential along it. Each Newton step towards that
 * is a problem of currents in a network of conductances. */
#include "fdo/flow.h"

#include <glib.h>
#include <math.h>

#define MOST_STEPS 200
/* One step may take a flow or a price this much of the way to zero, */
#define MOST_SHRINKAGE 0.95
/* and aims to keep this much of the barrier. */
#define BARRIER_KEPT 0.1

struct hotline_network {
    uint32_t node_count;
    size_t arc_count;
    struct hotline_link *arcs;
    struct hotline_laplacian *laplacian;
};

struct arc_state {
    double price;
    double price_error; /* what the price lacks; kept apart, as a difference would lose it */
    double price_change;
    double flow_change;
};

struct solver {
    const struct hotline_network *network;
    const struct hotline_arc_cost *costs;
    double *flows;
    struct arc_state *states;
    double *conductances;
    double *potentials;
    double barrier; /* added to every arc's `seen`, so that the weakest cannot block the steps */
};

struct hotline_network *hotline_network_create(uint32_t node_count, const struct hotline_link *arcs,
                                               size_t arc_count)
{
    struct hotline_laplacian *laplacian = hotline_laplacian_create(node_count, arcs, arc_count);
    if (!laplacian)
        return NULL;
    struct hotline_network *network = g_new(struct hotline_network, 1);
    *network = (struct hotline_network){node_count, arc_count,
                                        g_memdup2(arcs, arc_count * sizeof *arcs), laplacian};
    return network;
}

void hotline_network_destroy(struct hotline_network *network)
{
    if (!network)
        return;
    hotline_laplacian_destroy(network->laplacian);
    g_free(network->arcs);
    g_free(network);
}

static void find_direction(struct solver *solver)
{
    const struct hotline_network *network = solver->network;
    memset(solver->potentials, 0, network->node_count * sizeof *solver->potentials);
    for (size_t i = 0; i < network->arc_count; i++) {
        struct arc_state *state = &solver->states[i];
        const double flow = solver->flows[i];
        const double aim = solver->costs[i].seen + BARRIER_KEPT * solver->barrier;
        solver->conductances[i] = flow / state->price;
        const double unbalanced = (aim - flow * state->price_error) / state->price;
        state->flow_change = unbalanced - flow;
        solver->potentials[network->arcs[i].to] += unbalanced;
        solver->potentials[network->arcs[i].from] -= unbalanced;
    }
    hotline_laplacian_solve(network->laplacian, solver->conductances, solver->potentials);
    for (size_t i = 0; i < network->arc_count; i++) {
        struct arc_state *state = &solver->states[i];
        const double rise =
            solver->potentials[network->arcs[i].from] - solver->potentials[network->arcs[i].to];
        state->price_change = state->price_error - rise;
        state->flow_change += solver->conductances[i] * rise;
    }
}

/* Returns the largest relative change that a full step would have made. */
static double take_step(struct solver *solver)
{
    double flow_fall = MOST_SHRINKAGE, price_fall = MOST_SHRINKAGE, largest = 0;
    for (size_t i = 0; i < solver->network->arc_count; i++) {
        const double flow = solver->states[i].flow_change / solver->flows[i];
        const double price = solver->states[i].price_change / solver->states[i].price;
        if (!isfinite(flow + price))
            return NAN;
        flow_fall = MAX(flow_fall, -flow);
        price_fall = MAX(price_fall, -price);
        largest = MAX(largest, MAX(fabs(flow), fabs(price)));
    }
    const double flow_step = MOST_SHRINKAGE / flow_fall, price_step = MOST_SHRINKAGE / price_fall;
    for (size_t i = 0; i < solver->network->arc_count; i++) {
        struct arc_state *state = &solver->states[i];
        solver->flows[i] += flow_step * state->flow_change;
        state->price += price_step * state->price_change;
        state->price_error *= 1 - price_step;
    }
    solver->barrier *= 1 - (1 - BARRIER_KEPT) * MIN(flow_step, price_step);
    return largest;
}

bool hotline_network_solve(struct hotline_network *network, const struct hotline_arc_cost *costs,
                           double tolerance, double *flows)
{
    struct solver solver = {
        .network = network,
        .costs = costs,
        .states = g_new0(struct arc_state, network->arc_count),
        .conductances = g_new(double, network->arc_count),
        .potentials = g_new(double, network->node_count),
    };
    solver.flows = flows;
    double weakest = INFINITY;
    for (size_t i = 0; i < network->arc_count; i++) {
        solver.barrier = MAX(solver.barrier, fabs(costs[i].seen - costs[i].exposure * flows[i]));
        weakest = MIN(weakest, costs[i].seen);
    }
    for (size_t i = 0; i < network->arc_count; i++) {
        solver.states[i].price = (costs[i].seen + solver.barrier) / flows[i];
        solver.states[i].price_error = costs[i].exposure - solver.states[i].price;
    }
    double change = INFINITY;
    for (int step = 0; step < MOST_STEPS && change > tolerance; step++) {
        find_direction(&solver);
        change = take_step(&solver);
        change += solver.barrier / weakest;
    }
    g_free(solver.states);
    g_free(solver.conductances);
    g_free(solver.potentials);
    return change <= tolerance;
}
