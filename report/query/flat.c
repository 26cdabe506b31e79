#include "query/flat.h"

#include "base/array.h"
#include "query/grouper.h"
#include "query/inclusive.h"
#include "query/own_code.h"
#include "query/probe_error.h"
#include "query/regions.h"
#include "query/tree.h"
#include "query/wait_credit.h"

#define PREFETCH_ENTRIES 8

static struct hotline_flat_event *find_or_add_event(struct hotline_flat *flat,
                                                    const struct hotline_profile_event *event)
{
    for (size_t i = 0; i < flat->event_count; i++)
        if (flat->events[i].event == event)
            return &flat->events[i];
    struct hotline_flat_event *added = &flat->events[flat->event_count++];
    /* Inclusive values from only the stacks of waits would be too low. */
    const bool lacks_some = hotline_event_is_wall_time(event) && !event->has_running_stacks &&
                            !hotline_query_needs_stacks(flat->query);
    const bool is_of_code =
        hotline_query_groups_code(flat->query) && !hotline_query_needs_data(flat->query);
    *added = (struct hotline_flat_event){
        event, .culprit = hotline_query_culprit(flat->query, event),
        .has_inclusive = is_of_code && flat->profile->keeps_stacks && event->has_stacks &&
                         !lacks_some && !flat->query->omits_inclusive};
    return added;
}

static void add_events(struct hotline_flat *flat, const GPtrArray *chosen)
{
    for (guint i = 0; i < chosen->len; i++) {
        const struct hotline_flat_event *added = find_or_add_event(flat, chosen->pdata[i]);
        if (!flat->data_event && added->event->has_data && !hotline_query_needs_calls(flat->query))
            flat->data_event = added;
    }
    for (guint i = 0; i < chosen->len; i++) {
        const struct hotline_profile_event *accesses = flat->events[i].event->accesses;
        if (!accesses || (hotline_query_needs_data(flat->query) && !accesses->has_data))
            continue;
        struct hotline_flat_event *divisor = find_or_add_event(flat, accesses);
        flat->events[i].accesses = divisor;
        /* One level's accesses are often the misses of the level before it. */
        divisor->is_only_divisor =
            divisor >= flat->events + chosen->len ||
            (divisor != flat->events && !hotline_event_counts_misses(accesses) &&
             !hotline_event_is_named(accesses, flat->query->event_names));
    }
}

static bool has_inclusive(const struct hotline_flat *flat)
{
    bool any = false;
    for (size_t i = 0; i < flat->event_count; i++)
        any |= flat->events[i].has_inclusive;
    return any;
}

/* It takes lines to tell whose code waited. */
static enum hotline_depth depth_of(const struct hotline_flat *flat)
{
    const bool credits_waits =
        flat->profile->has_waits && (hotline_query_groups_code(flat->query) ||
                                     hotline_filter_chooses_code(&flat->query->filter));
    return credits_waits ? HOTLINE_DEPTH_LINE : hotline_query_depth(flat->query);
}

/* Lines change no row of a table of functions, but a filter would match inlined ones too. */
static bool can_use_lines(const struct hotline_flat *flat)
{
    return depth_of(flat) == HOTLINE_DEPTH_LINE ||
           (depth_of(flat) == HOTLINE_DEPTH_FUNCTION &&
            !flat->query->filter.patterns[HOTLINE_FILTER_FUNCTION]);
}

/* Filters on code choose rows, not stacks, so that a row's inclusive value is all of it. Without
 * callers, a module that does not pass need not be opened. */
static struct hotline_calls *create_calls(const struct hotline_flat *flat,
                                          struct hotline_calls *named)
{
    struct hotline_query query = *flat->query;
    query.filter.patterns[HOTLINE_FILTER_FUNCTION] = NULL;
    query.filter.patterns[HOTLINE_FILTER_FILE] = NULL;
    if (has_inclusive(flat) || query.own_code || flat->profile->has_waits)
        query.filter.patterns[HOTLINE_FILTER_MODULE] = NULL;
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    for (size_t i = 0; i < flat->event_count; i++)
        g_ptr_array_add(events, (void *)flat->events[i].event);
    struct hotline_calls *calls = named && !query.own_code && can_use_lines(flat)
                                      ? hotline_calls_narrow(named, flat->profile, &query, events)
                                      : NULL;
    if (!calls)
        calls = hotline_calls_create_unsummed(flat->profile, &query, events, depth_of(flat));
    if (query.own_code)
        hotline_calls_keep_own_code(calls, query.own_patterns);
    if (has_inclusive(flat))
        hotline_calls_sum(calls);
    return calls;
}

