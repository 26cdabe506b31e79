/* A binary's debug information is large, so only one is open at a time, and all of its frames are
 * named at once. Frames in that order are no tree, so the nodes are made afterwards. Skid moves a
 * sample but not a caller, so one frame can be a caller at one node and a leaf at others. A deep
 * profile has millions of frames: all that is known of one is a few bytes in arrays. */
#include "query/calls.h"

#include "base/array.h"
#include "query/runtimes.h"

/* Of the first event. A module with less is not worth a line under a table. */
#define MINOR_ADVICE_PERCENT 5.0
#define MINOR_WARNING_PERCENT 1.0

struct calls_builder {
    struct hotline_calls *calls;
    const struct hotline_filter *filter;
    const struct hotline_samples *samples;
    struct hotline_site_table sites;
    uint64_t *module_values; /* by module and column */
    uint32_t *first_frames;  /* by module: the head of the list of its frames to name, or 0 */
    bool *is_caller;         /* by frame */
    /* By frame: first the next in that list, then a caller's site, and at last its node. A leaf
     * too holds its site until it has a node. */
    uint32_t *links;
};

struct hotline_detail hotline_calls_detail(const struct hotline_query *query)
{
    const struct hotline_needs needs =
        hotline_filter_needs(&query->filter, (struct hotline_needs){0});
    return (struct hotline_detail){.threads = needs.threads,
                                   .ranks = needs.ranks,
                                   .addresses = true,
                                   .data = needs.data || hotline_query_needs_fields(query),
                                   .stacks = true};
}

static int by_rank(const void *left, const void *right)
{
    const struct hotline_call_series *a = left, *b = right;
    const struct hotline_profile_thread *x = a->rows->columns.thread, *y = b->rows->columns.thread;
    return x && y ? HOTLINE_COMPARE(x->process->rank->index, y->process->rank->index) : 0;
}

static void choose_series(struct calls_builder *builder)
{
    struct hotline_calls *calls = builder->calls;
    const struct hotline_series *all = builder->samples->series.items;
    for (uint32_t i = 0; i < builder->samples->series.count; i++) {
        const struct hotline_columns *columns = &all[i].columns;
        struct hotline_call_series series = {.rows = &all[i]};
        while (series.column < calls->event_count &&
               calls->events[series.column].event != columns->event)
            series.column++;
        if (series.column == calls->event_count)
            continue;
        series.datum = hotline_data_names_find(calls->data_names, columns);
        if (!hotline_filter_passes_series(builder->filter, columns, series.datum))
            continue;
        struct hotline_call_event *event = &calls->events[series.column];
        struct hotline_call_leaf **leaves =
            &event->leaves[event->culprit ? hotline_skid_kind_of(columns) : HOTLINE_SKID_USUAL];
        if (!*leaves)
            *leaves = g_new0(struct hotline_call_leaf, builder->samples->frames.count);
        series.leaves = *leaves;
        g_array_append_val(calls->series, series);
    }
    g_array_sort(calls->series, by_rank);
}

static void mark_leaves(struct calls_builder *builder)
{
    const struct hotline_calls *calls = builder->calls;
    const GPtrArray *modules = calls->profile->modules;
    const size_t columns = calls->event_count;
    bool *passes = g_new(bool, modules->len);
    for (guint i = 0; i < modules->len; i++)
        passes[i] = hotline_filter_passes_module(builder->filter, modules->pdata[i]);
    for (guint i = 0; i < calls->series->len; i++) {
        const struct hotline_call_series series =
            g_array_index(calls->series, struct hotline_call_series, i);
        uint64_t *values = builder->module_values + series.column;
        for (struct hotline_sample_cursor at = {.series = series.rows}; hotline_series_next(&at);) {
            const uint32_t module = hotline_samples_frame(builder->samples, at.row.frame)->module;
            series.leaves[at.row.frame] = (struct hotline_call_leaf){.is_used = passes[module]};
            values[module * columns] += at.row.tally.value;
        }
    }
    g_free(passes);
}

static bool is_leaf(const struct hotline_calls *calls, uint32_t frame)
{
    for (size_t which = 0; which < HOTLINE_SKID_KINDS * calls->event_count; which++)
        if (hotline_calls_leaf(calls, frame, which))
            return true;
    return false;
}

