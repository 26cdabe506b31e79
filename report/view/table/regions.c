/* The columns of a table by region. */
#include "view/table/page.h"

#include "query/event_account.h"
#include "query/regions.h"

static bool has_nesting(const struct hotline_flat *flat)
{
    for (guint i = 0; i < flat->rows->len; i++) {
        const struct hotline_row *row = flat->rows->pdata[i];
        if (row->inclusive[0].value > row->tallies[0].value)
            return true;
    }
    return false;
}

void hotline_page_add_regions(struct page *page)
{
    const struct hotline_flat *flat = page->flat;
    if (has_nesting(flat)) {
        add_numeric_column(page, "With nested", DROP_IMBALANCE);
        for (size_t i = 0; i < flat->shown_count; i++) {
            const struct hotline_row *row = row_at(page, i);
            char text[HOTLINE_QUANTITY_TEXT_BYTES];
            hotline_value_text(flat->events[0].event, row->inclusive[0].value, text);
            hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN,
                                  hotline_region_is_named(row->key.region) ? text : "");
        }
    }
    hotline_grid_add_column(
        page->grid, (struct hotline_column){"Region", .cut = HOTLINE_CUT_START, .good_width = 28});
    for (size_t i = 0; i < flat->shown_count; i++) {
        const struct hotline_row_key *key = &row_at(page, i)->key;
        hotline_grid_add_cell(page->grid,
                              hotline_region_is_named(key->region) ? HOTLINE_INK_PLACE
                                                                   : HOTLINE_INK_PLAIN,
                              key->region ?: key->function);
    }
}