static void find_calls(struct hotline_flat *flat, struct hotline_calls *named)
{
    const struct hotline_calls *calls = flat->calls = create_calls(flat, named);
    for (size_t i = 0; i < flat->event_count; i++)
        flat->events[i].cut_percent = hotline_call_event_cut_percent(&calls->events[i]);
    g_ptr_array_extend(flat->warnings, flat->profile->warnings, NULL, NULL);
    g_ptr_array_extend(flat->warnings, calls->warnings, NULL, NULL);
    g_ptr_array_extend(flat->advice, calls->advice, NULL, NULL);
}

/* By site, its row, or NULL if no node has it or it does not pass the filter. */
static struct hotline_row **find_site_rows(const struct hotline_flat *flat,
                                           struct hotline_grouper *grouper)
{
    const struct hotline_calls *calls = flat->calls;
    struct hotline_row **rows = g_new0(struct hotline_row *, calls->sites->len);
    bool *is_wanted = g_new0(bool, calls->sites->len);
    for (size_t which = 0; which < HOTLINE_SKID_KINDS * calls->event_count; which++) {
        for (uint32_t frame = 0; frame < flat->profile->samples.frames.count; frame++) {
            const struct hotline_call_leaf *leaf = hotline_calls_leaf(calls, frame, which);
            if (leaf)
                is_wanted[hotline_calls_node(calls, leaf->node).site] = true;
        }
    }
    const bool credits_callers =
        has_inclusive(flat) || flat->profile->has_waits || flat->profile->has_kernel_callees;
    for (guint i = 0; credits_callers && i < calls->nodes->len; i++)
        is_wanted[hotline_calls_node(calls, i).site] = true;
    for (guint i = 0; i < calls->sites->len; i++) {
        const struct hotline_call_site *site = hotline_calls_site(calls, i);
        if (!is_wanted[i] || !hotline_site_passes(site, &flat->query->filter))
            continue;
        struct hotline_row *row = rows[i] = hotline_grouper_flat_row(grouper, site, NULL);
        if (!row->first_address || site->address < row->first_address)
            row->first_address = site->address;
    }
    g_free(is_wanted);
    return rows;
}

static void add_data(const struct hotline_flat *flat, struct hotline_row *row,
                     const struct hotline_call_entry *entry)
{
    const struct hotline_frame_tally sample = entry->at.row;
    const enum hotline_level level =
        entry->columns->level ?: hotline_level_by_latency(entry->columns->event, sample.latency);
    row->levels[level] += (float)entry->tally.value;
    row->latency.cycles += (double)sample.latency.value;
    row->latency.samples += (double)sample.latency.samples;
    if (hotline_query_wants_main_data(flat->query))
        hotline_row_add_data_value(row, entry->series->datum, sample.tally.value);
}

static void add_state(const struct hotline_flat *flat, struct hotline_row *row,
                      const struct hotline_call_entry *entry)
{
    const struct hotline_columns *columns = entry->columns;
    row->states[columns->state] += entry->tally.value;
    if (columns->wait && columns->state == HOTLINE_STATE_BLOCKED)
        hotline_row_add_wait_value(row, columns->wait, entry->tally.value);
    if (flat->spin_frames)
        hotline_effort_add(&row->effort, flat->profile, flat->spin_frames, &entry->at);
}

/* Ranks hit the same rows again and again in no order, so each entry would wait for its row and
 * then for that row's ranks. A second cursor runs ahead and asks for both. */
struct row_prefetcher {
    struct hotline_call_entry entry;
    const struct hotline_row *rows[PREFETCH_ENTRIES];
    size_t turn;
    bool has_ended;
};