/* With `lists`, also links the frames that need names. */
static void mark_callers(struct calls_builder *builder, bool lists)
{
    memset(builder->is_caller, 0, builder->samples->frames.count * sizeof(bool));
    for (uint32_t i = builder->samples->frames.count; i-- > HOTLINE_ROOTS;) {
        const struct hotline_stack_place *frame = hotline_samples_frame(builder->samples, i);
        const bool is_used = builder->is_caller[i] || is_leaf(builder->calls, i);
        builder->is_caller[hotline_samples_caller(builder->samples, i)] |= is_used;
        if (is_used && lists) {
            builder->links[i] = builder->first_frames[frame->module];
            builder->first_frames[frame->module] = i;
        }
    }
}

static void name_leaves(struct calls_builder *builder, struct hotline_locator *locator,
                        uint32_t frame)
{
    const struct hotline_calls *calls = builder->calls;
    const uint64_t sampled = hotline_samples_frame(builder->samples, frame)->bucket_index;
    for (size_t which = 0; which < HOTLINE_SKID_KINDS * calls->event_count; which++) {
        struct hotline_call_leaf *leaf = hotline_calls_leaf(calls, frame, which);
        if (!leaf)
            continue;
        const enum hotline_skid_kind kind = which % HOTLINE_SKID_KINDS;
        const enum hotline_culprit culprit =
            hotline_culprit_of_kind(calls->events[which / HOTLINE_SKID_KINDS].culprit, kind);
        uint64_t credited = sampled;
        leaf->is_corrected = kind == HOTLINE_SKID_UNDONE ||
                             (culprit && hotline_locator_correct_skid(locator, culprit, &credited));
        leaf->node =
            hotline_site_table_find(&builder->sites, locator, credited) & HOTLINE_NODE_BITS;
        leaf->is_used = hotline_site_passes(hotline_calls_site(calls, leaf->node), builder->filter);
    }
}

static int by_address(const void *left, const void *right, void *context)
{
    const struct hotline_samples *samples = ((const struct calls_builder *)context)->samples;
    return HOTLINE_COMPARE(hotline_samples_frame(samples, *(const uint32_t *)left)->bucket_index,
                           hotline_samples_frame(samples, *(const uint32_t *)right)->bucket_index);
}

static const struct hotline_data_field *keep_field(struct hotline_calls *calls,
                                                   const struct hotline_data_field *field)
{
    g_ptr_array_add(calls->fields, g_memdup2(field, sizeof *field));
    return calls->fields->pdata[calls->fields->len - 1];
}

static bool is_global_of(const struct hotline_call_series *series,
                         const struct hotline_profile_module *module)
{
    return series->datum->kind == HOTLINE_DATA_GLOBAL && series->datum->module == module;
}

/* Globals come last, when the units that use them have been read. */
static void find_fields(struct hotline_calls *calls, const struct hotline_locator *locator,
                        const GArray *leaves)
{
    struct hotline_fields *fields = hotline_fields_create(locator->symbolizer);
    struct hotline_data_field field;
    for (size_t i = 0; i < leaves->len * HOTLINE_SKID_KINDS * calls->event_count; i++) {
        const struct hotline_call_leaf *leaf = hotline_calls_leaf(
            calls, g_array_index(leaves, uint32_t, i % leaves->len), i / leaves->len);
        struct hotline_call_site *site =
            leaf ? &g_array_index(calls->sites, struct hotline_call_site, leaf->node) : NULL;
        if (site && !site->field && hotline_fields_of_instruction(fields, site->address, &field))
            site->field = keep_field(calls, &field);
    }
    for (guint i = 0; i < calls->series->len; i++) {
        struct hotline_call_series *series =
            &g_array_index(calls->series, struct hotline_call_series, i);
        if (is_global_of(series, locator->module) &&
            hotline_fields_of_global(fields, series->rows->columns.data_elf_vaddr, &field))
            series->global_field = keep_field(calls, &field);
    }
    hotline_fields_destroy(fields);
}

static bool has_wanted_globals(const struct hotline_calls *calls,
                               const struct hotline_profile_module *module)
{
    for (guint i = 0; calls->fields && i < calls->series->len; i++)
        if (is_global_of(&g_array_index(calls->series, struct hotline_call_series, i), module))
            return true;
    return false;
}

