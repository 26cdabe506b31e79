#include "query/diff/align.h"

/* Aligning takes a table of this many pairs of lines. Longer functions go by offset alone. */
#define MOST_PAIRS (16 << 20)

/* Evidence that two lines are one. Equal columns outweigh an equal place. */
enum likeness {
    SAME_INSTRUCTION_COUNT = 1,
    SAME_PLACE = 2,
    SAME_COLUMNS = 3,
};

static struct hotline_code_line *line_at(const GArray *lines, size_t index)
{
    return &g_array_index(lines, struct hotline_code_line, index);
}

static guint seek(const GArray *lines, uint32_t number)
{
    guint low = 0;
    for (guint high = lines->len; low < high;) {
        const guint middle = (low + high) / 2;
        if (line_at(lines, middle)->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct hotline_code_line *hotline_code_lines_find(const GArray *lines, uint32_t number)
{
    const guint at = seek(lines, number);
    return at < lines->len && line_at(lines, at)->number == number ? line_at(lines, at) : NULL;
}

struct hotline_code_line *hotline_code_lines_add(GArray *lines, uint32_t number)
{
    const guint at = seek(lines, number);
    if (at == lines->len || line_at(lines, at)->number != number)
        g_array_insert_vals(lines, at, &(struct hotline_code_line){.number = number}, 1);
    return line_at(lines, at);
}

void hotline_code_lines_count(GArray *lines, uint32_t number, uint32_t column)
{
    struct hotline_code_line *line = hotline_code_lines_add(lines, number);
    line->columns |= column ? UINT64_C(1) << column % 64 : 0;
    line->instruction_count++;
}

static int64_t shift_between(const GArray *before, size_t i, const GArray *after, size_t j)
{
    return (int64_t)line_at(after, j)->number - line_at(before, i)->number;
}

static uint32_t likeness(const GArray *before, size_t i, const GArray *after, size_t j)
{
    const struct hotline_code_line *a = line_at(before, i), *b = line_at(after, j);
    const int64_t shift = shift_between(before, i, after, j);
    uint32_t sum = 0;
    if (a->columns && a->columns == b->columns)
        sum += SAME_COLUMNS;
    if (a->columns == b->columns && a->instruction_count == b->instruction_count)
        sum += SAME_INSTRUCTION_COUNT;
    if (shift == shift_between(before, 0, after, 0) ||
        shift == shift_between(before, before->len - 1, after, after->len - 1))
        sum += SAME_PLACE;
    return sum;
}

/* Finds the pairs, in order, with the greatest sum of likeness. */
static void pair_alike_lines(GArray *before, const GArray *after)
{
    const size_t width = after->len + 1;
    uint32_t *best = g_new0(uint32_t, (before->len + 1) * width);
    for (size_t i = before->len; i--;)
        for (size_t j = after->len; j--;) {
            uint32_t *cell = &best[i * width + j];
            const uint32_t paired = likeness(before, i, after, j) + cell[width + 1];
            *cell = MAX(paired, MAX(cell[1], cell[width]));
        }
    for (size_t i = 0, j = 0; i < before->len && j < after->len;) {
        const uint32_t *cell = &best[i * width + j], gain = likeness(before, i, after, j);
        if (gain && *cell == gain + cell[width + 1])
            line_at(before, i++)->later_number = line_at(after, j++)->number;
        else if (*cell == cell[width])
            i++;
        else
            j++;
    }
    g_free(best);
}

void hotline_code_lines_fill(GArray *before, int64_t shift)
{
    for (size_t i = 0, next = 0; i < before->len; i++) {
        struct hotline_code_line *line = line_at(before, i);
        while (next < before->len && (next < i || !line_at(before, next)->later_number))
            next++;
        const int64_t limit = next < before->len ? line_at(before, next)->later_number : UINT32_MAX;
        if (line->later_number)
            shift = (int64_t)line->later_number - line->number;
        else if (line->number + shift < limit)
            line->later_number = (uint32_t)(line->number + shift);
    }
}

void hotline_code_lines_align(GArray *before, const GArray *after)
{
    if (!before->len || !after->len)
        return;
    if ((uint64_t)before->len * after->len <= MOST_PAIRS)
        pair_alike_lines(before, after);
    hotline_code_lines_fill(before, shift_between(before, 0, after, 0));
}