static inline void prefetch_row(struct row_prefetcher *ahead, const struct hotline_calls *calls,
                                struct hotline_row *const *site_rows)
{
    ahead->has_ended = ahead->has_ended || !hotline_calls_next(calls, &ahead->entry);
    if (ahead->has_ended)
        return;
    const struct hotline_row **earlier = &ahead->rows[ahead->turn++ % PREFETCH_ENTRIES];
    if (*earlier && (*earlier)->ranks) {
        __builtin_prefetch((*earlier)->ranks);
        __builtin_prefetch((const char *)((*earlier)->ranks + 1) - 1);
    }
    const struct hotline_row *row = *earlier =
        site_rows[hotline_calls_node(calls, ahead->entry.node).site];
    if (row) {
        __builtin_prefetch(row->states);
        __builtin_prefetch(&row->tallies[0].value);
    }
}

/* In a grouping by columns, a site's row is an empty one that tells only whether it has a place. */
static void add_self(struct hotline_flat *flat, struct hotline_grouper *grouper,
                     struct hotline_row *const *site_rows)
{
    const struct hotline_calls *calls = flat->calls;
    const bool by_columns = !hotline_query_groups_code(flat->query);
    const bool by_rank = hotline_flat_rows_compare_ranks(flat) && !flat->query->sorts_by_inclusive;
    const struct hotline_call_series *last_series = NULL;
    struct hotline_row *last_site_row = NULL, *last_row = NULL;
    g_autofree uint32_t *credits = hotline_wait_credits_create(calls);
    struct row_prefetcher ahead = {.has_ended = !by_rank};
    for (int i = 0; i < 2 * PREFETCH_ENTRIES; i++)
        prefetch_row(&ahead, calls, site_rows);
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        prefetch_row(&ahead, calls, site_rows);
        const uint32_t node = hotline_credited_node(calls, credits, &entry);
        struct hotline_row *row = site_rows[hotline_calls_node(calls, node).site];
        if (!row)
            continue;
        if (by_columns && (entry.series != last_series || row != last_site_row)) {
            last_series = entry.series;
            last_site_row = row;
            last_row =
                hotline_grouper_flat_row(grouper, hotline_calls_site_of(calls, node), entry.series);
        }
        row = by_columns ? last_row : row;
        struct hotline_flat_event *event = &flat->events[entry.column];
        hotline_tally_add(&row->tallies[entry.column], entry.tally);
        if (entry.columns->is_modelled)
            hotline_tally_add(&row->modelled[entry.column], entry.tally);
        if (entry.columns->is_steady)
            hotline_tally_add(&row->steady[entry.column], entry.tally);
        event->corrected_value += entry.is_corrected ? entry.tally.value : 0;
        if (!entry.column)
            add_state(flat, row, &entry);
        if (calls->fields && !entry.column)
            hotline_row_add_site_value(row, hotline_calls_site_of(calls, node), entry.tally.value);
        if (flat->comparison && !entry.column) {
            const struct hotline_rank *rank = entry.columns->thread->process->rank;
            hotline_row_ranks_add(&flat->ranks, rank, entry.tally);
            if (by_rank)
                hotline_row_add_rank_tally(row, rank, entry.tally);
        }
        if (event == flat->data_event && entry.tally.samples)
            add_data(flat, row, &entry);
    }
}

/* Ties go by where the code is, so that they do not depend on the order of the files. */
static int hottest_first(const void *left, const void *right, void *context)
{
    const struct hotline_flat *flat = context;
    const struct hotline_row *a = *(struct hotline_row *const *)left;
    const struct hotline_row *b = *(struct hotline_row *const *)right;
    const bool inclusive = flat->query->sorts_by_inclusive;
    if (hotline_row_is_idle(a) != hotline_row_is_idle(b))
        return hotline_row_is_idle(a) - hotline_row_is_idle(b);
    for (int of_divisors = 0; of_divisors <= 1; of_divisors++) {
        for (size_t i = 0; i < 2 * flat->event_count; i++) {
            const uint64_t x = hotline_row_value(a, i / 2, inclusive ^ (i % 2));
            const uint64_t y = hotline_row_value(b, i / 2, inclusive ^ (i % 2));
            if (x != y && flat->events[i / 2].is_only_divisor == of_divisors)
                return x < y ? 1 : -1;
        }
    }
    if (a->key.region && b->key.region)
        return strcmp(a->key.region, b->key.region);
    if (!a->key.module || !b->key.module)
        return !b->key.module - !a->key.module;
    return a->key.module != b->key.module
               ? HOTLINE_COMPARE(a->key.module->index, b->key.module->index)
               : HOTLINE_COMPARE(a->first_address, b->first_address);
}

