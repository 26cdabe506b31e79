#include "view/summary.h"

#include "query/regions.h"
#include "view/balance_text.h"
#include "view/text.h"
#include "view/title.h"

#include <string.h>

#define MOST_RUNS_LISTED 4
/* With more events, those after the first do not say how much is unattributed. */
#define MOST_EVENTS_IN_FULL 3
#define MOST_OTHER_TOTALS 3
#define EXPLAINED_THREADLESS_PERCENT 1.0

static void describe_run(const struct hotline_profile_run *run, const char *label, GArray *remarks)
{
    char duration[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autoptr(GString) text = g_string_new(run->command ? run->command : "unknown");
    g_string_append_printf(text, "  (%s", run->path);
    if (run->ended)
        g_string_append_printf(text, ", %s elapsed",
                               hotline_duration_text(run->end.duration_ns, duration));
    if (run->ended && run->end.exit_status)
        g_string_append_printf(text, ", exit status %u", run->end.exit_status);
    g_string_append_c(text, ')');
    hotline_remarks_add(remarks, HOTLINE_REMARK_DETAIL, label, "%s", text->str);
}

static void describe_runs(const GPtrArray *runs, GArray *remarks)
{
    const guint listed = runs->len > MOST_RUNS_LISTED ? MOST_RUNS_LISTED - 1 : runs->len;
    for (guint i = 0; i < listed; i++)
        describe_run(runs->pdata[i], i ? "plus" : "Command", remarks);
    g_autofree char *rest = g_strdup_printf("%u more files", runs->len - listed);
    if (listed < runs->len)
        hotline_remarks_add(remarks, HOTLINE_REMARK_DETAIL, "plus", "%s", rest);
}

static struct hotline_account account_of(const struct hotline_flat *flat, size_t column)
{
    const struct hotline_flat_event *shown = &flat->events[column];
    struct hotline_account account = hotline_event_account(shown->event);
    hotline_account_set_cut(&account, shown->event, shown->has_inclusive ? shown->cut_percent : 0);
    if ((!column || flat->event_count <= MOST_EVENTS_IN_FULL) &&
        !hotline_query_needs_fields(flat->query))
        account.unattributed_percent =
            hotline_flat_percent(flat, column, shown->unattributed.value);
    account.unknown_part = hotline_grouping_name(flat->query->grouping);
    account.culprit = shown->culprit;
    account.corrected_percent = hotline_percent(shown->corrected_value, shown->matched.value);
    return account;
}

static void describe_event(const struct hotline_flat *flat, size_t column, GArray *remarks)
{
    const struct hotline_profile_event *event = flat->events[column].event;
    const struct hotline_account account = account_of(flat, column);
    struct hotline_account_text words;
    hotline_account_describe(&account, &words);
    g_autoptr(GString) text = g_string_new(event->heading);
    if (g_ascii_strcasecmp(event->heading, event->label) != 0)
        g_string_append_printf(text, " [%s]", event->label);
    g_string_append_printf(text, ": %s", words.headline);
    if (event->accesses) {
        char number[HOTLINE_QUANTITY_TEXT_BYTES];
        const struct hotline_miss_rate rate = hotline_miss_rate(
            event, hotline_event_sampled(event), hotline_event_sampled(event->accesses));
        if (rate.known)
            g_string_append_printf(text, ", %s of %s", hotline_miss_rate_text(rate, number),
                                   event->accesses->heading);
    }
    hotline_remarks_add(remarks, HOTLINE_REMARK_DETAIL, "Event", "%s", text->str);
    for (size_t i = 0; i < words.fact_count; i++) {
        const struct hotline_fact *fact = &words.facts[i];
        /* The other events have much the same gaps in their stacks and names as the first. */
        const bool matters = fact->is_notable && (!column || fact->changes_total ||
                                                  account.lost_samples || account.throttles);
        hotline_remarks_add(remarks, matters ? HOTLINE_REMARK_CAVEAT : HOTLINE_REMARK_DETAIL, "",
                            "%s%s%s", column ? hotline_event_words(event) : "", column ? ": " : "",
                            fact->sentence);
    }
}

static void describe_states(const struct hotline_flat *flat, GArray *remarks)
{
    const struct hotline_profile *profile = flat->profile;
    const struct hotline_profile_event *event = flat->events[0].event;
    if (event->idle_value) {
        char count[HOTLINE_QUANTITY_TEXT_BYTES], share[HOTLINE_QUANTITY_TEXT_BYTES];
        char active[HOTLINE_QUANTITY_TEXT_BYTES];
        g_autofree char *text = g_strdup_printf(
            "%s threads such as %s wait for work: %s of the time. The other %s is 'active'",
            hotline_count_text(profile->idle_count, count),
            profile->idle_name ? profile->idle_name : "[unknown]",
            hotline_percent_text(hotline_flat_percent(flat, 0, event->idle_value), share),
            hotline_value_text(event, hotline_event_active_value(event), active));
        hotline_remarks_add(remarks, HOTLINE_REMARK_KEY, "Idle", "%s", text);
    }
    g_autofree char *states = hotline_states_text(event);
    g_autofree char *text =
        g_strconcat(event->idle_value ? "of the active time: " : "", states, NULL);
    if (hotline_states_are_notable(event) && flat->query->grouping != HOTLINE_BY_STATE)
        hotline_remarks_add(remarks, HOTLINE_REMARK_CONTEXT, "States", "%s", text);
}

static void describe_reading(const struct hotline_flat *flat, GArray *remarks)
{
    const struct hotline_query *query = flat->query;
    if (query->own_code)
        hotline_remarks_add(
            remarks, HOTLINE_REMARK_KEY, "Charged", "%s",
            flat->events[0].event->has_stacks
                ? "libraries and system headers, to your own line that called them"
                : "inlined library code, to your own line that called it; other calls need "
                  "'hotline record -g'");
    if (hotline_query_needs_stacks(query) && !flat->events[0].event->has_running_stacks &&
        flat->events[0].cut_percent > 0)
        hotline_remarks_add(remarks, HOTLINE_REMARK_CAVEAT, "Stacks", "%s",
                            "only waits have them, so running code is under [cut]; record with -g");
    if (query->shape != HOTLINE_SHAPE_CALLERS)
        return;
    g_autofree char *text = g_strdup_printf(
        "of '%s': each row has that function's values when reached through it", query->focus);
    hotline_remarks_add(remarks, HOTLINE_REMARK_KEY, "Callers", "%s", text);
}

static void describe_fields(const struct hotline_flat *flat, GArray *remarks)
{
    if (!hotline_query_needs_fields(flat->query) || !flat->rows->len)
        return;
    uint64_t members = 0, others = 0;
    for (guint i = 0; i < flat->rows->len; i++) {
        const struct hotline_row *row = flat->rows->pdata[i];
        if (row->key.field)
            *(row->key.field->name ? &members : &others) += row->tallies[0].value;
    }
    char shares[3][HOTLINE_QUANTITY_TEXT_BYTES];
    g_autofree char *text = g_strdup_printf(
        "%s of %s: %s in members of structs, %s in plain arrays and variables",
        hotline_percent_text(hotline_flat_percent(flat, 0, members + others), shares[0]),
        hotline_event_words(flat->events[0].event),
        hotline_percent_text(hotline_flat_percent(flat, 0, members), shares[1]),
        hotline_percent_text(hotline_flat_percent(flat, 0, others), shares[2]));
    hotline_remarks_add(remarks, HOTLINE_REMARK_CONTEXT, "Resolved", "%s", text);
}

static void describe_filter(const struct hotline_flat *flat, GArray *remarks)
{
    g_autofree char *filter = hotline_filter_describe(&flat->query->filter);
    if (!filter)
        return;
    const bool is_of_self = flat->query->shape == HOTLINE_SHAPE_FLAT &&
                            flat->events[0].has_inclusive &&
                            hotline_filter_chooses_code(&flat->query->filter);
    char share[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(
        text, "%s: %s of %s%s; shares are of the whole %s", filter,
        hotline_percent_text(hotline_flat_percent(flat, 0, flat->events[0].matched.value), share),
        hotline_event_words(flat->events[0].event), is_of_self ? " (self)" : "",
        hotline_time_range_is_set(flat->profile->time) ? "time range" : "profile");
    GPtrArray *const *patterns = flat->query->filter.patterns;
    const double threadless =
        hotline_flat_percent(flat, 0, flat->events[0].event->threadless_value);
    if ((patterns[HOTLINE_FILTER_THREAD] || patterns[HOTLINE_FILTER_PROCESS]) &&
        threadless >= EXPLAINED_THREADLESS_PERCENT)
        g_string_append_printf(text, ", of which %s has no known thread",
                               hotline_percent_text(threadless, share));
    const double regionless =
        patterns[HOTLINE_FILTER_REGION]
            ? hotline_flat_percent(
                  flat, 0, hotline_profile_regionless_value(flat->profile, flat->events[0].event))
            : 0;
    if (regionless >= EXPLAINED_THREADLESS_PERCENT)
        g_string_append_printf(text, ", of which %s has no known region",
                               hotline_percent_text(regionless, share));
    hotline_remarks_add(remarks, HOTLINE_REMARK_KEY, "Filter", "%s", text->str);
}

static void describe_ranks(const struct hotline_flat *flat, GArray *remarks)
{
    const struct hotline_comparison *comparison = flat->comparison;
    if (!comparison)
        return;
    const struct hotline_profile_event *event = comparison->event;
    const bool is_mpi = comparison->numbered_count == comparison->rank_count;
    char min[HOTLINE_QUANTITY_TEXT_BYTES], mean[HOTLINE_QUANTITY_TEXT_BYTES];
    char max[HOTLINE_QUANTITY_TEXT_BYTES], rank[HOTLINE_QUANTITY_TEXT_BYTES];
    char number[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autoptr(GString) text = g_string_new(hotline_count_text(comparison->rank_count, number));
    g_string_append(text, is_mpi ? " ranks" : " recordings");
    if (is_mpi && comparison->highest_number >= comparison->rank_count)
        g_string_append_printf(text, " (not all of 0 to %u)", comparison->highest_number);
    /* Ranks that spin all use the same time, and the one with a little more is not the slowest. */
    const bool spins = flat->rank_balance && flat->rank_balance->effort.wait &&
                       flat->ranks.total.value == event->total.value;
    const struct hotline_imbalance *all =
        spins ? &flat->rank_balance->work : &flat->ranks.imbalance;
    if (all->slowest)
        g_string_append_printf(
            text, ", %s of each: min %s, mean %s, max %s (%s%s), max/mean %s",
            spins ? "work" : hotline_event_words(event), hotline_value_text(event, all->min, min),
            hotline_mean_text(event, all->mean, mean), hotline_value_text(event, all->max, max),
            all->slowest->has_number ? "rank " : "", hotline_rank_text(all->slowest, rank),
            hotline_imbalance_text(all, number));
    if (flat->query->sorts_by_inclusive)
        g_string_append(text, "; rows compare inclusive values");
    hotline_remarks_add(remarks, HOTLINE_REMARK_KEY, "Spread", "%s", text->str);
}

/* Of a simulated event that has no rate, there is nothing to say but its total. */
static bool is_plain_count(const struct hotline_flat *flat, size_t column)
{
    const struct hotline_profile_event *event = flat->events[column].event;
    return column && event->record.method == HOTLINE_METHOD_SIMULATED && !event->accesses &&
           !*event->record.title;
}

static void describe_plain_counts(const struct hotline_flat *flat, GArray *remarks)
{
    char number[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < flat->event_count; i++) {
        const struct hotline_profile_event *event = flat->events[i].event;
        if (is_plain_count(flat, i))
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
                                   hotline_value_text(event, event->total.value, number),
                                   event->label);
    }
    if (text->len)
        hotline_remarks_add(remarks, HOTLINE_REMARK_DETAIL, "Also", "%s",
                            g_string_append(text, " (simulated)")->str);
}

/* The totals that give the first event its scale, in a line. */
static void describe_other_totals(const struct hotline_flat *flat, GArray *remarks)
{
    const struct hotline_profile_event *first = flat->events[0].event;
    g_autoptr(GString) text = g_string_new("");
    char number[HOTLINE_QUANTITY_TEXT_BYTES];
    if (first->accesses) {
        const struct hotline_miss_rate rate = hotline_miss_rate(
            first, hotline_event_sampled(first), hotline_event_sampled(first->accesses));
        if (rate.known)
            g_string_printf(text, "miss rate %s", hotline_miss_rate_text(rate, number));
    }
    size_t count = 0;
    for (int clocks = 1; clocks >= 0; clocks--)
        for (size_t i = 1; i < flat->event_count && count < MOST_OTHER_TOTALS; i++) {
            const struct hotline_profile_event *event = flat->events[i].event;
            if (hotline_event_is_cpu_time(&event->record) != clocks || !event->total.value ||
                flat->events[i].is_only_divisor || is_plain_count(flat, i))
                continue;
            g_autofree char *amount = hotline_amount_text(event);
            g_string_append_printf(text, "%s%s%s", text->len ? ", " : "",
                                   hotline_event_is_probed(event) ? "about " : "", amount);
            count++;
        }
    if (text->len)
        hotline_remarks_add(remarks, HOTLINE_REMARK_CONTEXT, "Overall", "%s", text->str);
}

/* Those that may stand above the table come in the order of their claim to it. */
static GArray *describe_table(const struct hotline_flat *flat)
{
    GArray *remarks = hotline_remarks_create();
    describe_runs(flat->profile->runs, remarks);
    for (size_t i = 0; i < flat->event_count; i++)
        if (!is_plain_count(flat, i))
            describe_event(flat, i, remarks);
    describe_plain_counts(flat, remarks);
    if (flat->data_event && flat->event_count > 1)
        hotline_remarks_add(remarks, HOTLINE_REMARK_DETAIL, "Data",
                            "a row's main data and mean latency are those of %s",
                            flat->data_event->event->heading);
    describe_reading(flat, remarks);
    describe_filter(flat, remarks);
    const enum hotline_grouping by = flat->query->grouping;
    hotline_balance_describe(flat->rank_balance, by != HOTLINE_BY_RANK, remarks);
    hotline_balance_describe(flat->thread_balance, by != HOTLINE_BY_THREAD, remarks);
    describe_ranks(flat, remarks);
    describe_states(flat, remarks);
    describe_fields(flat, remarks);
    describe_other_totals(flat, remarks);
    return remarks;
}

GArray *hotline_summary_remarks(const struct hotline_flat *flat)
{
    GArray *remarks = describe_table(flat);
    hotline_remarks_add_notes(remarks, flat->profile);
    return remarks;
}

void hotline_summary_print(const struct hotline_flat *flat, const struct hotline_terminal *terminal)
{
    g_autoptr(GArray) remarks = describe_table(flat);
    struct hotline_terminal verbose = *terminal;
    verbose.is_verbose = true;
    hotline_remarks_print_above(remarks, 0, &verbose);
}

GArray *hotline_summary_print_head(const struct hotline_flat *flat, size_t lines,
                                   const struct hotline_terminal *terminal)
{
    if (!terminal->is_verbose) {
        g_autofree char *title =
            hotline_title_text(flat, NULL, terminal->width, terminal->ellipsis);
        hotline_terminal_put(terminal, HOTLINE_INK_BOLD, title);
        fputc('\n', terminal->stream);
    }
    g_autoptr(GArray) remarks = hotline_summary_remarks(flat);
    hotline_remarks_print_above(remarks, lines - 1, terminal);
    GArray *footer = hotline_remarks_create();
    hotline_remarks_move_below(remarks, footer);
    return footer;
}

void hotline_footer_add(GArray *footer, const char *label, const GPtrArray *texts,
                        const struct hotline_calls *calls, const struct hotline_terminal *terminal)
{
    for (guint i = 0; i < texts->len; i++)
        if (terminal->is_verbose || !hotline_calls_comment_is_minor(calls, texts->pdata[i]))
            hotline_remarks_add(footer, HOTLINE_REMARK_CAVEAT, label, "%s",
                                (const char *)texts->pdata[i]);
}

char *hotline_summary_why_empty(const struct hotline_flat *flat)
{
    const bool has_samples = hotline_flat_has_samples(flat);
    if ((flat->shown_count || flat->hidden_count) && has_samples)
        return NULL;
    const struct hotline_profile *profile = flat->profile;
    if (hotline_time_range_is_set(profile->time) && !profile->cover.has_slices)
        return g_strdup("the time range has no samples; widen --time");
    g_autofree char *filter = hotline_filter_describe(&flat->query->filter);
    if (flat->query->focus)
        return g_strdup_printf("no stack%s has a function '%s'; a pattern must match a whole name, "
                               "so try wildcards, as in '*name*'",
                               filter ? " that passes the filter" : "", flat->query->focus);
    if (flat->query->filter.patterns[HOTLINE_FILTER_REGION] && has_samples)
        return g_strdup_printf("no sample matches %s; --by region shows the regions that there are",
                               filter);
    const GPtrArray *states = flat->query->filter.patterns[HOTLINE_FILTER_STATE];
    if (states && has_samples)
        return g_strdup_printf("no sample matches %s; %s", filter,
                               profile->has_waits
                                   ? "--by state shows the states that there are"
                                   : "waiting is recorded only by 'hotline record --wall'");
    for (size_t i = 0; filter && i < flat->event_count; i++)
        if (flat->events[i].event->total.samples)
            return g_strdup_printf("no sample matches %s; a pattern must match a whole name, so "
                                   "try wildcards, as in '*name*'",
                                   filter);
    return g_strdup("the profile has no samples; record a longer run, or sample more often with "
                    "-F or -c");
}
