#include "fdo/carry.h"

#include "base/array.h"
#include "fdo/line_shifts.h"

#include <string.h>

struct carry_job {
    struct hotline_outline *before, *after;
    bool has_columns; /* `before` is a binary's */
    struct hotline_fit *fit;
};

struct blame {
    enum hotline_misfit misfit;
    const char *name;
};

void hotline_fit_init(struct hotline_fit *fit)
{
    *fit = (struct hotline_fit){.functions = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void hotline_fit_fini(struct hotline_fit *fit)
{
    g_hash_table_unref(fit->functions);
}

double hotline_fit_share_from(const struct hotline_fit *fit, enum hotline_misfit first)
{
    double sum = 0;
    for (size_t i = first; i < HOTLINE_MISFIT_KINDS; i++)
        sum += fit->counts[i];
    return fit->total > 0 ? sum / fit->total : 0;
}

static int most_unfit_first(const void *left, const void *right)
{
    const struct hotline_function_fit *a = *(void *const *)left, *b = *(void *const *)right;
    const int order = HOTLINE_COMPARE(b->unfit, a->unfit);
    return order ? order : strcmp(a->name, b->name);
}

GPtrArray *hotline_fit_worst_functions(const struct hotline_fit *fit)
{
    GPtrArray *all = g_ptr_array_new();
    GHashTableIter each;
    void *function;
    for (g_hash_table_iter_init(&each, fit->functions);
         g_hash_table_iter_next(&each, NULL, &function);)
        g_ptr_array_add(all, function);
    g_ptr_array_sort(all, most_unfit_first);
    return all;
}

static void tally(struct hotline_fit *fit, struct blame blame, double count)
{
    fit->total += count;
    fit->counts[blame.misfit] += count;
    if (!blame.misfit || count <= 0)
        return;
    struct hotline_function_fit *function = g_hash_table_lookup(fit->functions, blame.name);
    if (!function) {
        function = g_new0(struct hotline_function_fit, 1);
        function->name = blame.name;
        g_hash_table_insert(fit->functions, (char *)blame.name, function);
    }
    function->counts[blame.misfit] += count;
    function->unfit += count;
}

/* The innermost cause stands, unless an outer one has lost the counts for good. */
static struct blame worse(struct blame outer, enum hotline_misfit misfit, const char *name)
{
    return misfit && outer.misfit < HOTLINE_MISFIT_LINE_GONE ? (struct blame){misfit, name} : outer;
}

static struct hotline_outlined_function *counterpart(const struct carry_job *job, const char *name)
{
    const struct hotline_outlined_function *before = hotline_outline_find(job->before, name);
    return hotline_outline_find_renamed(job->after, name, before ? before->file : NULL);
}

static const char *later_name(const struct carry_job *job, const char *name)
{
    const struct hotline_outlined_function *later = counterpart(job, name);
    return later && !hotline_outline_find(job->after, name) ? later->name : name;
}

/* A call that was inlined may have left no instruction. And once GCC has inlined all calls of a
 * local C++ function, nothing holds its mangled name. */
static bool may_have_no_trace(const struct carry_job *job, const char *name, bool is_inlined)
{
    return is_inlined ||
           (job->after->compiler == HOTLINE_COMPILER_GCC &&
            g_regex_match_simple("^_Z(Z|.*(_GLOBAL__N_|L\\d|Ul|Z\\d))", name, G_REGEX_RAW, 0));
}

static enum hotline_misfit judge_function(const struct carry_job *job,
                                          const struct hotline_source_body *body, bool is_inlined)
{
    const struct hotline_outlined_function *later = counterpart(job, body->name);
    if (!later)
        return may_have_no_trace(job, body->name, is_inlined) ? HOTLINE_MISFIT_NONE
                                                              : HOTLINE_MISFIT_GONE;
    if (body->checksum && g_hash_table_size(later->checksums) &&
        !g_hash_table_contains(later->checksums, &body->checksum))
        return HOTLINE_MISFIT_BRANCHES;
    return later_name(job, body->name) == body->name ? HOTLINE_MISFIT_NONE : HOTLINE_MISFIT_RENAMED;
}

/* The earlier function, with the later numbers of its lines. NULL if the body's locations stay as
 * they are. */
static const struct hotline_outlined_function *align(const struct carry_job *job,
                                                     const struct hotline_source_body *body)
{
    struct hotline_outlined_function *before = hotline_outline_find(job->before, body->name);
    const struct hotline_outlined_function *after = counterpart(job, body->name);
    if (body->checksum || !before || !after)
        return NULL;
    if (!before->is_aligned)
        (job->has_columns ? hotline_shifts_by_columns : hotline_shifts_by_gaps)(before, after);
    before->is_aligned = true;
    before->later_first_line = after->first_line;
    return before;
}

static enum hotline_misfit relocate(const struct hotline_outlined_function *aligned,
                                    uint32_t *location)
{
    if (!aligned)
        return HOTLINE_MISFIT_NONE;
    const struct hotline_code_line *line =
        hotline_code_lines_find(aligned->lines, hotline_outline_line_of(*location));
    /* Clang gives merged code line 0, which stays where it is when the function moves. */
    if (!line && (uint16_t)((*location >> HOTLINE_LOCATION_BITS) + aligned->first_line) == 0)
        *location += (aligned->first_line - aligned->later_first_line) << HOTLINE_LOCATION_BITS;
    if (!line || line->later_number == line->number)
        return HOTLINE_MISFIT_NONE;
    if (!line->later_number)
        return HOTLINE_MISFIT_LINE_GONE;
    *location =
        (line->later_number - 1) << HOTLINE_LOCATION_BITS | (*location & HOTLINE_LOCATION_MASK);
    return HOTLINE_MISFIT_MOVED;
}

/* Keys can change only outside their tree. */
static GPtrArray *take_all(GTree *tree)
{
    GPtrArray *all = g_ptr_array_new();
    HOTLINE_TREE_EACH (node, tree)
        g_ptr_array_add(all, g_tree_node_value(node));
    for (guint i = 0; i < all->len; i++)
        g_tree_steal(tree, all->pdata[i]);
    return all;
}

static void rename_targets(const struct carry_job *job, struct hotline_counted_line *line)
{
    g_autoptr(GPtrArray) targets = take_all(line->targets);
    for (guint i = 0; i < targets->len; i++) {
        struct hotline_call_target *target = targets->pdata[i];
        target->name = later_name(job, target->name);
        g_tree_replace(line->targets, target, target);
    }
}

static void carry_lines(const struct carry_job *job, struct hotline_source_body *body,
                        const struct hotline_outlined_function *aligned, struct blame blame)
{
    g_autoptr(GPtrArray) lines = take_all(body->lines);
    for (guint i = 0; i < lines->len; i++) {
        struct hotline_counted_line *line = lines->pdata[i];
        const bool is_read = body->checksum || hotline_outline_line_of(line->location);
        const enum hotline_misfit misfit = relocate(aligned, &line->location);
        tally(job->fit, worse(blame, misfit, body->name), is_read ? line->count : 0);
        rename_targets(job, line);
        if (misfit == HOTLINE_MISFIT_LINE_GONE)
            hotline_counted_line_destroy(line);
        else
            g_tree_replace(body->lines, line, line);
    }
}

/* `aligned` and `blame` are the caller's. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the readers bound */
static void carry_calls(const struct carry_job *job, struct hotline_source_body *caller,
                        const struct hotline_outlined_function *aligned, struct blame blame)
{
    g_autoptr(GPtrArray) calls = take_all(caller->inlined);
    for (guint i = 0; i < calls->len; i++) {
        struct hotline_source_body *body = calls->pdata[i];
        const enum hotline_misfit misfit = relocate(aligned, &body->location);
        const struct blame own = worse(worse(blame, misfit, caller->name),
                                       judge_function(job, body, *caller->name), body->name);
        const struct hotline_outlined_function *lines = align(job, body);
        carry_lines(job, body, lines, own);
        carry_calls(job, body, lines, own);
        body->name = later_name(job, body->name);
        const struct hotline_source_body *rival = g_tree_lookup(caller->inlined, body);
        if (misfit == HOTLINE_MISFIT_LINE_GONE || (rival && rival->bytes_run >= body->bytes_run))
            hotline_source_body_destroy(body);
        else
            g_tree_replace(caller->inlined, body, body);
    }
}

static bool is_comparable(const struct hotline_outline *before, const struct hotline_outline *after,
                          struct hotline_error *error)
{
    if (before->has_probes != after->has_probes)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "only the %s build has pseudo-probes, so no count fits; give both or "
                            "neither -fpseudo-probe-for-profiling",
                            before->has_probes ? "recorded" : "new");
    return after->has_probes || after->has_lines ||
           hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                        "the new build has no line tables; build it with -g, and do not strip it");
}

bool hotline_carry_over(struct hotline_source_body *root, struct hotline_symbolizer *recorded,
                        struct hotline_outline *after, struct hotline_fit *fit,
                        struct hotline_error *error)
{
    const struct carry_job job = {hotline_outline_create(after->compiler), after, recorded != NULL,
                                  fit};
    if (!recorded)
        hotline_outline_add_profile(job.before, root);
    const bool is_ready = (!recorded || hotline_outline_add_binary(job.before, recorded, error)) &&
                          is_comparable(job.before, after, error);
    if (is_ready)
        carry_calls(&job, root, NULL, (struct blame){0});
    hotline_outline_destroy(job.before);
    return is_ready;
}
