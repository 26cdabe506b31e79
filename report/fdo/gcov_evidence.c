/* GCC counts a function after it has inlined the smallest callees, and before all other inlining.
 * So a machine function holds instances of several of its graphs: its own, and one for each call
 * that was inlined late. Each instance tells how often its lines ran. That cannot tell the blocks
 * of one line apart, as in `a && b` or a macro, so each machine branch is also credited to the
 * branch of that line whose surroundings are most like its own. */
#include "fdo/gcov_evidence.h"

#include "fdo/spelling.h"
#include "symbol/intern.h"

#include <math.h>
#include <string.h>

/* Below this, it is a guess which way of one branch is which of the other. */
#define LEAST_LIKENESS_OF_WAYS 0.25

/* A call is a landmark too, and tells the arms of a macro apart. */
#define CALL_PLACE 0

struct instance_line {
    hotline_gcov_place place;
    GArray *markers, *code; /* hotline_copy */
};

struct instance_branch {
    guint block;
    hotline_gcov_place place;
};

/* A function's code, or that of one call inlined into it. */
struct inline_scope {
    const char *name;
    hotline_gcov_place call;
    GPtrArray *callees;
    struct inline_scope *instance; /* itself, or the caller that it was inlined into early */
    struct inline_scope *caller;
    /* Only in an instance: */
    GPtrArray *evidence; /* for each graph that it may be */
    GHashTable *lines;
    GArray *branches;
};

struct placer {
    struct hotline_gcov_survey *survey;
    struct hotline_symbolizer *symbolizer;
    const struct hotline_counted_function *function;
    GPtrArray *scopes; /* the outermost first */
    struct hotline_line_graph *graph;
    double (*way_runs)[2]; /* for each block: taken, and not */
};

static const char *common_name(const char *symbol)
{
    g_autofree char *name = hotline_gcc_common_name(symbol);
    return hotline_intern(name);
}

static GPtrArray *list_in(GHashTable *table, const void *key)
{
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, (void *)key, g_ptr_array_new());
    return g_hash_table_lookup(table, key);
}

static bool are_twins(const struct hotline_gcov_function *one,
                      const struct hotline_gcov_function *other)
{
    if (one->symbol != other->symbol || one->start != other->start ||
        one->blocks->len != other->blocks->len || one->arcs->len != other->arcs->len)
        return false;
    for (guint i = 0; i < one->arcs->len; i++)
        if (hotline_gcov_arc_at(one, i)->from != hotline_gcov_arc_at(other, i)->from ||
            hotline_gcov_arc_at(one, i)->to != hotline_gcov_arc_at(other, i)->to)
            return false;
    return true;
}

static void add_graph(struct hotline_gcov_survey *survey, struct hotline_gcov_function *function)
{
    GPtrArray *namesakes = list_in(survey->by_name, common_name(function->symbol));
    for (guint i = 0; i < namesakes->len; i++) {
        struct hotline_gcov_evidence *known = namesakes->pdata[i];
        if (are_twins(known->function, function)) {
            g_ptr_array_add(known->twins, function);
            return;
        }
    }
    struct hotline_gcov_evidence *evidence = g_new0(struct hotline_gcov_evidence, 1);
    evidence->function = function;
    evidence->twins = g_ptr_array_new();
    g_ptr_array_add(evidence->twins, function);
    g_ptr_array_add(survey->evidence, evidence);
    g_ptr_array_add(namesakes, evidence);
    if (function->is_lambda)
        g_ptr_array_add(survey->lambdas, function);
    g_ptr_array_add(list_in(survey->by_start, &function->start), evidence);
}

static void destroy_evidence(void *pointer)
{
    struct hotline_gcov_evidence *evidence = pointer;
    for (guint i = 0; evidence->branches && i < evidence->function->blocks->len; i++)
        g_free(evidence->branches[i].surroundings);
    g_free(evidence->branches);
    g_clear_pointer(&evidence->lines, g_hash_table_unref);
    hotline_line_graph_destroy(evidence->graph);
    g_ptr_array_unref(evidence->twins);
    g_free(evidence);
}

