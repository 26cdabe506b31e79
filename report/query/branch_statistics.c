#include "query/branch_statistics.h"

#include "code/graph.h"
#include "load/branches.h"
#include "symbol/elf_file.h"

/* With fewer sightings, chance decides the figure. */
#define FEWEST_BRANCHES 10
#define FEWEST_LOOP_ENTRIES 5

struct amount {
    double seen;
    double estimated;
};

/* How control came to and left one instruction. */
struct traffic {
    struct amount arrived;
    struct amount fell_through;
    struct amount jumped;
};

/* What comes back to a block from within the loop that it heads. */
struct loop {
    struct amount turns;
    double busiest_turns;
    const struct hotline_instruction *busiest_end;
    bool is_untold; /* an indirect jump leads back, and those are not told apart by target */
};

static void add(struct amount *sum, struct amount addend)
{
    sum->seen += addend.seen;
    sum->estimated += addend.estimated;
}

static const struct hotline_instruction *instruction_at(const struct hotline_locator *locator,
                                                        const struct hotline_body *body,
                                                        uint64_t bucket_index)
{
    uint64_t elf_vaddr;
    return hotline_elf_vaddr(hotline_symbolizer_binary(locator->symbolizer), bucket_index,
                             &elf_vaddr)
               ? hotline_body_find(body, elf_vaddr)
               : NULL;
}

static void count_branch(const struct hotline_locator *locator, const struct hotline_body *body,
                         const struct hotline_branch *branch, struct traffic *traffic)
{
    const struct amount amount = {(double)branch->tally.samples, (double)branch->tally.value};
    const struct hotline_instruction *all = body->instructions;
    const struct hotline_instruction *first = instruction_at(locator, body, branch->first);
    const struct hotline_instruction *last = instruction_at(locator, body, branch->last);
    const struct hotline_instruction *target = instruction_at(locator, body, branch->target);
    if (target && branch->target_module == locator->module)
        add(&traffic[target - all].arrived, amount);
    if (!first || !last)
        return;
    for (const struct hotline_instruction *at = first; at < last; at++) {
        add(&traffic[at - all].fell_through, amount);
        add(&traffic[at + 1 - all].arrived, amount);
    }
    if (branch->target_module)
        add(&traffic[last - all].jumped, amount);
}

/* A loop may branch back to a few instructions that fall into its head. That branch closes it. */
static const struct hotline_instruction *closing_instruction(const struct hotline_graph *graph,
                                                             const struct hotline_edge *back_edge,
                                                             uint32_t block_before)
{
    const struct hotline_instruction *end = hotline_block_last(&graph->blocks[back_edge->from]);
    if (back_edge->kind == HOTLINE_EDGE_JUMP || end->flow == HOTLINE_FLOW_CONDITIONAL ||
        block_before == HOTLINE_NO_BLOCK)
        return end;
    const struct hotline_instruction *branch = hotline_block_last(&graph->blocks[block_before]);
    return branch->flow == HOTLINE_FLOW_CONDITIONAL && branch->elf_vaddr > end->elf_vaddr ? branch
                                                                                          : end;
}

static void add_back_edge(const struct hotline_graph *graph, const struct hotline_edge *edge,
                          uint32_t block_before, const struct traffic *traffic, struct loop *loop)
{
    const struct hotline_instruction *end = hotline_block_last(&graph->blocks[edge->from]);
    if (edge->kind == HOTLINE_EDGE_DISPATCH) {
        loop->is_untold = true;
        return;
    }
    const struct traffic *own = &traffic[end - graph->body->instructions];
    const struct amount turns = edge->kind == HOTLINE_EDGE_JUMP || end->flow == HOTLINE_FLOW_CALL
                                    ? own->jumped
                                    : own->fell_through;
    add(&loop->turns, turns);
    if (turns.estimated > loop->busiest_turns) {
        loop->busiest_turns = turns.estimated;
        loop->busiest_end = closing_instruction(graph, edge, block_before);
    }
}

/* A depth-first search: an edge to a block on its own path closes a loop. Mere direction would not
 * do, as compilers move rare code behind a function and jump back from it. */
