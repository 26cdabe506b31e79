/* The evidence contradicts itself, as optimization moves code to blocks that run more or less
 * often. A mean would let one hoisted instruction make a cold block hot. So the flow is solved
 * several times, and each time an observation is weighted by how well it agreed with the last
 * result. That approaches a weighted median, under flow conservation. */
#include "fdo/gcov_flow.h"

#include "fdo/flow.h"
#include "fdo/gcov_rounding.h"

#include <math.h>

#define ROUNDS 8
#define TOLERANCE 0.01
/* The weights of the kinds of evidence. */
#define MARKER_WEIGHT 1.0
#define CODE_WEIGHT 0.5
#define BRANCH_WEIGHT 2.0
#define ENTRY_WEIGHT 3.0
#define ODDS_WEIGHT 0.3
#define PRIOR_WEIGHT 0.003
/* A block's lines together weigh no more than so many, as they are often wrong together. */
#define MOST_LINES_HEARD 3.0
#define EXCEPTION_WEIGHT 30.0
/* Observations within this share of the flow are averaged. */
#define AGREEMENT 0.1
/* Every arc is drawn a little to a flow that rounds to 0. */
#define FLOOR_WEIGHT 1e-4
#define FLOOR_FLOW 0.1
#define FARTHEST_SEQUEL 16 /* among the blocks of a line */

/* The network has two nodes and an arc for each block. GCC's arcs follow, and then one from the
 * exit to the entry. Only those that lie on a cycle are in it. */
struct gcov_solver {
    const struct hotline_gcov_evidence *evidence;
    const struct hotline_gcov_function *function;
    double scale;
    bool has_flows;
    guint *slots; /* for each block and then each arc, its place in the network, or UNUSED */
    GArray *links;
    double *flows;
    struct hotline_arc_cost *costs;
};

#define UNUSED G_MAXUINT

double hotline_gcov_evidence_largest(const struct hotline_gcov_evidence *evidence)
{
    if (!evidence->lines)
        return 0;
    double largest = evidence->entries;
    GHashTableIter each;
    void *value;
    for (g_hash_table_iter_init(&each, evidence->lines);
         g_hash_table_iter_next(&each, NULL, &value);) {
        const struct hotline_gcov_line *line = value;
        largest = fmax(largest, fmax(line->marker_runs, line->code_runs));
    }
    return largest;
}

static guint arc_item(const struct gcov_solver *solver, guint arc)
{
    return solver->function->blocks->len + arc;
}

static double flow_of(const struct gcov_solver *solver, guint item)
{
    return solver->slots[item] == UNUSED ? 0 : solver->flows[solver->slots[item]];
}

static void draw_to(struct gcov_solver *solver, guint item, double flow, double weight)
{
    if (solver->slots[item] == UNUSED)
        return;
    solver->costs[solver->slots[item]].seen += weight * flow;
    solver->costs[solver->slots[item]].exposure += weight;
}

static void observe(struct gcov_solver *solver, guint item, double flow, double weight)
{
    if (solver->has_flows)
        weight /= AGREEMENT + fabs(1 - flow / (flow_of(solver, item) + FLOOR_FLOW));
    draw_to(solver, item, flow, weight);
}

/* The present flows, in the form in which the runs of a line are counted in machine code. A block's
 * address is its number. */
static struct hotline_copies *model_copies(const struct gcov_solver *solver,
                                           struct hotline_counted_function *model,
                                           uint64_t *addresses)
{
    const struct hotline_gcov_function *function = solver->function;
    for (guint i = 0; i < function->blocks->len; i++) {
        addresses[i] = i;
        const struct hotline_counted_block counted = {.instructions = &addresses[i],
                                                      .count = (uint64_t)flow_of(solver, i)};
        g_array_append_val(model->blocks, counted);
    }
    for (guint i = 0; i < function->arcs->len; i++) {
        const struct hotline_gcov_arc *arc = hotline_gcov_arc_at(function, i);
        const struct hotline_counted_edge edge = {
            .from = arc->from,
            .to = arc->to,
            .transfer = HOTLINE_TRANSFER_JUMP,
            .count = (uint64_t)flow_of(solver, arc_item(solver, i))};
        if (solver->slots[arc_item(solver, i)] != UNUSED)
            g_array_append_val(model->edges, edge);
    }
    return hotline_copies_create(model);
}