static void comment_on_module(const struct calls_builder *builder,
                              const struct hotline_locator *locator)
{
    struct hotline_calls *calls = builder->calls;
    const uint64_t *values = &builder->module_values[locator->module->index * calls->event_count];
    double percent = 0;
    for (size_t i = 0; i < calls->event_count; i++)
        percent = MAX(percent, hotline_percent(values[i], calls->events[i].event->total.value));
    const guint warning_count = calls->warnings->len, advice_count = calls->advice->len;
    hotline_locator_comment(locator, percent, calls->strings, calls->warnings, calls->advice);
    /* A filter may pick just this module, and a wait counts in code that has no samples. */
    g_autofree char *filter = hotline_filter_describe(builder->filter);
    if (filter || calls->profile->has_waits)
        return;
    const double share = hotline_percent(values[0], calls->events[0].event->total.value);
    if (share < MINOR_ADVICE_PERCENT && advice_count < calls->advice->len)
        g_ptr_array_add(calls->minor_comments, calls->advice->pdata[advice_count]);
    /* In a stack, it may be the caller of everything. */
    if (share < MINOR_WARNING_PERCENT && !calls->events[0].event->has_stacks &&
        warning_count < calls->warnings->len)
        g_ptr_array_add(calls->minor_comments, calls->warnings->pdata[warning_count]);
}

static void name_module(struct hotline_locator *locator, void *context)
{
    struct calls_builder *builder = context;
    struct hotline_calls *calls = builder->calls;
    const size_t module = locator->module->index;
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t frame = builder->first_frames[module], next; frame; frame = next) {
        next = builder->links[frame];
        if (is_leaf(calls, frame))
            g_array_append_val(leaves, frame);
        if (builder->is_caller[frame])
            builder->links[frame] = hotline_site_table_find(
                &builder->sites, locator,
                hotline_samples_frame(builder->samples, frame)->bucket_index);
    }
    if (locator->depth == HOTLINE_DEPTH_LINE)
        g_array_sort_with_data(leaves, by_address, builder);
    for (guint i = 0; i < leaves->len; i++)
        name_leaves(builder, locator, g_array_index(leaves, uint32_t, i));
    if (calls->fields && locator->symbolizer)
        find_fields(calls, locator, leaves);
    hotline_site_table_end_module(&builder->sites);
    comment_on_module(builder, locator);
}

static void name_frames(struct calls_builder *builder, enum hotline_depth depth)
{
    struct hotline_calls *calls = builder->calls;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint i = 0; i < calls->profile->modules->len; i++)
        if (builder->first_frames[i] ||
            has_wanted_globals(calls, calls->profile->modules->pdata[i]))
            g_ptr_array_add(wanted, calls->profile->modules->pdata[i]);
    hotline_site_table_init(&builder->sites, calls->functions, calls->sites, calls->strings);
    hotline_locator_visit_modules(wanted, depth, name_module, builder);
    hotline_site_table_fini(&builder->sites);
    const GPtrArray *unnamed = hotline_data_names_warnings(calls->data_names);
    for (guint i = 0; i < unnamed->len; i++)
        if (!g_ptr_array_find_with_equal_func(calls->warnings, unnamed->pdata[i], g_str_equal,
                                              NULL))
            g_ptr_array_add(calls->warnings, unnamed->pdata[i]);
}

uint32_t hotline_calls_add_node(struct hotline_calls *calls, uint32_t parent, uint32_t site)
{
    const struct hotline_call_node node = {
        parent, site & HOTLINE_NODE_BITS,
        parent == HOTLINE_NO_NODE ? !site : (bool)hotline_calls_node(calls, parent).is_cut};
    if (MAX(calls->nodes->len, calls->sites->len) > HOTLINE_NODE_BITS)
        g_error("the call tree has too many nodes");
    g_array_append_val(calls->nodes, node);
    return calls->nodes->len - 1;
}

/* Adds a node for the site, and before it for those that it is inlined into. */
static uint32_t descend(struct hotline_calls *calls, uint32_t parent, uint32_t site)
{
    const struct hotline_call_site *first = hotline_calls_site(calls, 0);
    for (size_t i = (size_t)(hotline_site_outermost(first + site) - first); i <= site; i++)
        parent = hotline_calls_add_node(calls, parent, (uint32_t)i);
    return parent;
}

