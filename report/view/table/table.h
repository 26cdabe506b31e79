/* A flat profile in each output format. The caller checks the stream for write errors. */
#ifndef HOTLINE_VIEW_TABLE_TABLE_H
#define HOTLINE_VIEW_TABLE_TABLE_H

#include "query/flat.h"
#include "view/source/source.h"
#include "view/style.h"
#include "view/terminal.h"

#include <jansson.h>
#include <stdio.h>

/* Includes the notes, warnings and advice. Unless all rows are asked for, it hides blank ones. */
void hotline_flat_print_text(struct hotline_flat *flat, const struct hotline_text_style *style,
                             FILE *stream);
void hotline_flat_print_json(const struct hotline_flat *flat, FILE *stream);

/* Only the titles and the rows, of which there must be some. */
void hotline_flat_print_rows(const struct hotline_flat *flat, struct hotline_sources *sources,
                             const struct hotline_terminal *terminal);

/* The same cells with no column dropped, as hotline_grid_json gives them. Names come first. Without
 * `sources` there is no source text. */
json_t *hotline_flat_columns_json(const struct hotline_flat *flat, struct hotline_sources *sources,
                                  size_t name_width);

/* Only the table. */
void hotline_flat_print_csv(const struct hotline_flat *flat, FILE *stream);

#endif