/* A state calls nothing, and its self value goes to the code. */
static bool is_worth_a_row(const struct hotline_flat *flat, const struct hotline_row *row)
{
    return row->key.module && row->key.module->state_names
               ? row->tallies[0].value != 0
               : hotline_row_has_values(row, flat->event_count);
}

/* Takes the grouper's rows. The hottest of each group takes in the others. */
static void take_rows(struct hotline_flat *flat, struct hotline_grouper *grouper)
{
    struct hotline_row **rows = (struct hotline_row **)grouper->rows->pdata;
    const guint count = grouper->rows->len;
    guint *hottest = g_new0(guint, count); /* by the group's index */
    for (guint i = 0; i < count; i++) {
        const guint group = rows[i]->group->index;
        if (group == i || hottest_first(&rows[i], &rows[hottest[group]], flat) < 0)
            hottest[group] = i;
    }
    for (guint i = 0; i < count; i++)
        if (hottest[rows[i]->group->index] != i)
            hotline_row_take_in(rows[hottest[rows[i]->group->index]], rows[i], flat->event_count);
    for (guint i = 0; i < count; i++)
        hottest[i] = rows[i]->group == rows[i] ? hottest[i] : G_MAXUINT;
    for (guint i = 0; i < count; i++) {
        if (hottest[i] == G_MAXUINT || !is_worth_a_row(flat, rows[hottest[i]]))
            continue;
        struct hotline_row *row = g_steal_pointer(&rows[hottest[i]]);
        g_ptr_array_add(flat->rows, row->group = row);
    }
    g_free(hottest);
}

/* In a stored profile the clock's samples may not have been moved along with the time lost. That
 * must not then exceed the CPU time beside it. */
static void limit_time_lost(struct hotline_flat *flat)
{
    size_t lost = flat->event_count, clock = flat->event_count;
    for (size_t i = 0; i < flat->event_count; i++) {
        const enum hotline_quantity quantity = flat->events[i].event->record.quantity;
        lost = quantity == HOTLINE_QUANTITY_TIME_LOST ? i : lost;
        if (quantity == HOTLINE_QUANTITY_CPU_TIME &&
            flat->events[i].culprit == HOTLINE_CULPRIT_STALL)
            clock = i;
    }
    for (guint i = 0; MAX(lost, clock) < flat->event_count && i < flat->rows->len; i++) {
        struct hotline_tally *tallies = ((struct hotline_row *)flat->rows->pdata[i])->tallies;
        tallies[lost].value = MIN(tallies[lost].value, tallies[clock].value);
    }
}

static void sum_rows(struct hotline_flat *flat)
{
    const struct hotline_query *query = flat->query;
    for (guint i = 0; i < flat->rows->len; i++) {
        struct hotline_row *row = flat->rows->pdata[i];
        for (size_t event = 0; event < flat->event_count; event++) {
            hotline_tally_add(&flat->events[event].matched, row->tallies[event]);
            if (!hotline_row_key_is_attributed(query->grouping, &row->key))
                hotline_tally_add(&flat->events[event].unattributed, row->tallies[event]);
        }
        row->running_value = flat->events[0].matched.value;
        hotline_row_choose_main_datum(row);
        hotline_row_choose_main_wait(row);
    }
}