struct hotline_gcov_survey *hotline_gcov_survey_create(const GPtrArray *units)
{
    struct hotline_gcov_survey *survey = g_new0(struct hotline_gcov_survey, 1);
    survey->evidence = g_ptr_array_new_with_free_func(destroy_evidence);
    survey->lambdas = g_ptr_array_new();
    survey->by_name = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    survey->by_start =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < units->len; i++) {
        const struct hotline_gcov_unit *unit = units->pdata[i];
        for (guint k = 0; k < unit->functions->len; k++)
            add_graph(survey, unit->functions->pdata[k]);
    }
    return survey;
}

void hotline_gcov_survey_destroy(struct hotline_gcov_survey *survey)
{
    if (!survey)
        return;
    g_hash_table_unref(survey->by_name);
    g_hash_table_unref(survey->by_start);
    g_ptr_array_unref(survey->evidence);
    g_ptr_array_unref(survey->lambdas);
    g_free(survey);
}

static GArray *create_copies(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct hotline_copy));
}

static void add_copy(GArray *copies, guint block)
{
    if (!copies->len || g_array_index(copies, struct hotline_copy, copies->len - 1).block != block)
        g_array_append_val(copies, ((struct hotline_copy){.block = block, .factor = 1}));
}

static void destroy_line(void *pointer)
{
    struct hotline_gcov_line *line = pointer;
    g_array_unref(line->blocks);
    g_free(line);
}

static void index_lines(struct hotline_gcov_evidence *evidence)
{
    const struct hotline_gcov_function *function = evidence->function;
    if (evidence->lines)
        return;
    evidence->lines = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, destroy_line);
    evidence->branches = g_new0(struct hotline_gcov_branch, function->blocks->len);
    evidence->graph = hotline_line_graph_create(function->blocks->len);
    for (guint i = 0; i < function->blocks->len; i++) {
        const struct hotline_gcov_block *block = hotline_gcov_block_at(function, i);
        for (guint k = block->first_place; k < block->end_place; k++) {
            const hotline_gcov_place place = g_array_index(function->places, hotline_gcov_place, k);
            struct hotline_gcov_line *line = g_hash_table_lookup(evidence->lines, &place);
            if (!line) {
                line = g_new(struct hotline_gcov_line, 1);
                *line = (struct hotline_gcov_line){.place = place, .blocks = create_copies()};
                g_hash_table_insert(evidence->lines, &line->place, line);
            }
            add_copy(line->blocks, i);
            hotline_line_graph_add(evidence->graph, NULL, i, place);
        }
    }
    for (guint i = 0; i < function->arcs->len; i++) {
        const struct hotline_gcov_arc *arc = hotline_gcov_arc_at(function, i);
        if (arc->is_fake && arc->from != HOTLINE_GCOV_ENTRY)
            hotline_line_graph_add(evidence->graph, NULL, arc->from, CALL_PLACE);
        if (!arc->is_fake && !hotline_gcov_arc_is_exceptional(function, i))
            hotline_line_graph_link(evidence->graph, arc->from, arc->to, 0);
    }
}

/* DWARF gives a lambda neither a mangled name nor a first line. Lambdas may nest. */
static hotline_gcov_place find_lambda(const struct hotline_gcov_survey *survey,
                                      hotline_gcov_place within)
{
    hotline_gcov_place start = 0;
    for (guint i = 0; i < survey->lambdas->len; i++) {
        const struct hotline_gcov_function *lambda = survey->lambdas->pdata[i];
        if (lambda->start <= within && within <= lambda->end)
            start = MAX(start, lambda->start);
    }
    return start;
}

static void add_starting_in(GPtrArray *found, const GPtrArray *all, hotline_gcov_place first,
                            hotline_gcov_place last)
{
    for (guint i = 0; all && i < all->len; i++) {
        const struct hotline_gcov_evidence *evidence = all->pdata[i];
        if (evidence->function->start >= first && evidence->function->start <= last)
            g_ptr_array_add(found, all->pdata[i]);
    }
}