static uint32_t node_of_caller(struct calls_builder *builder, uint32_t caller)
{
    if (caller == HOTLINE_ROOT_CUT && builder->links[caller] == HOTLINE_NO_NODE)
        builder->links[caller] = descend(builder->calls, HOTLINE_NO_NODE, 0);
    return builder->links[caller];
}

static void add_leaves(struct calls_builder *builder, uint32_t frame)
{
    struct hotline_calls *calls = builder->calls;
    const uint32_t caller = hotline_samples_caller(builder->samples, frame);
    uint32_t node = builder->is_caller[frame] ? builder->links[frame] : HOTLINE_NO_NODE;
    uint32_t its_caller = caller;
    for (size_t which = 0; which < HOTLINE_SKID_KINDS * calls->event_count; which++) {
        struct hotline_call_leaf *leaf = hotline_calls_leaf(calls, frame, which);
        if (!leaf)
            continue;
        const bool lacks_stack = caller == HOTLINE_ROOT_STACKLESS &&
                                 calls->events[which / HOTLINE_SKID_KINDS].event->has_stacks;
        const uint32_t above = lacks_stack ? HOTLINE_ROOT_CUT : caller;
        if (node == HOTLINE_NO_NODE ||
            (uint32_t)hotline_calls_node(calls, node).site != leaf->node || above != its_caller)
            node = descend(calls, node_of_caller(builder, above), leaf->node);
        its_caller = above;
        leaf->node = node & HOTLINE_NODE_BITS;
    }
}

static void add_nodes(struct calls_builder *builder)
{
    const uint32_t count = builder->samples->frames.count;
    mark_callers(builder, false);
    for (uint32_t root = 0; root < HOTLINE_ROOTS; root++)
        builder->links[root] = HOTLINE_NO_NODE;
    for (uint32_t i = HOTLINE_ROOTS; i < count; i++) {
        const uint32_t caller = hotline_samples_caller(builder->samples, i);
        if (builder->is_caller[i])
            builder->links[i] =
                descend(builder->calls, node_of_caller(builder, caller), builder->links[i]);
    }
    for (uint32_t i = HOTLINE_ROOTS; i < count; i++)
        add_leaves(builder, i);
}

static void advise_on_runtimes(struct hotline_calls *calls)
{
    double *percents = g_new0(double, calls->functions->len);
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);)
        if (!entry.column)
            percents[hotline_site_outermost(hotline_calls_site_of(calls, entry.node))
                         ->function->index] +=
                hotline_percent(entry.tally.value, calls->events->event->total.value);
    hotline_runtimes_advise(calls->profile, calls->functions, percents, calls->strings,
                            calls->advice);
    g_free(percents);
}

static void build(struct hotline_calls *calls, const struct hotline_filter *filter,
                  enum hotline_depth depth)
{
    const struct hotline_profile *profile = calls->profile;
    uint64_t *values = g_new0(uint64_t, profile->modules->len * calls->event_count);
    uint32_t *first_frames = g_new0(uint32_t, profile->modules->len);
    bool *is_caller = g_new(bool, profile->samples.frames.count);
    uint32_t *links = g_new(uint32_t, profile->samples.frames.count);
    struct calls_builder builder = {calls,  filter,       &profile->samples, {0},
                                    values, first_frames, is_caller,         links};
    choose_series(&builder);
    mark_leaves(&builder);
    mark_callers(&builder, true);
    name_frames(&builder, depth);
    add_nodes(&builder);
    if (depth != HOTLINE_DEPTH_MODULE && hotline_profile_has_runtime(profile))
        advise_on_runtimes(calls);
    g_free(values);
    g_free(first_frames);
    g_free(is_caller);
    g_free(links);
}

