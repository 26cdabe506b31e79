/* Two builds share no addresses, and often not their paths, clone suffixes or line numbers. Joining
 * on those would show one row that vanished and one that is new. So each side is grouped more
 * finely than is shown, its modules, files and lines are paired with the other's, and the rows are
 * keyed by the later build's names. Every row of either side lands in exactly one row here, so the
 * rows add up to the total. */
#include "query/diff/diff.h"

#include "base/map.h"
#include "query/diff/call_tree.h"
#include "query/diff/lines.h"
#include "query/idle.h"
#include "query/regions.h"
#include "symbol/intern.h"

struct joiner {
    struct hotline_diff *diff;
    struct hotline_pairing *modules, *files;
    struct hotline_line_map *lines;  /* NULL unless by line */
    GHashTable *rows;                /* a set */
    enum hotline_side side;          /* whose runs are being read */
    GHashTable *modules_by_identity; /* of that side */
};

/* Finer than what is shown, as renamed files and modules are known by their functions. */
static struct hotline_query flat_query(const struct hotline_diff_request *request)
{
    struct hotline_query query = request->query;
    query.omits_inclusive = request->wants_tree;
    const bool needs_lines = query.grouping == HOTLINE_BY_LINE || query.grouping == HOTLINE_BY_FILE;
    if (hotline_query_groups_code(&query))
        query.grouping = needs_lines ? HOTLINE_BY_ADDRESS : HOTLINE_BY_FUNCTION;
    return query;
}

/* A line is known by its later number if it has one, whatever functions share it. */
static guint hash_row(const void *item)
{
    const struct hotline_diff_row *row = item;
    const uint32_t later = row->lines[HOTLINE_AFTER];
    return (guint)hotline_hash(
        hotline_hash((uintptr_t)row->file) + (uintptr_t)row->module + (uintptr_t)row->region +
        (later ? later : (uintptr_t)row->function + row->lines[HOTLINE_BEFORE]));
}

static gboolean rows_equal(const void *left, const void *right)
{
    const struct hotline_diff_row *a = left, *b = right;
    return a->module == b->module && a->region == b->region &&
           (a->module || a->region || a->state == b->state) && a->file == b->file &&
           a->lines[HOTLINE_AFTER] == b->lines[HOTLINE_AFTER] &&
           (a->lines[HOTLINE_AFTER] ||
            (a->function == b->function && a->lines[HOTLINE_BEFORE] == b->lines[HOTLINE_BEFORE]));
}

/* The module that the command names, or NULL. */
static const struct hotline_profile_module *program_of(const struct hotline_profile *profile)
{
    const struct hotline_profile_run *run = profile->runs->pdata[0];
    g_auto(GStrv) words = NULL;
    if (!run->command || !g_shell_parse_argv(run->command, NULL, &words, NULL))
        return NULL;
    g_autofree char *program = g_path_get_basename(words[0]);
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct hotline_profile_module *module = profile->modules->pdata[i];
        g_autofree char *name = g_path_get_basename(module->path);
        if (g_str_equal(program, name))
            return module;
    }
    return NULL;
}

static void add_traits(struct joiner *joiner, enum hotline_side side)
{
    const struct hotline_flat *flat = joiner->diff->flats[side];
    const struct hotline_profile_module *program = program_of(flat->profile);
    /* The two programs are a pair even if they have no hot function in common. */
    if (program && program_of(joiner->diff->flats[!side]->profile))
        hotline_pairing_add(joiner->modules, side, hotline_intern(program->path),
                            hotline_intern("[program]"));
    else
        program = NULL;
    for (guint i = 0; i < flat->rows->len; i++) {
        const struct hotline_row_key *key = &((struct hotline_row *)flat->rows->pdata[i])->key;
        const char *function = hotline_diff_function_name(key->function);
        if (key->module && key->module != program)
            hotline_pairing_add(joiner->modules, side, hotline_intern(key->module->path), function);
        if (key->file)
            hotline_pairing_add(joiner->files, side, hotline_intern(key->file), function);
    }
}