/* DWARF lacks the mangled names of local C++ functions, which leaves the line where they start.
 * Static functions of one name differ in their file or, as folders are not known, in that line. */
static GPtrArray *find_graphs(const struct hotline_gcov_survey *survey, const char *symbol,
                              const struct hotline_origin *origin, const char *file)
{
    const hotline_gcov_place start =
        origin->decl_line || symbol
            ? hotline_gcov_place_of(file, origin->decl_line)
            : find_lambda(survey, hotline_gcov_place_of(file, origin->line));
    const char *name = symbol ? symbol : origin->plain_name;
    const GPtrArray *named = name ? g_hash_table_lookup(survey->by_name, common_name(name)) : NULL;
    GPtrArray *found = g_ptr_array_new();
    add_starting_in(found, named, start, start);
    if (!found->len && !symbol)
        add_starting_in(found, g_hash_table_lookup(survey->by_start, &start), start, start);
    if (!found->len)
        add_starting_in(found, named, hotline_gcov_place_of(file, 0),
                        hotline_gcov_place_of(file, UINT32_MAX));
    if (named && named->len == 1 && !found->len)
        g_ptr_array_add(found, named->pdata[0]);
    return found;
}

static bool has_line(const struct inline_scope *instance, hotline_gcov_place place)
{
    for (guint i = 0; i < instance->evidence->len; i++) {
        const struct hotline_gcov_evidence *evidence = instance->evidence->pdata[i];
        if (g_hash_table_contains(evidence->lines, &place))
            return true;
    }
    return false;
}

/* Then the caller's graph has most of the callee's own lines. */
static bool was_inlined_early(const struct inline_scope *instance, const GPtrArray *graphs)
{
    if (!graphs->len)
        return true;
    if (g_ptr_array_find(instance->evidence, graphs->pdata[0], NULL))
        return false;
    const struct hotline_gcov_function *callee =
        ((const struct hotline_gcov_evidence *)graphs->pdata[0])->function;
    guint own = 0, shared = 0;
    for (guint i = 0; i < callee->places->len; i++) {
        const hotline_gcov_place place = g_array_index(callee->places, hotline_gcov_place, i);
        if (place >= callee->start && place <= callee->end) {
            own++;
            shared += has_line(instance, place);
        }
    }
    return 2 * shared > own;
}

static void destroy_instance_line(void *pointer)
{
    struct instance_line *line = pointer;
    g_array_unref(line->markers);
    g_array_unref(line->code);
    g_free(line);
}

static void destroy_scope(void *pointer)
{
    struct inline_scope *scope = pointer;
    g_ptr_array_unref(scope->callees);
    g_ptr_array_unref(scope->evidence);
    g_clear_pointer(&scope->lines, g_hash_table_unref);
    g_clear_pointer(&scope->branches, g_array_unref);
    g_free(scope);
}

/* Takes over the graphs. */
static struct inline_scope *add_scope(struct placer *placer, struct inline_scope *caller,
                                      GPtrArray *graphs)
{
    struct inline_scope *scope = g_new(struct inline_scope, 1);
    *scope =
        (struct inline_scope){.callees = g_ptr_array_new(), .caller = caller, .evidence = graphs};
    g_ptr_array_add(placer->scopes, scope);
    if (caller && was_inlined_early(caller->instance, graphs)) {
        scope->instance = caller->instance;
        return scope;
    }
    scope->instance = scope;
    scope->lines = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, destroy_instance_line);
    scope->branches = g_array_new(FALSE, FALSE, sizeof(struct instance_branch));
    for (guint i = 0; i < graphs->len; i++)
        index_lines(graphs->pdata[i]);
    return scope;
}

