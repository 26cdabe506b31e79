#include "query/diff/gate.h"

#include "query/event_account.h"

#include <math.h>
#include <string.h>

/* A threshold of 0 names no size that the runs must be able to show, so a doubling stands in. */
#define GROWTH_FOR_ANY_PERCENT 100

const char *hotline_gate_result_name(enum hotline_gate_result result)
{
    static const char *const names[] = {"pass", "regression", "bad-run", "inconclusive"};
    return names[result];
}

static const struct hotline_ending *ending_of(const struct hotline_diff_side *side, guint run)
{
    return &g_array_index(side->endings, struct hotline_ending, run);
}

static char *why_bad(const struct hotline_ending *ending, const struct hotline_ending *first)
{
    if (ending->cut_path)
        return g_strdup_printf("%s is incomplete: its recorder was killed or is still running, or "
                               "the file is damaged",
                               ending->cut_path);
    if (ending->killed_path)
        return g_strdup_printf("the program in %s was killed by signal %d (%s)",
                               ending->killed_path, ending->signal, strsignal(ending->signal));
    if (ending->exit_status != first->exit_status)
        return g_strdup_printf("the exit status is %u in %s, but %u in %s", first->exit_status,
                               first->path, ending->exit_status, ending->path);
    if (ending->failed_count != first->failed_count && ending->rank_count == first->rank_count)
        return g_strdup_printf("the exit status is not 0 for %zu of the programs in the run of %s, "
                               "but for %zu in that of %s",
                               first->failed_count, first->path, ending->failed_count,
                               ending->path);
    return NULL;
}

static char *why_unequal(const struct hotline_ending *ending, const struct hotline_ending *first)
{
    return ending->rank_count == first->rank_count
               ? NULL
               : g_strdup_printf("the run of %s adds up %zu rank%s or recording%s, but that of %s "
                                 "%zu",
                                 first->path, first->rank_count, first->rank_count == 1 ? "" : "s",
                                 first->rank_count == 1 ? "" : "s", ending->path,
                                 ending->rank_count);
}

/* The first reason that `why` gives for a run, which it sees beside the very first. */
static char *find_reason(const struct hotline_diff *diff,
                         char *why(const struct hotline_ending *, const struct hotline_ending *))
{
    char *reason = NULL;
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        for (guint i = 0; !reason && i < diff->sides[side].endings->len; i++)
            reason = why(ending_of(&diff->sides[side], i), ending_of(diff->sides, 0));
    return reason;
}

char *hotline_diff_why_bad_run(const struct hotline_diff *diff)
{
    return find_reason(diff, why_bad);
}

char *hotline_diff_why_unequal(const struct hotline_diff *diff)
{
    for (size_t i = 0; i < HOTLINE_SIDES; i++) {
        const struct hotline_diff_side *side = &diff->sides[i];
        if (side->event->file_count < side->profile->runs->len)
            return g_strdup_printf("only %zu of the %u files beside %s have %s",
                                   side->event->file_count, side->profile->runs->len,
                                   hotline_diff_side_path(side), side->event->label);
    }
    return find_reason(diff, why_unequal);
}

static bool regressed(const struct hotline_diff_row *row, double most_percent)
{
    const double before = (double)row->values[HOTLINE_BEFORE] + row->allowance;
    return row->verdict == HOTLINE_VERDICT_MORE &&
           100 * ((double)row->change - row->allowance) > most_percent * before;
}

static char *why_regressed(const struct hotline_diff *diff, double most_percent)
{
    size_t count = 0;
    for (size_t i = 0; i < diff->significant_count; i++)
        count += regressed(diff->rows->pdata[i], most_percent);
    const bool in_total = regressed(&diff->total, most_percent);
    if (!count)
        return in_total ? g_strdup_printf("the total grew by more than %g%%", most_percent) : NULL;
    return g_strdup_printf("%zu %s%s%s grew by more than %g%%", count,
                           hotline_grouping_name(diff->request->query.grouping),
                           count == 1 ? "" : "s", in_total ? " and the total" : "", most_percent);
}

