#include "view/event_text.h"
#include "view/table/page.h"

#define BAR_CELLS 10
#define HOT_PERCENT 20.0
#define WARM_PERCENT 5.0
/* With a larger error, a second digit says nothing. */
#define ONE_DIGIT_ERROR_PERCENT 100

static enum hotline_ink heat(double percent)
{
    if (percent >= HOT_PERCENT)
        return HOTLINE_INK_HOT;
    return percent >= WARM_PERCENT ? HOTLINE_INK_WARM : HOTLINE_INK_PLAIN;
}

static const char *value_text(const struct hotline_flat *flat, size_t column,
                              const struct hotline_row *row, bool inclusive,
                              char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    const struct hotline_profile_event *event = flat->events[column].event;
    const uint64_t value = hotline_row_value(row, column, inclusive);
    if (!value)
        return "-";
    if (hotline_event_is_probed(event) &&
        hotline_flat_error_percent(flat, column, row, inclusive) > ONE_DIGIT_ERROR_PERCENT)
        return hotline_estimate_text(event->record.unit, value, 1, text);
    return hotline_value_text(event, value, text);
}

static void add_values(struct page *page, size_t column, bool inclusive, enum expendable expendable)
{
    const struct hotline_profile_event *event = page->flat->events[column].event;
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    /* The grid breaks a title before its last word. */
    g_autofree char *title =
        g_strconcat(hotline_event_words(event), inclusive ? " Inclusive" : " Self", NULL);
    struct hotline_column values = {
        page->flat->events[column].has_inclusive ? title : hotline_event_words(event),
        .numeric = true, .expendable = expendable};
    if (page->shown)
        values.is_shown = inclusive ? &page->shown[column].inclusive : &page->shown[column].self;
    hotline_grid_add_column(page->grid, values);
    for (size_t i = 0; i < page->flat->shown_count; i++)
        hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN,
                              value_text(page->flat, column, row_at(page, i), inclusive, text));
}

static void add_ratio_column(struct page *page, const char *title, enum expendable expendable)
{
    hotline_grid_add_column(page->grid, (struct hotline_column){title, .numeric = true,
                                                                .expendable = expendable,
                                                                .needs_previous = true});
}

static void add_shares(struct page *page, size_t column, bool inclusive, enum expendable expendable)
{
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    add_ratio_column(page, "Share", expendable);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const double percent = hotline_flat_percent(
            page->flat, column, hotline_row_value(row_at(page, i), column, inclusive));
        hotline_percent_text(percent, text);
        if (hotline_event_is_probed(page->flat->events[column].event) && percent >= 1)
            g_snprintf(text, sizeof text, "%.0f%%", percent);
        hotline_grid_add_cell(page->grid, heat(percent), percent > 0 ? text : "-");
    }
}

/* Beside idle threads, every other share of the whole is too small to read. */
static void add_active_shares(struct page *page, bool inclusive)
{
    const uint64_t active = hotline_event_active_value(page->flat->events[0].event);
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    add_ratio_column(page, "Of active", KEEP);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row *row = row_at(page, i);
        const double percent = hotline_row_is_idle(row)
                                   ? 0
                                   : hotline_percent(hotline_row_value(row, 0, inclusive), active);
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
                              hotline_row_value(row, column, is_tree(page)) &&
                                      !hotline_row_key_is_unplaced(&row->key)
                                  ? hotline_miss_rate_text(rate, text)
                                  : "-");
    }
}

static void add_samples(struct page *page)
{
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    add_numeric_column(page, "Samples", DROP_SAMPLES);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_tally tally = row_at(page, i)->tallies[0];
        hotline_grid_add_cell(page->grid, HOTLINE_INK_FAINT,
                              tally.samples ? hotline_count_text(tally.samples, text) : "-");
    }
}

static void add_errors(struct page *page, size_t column, bool inclusive, enum expendable expendable)
{
    add_ratio_column(page, "Error", expendable);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row *row = row_at(page, i);
        g_autofree char *text =
            g_strdup_printf("%s%.0f%%", page->terminal.unicode ? "±" : "+-",
                            hotline_flat_error_percent(page->flat, column, row, inclusive));
        hotline_grid_add_cell(page->grid, HOTLINE_INK_FAINT,
                              hotline_row_value(row, column, inclusive) ? text : "-");
    }
}