/* Marks the blocks that only go on with a line that an earlier block began, as in `a && b`. */
static void find_sequels(const struct gcov_solver *solver, const struct hotline_gcov_line *line,
                         bool *is_sequel)
{
    const struct hotline_copy *copies = (const void *)line->blocks->data;
    for (guint i = 0; i < line->blocks->len; i++) {
        const guint from = copies[i].block;
        const struct hotline_gcov_block *block = hotline_gcov_block_at(solver->function, from);
        for (guint k = block->first_arc; k < block->end_arc; k++) {
            guint to = hotline_gcov_arc_at(solver->function, k)->to;
            const struct hotline_gcov_block *next = hotline_gcov_block_at(solver->function, to);
            if (next->first_place == next->end_place && next->end_arc - next->first_arc == 1)
                to = hotline_gcov_arc_at(solver->function, next->first_arc)->to;
            for (guint later = i + 1; later < MIN(line->blocks->len, i + FARTHEST_SEQUEL); later++)
                is_sequel[later] |= copies[later].block == to &&
                                    flow_of(solver, to) <= (1 + AGREEMENT) * flow_of(solver, from);
        }
    }
}

/* A line in several blocks speaks mostly of those that run whenever it does. */
static void observe_line(struct gcov_solver *solver, struct hotline_copies *model,
                         const struct hotline_gcov_line *line)
{
    const struct hotline_copy *copies = (const void *)line->blocks->data;
    const guint count = line->blocks->len;
    double modelled =
        solver->has_flows && count > 1 ? hotline_copies_count(model, copies, count) : 0;
    for (guint i = 0; i < count; i++)
        modelled = fmax(modelled, flow_of(solver, copies[i].block));
    bool *is_sequel = g_new0(bool, count);
    find_sequels(solver, line, is_sequel);
    double total = 0;
    for (guint i = 0; i < count && modelled > 0; i++)
        total += is_sequel[i] ? 0 : pow(flow_of(solver, copies[i].block) / modelled, 4);
    for (guint i = 0; i < count && modelled > 0; i++) {
        const guint block = copies[i].block;
        const double share = flow_of(solver, block) / modelled;
        const struct hotline_gcov_block *own = hotline_gcov_block_at(solver->function, block);
        const double say = fmin(1, MOST_LINES_HEARD / (own->end_place - own->first_place));
        const double weight = line->marker_runs + line->code_runs == 0 ? 1
                              : is_sequel[i]                           ? 0
                              : solver->has_flows ? pow(share, 4) / fmax(total, 1)
                                                  : (i == 0) / (double)count;
        if (line->has_marker)
            observe(solver, block, share * solver->scale * line->marker_runs,
                    say * weight * MARKER_WEIGHT);
        if (line->has_code)
            observe(solver, block, share * solver->scale * line->code_runs,
                    say * weight * CODE_WEIGHT);
    }
    g_free(is_sequel);
}

static void observe_lines(struct gcov_solver *solver)
{
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(struct hotline_counted_block));
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct hotline_counted_edge));
    uint64_t *addresses = g_new(uint64_t, solver->function->blocks->len);
    struct hotline_counted_function counted = {
        .entry = HOTLINE_GCOV_ENTRY, .blocks = blocks, .edges = edges};
    struct hotline_copies *model = model_copies(solver, &counted, addresses);
    GHashTableIter each;
    void *line;
    for (g_hash_table_iter_init(&each, solver->evidence->lines);
         g_hash_table_iter_next(&each, NULL, &line);)
        observe_line(solver, model, line);
    hotline_copies_destroy(model);
    g_free(addresses);
}

/* Copies of a branch may have been optimized away, so its odds count apart from its runs. */
static void observe_branch(struct gcov_solver *solver, guint index)
{
    const struct hotline_gcov_branch *branch = &solver->evidence->branches[index];
    const guint first = arc_item(solver, hotline_gcov_block_at(solver->function, index)->first_arc);
    const double runs = branch->runs[0] + branch->runs[1];
    const double sureness = runs > 0 ? branch->sure_runs / runs : CODE_WEIGHT / BRANCH_WEIGHT;
    for (guint way = 0; way < 2; way++) {
        observe(solver, first + way, solver->scale * branch->runs[way], BRANCH_WEIGHT * sureness);
        if (solver->has_flows && runs > 0)
            draw_to(solver, first + way, flow_of(solver, index) * branch->runs[way] / runs,
                    ODDS_WEIGHT * sureness);
    }
}