/* Rows that have only the events added for miss rates sort last. */
static void limit_rows(struct hotline_flat *flat, size_t chosen_count)
{
    GPtrArray *rows = flat->rows;
    while (rows->len && !hotline_row_has_values(rows->pdata[rows->len - 1], chosen_count))
        g_ptr_array_remove_index(rows, rows->len - 1);
    const bool inclusive = flat->query->sorts_by_inclusive;
    guint idle = rows->len;
    while (idle && hotline_row_is_idle(rows->pdata[idle - 1]))
        idle--;
    for (guint i = 0; i < idle && i < flat->query->most_rows; i++)
        flat->shown_count +=
            hotline_flat_percent(flat, 0, hotline_row_value(rows->pdata[i], 0, inclusive)) >=
            flat->query->min_percent;
    /* The idle threads come last, but are too much to hide. */
    for (; idle < rows->len; idle++) {
        struct hotline_row *row = g_ptr_array_steal_index(rows, idle);
        const struct hotline_row *before =
            flat->shown_count ? rows->pdata[flat->shown_count - 1] : NULL;
        row->running_value = (before ? before->running_value : 0) + row->tallies[0].value;
        g_ptr_array_insert(rows, (int)flat->shown_count++, row);
    }
    flat->hidden_count = rows->len - flat->shown_count;
}

static void add_flat_rows(struct hotline_flat *flat, size_t chosen_count)
{
    struct hotline_grouper grouper;
    hotline_grouper_init(&grouper, flat->calls, flat->query->grouping);
    struct hotline_row **site_rows = find_site_rows(flat, &grouper);
    add_self(flat, &grouper, site_rows);
    if (has_inclusive(flat))
        hotline_rows_add_inclusive(flat->calls, site_rows, grouper.rows->len,
                                   flat->comparison && flat->query->sorts_by_inclusive);
    g_free(site_rows);
    if (flat->query->grouping == HOTLINE_BY_REGION)
        hotline_grouper_add_nested_regions(&grouper);
    take_rows(flat, &grouper);
    hotline_grouper_fini(&grouper);
    limit_time_lost(flat);
    g_ptr_array_sort_with_data(flat->rows, hottest_first, flat);
    sum_rows(flat);
    limit_rows(flat, chosen_count);
    if (flat->comparison)
        hotline_comparison_measure(flat->comparison, &flat->ranks);
    for (size_t i = 0; i < flat->shown_count; i++) {
        struct hotline_row *row = flat->rows->pdata[i];
        if (row->ranks)
            hotline_comparison_measure(flat->comparison, row->ranks);
    }
}

static void advise_on_allocations(struct hotline_flat *flat)
{
    if (flat->query->grouping != HOTLINE_BY_ALLOCATION || !flat->events[0].unattributed.value)
        return;
    const struct hotline_samples *samples = &flat->profile->samples;
    for (uint32_t i = 0; i < samples->series.count; i++)
        if (hotline_samples_series(samples, i)->columns.allocation)
            return;
    g_ptr_array_add(
        flat->advice,
        (char *)(flat->events[0].event->record.method == HOTLINE_METHOD_SOFTWARE
                     ? "this recording has no allocations; they come with 'hotline record -e "
                       "page-faults --allocations -- COMMAND'"
                     : "this recording has no allocations; they come with 'hotline record "
                       "--cache -- COMMAND', if the program is linked dynamically"));
}

static void advise_on_regions(struct hotline_flat *flat)
{
    if (flat->query->grouping == HOTLINE_BY_REGION && !hotline_profile_has_regions(flat->profile))
        g_ptr_array_add(
            flat->advice,
            (char *)"no sample is in a region; a program marks them with "
                    "hotline_region_begin or PAPI_hl_region_begin, from Hotline's libraries");
}

static void add_tree_rows(struct hotline_flat *flat)
{
    struct hotline_row_sums *sums = g_new0(struct hotline_row_sums, flat->event_count);
    /* Idle threads must not push the other branches below the default limit, or down the page. */
    struct hotline_query query = *flat->query;
    const struct hotline_call_event *first = flat->calls->events;
    if (query.min_percent_is_of_matched && query.idle == HOTLINE_IDLE_FOLD &&
        first->event->idle_value && first->matched.value > first->event->idle_value)
        query.min_percent *= 1 - (double)first->event->idle_value / (double)first->matched.value;
    flat->hidden_count = hotline_tree_add_rows(flat->calls, &query, flat->rows, sums);
    for (guint i = flat->rows->len; i--;)
        if (hotline_row_is_idle(flat->rows->pdata[i]))
            g_ptr_array_add(flat->rows, g_ptr_array_steal_index(flat->rows, i));
    flat->shown_count = flat->rows->len;
    flat->tree_depth = hotline_tree_find_forks(flat->rows);
    for (size_t i = 0; i < flat->event_count; i++) {
        flat->events[i].matched = sums[i].matched;
        flat->events[i].unattributed = sums[i].unattributed;
        flat->events[i].corrected_value = sums[i].corrected_value;
    }
    g_free(sums);
}

