/* Which differences are changes in the program.
 *
 * What is unplaced belongs to some row, but how much of it there is depends on the recording: on
 * the user's rights, the source and the load. If it grew, any row may have fallen by that much
 * without a change in the program, and the other way round. So the margins of the rows allow for
 * that, and the unplaced rows themselves count only in the total. */
#include "query/diff/diff.h"

#include "query/regions.h"

#include <math.h>
#include <stdlib.h>

const char *hotline_verdict_name(enum hotline_verdict verdict)
{
    static const char *const names[] = {"same", "noise", "small", "unplaced", "less", "more"};
    return names[verdict];
}

static uint64_t kernel_value(const struct hotline_diff_side *side)
{
    return side->event->unplaced[HOTLINE_UNPLACED_KERNEL] + side->kernel_apart_value;
}

/* Whether [kernel] holds all the side's kernel time, and so compares like any other row. Files that
 * do not tell their kernel time have it in [unsampled]. */
static bool has_kernel_row(const struct hotline_diff_side *side)
{
    return side->sets_kernel_apart ||
           (hotline_diff_side_has_scope(side, HOTLINE_SCOPE_USER) &&
            (kernel_value(side) || !side->event->unplaced[HOTLINE_UNPLACED_UNSAMPLED]));
}

/* By region, [kernel] is only the part that has none. */
static bool compares_kernel_row(const struct hotline_diff *diff)
{
    return diff->request->query.grouping != HOTLINE_BY_REGION &&
           has_kernel_row(&diff->sides[HOTLINE_BEFORE]) &&
           has_kernel_row(&diff->sides[HOTLINE_AFTER]);
}

static uint64_t regionless_value(const struct hotline_diff *diff G_GNUC_UNUSED,
                                 const struct hotline_diff_side *side)
{
    return hotline_profile_regionless_value(side->profile, side->event);
}

static uint64_t unplaced_value(const struct hotline_diff *diff,
                               const struct hotline_diff_side *side)
{
    /* Time without a place may well have a state, or a region. */
    if (diff->request->query.grouping == HOTLINE_BY_STATE)
        return side->event->states[HOTLINE_STATE_UNKNOWN];
    if (diff->request->query.grouping == HOTLINE_BY_REGION)
        return regionless_value(diff, side);
    const uint64_t *unplaced = side->event->unplaced;
    return unplaced[HOTLINE_UNPLACED_UNSAMPLED] + unplaced[HOTLINE_UNPLACED_LOST] +
           (compares_kernel_row(diff) ? 0 : kernel_value(side));
}

static double mean_change(const struct hotline_diff *diff,
                          uint64_t value_of(const struct hotline_diff *,
                                            const struct hotline_diff_side *))
{
    const struct hotline_diff_side *before = &diff->sides[HOTLINE_BEFORE];
    const struct hotline_diff_side *after = &diff->sides[HOTLINE_AFTER];
    return (double)value_of(diff, after) / after->runs->len -
           (double)value_of(diff, before) / before->runs->len;
}

/* What has no known region may belong to the chosen one. Much of it is unplaced as well, so the two
 * changes are not added. */
static void allow_for_unplaced(struct hotline_diff *diff)
{
    const struct hotline_filter *filter = &diff->request->query.filter;
    const bool chooses_regions = filter->patterns[HOTLINE_FILTER_REGION];
    const double unplaced = mean_change(diff, unplaced_value);
    const double regionless = chooses_regions ? mean_change(diff, regionless_value) : 0;
    diff->omits_unplaced = chooses_regions || hotline_filter_chooses_code(filter);
    diff->unplaced_change = fabs(regionless) > fabs(unplaced) ? regionless : unplaced;
}

static bool depends_on_recording(const struct hotline_diff *diff,
                                 const struct hotline_diff_row *row)
{
    return row->is_unplaced &&
           !(compares_kernel_row(diff) &&
             g_str_equal(row->module, hotline_unplaced_name(HOTLINE_UNPLACED_KERNEL)));
}

static double both_sides(const struct hotline_diff_row *row)
{
    return (double)row->evidence.sums[HOTLINE_BEFORE].value +
           (double)row->evidence.sums[HOTLINE_AFTER].value;
}