static struct hotline_diff_row key_of(struct joiner *joiner, enum hotline_side side,
                                      const struct hotline_row_key *key)
{
    const enum hotline_grouping by = joiner->diff->request->query.grouping;
    if (key->region)
        return (struct hotline_diff_row){.region = key->region,
                                         .is_unplaced = hotline_region_is_unknown(key->region)};
    if (key->datum && !hotline_row_key_is_unplaced(key))
        return (struct hotline_diff_row){.module = hotline_intern(key->datum->name),
                                         .function = hotline_intern(key->datum->name)};
    if (by == HOTLINE_BY_STATE || !key->module)
        return (struct hotline_diff_row){.module = hotline_intern(key->function),
                                         .function = hotline_intern(key->function),
                                         .is_unplaced = key->function,
                                         .state = key->state};
    struct hotline_diff_row row = {
        .module = hotline_pairing_common(joiner->modules, side, hotline_intern(key->module->path)),
        .file = hotline_pairing_common(joiner->files, side, hotline_intern(key->file)),
        .is_unplaced = key->module->is_unplaced,
    };
    if (by == HOTLINE_BY_FUNCTION || hotline_diff_has_lines(joiner->diff))
        row.function = hotline_diff_common_function(key->function, key->module,
                                                    joiner->diff->flats[!side]->profile);
    if (hotline_diff_has_lines(joiner->diff) && key->line) {
        row.lines[HOTLINE_AFTER] =
            side == HOTLINE_AFTER ? key->line : hotline_line_map_find(joiner->lines, key);
        row.lines[side] = key->line;
    }
    return row;
}

static void add_rows(struct joiner *joiner, enum hotline_side side)
{
    struct hotline_diff *diff = joiner->diff;
    const struct hotline_flat *flat = diff->flats[side];
    for (guint i = 0; i < flat->rows->len; i++) {
        const struct hotline_row *found = flat->rows->pdata[i];
        /* A region that has nothing but those nested in it. */
        if (found->key.region && !found->tallies[0].value)
            continue;
        const struct hotline_diff_row key = key_of(joiner, side, &found->key);
        struct hotline_diff_row *row = g_hash_table_lookup(joiner->rows, &key);
        if (!row) {
            row = g_memdup2(&key, sizeof key);
            g_hash_table_add(joiner->rows, row);
            g_ptr_array_add(diff->rows, row);
        }
        if (side == HOTLINE_AFTER)
            row->later_module = found->key.module;
        for (size_t state = 0; state < HOTLINE_STATES; state++)
            row->state_changes[state] += (side == HOTLINE_AFTER ? 1 : -1) *
                                         (double)found->states[state] / diff->sides[side].runs->len;
        hotline_diff_evidence_add(&row->evidence, side, found->tallies[0]);
        hotline_diff_evidence_add(&diff->total.evidence, side, found->tallies[0]);
    }
    if (diff->tree)
        hotline_diff_tree_add(diff->tree, diff->sides, joiner->modules, side, flat, false);
    for (guint i = 0; i < flat->warnings->len; i++)
        if (!g_ptr_array_find_with_equal_func(diff->warnings, flat->warnings->pdata[i], g_str_equal,
                                              NULL))
            g_ptr_array_add(diff->warnings, g_strdup(flat->warnings->pdata[i]));
}

static void close_run(struct hotline_diff_row *row, enum hotline_side side)
{
    row->evidence.squares[side] += (double)row->run_value * (double)row->run_value;
    row->run_value = 0;
}

static void add_run(void *context, const struct hotline_flat *flat)
{
    struct joiner *joiner = context;
    struct hotline_diff *diff = joiner->diff;
    for (guint i = 0; i < flat->rows->len; i++) {
        const struct hotline_row *found = flat->rows->pdata[i];
        /* Runs may have had one build at different paths, of which the rows know the first. */
        struct hotline_row_key place = found->key;
        if (place.module)
            place.module = g_hash_table_lookup(joiner->modules_by_identity, place.module->identity);
        const bool is_known = place.module || !found->key.module;
        const struct hotline_diff_row key =
            is_known ? key_of(joiner, joiner->side, &place) : (struct hotline_diff_row){0};
        struct hotline_diff_row *row = is_known ? g_hash_table_lookup(joiner->rows, &key) : NULL;
        if (row)
            row->run_value += found->tallies[0].value;
        diff->total.run_value += found->tallies[0].value;
    }
    close_run(&diff->total, joiner->side);
    for (guint i = 0; i < diff->rows->len; i++)
        close_run(diff->rows->pdata[i], joiner->side);
    if (diff->tree)
        hotline_diff_tree_add(diff->tree, diff->sides, joiner->modules, joiner->side, flat, true);
}

static bool add_runs(struct joiner *joiner, enum hotline_side side, struct hotline_error *error)
{
    struct hotline_diff *diff = joiner->diff;
    const GPtrArray *modules = diff->sides[side].profile->modules;
    g_autoptr(GHashTable) by_identity = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < modules->len; i++) {
        struct hotline_profile_module *module = modules->pdata[i];
        g_hash_table_insert(by_identity, (char *)module->identity, module);
    }
    joiner->side = side;
    joiner->modules_by_identity = by_identity;
    return hotline_diff_side_visit_runs(&diff->sides[side], &diff->flat_query, add_run, joiner,
                                        error);
}

