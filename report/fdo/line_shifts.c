/* Two builds of the same source differ in which lines and columns have code, most of all if only
 * one had a profile. A matcher that takes every chance likeness would see edits everywhere, so a
 * shift must explain the later build clearly better than no shift does. */
#include "fdo/line_shifts.h"

/* One line's worth of evidence can be chance. */
#define LEAST_GAIN 2
#define FARTHEST_SHIFT 200

static struct hotline_code_line *line_at(const GArray *lines, guint index)
{
    return &g_array_index(lines, struct hotline_code_line, index);
}

static const struct hotline_code_line *shifted(const GArray *after,
                                               const struct hotline_code_line *line, int64_t shift)
{
    return line->number + shift > 0
               ? hotline_code_lines_find(after, (uint32_t)(line->number + shift))
               : NULL;
}

static int column_evidence(const struct hotline_code_line *line, const GArray *after, int64_t shift)
{
    const struct hotline_code_line *later = shifted(after, line, shift);
    if (!later)
        return 0;
    if (!line->columns || !later->columns)
        return 2;
    return line->columns == later->columns ? 4 : line->columns & later->columns ? 3 : 0;
}

static int64_t shift_of(const struct hotline_code_line *line)
{
    return (int64_t)line->later_number - line->number;
}

void hotline_shifts_by_columns(struct hotline_outlined_function *before,
                               const struct hotline_outlined_function *after)
{
    GArray *lines = before->lines;
    hotline_code_lines_align(lines, after->lines);
    int64_t current = 0;
    for (guint start = 0, end; start < lines->len; start = end) {
        const int64_t shift = shift_of(line_at(lines, start));
        int gain = 0;
        for (end = start; end < lines->len && shift_of(line_at(lines, end)) == shift; end++)
            gain += column_evidence(line_at(lines, end), after->lines, shift) -
                    column_evidence(line_at(lines, end), after->lines, current);
        if (gain >= (shift ? LEAST_GAIN : 0))
            current = shift;
        for (guint i = start; i < end; i++) {
            struct hotline_code_line *line = line_at(lines, i);
            const bool is_paired = column_evidence(line, after->lines, current) > 0;
            line->later_number = is_paired ? (uint32_t)(line->number + current) : 0;
        }
    }
    hotline_code_lines_fill(lines, 0);
}

/* A line of the profile should have code, the same inlined calls, and be the last if it was. */
static int gap_evidence(const struct hotline_outlined_function *before, guint index,
                        const struct hotline_outlined_function *after, int64_t shift)
{
    const struct hotline_code_line *line = line_at(before->lines, index);
    const struct hotline_code_line *later = shifted(after->lines, line, shift);
    if (!later)
        return 0;
    const bool are_last =
        index + 1 == before->lines->len && later == line_at(after->lines, after->lines->len - 1);
    return 1 + are_last +
           (hotline_outline_calls_in_common(before, line->number, after, later->number) > 0);
}

/* Moving up means that the lines in the way were deleted. It is also the easier shift to see by
 * chance, as GCC's markers put stray lines after the end of an inlined function. */
static int cost_of_shift(const GArray *lines, guint start, int64_t shift)
{
    int cost = shift < 0;
    for (guint i = start;
         i-- && line_at(lines, i)->number >= line_at(lines, start)->number + shift;)
        cost++;
    return cost;
}

/* Shifts the lines just before `end` if they then fit better, and returns the first of them. */
static guint shift_last_lines(struct hotline_outlined_function *before, guint end,
                              const struct hotline_outlined_function *after)
{
    const GArray *lines = before->lines;
    const int64_t limit = end < lines->len ? line_at(lines, end)->later_number : UINT32_MAX;
    guint best_start = end;
    int64_t best_shift = 0;
    int best_gain = LEAST_GAIN - 1;
    for (int64_t step = 2; step <= 2 * FARTHEST_SHIFT + 1; step++) {
        const int64_t shift = step % 2 ? -(step / 2) : step / 2;
        int gain = 0;
        for (guint i = end; --i > 0 && line_at(lines, end - 1)->number + shift < limit;) {
            gain += gap_evidence(before, i, after, shift) - gap_evidence(before, i, after, 0);
            if (gain <= best_gain || line_at(lines, i)->number + shift <= 1)
                continue;
            const int net_gain = gain - cost_of_shift(lines, i, shift);
            if (net_gain > best_gain) {
                best_gain = net_gain;
                best_start = i;
                best_shift = shift;
            }
        }
    }
    for (guint i = best_start; i < end; i++)
        line_at(lines, i)->later_number = (uint32_t)(line_at(lines, i)->number + best_shift);
    return best_start;
}

void hotline_shifts_by_gaps(struct hotline_outlined_function *before,
                            const struct hotline_outlined_function *after)
{
    for (guint i = 0; i < before->lines->len; i++)
        line_at(before->lines, i)->later_number = line_at(before->lines, i)->number;
    for (guint end = before->lines->len, start;
         (start = shift_last_lines(before, end, after)) < end;)
        end = start;
}