static void add_levels(struct page *page)
{
    hotline_grid_add_column(page->grid,
                            (struct hotline_column){.title = "From", .expendable = DROP_RATE});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const char *level = hotline_main_level(row_at(page, i)->levels);
        hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN, level ? level : "");
    }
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
        add_values(page, column, is_tree(page), DROP_MISSES);
    else
        add_values(page, column, is_tree(page),
                   shown->event->record.unit == HOTLINE_UNIT_NS ? DROP_TIME : DROP_OTHER_VALUE);
    if (hotline_event_is_probed(shown->event))
        add_errors(page, column, is_tree(page), DROP_OTHER_RATE);
    if (shown->accesses)
        add_rates(page, column, DROP_OTHER_RATE);
    else
        add_shares(page, column, is_tree(page), DROP_OTHER_SHARE);
    if (shown->has_inclusive && !is_tree(page))
        add_values(page, column, true, DROP_OTHER_INCLUSIVE);
}

static bool leads_with_inclusive(const struct page *page)
{
    return is_tree(page) || page->flat->query->sorts_by_inclusive;
}

/* The hottest row gets a full bar, so that a flat profile still shows its shape. */
static void add_bars(struct page *page)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    const bool inclusive = leads_with_inclusive(page);
    hotline_grid_add_column(page->grid,
                            (struct hotline_column){.title = "", .expendable = DROP_BAR});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const uint64_t value = hotline_row_value(row_at(page, i), 0, inclusive);
        const double fill =
            hotline_row_is_idle(row_at(page, i))
                ? 0
                : hotline_percent(value, hotline_row_value(row_at(page, 0), 0, inclusive)) / 100;
        g_autoptr(GString) bar = g_string_new("");
        for (int left = (int)(fill * BAR_CELLS * 8); left > 0; left -= 8)
            g_string_append(bar, page->terminal.unicode ? eighths[MIN(left, 8)]
                                                        : (left >= 4 ? "#" : ""));
        hotline_grid_add_cell(page->grid, heat(hotline_flat_percent(page->flat, 0, value)),
                              bar->str);
    }
}

static void add_running_shares(struct page *page)
{
    const struct hotline_flat *flat = page->flat;
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    add_numeric_column(page, "Sum", DROP_RUNNING);
    for (size_t i = 0; i < flat->shown_count; i++)
        hotline_grid_add_cell(
            page->grid, HOTLINE_INK_FAINT,
            hotline_percent_text(hotline_flat_percent(flat, 0, row_at(page, i)->running_value),
                                 text));
}

void hotline_page_add_numbers(struct page *page)
{
    const struct hotline_flat *flat = page->flat;
    const bool inclusive = leads_with_inclusive(page);
    add_values(page, 0, inclusive, KEEP);
    add_shares(page, 0, inclusive, KEEP);
    if (flat->events[0].event->idle_value)
        add_active_shares(page, inclusive);
    /* One sample may be a whole wait, and the states need the room. */
    const bool is_wall = hotline_event_is_wall_time(flat->events[0].event);
    const bool has_counts = !inclusive && !is_wall;
    if (hotline_event_is_probed(flat->events[0].event))
        add_errors(page, 0, inclusive, DROP_RATE);
    /* A miss rate stands beside the value that it is of. */
    const bool rate_leads = inclusive == is_tree(page);
    if (flat->events[0].accesses && rate_leads)
        add_rates(page, 0, DROP_RATE);
    if (has_counts && !hotline_event_is_probed(flat->events[0].event))
        add_running_shares(page);
    if (has_counts && flat->events[0].event->record.method != HOTLINE_METHOD_SIMULATED)
        add_samples(page);
    if (!inclusive)
        hotline_page_add_state_values(page);
    if (flat->events[0].has_inclusive) {
        const enum expendable rank = is_wall && !inclusive ? DROP_OTHER_VALUE : DROP_TIME;
        add_values(page, 0, !inclusive, rank);
        add_shares(page, 0, !inclusive, is_tree(page) ? DROP_OTHER_SHARE : rank);
    }
    if (flat->events[0].accesses && !rate_leads)
        add_rates(page, 0, DROP_RATE);
    if (page->terminal.bars)
        add_bars(page);
    hotline_page_add_imbalance(page);
    for (size_t event = 1; event < flat->event_count; event++)
        if (!flat->events[event].is_only_divisor)
            add_other_event(page, event);
    add_latencies(page);
    add_levels(page);
}
