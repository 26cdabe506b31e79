/* A table that gives way, column by column, until it fits the terminal. */
#ifndef HOTLINE_VIEW_GRID_H
#define HOTLINE_VIEW_GRID_H

#include "view/terminal.h"
#include "view/text.h"

#include <jansson.h>

struct hotline_column {
    const char *title;
    bool numeric;
    enum hotline_cut cut;
    size_t good_width;   /* it is cut to this before other columns go; 0 if it is never cut */
    unsigned expendable; /* columns go from the highest down; 0 stays */
    bool may_fold;       /* goes to a line of its own under the row, and is not dropped */
    bool needs_previous; /* means nothing without the column on its left */
    bool *is_shown;      /* if not NULL, laying out sets it */
};

struct hotline_grid;

struct hotline_grid *hotline_grid_create(const struct hotline_terminal *terminal);
void hotline_grid_destroy(struct hotline_grid *grid);

/* Fill the grid a column at a time. Text is copied and made printable. A column with only empty
 * cells is left out, and one with only dashes is the first to go. */
void hotline_grid_add_column(struct hotline_grid *grid, struct hotline_column column);
void hotline_grid_add_cell(struct hotline_grid *grid, enum hotline_ink ink, const char *text);
/* Adds to the last cell a part that survives cutting. */
void hotline_grid_add_suffix(struct hotline_grid *grid, const char *suffix);
/* Likewise, before it. */
void hotline_grid_add_prefix(struct hotline_grid *grid, const char *prefix);

/* Chooses the columns and their widths. The next two do so themselves. */
void hotline_grid_lay_out(struct hotline_grid *grid);

/* 1, or 2 if a title is broken. The grid must be full. */
size_t hotline_grid_title_lines(struct hotline_grid *grid);

void hotline_grid_print(struct hotline_grid *grid);

/* Every column that tells something, for a page: "title", "isNumeric", "needsPrevious" and "cells",
 * in which the names of functions are shortened to `name_width`. "whole" has them in full. */
json_t *hotline_grid_json(const struct hotline_grid *grid, size_t name_width);

#endif