static void find_balance(struct hotline_flat *flat)
{
    const struct hotline_profile_event *event = flat->events[0].event;
    if (hotline_event_measures_time(event))
        flat->spin_frames = hotline_spin_frames_create(flat->profile);
    if (!flat->spin_frames)
        return;
    flat->rank_balance = hotline_balance_create(flat->profile, flat->spin_frames, event,
                                                &flat->query->filter, HOTLINE_RUNTIME_MPI);
    flat->thread_balance = hotline_balance_create(flat->profile, flat->spin_frames, event,
                                                  &flat->query->filter, HOTLINE_RUNTIME_OPENMP);
}

struct hotline_flat *hotline_flat_create(const struct hotline_profile *profile,
                                         const struct hotline_query *query, const GPtrArray *events)
{
    return hotline_flat_create_sharing(profile, query, events, NULL);
}

struct hotline_flat *hotline_flat_create_sharing(const struct hotline_profile *profile,
                                                 const struct hotline_query *query,
                                                 const GPtrArray *events,
                                                 struct hotline_calls *named)
{
    struct hotline_flat *flat = g_new(struct hotline_flat, 1);
    *flat = (struct hotline_flat){
        .profile = profile,
        .query = query,
        .events = g_new0(struct hotline_flat_event, profile->events->len),
        .rows = g_ptr_array_new_with_free_func(hotline_row_destroy),
        .warnings = g_ptr_array_new(),
        .advice = g_ptr_array_new(),
    };
    add_events(flat, events);
    if (query->compares_ranks)
        flat->comparison = hotline_comparison_create(profile, events->pdata[0], &query->filter);
    find_balance(flat);
    find_calls(flat, named);
    if (query->shape == HOTLINE_SHAPE_FLAT)
        add_flat_rows(flat, events->len);
    else
        add_tree_rows(flat);
    advise_on_allocations(flat);
    advise_on_regions(flat);
    return flat;
}

void hotline_flat_destroy(struct hotline_flat *flat)
{
    if (!flat)
        return;
    g_free(flat->events);
    g_free(flat->comparison);
    g_free(flat->spin_frames);
    hotline_balance_destroy(flat->rank_balance);
    hotline_balance_destroy(flat->thread_balance);
    g_ptr_array_unref(flat->rows);
    g_ptr_array_unref(flat->warnings);
    g_ptr_array_unref(flat->advice);
    hotline_calls_destroy(flat->calls);
    g_free(flat);
}

struct hotline_miss_rate hotline_flat_miss_rate(const struct hotline_flat *flat, size_t event,
                                                const struct hotline_row *row)
{
    const struct hotline_flat_event *misses = &flat->events[event];
    if (!misses->accesses || hotline_row_key_is_unplaced(&row->key))
        return (struct hotline_miss_rate){0};
    const struct hotline_tally *tallies =
        flat->query->shape == HOTLINE_SHAPE_FLAT ? row->tallies : row->inclusive;
    return hotline_miss_rate(misses->event, tallies[event],
                             tallies[misses->accesses - flat->events]);
}

double hotline_flat_error_percent(const struct hotline_flat *flat, size_t column,
                                  const struct hotline_row *row, bool inclusive)
{
    const struct hotline_profile_event *event = flat->events[column].event;
    const struct hotline_tally tally = inclusive ? row->inclusive[column] : row->tallies[column];
    struct hotline_probe_estimate estimate = {
        tally, .modelled_percent = hotline_percent(event->modelled_value, event->total.value)};
    if (!inclusive && flat->query->shape == HOTLINE_SHAPE_FLAT) {
        estimate.steady = row->steady[column];
        estimate.steady.value = MIN(estimate.steady.value, tally.value);
        estimate.modelled_percent = hotline_percent(row->modelled[column].value, tally.value);
    }
    return hotline_probe_error_percent(event, estimate);
}