static struct inline_scope *enter_call(struct placer *placer, struct inline_scope *caller,
                                       hotline_gcov_place call, const struct hotline_origin *origin,
                                       const char *file)
{
    const char *name = origin->linkage_name ? origin->linkage_name : origin->plain_name;
    for (guint i = 0; i < caller->callees->len; i++) {
        struct inline_scope *known = caller->callees->pdata[i];
        if (known->name == name && known->call == call)
            return known;
    }
    struct inline_scope *scope =
        add_scope(placer, caller, find_graphs(placer->survey, origin->linkage_name, origin, file));
    scope->name = name;
    scope->call = call;
    g_ptr_array_add(caller->callees, scope);
    return scope;
}

static struct instance_line *note_line(struct placer *placer, struct inline_scope *instance,
                                       guint block, hotline_gcov_place place)
{
    hotline_line_graph_add(placer->graph, instance, block, place);
    struct instance_line *line = g_hash_table_lookup(instance->lines, &place);
    if (!line) {
        line = g_new(struct instance_line, 1);
        *line = (struct instance_line){place, create_copies(), create_copies()};
        g_hash_table_insert(instance->lines, &line->place, line);
    }
    return line;
}

/* The line table does not say whose a marker is. It lies in or next to the code of its instance. */
static void place_markers(struct placer *placer, guint block, uint64_t elf_vaddr,
                          struct inline_scope *here, struct inline_scope *before)
{
    const struct hotline_frame *markers;
    const size_t count = hotline_symbolizer_statements(placer->symbolizer, elf_vaddr, &markers);
    for (size_t i = 0; i < count; i++) {
        const hotline_gcov_place place = hotline_gcov_place_of(markers[i].file, markers[i].line);
        struct inline_scope *owner = here;
        while (owner && !has_line(owner, place))
            owner = owner->caller ? owner->caller->instance : NULL;
        if (!owner && has_line(before, place))
            owner = before;
        if (owner)
            add_copy(note_line(placer, owner, block, place)->markers, block);
    }
}

/* Returns the instance that the instruction is of. `before` is that of the one before it. */
static struct inline_scope *place_instruction(struct placer *placer, guint index, size_t position,
                                              struct inline_scope *before)
{
    const struct hotline_counted_block *block =
        &g_array_index(placer->function->blocks, struct hotline_counted_block, index);
    const uint64_t elf_vaddr = block->instructions[position];
    const struct hotline_origin *origins;
    const struct hotline_frame *frames;
    const size_t depth = hotline_symbolizer_origins(placer->symbolizer, elf_vaddr, &origins);
    if (!depth || hotline_symbolizer_frames(placer->symbolizer, elf_vaddr, &frames) != depth)
        return before;
    struct inline_scope *scope = placer->scopes->pdata[0];
    for (size_t i = depth - 1; i > 0; i--) {
        const hotline_gcov_place call = hotline_gcov_place_of(frames[i].file, frames[i].line);
        scope = enter_call(placer, scope, call, &origins[i - 1], frames[i - 1].file);
    }
    struct inline_scope *instance = scope->instance;
    const hotline_gcov_place place = hotline_gcov_place_of(frames[0].file, frames[0].line);
    place_markers(placer, index, elf_vaddr, instance, before);
    add_copy(note_line(placer, instance, index, place)->code, index);
    if (block->branch_target && position + 1 == block->instruction_count)
        g_array_append_val(instance->branches, ((struct instance_branch){index, place}));
    if (block->calls && position + 1 == block->instruction_count)
        hotline_line_graph_add(placer->graph, instance, index, CALL_PLACE);
    if (instance->evidence->len)
        placer->survey->instructions_placed += (double)block->count;
    return instance;
}

/* False unless blocks of the function start at both. */
static bool find_ways(const GArray *blocks, guint index, guint ways[2])
{
    const struct hotline_counted_block *all = (const void *)blocks->data;
    const uint64_t starts[] = {all[index].branch_target, all[index].end};
    for (size_t i = 0; i < 2; i++) {
        ways[i] = hotline_counted_block_at(blocks, starts[i]);
        if (all[ways[i]].instructions[0] != starts[i])
            return false;
    }
    return true;
}