/* To two digits, so that the advice is enough as it is printed. */
static uint64_t round_up(double value)
{
    const double step = pow(10, fmax(floor(log10(value)) - 1, 0));
    return (uint64_t)fmin(ceil(value / step) * step, 0x1p62);
}

static char *why_inconclusive(struct hotline_gate *gate, const struct hotline_diff *diff)
{
    const struct hotline_diff_row *total = &diff->total;
    const struct hotline_profile_event *event = diff->sides[HOTLINE_BEFORE].event;
    const double percent = gate->most_percent > 0 ? gate->most_percent : GROWTH_FOR_ANY_PERCENT;
    const double before = (double)total->values[HOTLINE_BEFORE], allowed = before * percent / 100;
    const double chance = hotline_noise_margin(&diff->noise, &total->evidence);
    const double hidden = diff->omits_unplaced ? fmax(diff->unplaced_change, 0) : 0;
    const double shown = diff->omits_unplaced ? fmax(-diff->unplaced_change, 0) : 0;
    /* Either growth beyond the threshold would have been significant, or even the worst that the
     * margin leaves room for is within it. */
    if (chance + hidden + shown <= allowed || (double)total->change + chance + hidden <= allowed)
        return NULL;
    char needed[HOTLINE_QUANTITY_TEXT_BYTES], had[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autoptr(GString) text = g_string_new("");
    const double value = hotline_noise_needed_value(&diff->noise, &total->evidence, percent / 100);
    const size_t runs = hotline_noise_needed_runs(&diff->noise, &total->evidence, allowed);
    if (value > before) {
        gate->needed_value = round_up(value);
        g_string_printf(text,
                        "the runs are too short to detect growth of %g%%: each needs %s of %s, not "
                        "%s; make them longer, add runs, or sample more often",
                        percent, hotline_value_text(event, gate->needed_value, needed),
                        event->heading,
                        hotline_value_text(event, total->values[HOTLINE_BEFORE], had));
    } else if (runs) {
        g_string_printf(text, "the runs vary too much to detect growth of %g%%: ", percent);
        gate->needed_runs = runs == SIZE_MAX ? 0 : runs;
        if (gate->needed_runs)
            g_string_append_printf(text, "record %zu on each side, or ", runs);
        g_string_append(text, "use a quieter machine or a higher threshold");
    } else {
        g_string_printf(text, "the total's margin of %s is too wide to detect growth of %g%%; %s",
                        hotline_value_text(event, round_up(chance + hidden + shown), had), percent,
                        hidden + shown > 0
                            ? "the sides left different amounts unplaced, so record both alike"
                            : "make the runs longer");
    }
    return g_string_free(g_steal_pointer(&text), false);
}

static bool conclude(struct hotline_gate *gate, enum hotline_gate_result result, char *reason)
{
    gate->result = result;
    gate->reason = reason;
    return reason != NULL;
}

void hotline_gate_init(struct hotline_gate *gate, const struct hotline_diff *diff,
                       double most_percent)
{
    *gate = (struct hotline_gate){.most_percent = most_percent};
    if (!conclude(gate, HOTLINE_GATE_BAD_RUN, hotline_diff_why_bad_run(diff)) &&
        !conclude(gate, HOTLINE_GATE_INCONCLUSIVE, hotline_diff_why_unequal(diff)) &&
        !conclude(gate, HOTLINE_GATE_REGRESSION, why_regressed(diff, most_percent)) &&
        !conclude(gate, HOTLINE_GATE_INCONCLUSIVE, why_inconclusive(gate, diff)))
        conclude(gate, HOTLINE_GATE_PASS,
                 g_strdup_printf("nothing grew significantly by more than %g%%", most_percent));
}

void hotline_gate_fini(struct hotline_gate *gate)
{
    g_clear_pointer(&gate->reason, g_free);
}
