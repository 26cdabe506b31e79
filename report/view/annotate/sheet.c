#include "view/annotate/sheet.h"

#include "view/event_text.h"
#include "view/text.h"

#include <string.h>

/* Of the function. */
#define WARM_PERCENT 1.0
#define NOTABLE_PERCENT 5.0
#define HOT_PERCENT 20.0

#define SHARE_WIDTH 6
#define MOST_TITLE_WIDTH 18
#define PLACE_WIDTH 7
#define LEAST_TEXT_WIDTH 20
#define WANTED_TEXT_WIDTH 36
#define SHORTEST_FOLD 3
#define REMARK_LEAD "  # "

static size_t width_of(const struct hotline_sheet *sheet, size_t column)
{
    return hotline_event_is_wall_time(sheet->calls->events[column].event) ? sizeof "999.9 ms"
                                                                          : SHARE_WIDTH;
}

static char *title_of(const struct hotline_sheet *sheet, size_t column)
{
    const struct hotline_profile_event *event = sheet->calls->events[column].event;
    if (sheet->calls->event_count == 1)
        return g_strdup(event->has_running_stacks           ? "Self"
                        : hotline_event_is_wall_time(event) ? "Time"
                                                            : "Share");
    g_autofree char *printable = hotline_text_printable(hotline_event_words(event));
    return hotline_text_fit(printable, MOST_TITLE_WIDTH, HOTLINE_CUT_END, sheet->terminal.ellipsis);
}

static size_t print_cell(const struct hotline_sheet *sheet, size_t width, enum hotline_ink ink,
                         const char *text)
{
    const size_t blanks = 1 + width - MIN(hotline_text_width(text), width);
    fprintf(sheet->terminal.stream, "%*s", (int)blanks, "");
    hotline_terminal_put(&sheet->terminal, ink, text);
    return blanks + hotline_text_width(text);
}

void hotline_sheet_print_titles(const struct hotline_sheet *sheet)
{
    for (size_t i = 0; i < sheet->calls->event_count; i++) {
        g_autofree char *title = title_of(sheet, i);
        print_cell(sheet, MAX(hotline_text_width(title) + !!i, width_of(sheet, i)),
                   HOTLINE_INK_BOLD, title);
        if (sheet->calls->events[i].event->has_running_stacks)
            print_cell(sheet, width_of(sheet, i), HOTLINE_INK_BOLD, "Total");
    }
    fputc('\n', sheet->terminal.stream);
}

static enum hotline_ink ink_of(uint64_t value, uint64_t function_value)
{
    const double percent = hotline_percent(value, function_value);
    return percent >= HOT_PERCENT       ? HOTLINE_INK_HOT
           : percent >= NOTABLE_PERCENT ? HOTLINE_INK_WARM
                                        : HOTLINE_INK_PLAIN;
}

static size_t print_share(const struct hotline_sheet *sheet, size_t column, size_t width,
                          uint64_t value, enum hotline_ink ink)
{
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    const struct hotline_profile_event *event = sheet->calls->events[column].event;
    /* A share of all threads' lives falls with every idle thread, and tells little. */
    if (hotline_event_is_wall_time(event))
        hotline_duration_text(value, text);
    else
        hotline_percent_text(hotline_percent(value, event->total.value), text);
    return print_cell(sheet, width, ink, value ? text : "");
}

/* Returns the width. */
static size_t print_shares(const struct hotline_sheet *sheet, const struct hotline_sheet_row *row)
{
    size_t used = 0;
    for (size_t i = 0; i < sheet->calls->event_count; i++) {
        const struct hotline_heat heat = row->heat ? row->heat[i] : (struct hotline_heat){0};
        const struct hotline_heat *whole = &sheet->listing->heat[i];
        g_autofree char *title = title_of(sheet, i);
        used +=
            print_share(sheet, i, MAX(hotline_text_width(title) + !!i, width_of(sheet, i)),
                        heat.self, row->depth ? HOTLINE_INK_FAINT : ink_of(heat.self, whole->self));
        if (sheet->calls->events[i].event->has_running_stacks)
            used += print_share(sheet, i, width_of(sheet, i), heat.total,
                                row->depth ? HOTLINE_INK_FAINT : ink_of(heat.total, whole->total));
    }
    return used;
}

/* Returns the width, which with the lead is within `room`. */
static size_t print_fitted(const struct hotline_sheet *sheet, size_t room, enum hotline_ink ink,
                           const char *lead, const char *text)
{
    if (!text || !*text)
        return 0;
    const struct hotline_terminal *terminal = &sheet->terminal;
    g_autofree char *printable = hotline_text_printable(text);
    g_autofree char *fitted =
        hotline_text_fit(printable, room - strlen(lead), HOTLINE_CUT_END, terminal->ellipsis);
    fputs(lead, terminal->stream);
    hotline_terminal_put(terminal, ink, fitted);
    return strlen(lead) + hotline_text_width(fitted);
}