static void link_blocks(struct placer *placer)
{
    const GArray *blocks = placer->function->blocks, *edges = placer->function->edges;
    const struct hotline_counted_block *all = (const void *)blocks->data;
    for (guint i = 0; i < edges->len; i++) {
        const struct hotline_counted_edge *edge =
            &g_array_index(edges, struct hotline_counted_edge, i);
        const guint from = hotline_counted_block_at(blocks, edge->from);
        if (edge->transfer == HOTLINE_TRANSFER_CALL)
            continue;
        if (all[from].branch_target)
            placer->way_runs[from][edge->transfer == HOTLINE_TRANSFER_FALL] += (double)edge->count;
        else
            hotline_line_graph_link(placer->graph, from, hotline_counted_block_at(blocks, edge->to),
                                    (double)edge->count);
    }
    guint ways[2];
    for (guint i = 0; i < blocks->len; i++)
        if (find_ways(blocks, i, ways))
            for (size_t k = 0; k < 2; k++)
                hotline_line_graph_link(placer->graph, i, ways[k], placer->way_runs[i][k]);
}

/* NULL unless the block ends in a test. */
static const struct hotline_surroundings *surroundings_of(struct hotline_gcov_evidence *evidence,
                                                          guint index, hotline_gcov_place place)
{
    const struct hotline_gcov_block *block = hotline_gcov_block_at(evidence->function, index);
    struct hotline_gcov_branch *branch = &evidence->branches[index];
    if (branch->surveyed_for == place || block->end_arc - block->first_arc != 2)
        return branch->surroundings;
    const struct hotline_gcov_arc *arcs = hotline_gcov_arc_at(evidence->function, block->first_arc);
    if (arcs[0].is_fake || arcs[1].is_fake)
        return NULL;
    branch->surroundings = g_renew(struct hotline_surroundings, branch->surroundings, 1);
    branch->surveyed_for = place;
    hotline_line_graph_survey(evidence->graph, NULL, index, place,
                              (guint[]){arcs[0].to, arcs[1].to}, branch->surroundings);
    return branch->surroundings;
}

static void credit_branch(struct hotline_gcov_evidence *evidence, hotline_gcov_place place,
                          const struct hotline_surroundings *surroundings, const double runs[2])
{
    const struct hotline_gcov_line *line = g_hash_table_lookup(evidence->lines, &place);
    struct hotline_likeness best = {0};
    struct hotline_gcov_branch *branch = NULL;
    for (guint i = 0; line && i < line->blocks->len; i++) {
        const guint block = g_array_index(line->blocks, struct hotline_copy, i).block;
        const struct hotline_surroundings *own = surroundings_of(evidence, block, place);
        const struct hotline_likeness likeness =
            own ? hotline_surroundings_compare(own, surroundings) : (struct hotline_likeness){0};
        if (likeness.overall > best.overall) {
            best = likeness;
            branch = &evidence->branches[block];
        }
    }
    if (!branch || fabs(best.of_ways) < LEAST_LIKENESS_OF_WAYS)
        return;
    branch->was_matched = true;
    branch->runs[0] += runs[best.of_ways < 0];
    branch->runs[1] += runs[best.of_ways > 0];
    branch->sure_runs += (runs[0] + runs[1]) * best.overall * fabs(best.of_ways);
}

static double count_runs(const struct placer *placer, struct hotline_copies *flow,
                         const GArray *array)
{
    const struct hotline_copy *copies = (const void *)array->data;
    const struct hotline_counted_block *blocks = (const void *)placer->function->blocks->data;
    double runs = hotline_copies_count(flow, copies, array->len);
    for (guint i = 0; i < array->len; i++)
        runs = fmax(runs, (double)blocks[copies[i].block].count);
    return runs;
}