struct hotline_calls *hotline_calls_create_unsummed(const struct hotline_profile *profile,
                                                    const struct hotline_query *query,
                                                    const GPtrArray *events,
                                                    enum hotline_depth depth)
{
    struct hotline_calls *calls = g_new(struct hotline_calls, 1);
    *calls = (struct hotline_calls){
        .profile = profile,
        .events = g_new(struct hotline_call_event, events->len),
        .event_count = events->len,
        .functions = g_ptr_array_new_with_free_func(g_free),
        .sites = g_array_new(false, false, sizeof(struct hotline_call_site)),
        .nodes = g_array_new(false, false, sizeof(struct hotline_call_node)),
        .series = g_array_new(false, false, sizeof(struct hotline_call_series)),
        .data_names = hotline_data_names_create(profile),
        .fields = hotline_query_needs_fields(query) ? g_ptr_array_new_with_free_func(g_free) : NULL,
        .warnings = g_ptr_array_new(),
        .advice = g_ptr_array_new(),
        .minor_comments = g_ptr_array_new(),
        .strings = g_string_chunk_new(4096),
        .filter = hotline_filter_copy(&query->filter),
        .depth = depth,
    };
    /* Skid matters only where lines do. */
    struct hotline_query at_depth = *query;
    at_depth.grouping = depth == HOTLINE_DEPTH_LINE       ? HOTLINE_BY_LINE
                        : depth == HOTLINE_DEPTH_FUNCTION ? HOTLINE_BY_FUNCTION
                                                          : HOTLINE_BY_MODULE;
    for (guint i = 0; i < events->len; i++)
        calls->events[i] = (struct hotline_call_event){
            events->pdata[i], .culprit = hotline_query_culprit(&at_depth, events->pdata[i])};
    build(calls, &query->filter, hotline_query_depth(&at_depth));
    return calls;
}

static const struct hotline_call_event *find_event(const struct hotline_calls *calls,
                                                   const struct hotline_profile_event *event)
{
    for (size_t i = 0; i < calls->event_count; i++)
        if (calls->events[i].event == event)
            return &calls->events[i];
    return NULL;
}

static bool has_names_for(const struct hotline_calls *calls, const struct hotline_query *query,
                          const GPtrArray *events)
{
    for (guint i = 0; i < events->len; i++)
        if (!find_event(calls, events->pdata[i]))
            return false;
    return calls->depth == HOTLINE_DEPTH_LINE && !calls->fields &&
           !hotline_query_needs_fields(query) &&
           hotline_filter_is_within(&query->filter, &calls->filter);
}

static bool is_the_same(const struct hotline_calls *calls, const struct hotline_profile *profile,
                        const struct hotline_query *query, const GPtrArray *events)
{
    bool is_same = calls->profile == profile && calls->event_count == events->len &&
                   hotline_filter_is_within(&calls->filter, &query->filter);
    for (guint i = 0; is_same && i < events->len; i++)
        is_same = calls->events[i].event == events->pdata[i];
    return is_same;
}

/* Copies the marked leaves, and marks their nodes with 1. */
static void copy_leaves(struct hotline_calls *calls, size_t which, uint32_t *marks)
{
    const struct hotline_call_event *event = &calls->events[which / HOTLINE_SKID_KINDS];
    struct hotline_call_leaf *ours = event->leaves[which % HOTLINE_SKID_KINDS];
    const struct hotline_call_leaf *theirs =
        find_event(calls->wider, event->event)->leaves[which % HOTLINE_SKID_KINDS];
    for (uint32_t frame = 0; ours && frame < calls->profile->samples.frames.count; frame++) {
        if (!ours[frame].is_used)
            continue;
        ours[frame] = theirs[frame];
        marks[ours[frame].node] |= ours[frame].is_used;
    }
}

static void copy_nodes(struct hotline_calls *calls)
{
    const struct hotline_calls *wider = calls->wider;
    const size_t leaf_kinds = HOTLINE_SKID_KINDS * calls->event_count;
    /* By node of `wider`: first whether it is used, and then its copy. */
    uint32_t *copies = g_new0(uint32_t, wider->nodes->len + 1);
    for (size_t which = 0; which < leaf_kinds; which++)
        copy_leaves(calls, which, copies);
    for (guint i = wider->nodes->len; i--;)
        if (copies[i] && hotline_calls_node(wider, i).parent != HOTLINE_NO_NODE)
            copies[hotline_calls_node(wider, i).parent] = 1;
    for (guint i = 0; i < wider->nodes->len; i++) {
        const struct hotline_call_node node = hotline_calls_node(wider, i);
        if (copies[i])
            copies[i] = hotline_calls_add_node(
                calls, node.parent == HOTLINE_NO_NODE ? node.parent : copies[node.parent],
                node.site);
    }
    for (size_t which = 0; which < leaf_kinds; which++) {
        for (uint32_t frame = 0; frame < calls->profile->samples.frames.count; frame++) {
            struct hotline_call_leaf *leaf = hotline_calls_leaf(calls, frame, which);
            if (leaf)
                leaf->node = copies[leaf->node] & HOTLINE_NODE_BITS;
        }
    }
    g_free(copies);
}