/* Where nothing else speaks, as of a conditional move, each round evens the odds out further. */
static void add_prior(struct gcov_solver *solver, guint index)
{
    const struct hotline_gcov_block *block = hotline_gcov_block_at(solver->function, index);
    double total = 0;
    for (guint i = block->first_arc; i < block->end_arc; i++)
        total += sqrt(flow_of(solver, arc_item(solver, i)));
    for (guint i = block->first_arc; i < block->end_arc; i++) {
        const guint item = arc_item(solver, i);
        if (hotline_gcov_arc_is_exceptional(solver->function, i))
            draw_to(solver, item, 0, EXCEPTION_WEIGHT);
        else if (solver->has_flows && total > 0 && block->end_arc - block->first_arc > 1)
            draw_to(solver, item, flow_of(solver, index) * sqrt(flow_of(solver, item)) / total,
                    PRIOR_WEIGHT);
    }
}

static void weigh(struct gcov_solver *solver)
{
    const struct hotline_gcov_evidence *evidence = solver->evidence;
    for (guint i = 0; i < solver->links->len; i++)
        solver->costs[i] = (struct hotline_arc_cost){FLOOR_WEIGHT * FLOOR_FLOW, FLOOR_WEIGHT};
    observe_lines(solver);
    for (guint i = 0; i < solver->function->blocks->len; i++) {
        if (evidence->branches[i].was_matched)
            observe_branch(solver, i);
        add_prior(solver, i);
    }
    const struct hotline_gcov_block *entry =
        hotline_gcov_block_at(solver->function, HOTLINE_GCOV_ENTRY);
    for (guint i = entry->first_arc; i < entry->end_arc; i++)
        if (!evidence->was_inlined && !hotline_gcov_arc_at(solver->function, i)->is_fake)
            observe(solver, arc_item(solver, i), solver->scale * evidence->entries, ENTRY_WEIGHT);
}

static guint add_link(struct gcov_solver *solver, guint from, guint to)
{
    g_array_append_val(solver->links, ((struct hotline_link){from, to}));
    return solver->links->len - 1;
}

static struct hotline_network *create_network(struct gcov_solver *solver,
                                              const struct hotline_gcov_paths *paths)
{
    const struct hotline_gcov_function *function = solver->function;
    guint *slots = solver->slots, nodes = 0;
    for (guint i = 0; i < function->blocks->len; i++) {
        slots[i] = hotline_gcov_paths_pass(paths, i) ? add_link(solver, nodes, nodes + 1) : UNUSED;
        nodes = 2 * solver->links->len;
    }
    for (guint i = 0; i < function->arcs->len; i++) {
        const guint from = slots[hotline_gcov_arc_at(function, i)->from];
        const guint to = slots[hotline_gcov_arc_at(function, i)->to];
        slots[arc_item(solver, i)] =
            from == UNUSED || to == UNUSED ? UNUSED : add_link(solver, 2 * from + 1, 2 * to);
    }
    if (!nodes)
        return NULL;
    add_link(solver, 2 * HOTLINE_GCOV_EXIT + 1, 2 * HOTLINE_GCOV_ENTRY);
    return hotline_network_create(nodes, (const void *)solver->links->data, solver->links->len);
}

uint64_t *hotline_gcov_solve(const struct hotline_gcov_evidence *evidence, double scale)
{
    const struct hotline_gcov_function *function = evidence->function;
    const double largest = scale * hotline_gcov_evidence_largest(evidence);
    if (largest == 0)
        return NULL;
    const guint items = function->blocks->len + function->arcs->len;
    guint *slots = g_new(guint, items);
    double *flows = g_new(double, items + 1);
    struct hotline_arc_cost *costs = g_new(struct hotline_arc_cost, items + 1);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(struct hotline_link));
    struct gcov_solver solver = {evidence, function, scale, false, slots, links, flows, costs};
    struct hotline_gcov_paths *paths = hotline_gcov_paths_create(function);
    struct hotline_network *network = create_network(&solver, paths);
    uint64_t *counts = NULL;
    if (network) {
        for (guint i = 0; i < links->len; i++)
            flows[i] = largest;
        for (int round = 0; round < ROUNDS; round++) {
            weigh(&solver);
            hotline_network_solve(network, costs, TOLERANCE, flows);
            solver.has_flows = true;
        }
        double *arc_flows = g_new(double, function->arcs->len);
        for (guint i = 0; i < function->arcs->len; i++)
            arc_flows[i] = flow_of(&solver, arc_item(&solver, i));
        counts = hotline_gcov_round(paths, arc_flows);
        g_free(arc_flows);
    }
    hotline_network_destroy(network);
    hotline_gcov_paths_destroy(paths);
    g_free(slots);
    g_free(flows);
    g_free(costs);
    return counts;
}
