/* One screen of the browser: what it is asked to show, where the cursor is, and the content, which
 * can be dropped and made again at any time. The content is a list of items of one line each. */
#ifndef HOTLINE_VIEW_BROWSER_VIEW_H
#define HOTLINE_VIEW_BROWSER_VIEW_H

#include "view/browser/lines.h"
#include "view/browser/store.h"

enum hotline_view_kind {
    HOTLINE_VIEW_TABLE, /* or a tree */
    HOTLINE_VIEW_SOURCE,
    HOTLINE_VIEW_CODE,
    HOTLINE_VIEW_FINDINGS,
    /* These lie over the view below, and q only closes them. */
    HOTLINE_VIEW_CHOICE, /* a table of threads or states */
    HOTLINE_VIEW_EVENTS,
    HOTLINE_VIEW_GROUPINGS,
    HOTLINE_VIEW_ABOUT,
    HOTLINE_VIEW_HELP,
};

/* What is known of an item that is not a table's row. */
struct hotline_view_item {
    struct hotline_view_place place;
    uint64_t target; /* of a jump or a call */
    struct hotline_heat heat;
};

struct hotline_view {
    enum hotline_view_kind kind;
    struct hotline_query query; /* it owns the filter; strings are interned */
    struct hotline_view_place subject;
    size_t cursor, top;
    bool has_cursor;     /* or else it starts at the subject, or the hottest line */
    char *cursor_name;   /* of the row to return to when the table is made again */
    char *only;          /* what the rows of a flat table must match, or NULL */
    GHashTable *toggled; /* the paths in a tree that the user has folded or unfolded */
    int unfolds_all;     /* 1 or -1 after the user has unfolded or folded all */

    bool is_built;
    size_t width;
    size_t count;
    GPtrArray *titles;
    GPtrArray *lines; /* of the items from `first_line` on; a table prints only some */
    size_t first_line;
    GArray *items;
    struct hotline_flat *flat;
    struct hotline_shown_values *shown; /* at this width */
    GArray *rows;                       /* the indexes of the table's rows that are items */
    guint *paths;   /* by row of a tree: a hash of its name and those above it */
    char *headline; /* what was measured; NULL if the view has no numbers */
    char *warning;  /* the first, or NULL */
};

/* Copies the query's filter. */
struct hotline_view *hotline_view_create(enum hotline_view_kind kind,
                                         const struct hotline_query *query);
void hotline_view_destroy(void *item);

/* Makes the content unless it is there. A failure leaves no items, and the reason as the title. */
void hotline_view_build(struct hotline_view *view, struct hotline_store *store, size_t width);
void hotline_view_drop(struct hotline_view *view);

/* Lasts until the next call. */
const char *hotline_view_line(struct hotline_view *view, struct hotline_store *store, size_t item);
struct hotline_view_place hotline_view_place_at(const struct hotline_view *view, size_t item);
/* The caller frees it. */
char *hotline_view_name(const struct hotline_view *view);

/* Moves the cursor to the next match in a direction, 1 or -1, going round at the end. */
bool hotline_view_search(struct hotline_view *view, const char *pattern, int direction,
                         bool tries_cursor);

static inline bool hotline_view_is_tree(const struct hotline_view *view)
{
    return view->kind == HOTLINE_VIEW_TABLE && view->query.shape != HOTLINE_SHAPE_FLAT;
}

static inline bool hotline_view_is_listing(const struct hotline_view *view)
{
    return view->kind == HOTLINE_VIEW_SOURCE || view->kind == HOTLINE_VIEW_CODE;
}

static inline bool hotline_view_is_overlay(const struct hotline_view *view)
{
    return view->kind >= HOTLINE_VIEW_CHOICE;
}

static inline struct hotline_view_item *hotline_view_item(const struct hotline_view *view,
                                                          size_t item)
{
    return &g_array_index(view->items, struct hotline_view_item, item);
}

/* For the builders: takes the headline and the warning from a table. */
void hotline_view_describe(struct hotline_view *view, const struct hotline_flat *flat);
/* Likewise: moves the first lines to the titles, and counts the rest. */
void hotline_view_take_lines(struct hotline_view *view, struct hotline_capture *capture,
                             size_t title_count);

/* rows.c */
bool hotline_rows_build(struct hotline_view *view, struct hotline_store *store,
                        struct hotline_error *error);
/* Lists the items anew, after `only` or `unfolds_all` has changed. */
void hotline_rows_choose(struct hotline_view *view);
void hotline_rows_resize(struct hotline_view *view, struct hotline_store *store);
void hotline_rows_print_around(struct hotline_view *view, struct hotline_store *store, size_t item);
const struct hotline_row *hotline_rows_at(const struct hotline_view *view, size_t item);
/* What a search looks at. The caller frees it. */
char *hotline_rows_name(const struct hotline_view *view, const struct hotline_row *row);
struct hotline_view_place hotline_rows_place(const struct hotline_view *view, size_t item);
/* '+' if it is folded, '-' if it is unfolded, and otherwise a blank. */
char hotline_rows_fold_mark(const struct hotline_view *view, size_t item);
void hotline_rows_toggle(struct hotline_view *view);
bool hotline_rows_search_tree(struct hotline_view *view, const char *pattern, int direction,
                              bool tries_cursor);

/* listing.c */
bool hotline_listing_view_build(struct hotline_view *view, struct hotline_store *store,
                                struct hotline_error *error);
void hotline_listing_view_go_to_hottest(struct hotline_view *view);

/* pages.c */
bool hotline_pages_build(struct hotline_view *view, struct hotline_store *store,
                         struct hotline_error *error);
/* The index of the costliest finding at the place's line, or else in its function. -1 if none. */
int hotline_pages_find_finding(struct hotline_store *store, const struct hotline_view_place *place);
enum hotline_finding_length {
    HOTLINE_FINDING_SHORTEST, /* the stake and the advice */
    HOTLINE_FINDING_BESIDE_SOURCE,
    HOTLINE_FINDING_WHOLE,
};

void hotline_pages_print_finding(const struct hotline_store *store, size_t index,
                                 enum hotline_finding_length length,
                                 const struct hotline_terminal *terminal);

#endif
