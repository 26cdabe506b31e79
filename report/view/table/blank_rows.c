#include "view/table/blank_rows.h"

#include "view/table/page.h"

/* The first rows decide, so that a table of any length takes no longer. */
#define MEASURED_ROWS 200

/* The value that they are sorted by always has a column. Only idle threads follow out of order. */
static bool have_all_a_first_value(const struct hotline_flat *flat)
{
    size_t count = flat->shown_count;
    while (count && hotline_row_is_idle(flat->rows->pdata[count - 1]))
        count--;
    return !count ||
           hotline_row_value(flat->rows->pdata[count - 1], 0, flat->query->sorts_by_inclusive);
}

struct hotline_shown_values *hotline_flat_shown_values(const struct hotline_flat *flat,
                                                       struct hotline_sources *sources,
                                                       const struct hotline_terminal *terminal)
{
    if (flat->query->shape != HOTLINE_SHAPE_FLAT || have_all_a_first_value(flat))
        return NULL;
    struct hotline_flat first = *flat;
    first.shown_count = MIN(flat->shown_count, MEASURED_ROWS);
    struct page page = {&first, *terminal, .sources = sources,
                        .shown = g_new0(struct hotline_shown_values, flat->event_count)};
    hotline_page_fill(&page);
    hotline_grid_lay_out(page.grid);
    hotline_grid_destroy(page.grid);
    if (hotline_row_is_blank(flat, row_at(&page, 0), page.shown))
        g_clear_pointer(&page.shown, g_free);
    return page.shown;
}

bool hotline_row_is_blank(const struct hotline_flat *flat, const struct hotline_row *row,
                          const struct hotline_shown_values *shown)
{
    /* Samples have a column of their own, and so has what is nested in a region. */
    if (!shown || row->tallies[0].samples || (row->key.region && hotline_row_value(row, 0, true)))
        return false;
    for (size_t i = 0; i < flat->event_count; i++)
        if ((shown[i].self && hotline_row_value(row, i, false)) ||
            (shown[i].inclusive && hotline_row_value(row, i, true)))
            return false;
    return true;
}

void hotline_flat_hide_blank_rows(struct hotline_flat *flat, struct hotline_sources *sources,
                                  const struct hotline_terminal *terminal)
{
    g_autofree struct hotline_shown_values *shown =
        hotline_flat_shown_values(flat, sources, terminal);
    void **rows = flat->rows->pdata;
    size_t kept = 0;
    for (size_t i = 0; i < flat->shown_count; i++) {
        void *row = rows[i];
        if (hotline_row_is_blank(flat, row, shown))
            continue;
        rows[i] = rows[kept];
        rows[kept++] = row;
    }
    flat->hidden_count += flat->shown_count - kept;
    flat->shown_count = kept;
}