static bool join(struct hotline_diff *diff, struct hotline_error *error)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(hash_row, rows_equal);
    struct joiner joiner = {.diff = diff,
                            .modules = hotline_pairing_create(),
                            .files = hotline_pairing_create(),
                            .rows = rows};
    for (enum hotline_side side = 0;
         diff->flat_query.grouping != HOTLINE_BY_STATE && side < HOTLINE_SIDES; side++)
        add_traits(&joiner, side);
    hotline_pairing_solve(joiner.modules);
    hotline_pairing_solve(joiner.files);
    if (hotline_diff_has_lines(diff))
        joiner.lines = hotline_line_map_create(diff->flats, joiner.modules, joiner.files);
    if (diff->request->wants_tree)
        diff->tree = hotline_diff_tree_create(diff->sides);
    add_rows(&joiner, HOTLINE_BEFORE);
    add_rows(&joiner, HOTLINE_AFTER);
    const bool joined =
        add_runs(&joiner, HOTLINE_BEFORE, error) && add_runs(&joiner, HOTLINE_AFTER, error);
    hotline_line_map_destroy(joiner.lines);
    hotline_pairing_destroy(joiner.files);
    hotline_pairing_destroy(joiner.modules);
    return joined;
}

/* All that it did would pass for a change in [no region]. */
static void warn_of_unmarked_sides(struct hotline_diff *diff)
{
    const struct hotline_query *query = &diff->flat_query;
    if (query->grouping != HOTLINE_BY_REGION && !query->filter.patterns[HOTLINE_FILTER_REGION])
        return;
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        if (!hotline_profile_has_regions(diff->sides[side].profile))
            g_ptr_array_add(diff->warnings,
                            g_strdup_printf("no sample of %s is in a region",
                                            hotline_diff_side_path(&diff->sides[side])));
}

static bool load_sides(struct hotline_diff *diff, struct hotline_error *error)
{
    struct hotline_diff_side *sides = diff->sides;
    struct hotline_detail detail = hotline_query_detail(&diff->flat_query);
    detail.time = diff->flat_query.time;
    detail.stacks = diff->request->wants_tree;
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        if (!hotline_diff_side_init(&sides[side], diff->request->runs[side], detail, error))
            return false;
    if (!hotline_diff_choose_events(sides, diff->flat_query.event_names, diff->warnings, error))
        return false;
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        if (diff->flat_query.grouping == HOTLINE_BY_ALLOCATION && !sides[side].event->has_data)
            return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                                "%s has no data addresses, and so no allocations; they come with "
                                "'hotline record --cache'",
                                sides[side].event->label);
    warn_of_unmarked_sides(diff);
    const enum hotline_scope scope = sides[HOTLINE_BEFORE].event->record.scope;
    const bool scopes_differ = !hotline_diff_side_has_scope(&sides[HOTLINE_BEFORE], scope) ||
                               !hotline_diff_side_has_scope(&sides[HOTLINE_AFTER], scope);
    for (size_t side = 0; side < HOTLINE_SIDES; side++) {
        hotline_idle_set_aside(sides[side].profile, diff->flat_query.idle);
        if (scopes_differ && !hotline_diff_side_has_scope(&sides[side], HOTLINE_SCOPE_USER))
            hotline_diff_side_set_kernel_apart(&sides[side]);
        diff->flats[side] = hotline_diff_side_flat(&sides[side], &diff->flat_query);
    }
    return true;
}

struct hotline_diff *hotline_diff_create(const struct hotline_diff_request *request,
                                         struct hotline_error *error)
{
    struct hotline_diff *diff = g_new(struct hotline_diff, 1);
    *diff = (struct hotline_diff){.request = request,
                                  .flat_query = flat_query(request),
                                  .rows = g_ptr_array_new_with_free_func(g_free),
                                  .warnings = g_ptr_array_new_with_free_func(g_free)};
    if (!load_sides(diff, error) || !join(diff, error)) {
        hotline_diff_destroy(diff);
        return NULL;
    }
    hotline_diff_judge(diff);
    diff->shown_count = MIN(diff->rows->len, request->query.most_rows);
    return diff;
}

void hotline_diff_destroy(struct hotline_diff *diff)
{
    if (!diff)
        return;
    for (size_t side = 0; side < HOTLINE_SIDES; side++) {
        hotline_flat_destroy(diff->flats[side]);
        hotline_diff_side_fini(&diff->sides[side]);
    }
    hotline_diff_tree_destroy(diff->tree);
    g_ptr_array_unref(diff->rows);
    g_ptr_array_unref(diff->warnings);
    g_free(diff);
}