static void measure(const struct hotline_diff *diff, struct hotline_diff_row *row,
                    double all_values)
{
    for (size_t side = 0; side < HOTLINE_SIDES; side++) {
        const size_t count = diff->noise.run_counts[side];
        row->values[side] = (row->evidence.sums[side].value + count / 2) / count;
    }
    const uint64_t before = row->values[HOTLINE_BEFORE];
    const bool is_total = row == &diff->total;
    row->change = (int64_t)row->values[HOTLINE_AFTER] - (int64_t)before;
    if (row->change)
        row->percent = before ? 100 * (double)row->change / (double)before : INFINITY;
    row->evidence.share = is_total ? 1 : both_sides(row) / fmax(all_values, 1);
    if (is_total ? diff->omits_unplaced : !depends_on_recording(diff, row))
        row->allowance = fmax(row->change > 0 ? -diff->unplaced_change : diff->unplaced_change, 0);
    row->margin = hotline_noise_margin(&diff->noise, &row->evidence) + row->allowance;
}

/* Beside a pool of idle threads, any change would be small. */
static uint64_t active_total(const struct hotline_diff *diff, enum hotline_side side)
{
    const uint64_t idle = diff->sides[side].event->idle_value / diff->sides[side].runs->len;
    const uint64_t total = diff->total.values[side];
    return diff->flat_query.idle == HOTLINE_IDLE_FOLD && idle < total ? total - idle : total;
}

static void choose_state(struct hotline_diff_row *row)
{
    for (enum hotline_state state = 0; (row->module || row->region) && state < HOTLINE_STATES;
         state++)
        if (fabs(row->state_changes[state]) > fabs(row->state_changes[row->state]))
            row->state = state;
}

static enum hotline_verdict verdict_on(const struct hotline_diff *diff,
                                       const struct hotline_diff_row *row)
{
    const uint64_t size = (uint64_t)llabs(row->change);
    const uint64_t whole =
        MAX(active_total(diff, HOTLINE_BEFORE), active_total(diff, HOTLINE_AFTER));
    if (!size)
        return HOTLINE_VERDICT_SAME;
    if ((double)size <= row->margin)
        return HOTLINE_VERDICT_NOISE;
    if (hotline_percent(size, whole) < diff->request->query.min_percent)
        return HOTLINE_VERDICT_SMALL;
    if (depends_on_recording(diff, row))
        return HOTLINE_VERDICT_UNPLACED;
    return row->change > 0 ? HOTLINE_VERDICT_MORE : HOTLINE_VERDICT_LESS;
}

/* A change is as large as its difference. Where there is none to speak of, the value counts. */
static uint64_t size_of(const struct hotline_diff_row *row)
{
    return hotline_diff_row_is_significant(row)
               ? (uint64_t)llabs(row->change)
               : MAX(row->values[HOTLINE_BEFORE], row->values[HOTLINE_AFTER]);
}

static int most_notable_first(const void *left, const void *right)
{
    const struct hotline_diff_row *a = *(struct hotline_diff_row *const *)left;
    const struct hotline_diff_row *b = *(struct hotline_diff_row *const *)right;
    const int rank = hotline_diff_row_is_significant(b) - hotline_diff_row_is_significant(a);
    return rank ? rank : (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

void hotline_diff_judge_row(const struct hotline_diff *diff, struct hotline_diff_row *row,
                            double all_values)
{
    measure(diff, row, all_values);
    choose_state(row);
    row->verdict = verdict_on(diff, row);
}

void hotline_diff_judge(struct hotline_diff *diff)
{
    allow_for_unplaced(diff);
    diff->noise = hotline_noise_of(diff->sides);
    hotline_diff_judge_row(diff, &diff->total, both_sides(&diff->total));
    for (guint i = 0; i < diff->rows->len; i++) {
        struct hotline_diff_row *row = diff->rows->pdata[i];
        hotline_diff_judge_row(diff, row, both_sides(&diff->total));
        diff->significant_count += hotline_diff_row_is_significant(row);
    }
    g_ptr_array_sort(diff->rows, most_notable_first);
}