struct hotline_calls *hotline_calls_narrow(struct hotline_calls *wider,
                                           const struct hotline_profile *profile,
                                           const struct hotline_query *query,
                                           const GPtrArray *events)
{
    if (!has_names_for(wider, query, events))
        return NULL;
    if (is_the_same(wider, profile, query, events))
        return hotline_calls_share(wider);
    struct hotline_calls *calls = g_new(struct hotline_calls, 1);
    *calls = (struct hotline_calls){
        .profile = profile,
        .events = g_new(struct hotline_call_event, events->len),
        .event_count = events->len,
        .functions = wider->functions,
        .sites = wider->sites,
        .nodes = g_array_new(false, false, sizeof(struct hotline_call_node)),
        .series = g_array_new(false, false, sizeof(struct hotline_call_series)),
        .data_names = wider->data_names,
        .warnings = wider->warnings,
        .advice = wider->advice,
        .minor_comments = wider->minor_comments,
        .strings = wider->strings,
        .filter = hotline_filter_copy(&query->filter),
        .depth = wider->depth,
        .wider = hotline_calls_share(wider),
    };
    for (guint i = 0; i < events->len; i++)
        calls->events[i] = (struct hotline_call_event){
            events->pdata[i], .culprit = find_event(wider, events->pdata[i])->culprit};
    uint64_t *values = g_new0(uint64_t, profile->modules->len * calls->event_count);
    struct calls_builder builder = {calls, &query->filter, &profile->samples,
                                    .module_values = values};
    choose_series(&builder);
    mark_leaves(&builder);
    g_free(values);
    copy_nodes(calls);
    return calls;
}

void hotline_calls_sum(struct hotline_calls *calls)
{
    if (calls->is_summed)
        return;
    calls->is_summed = true;
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        struct hotline_call_event *event = &calls->events[entry.column];
        const uint64_t value = entry.tally.value;
        hotline_tally_add(&event->matched, entry.tally);
        if (hotline_calls_node(calls, entry.node).is_cut)
            hotline_tally_add(&event->cut, entry.tally);
        event->unplaced_value += entry.tally.samples ? 0 : value;
        event->corrected_value += entry.is_corrected ? value : 0;
        if (!hotline_site_outermost(hotline_calls_site_of(calls, entry.node))->function->name)
            event->unattributed_value += value;
    }
}

struct hotline_calls *hotline_calls_create(const struct hotline_profile *profile,
                                           const struct hotline_query *query,
                                           const GPtrArray *events, enum hotline_depth depth)
{
    struct hotline_calls *calls = hotline_calls_create_unsummed(profile, query, events, depth);
    hotline_calls_sum(calls);
    return calls;
}

static void free_names(struct hotline_calls *calls)
{
    g_ptr_array_unref(calls->functions);
    g_array_unref(calls->sites);
    hotline_data_names_destroy(calls->data_names);
    g_clear_pointer(&calls->fields, g_ptr_array_unref);
    g_ptr_array_unref(calls->warnings);
    g_ptr_array_unref(calls->advice);
    g_ptr_array_unref(calls->minor_comments);
    g_string_chunk_free(calls->strings);
}

void hotline_calls_destroy(struct hotline_calls *calls)
{
    for (struct hotline_calls *wider; calls && !calls->other_owners--; calls = wider) {
        for (size_t which = 0; which < HOTLINE_SKID_KINDS * calls->event_count; which++)
            g_free(calls->events[which / HOTLINE_SKID_KINDS].leaves[which % HOTLINE_SKID_KINDS]);
        g_free(calls->events);
        g_array_unref(calls->nodes);
        g_array_unref(calls->series);
        hotline_filter_fini(&calls->filter);
        wider = calls->wider;
        if (!wider)
            free_names(calls);
        g_free(calls);
    }
}