/* On a narrow terminal a remark may claim half of what is left of the line. */
static void print_text_and_remark(const struct hotline_sheet *sheet, size_t used,
                                  enum hotline_ink ink, const struct hotline_sheet_row *row)
{
    const size_t width = sheet->terminal.width;
    size_t room = width ? MAX(width, used + LEAST_TEXT_WIDTH) - used : SIZE_MAX;
    const size_t claimed =
        row->remark && *row->remark
            ? MIN(strlen(REMARK_LEAD) + hotline_text_width(row->remark), room / 2)
            : 0;
    room -= print_fitted(sheet, room - claimed, ink, "  ", row->text);
    print_fitted(sheet, room, HOTLINE_INK_FAINT, REMARK_LEAD, row->remark);
}

/* A bar for each level of inlining, as long as the text keeps its room. The first bar has a count
 * of those left out. Returns the width. */
static size_t print_depth(const struct hotline_sheet *sheet, size_t used, size_t depth)
{
    const size_t width = sheet->terminal.width ?: SIZE_MAX;
    const size_t spare = width - MIN(width, used + 2 * PLACE_WIDTH + WANTED_TEXT_WIDTH);
    const size_t bars = MIN(depth, 1 + spare / 2);
    const char *bar = sheet->terminal.unicode ? "│" : "|";
    g_autofree char *first = bars < depth ? g_strdup_printf("+%zu %s", depth - bars, bar) : NULL;
    size_t printed = 0;
    for (size_t i = 0; i < bars; i++)
        printed +=
            print_cell(sheet, i ? 1 : PLACE_WIDTH, HOTLINE_INK_FAINT, i || !first ? bar : first);
    return printed;
}

void hotline_sheet_print_row(const struct hotline_sheet *sheet, struct hotline_sheet_row row)
{
    if (sheet->style->on_row)
        sheet->style->on_row(sheet->style->context, &row);
    size_t used = print_shares(sheet, &row);
    used += print_depth(sheet, used, row.depth);
    used += print_cell(sheet, row.depth ? PLACE_WIDTH - 2 : PLACE_WIDTH, HOTLINE_INK_PLACE,
                       row.place ? row.place : "");
    const enum hotline_ink heat_ink = row.heat && row.ink == HOTLINE_INK_PLAIN
                                          ? ink_of(row.heat->self, sheet->listing->heat->self)
                                          : row.ink;
    print_text_and_remark(sheet, used, heat_ink, &row);
    fputc('\n', sheet->terminal.stream);
}

void hotline_sheet_print_fold(const struct hotline_sheet *sheet, struct hotline_heat *heat,
                              unsigned depth, size_t count, const char *noun)
{
    if (!count)
        return;
    g_autofree char *text = g_strdup_printf("(%zu %s%s)", count, noun, count == 1 ? "" : "s");
    hotline_sheet_print_row(sheet, (struct hotline_sheet_row){heat, depth, sheet->terminal.ellipsis,
                                                              text, .ink = HOTLINE_INK_FAINT});
    memset(heat, 0, sheet->calls->event_count * sizeof *heat);
}

bool hotline_sheet_is_warm(const struct hotline_sheet *sheet, const struct hotline_heat *heat)
{
    const struct hotline_heat *whole = sheet->listing->heat;
    for (size_t i = 0; i < sheet->calls->event_count; i++)
        if ((sheet->style->unfolded && heat[i].total) ||
            hotline_percent(heat[i].self, whole[i].self) >= WARM_PERCENT ||
            hotline_percent(heat[i].total, whole[i].total) >= WARM_PERCENT)
            return true;
    return false;
}

void hotline_sheet_add_heat(const struct hotline_sheet *sheet, struct hotline_heat *sum,
                            const struct hotline_heat *addend)
{
    for (size_t i = 0; i < sheet->calls->event_count; i++) {
        sum[i].self += addend[i].self;
        sum[i].total += addend[i].total;
    }
}

void hotline_sheet_widen(const struct hotline_sheet *sheet, bool *shown, size_t count,
                         size_t context)
{
    for (size_t start = 0, end; start < count; start = end + 1) {
        for (end = start; end < count && !shown[end];)
            end++;
        const size_t first_folded = start ? start + context : 0;
        const size_t kept_at_end = end < count ? context : 0;
        const bool folds =
            !sheet->style->unfolded && first_folded + SHORTEST_FOLD + kept_at_end <= end;
        for (size_t i = start; i < end; i++)
            shown[i] = !folds || i < first_folded || i + kept_at_end >= end;
    }
}