static void find_loops(const struct hotline_graph *graph, const struct traffic *traffic,
                       struct loop *loops)
{
    struct visit {
        uint32_t edges_followed;
        uint32_t parent;
        bool has_begun;
        bool has_ended;
    } *visits = g_new0(struct visit, graph->block_count);
    visits[graph->entry] = (struct visit){.parent = HOTLINE_NO_BLOCK, .has_begun = true};
    for (uint32_t at = graph->entry; at != HOTLINE_NO_BLOCK;) {
        const struct hotline_block *block = &graph->blocks[at];
        if (visits[at].edges_followed == block->edge_count) {
            visits[at].has_ended = true;
            at = visits[at].parent;
            continue;
        }
        const struct hotline_edge *edge =
            &graph->edges[block->first_edge + visits[at].edges_followed++];
        if (!visits[edge->to].has_begun) {
            visits[edge->to] = (struct visit){.parent = at, .has_begun = true};
            at = edge->to;
        } else if (!visits[edge->to].has_ended) {
            add_back_edge(graph, edge, visits[at].parent, traffic, &loops[edge->to]);
        }
    }
    g_free(visits);
}

static void describe_loops(const struct hotline_graph *graph, const struct traffic *traffic,
                           struct hotline_branch_statistics *statistics)
{
    const struct hotline_instruction *all = graph->body->instructions;
    struct loop *loops = g_new0(struct loop, graph->block_count);
    find_loops(graph, traffic, loops);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const struct loop *loop = &loops[i];
        if (loop->is_untold || !loop->busiest_end || loop->turns.seen < FEWEST_BRANCHES)
            continue;
        const struct amount arrived = traffic[graph->blocks[i].instructions - all].arrived;
        const double entries = arrived.estimated - loop->turns.estimated;
        struct hotline_branch_statistics *branch = &statistics[loop->busiest_end - all];
        branch->closes_loop = true;
        if (arrived.seen - loop->turns.seen >= FEWEST_LOOP_ENTRIES && entries > 0)
            branch->trips = arrived.estimated / entries;
    }
    g_free(loops);
}

static void describe_function(const struct hotline_locator *locator,
                              const struct hotline_graph *graph, GArray *found)
{
    const struct hotline_body *body = graph->body;
    const GArray *branches = locator->module->branches;
    struct traffic *traffic = g_new0(struct traffic, body->count);
    struct hotline_branch_statistics *statistics =
        g_new0(struct hotline_branch_statistics, body->count);
    for (guint i = 0; i < branches->len; i++)
        count_branch(locator, body, &g_array_index(branches, struct hotline_branch, i), traffic);
    describe_loops(graph, traffic, statistics);
    for (size_t i = 0; i < body->count; i++) {
        struct amount left = traffic[i].jumped;
        add(&left, traffic[i].fell_through);
        statistics[i].elf_vaddr = body->instructions[i].elf_vaddr;
        statistics[i].executions = left.estimated;
        statistics[i].has_bias = body->instructions[i].flow == HOTLINE_FLOW_CONDITIONAL &&
                                 left.seen >= FEWEST_BRANCHES && left.estimated > 0;
        if (statistics[i].has_bias)
            statistics[i].taken_share = traffic[i].jumped.estimated / left.estimated;
        if (statistics[i].has_bias || statistics[i].closes_loop)
            g_array_append_val(found, statistics[i]);
    }
    g_free(statistics);
    g_free(traffic);
}

GArray *hotline_branch_statistics_create(const struct hotline_locator *locator, uint64_t elf_vaddr)
{
    GArray *found = g_array_new(false, false, sizeof(struct hotline_branch_statistics));
    if (!locator->module->branches->len)
        return found;
    struct hotline_code_reader *reader = hotline_code_reader_create(locator->symbolizer);
    struct hotline_body *body = hotline_body_create(reader, elf_vaddr);
    struct hotline_graph *graph = body ? hotline_graph_create(reader, body, NULL) : NULL;
    if (graph)
        describe_function(locator, graph, found);
    hotline_graph_destroy(graph);
    hotline_code_reader_destroy(reader);
    return found;
}
