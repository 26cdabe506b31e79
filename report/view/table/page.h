/* What the parts of the text table share. */
#ifndef HOTLINE_VIEW_TABLE_PAGE_H
#define HOTLINE_VIEW_TABLE_PAGE_H

#include "query/flat.h"
#include "view/grid.h"
#include "view/source/source.h"

/* What goes first in a narrow terminal is last here. */
enum expendable {
    KEEP,
    DROP_WAIT,
    DROP_IMBALANCE,
    DROP_TIME,
    DROP_STATES,
    DROP_DATA,
    DROP_MISSES,
    DROP_RATE,
    DROP_OTHER_RATE,
    DROP_FUNCTION_OF_LINE,
    DROP_LATENCY,
    DROP_OTHER_VALUE,
    DROP_RANK_VALUES,
    DROP_SOURCE,
    DROP_RUNNING,
    DROP_OTHER_INCLUSIVE,
    DROP_OTHER_SHARE,
    DROP_MODULE,
    DROP_BAR,
    DROP_SAMPLES,
    DROP_MODULE_OF_LINE,
};

/* Which of an event's values have a column. */
struct hotline_shown_values {
    bool self, inclusive;
};

struct page {
    const struct hotline_flat *flat;
    struct hotline_terminal terminal;
    struct hotline_grid *grid;
    struct hotline_sources *sources;
    struct hotline_shown_values *shown; /* by event, for the grid to fill in; or NULL */
};

static inline const struct hotline_row *row_at(const struct page *page, size_t index)
{
    return page->flat->rows->pdata[index];
}

static inline bool is_tree(const struct page *page)
{
    return page->flat->query->shape != HOTLINE_SHAPE_FLAT;
}

static inline void add_numeric_column(struct page *page, const char *title,
                                      enum expendable expendable)
{
    hotline_grid_add_column(
        page->grid,
        (struct hotline_column){.title = title, .numeric = true, .expendable = expendable});
}

/* Makes the grid, with all its columns. */
void hotline_page_fill(struct page *page);

/* The columns of every event. */
void hotline_page_add_numbers(struct page *page);

/* The first event by state, and as work and wait, where that tells something. */
void hotline_page_add_state_values(struct page *page);
/* The name of each row's state. */
void hotline_page_add_states(struct page *page);
/* The system call in which each row was blocked longest, and on what. */
void hotline_page_add_waits(struct page *page, enum expendable expendable);

/* Each row's type and member, and the code that accessed it most. */
void hotline_page_add_fields(struct page *page);

/* How each row is spread over the ranks, if they are compared. */
void hotline_page_add_imbalance(struct page *page);
/* The rank that each row belongs to, and its host. */
void hotline_page_add_ranks(struct page *page, enum expendable expendable);

void hotline_page_add_allocations(struct page *page);
void hotline_page_add_regions(struct page *page);

#endif
