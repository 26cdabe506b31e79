#include "view/event_text.h"
#include "view/flat_page.h"

#define BAR_CELLS 10
#define HOT_PERCENT 20.0
#define WARM_PERCENT 5.0

static enum hotline_ink heat(double percent)
{
    if (percent >= HOT_PERCENT)
        return HOTLINE_INK_HOT;
    return percent >= WARM_PERCENT ? HOTLINE_INK_WARM : HOTLINE_INK_PLAIN;
}

static void add_values(struct page *page, size_t column, enum expendable expendable)
{
    const struct hotline_profile_event *event = page->flat->events[column].event;
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    add_numeric_column(page, event->heading, expendable);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const uint64_t value = row_at(page, i)->tallies[column].value;
        hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN,
                              value ? hotline_value_text(event, value, text) : "-");
    }
}

static void add_ratio_column(struct page *page, const char *title, enum expendable expendable)
{
    hotline_grid_add_column(page->grid, (struct hotline_column){title, .numeric = true,
                                                                .expendable = expendable,
                                                                .needs_previous = true});
}

static void add_shares(struct page *page, size_t column, enum expendable expendable)
{
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    add_ratio_column(page, "Share", expendable);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const double percent =
            hotline_flat_percent(page->flat, column, row_at(page, i)->tallies[column].value);
        hotline_grid_add_cell(page->grid, heat(percent),
                              percent > 0 ? hotline_percent_text(percent, text) : "-");
    }
}

static void add_rates(struct page *page, size_t column, enum expendable expendable)
{
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    add_ratio_column(page, "Miss rate", expendable);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row *row = row_at(page, i);
        const struct hotline_miss_rate rate = hotline_flat_miss_rate(page->flat, column, row);
        hotline_grid_add_cell(page->grid, rate.known ? HOTLINE_INK_PLAIN : HOTLINE_INK_FAINT,
                              row->tallies[column].value ? hotline_miss_rate_text(rate, text)
                                                         : "-");
    }
}

static void add_samples(struct page *page)
{
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    add_numeric_column(page, "Samples", DROP_SAMPLES);
    for (size_t i = 0; i < page->flat->shown_count; i++)
        hotline_grid_add_cell(page->grid, HOTLINE_INK_FAINT,
                              hotline_count_text(row_at(page, i)->tallies[0].samples, text));
}

static void add_latencies(struct page *page)
{
    add_numeric_column(page, "Latency (cycles)", DROP_LATENCY);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_latency latency = row_at(page, i)->latency;
        g_autofree char *mean =
            latency.samples > 0 ? g_strdup_printf("%.0f", latency.cycles / latency.samples) : NULL;
        hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN, mean ? mean : "");
    }
}

static void add_other_event(struct page *page, size_t column)
{
    const struct hotline_flat_event *shown = &page->flat->events[column];
    if (hotline_event_counts_misses(shown->event))
        add_values(page, column, DROP_MISSES);
    else
        add_values(page, column,
                   shown->event->record.unit == HOTLINE_UNIT_NS ? DROP_TIME : DROP_OTHER_VALUE);
    if (shown->accesses)
        add_rates(page, column, DROP_OTHER_RATE);
    else
        add_shares(page, column, DROP_OTHER_SHARE);
}

/* The hottest row gets a full bar, so that a flat profile still shows its shape. */
static void add_bars(struct page *page)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    hotline_grid_add_column(page->grid,
                            (struct hotline_column){.title = "", .expendable = DROP_BAR});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const uint64_t value = row_at(page, i)->tallies[0].value;
        const double fill = hotline_percent(value, row_at(page, 0)->tallies[0].value) / 100;
        g_autoptr(GString) bar = g_string_new("");
        for (int left = (int)(fill * BAR_CELLS * 8); left > 0; left -= 8)
            g_string_append(bar, page->terminal.unicode ? eighths[MIN(left, 8)]
                                                        : (left >= 4 ? "#" : ""));
        hotline_grid_add_cell(page->grid, heat(hotline_flat_percent(page->flat, 0, value)),
                              bar->str);
    }
}

void hotline_page_add_numbers(struct page *page)
{
    const struct hotline_flat *flat = page->flat;
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    add_values(page, 0, KEEP);
    add_shares(page, 0, KEEP);
    if (flat->events[0].accesses)
        add_rates(page, 0, DROP_RATE);
    add_numeric_column(page, "Sum", DROP_RUNNING);
    for (size_t i = 0; i < flat->shown_count; i++)
        hotline_grid_add_cell(
            page->grid, HOTLINE_INK_FAINT,
            hotline_percent_text(hotline_flat_percent(flat, 0, row_at(page, i)->running_value),
                                 text));
    if (flat->events[0].event->record.method != HOTLINE_METHOD_SIMULATED)
        add_samples(page);
    if (page->terminal.bars)
        add_bars(page);
    for (size_t event = 1; event < flat->event_count; event++)
        if (!flat->events[event].is_only_divisor)
            add_other_event(page, event);
    add_latencies(page);
}