static void credit_lines(const struct placer *placer, struct hotline_copies *flow,
                         const struct inline_scope *instance)
{
    GHashTableIter each;
    void *value;
    for (g_hash_table_iter_init(&each, instance->lines);
         g_hash_table_iter_next(&each, NULL, &value);) {
        const struct instance_line *seen = value;
        const double markers = count_runs(placer, flow, seen->markers);
        const double code = count_runs(placer, flow, seen->code);
        for (guint i = 0; i < instance->evidence->len; i++) {
            const struct hotline_gcov_evidence *evidence = instance->evidence->pdata[i];
            struct hotline_gcov_line *line = g_hash_table_lookup(evidence->lines, &seen->place);
            if (!line)
                continue;
            line->has_marker |= seen->markers->len > 0;
            line->has_code |= seen->code->len > 0;
            line->marker_runs += seen->markers->len ? markers : code;
            line->code_runs += seen->code->len ? code : markers;
        }
    }
}

static void credit_instance(const struct placer *placer, struct hotline_copies *flow,
                            const struct inline_scope *instance)
{
    credit_lines(placer, flow, instance);
    for (guint i = 0; i < instance->branches->len; i++) {
        const struct instance_branch *branch =
            &g_array_index(instance->branches, struct instance_branch, i);
        guint ways[2];
        if (!find_ways(placer->function->blocks, branch->block, ways))
            continue;
        struct hotline_surroundings surroundings;
        hotline_line_graph_survey(placer->graph, instance, branch->block, branch->place, ways,
                                  &surroundings);
        for (guint k = 0; k < instance->evidence->len; k++)
            credit_branch(instance->evidence->pdata[k], branch->place, &surroundings,
                          placer->way_runs[branch->block]);
    }
    for (guint i = 0; i < instance->evidence->len; i++) {
        struct hotline_gcov_evidence *evidence = instance->evidence->pdata[i];
        evidence->was_inlined |= instance->caller != NULL;
        evidence->entries += instance->caller ? 0 : (double)placer->function->entry_count;
    }
}

static void add_function(struct hotline_gcov_survey *survey, struct hotline_symbolizer *symbolizer,
                         const struct hotline_counted_function *function)
{
    const struct hotline_origin *origins;
    const struct hotline_frame *frames;
    const char *symbol = hotline_symbolizer_link_name(symbolizer, function->entry);
    const size_t depth = hotline_symbolizer_origins(symbolizer, function->entry, &origins);
    const GArray *blocks = function->blocks;
    if (!depth || !blocks->len ||
        hotline_symbolizer_frames(symbolizer, function->entry, &frames) != depth)
        return;
    const struct hotline_origin *origin = &origins[depth - 1];
    struct placer placer = {
        .survey = survey,
        .symbolizer = symbolizer,
        .function = function,
        .scopes = g_ptr_array_new_with_free_func(destroy_scope),
        .graph = hotline_line_graph_create(blocks->len),
        .way_runs = g_malloc0_n(blocks->len, sizeof *placer.way_runs),
    };
    struct inline_scope *last =
        add_scope(&placer, NULL,
                  find_graphs(survey, origin->linkage_name ? origin->linkage_name : symbol, origin,
                              frames[depth - 1].file));
    for (guint i = 0; i < blocks->len; i++)
        for (size_t k = 0;
             k < g_array_index(blocks, struct hotline_counted_block, i).instruction_count; k++)
            last = place_instruction(&placer, i, k, last);
    link_blocks(&placer);
    struct hotline_copies *flow = hotline_copies_create(function);
    for (guint i = 0; i < placer.scopes->len; i++) {
        const struct inline_scope *scope = placer.scopes->pdata[i];
        if (scope->instance == scope)
            credit_instance(&placer, flow, scope);
    }
    hotline_copies_destroy(flow);
    g_free(placer.way_runs);
    hotline_line_graph_destroy(placer.graph);
    g_ptr_array_unref(placer.scopes);
}

void hotline_gcov_survey_add(struct hotline_gcov_survey *survey,
                             struct hotline_symbolizer *symbolizer,
                             const struct hotline_counts *counts)
{
    for (guint i = 0; i < counts->functions->len; i++) {
        const double run = hotline_instructions_run(counts->functions->pdata[i]);
        survey->instructions_run += run;
        if (run > 0)
            add_function(survey, symbolizer, counts->functions->pdata[i]);
    }
}
