#ifndef HOTLINE_VIEW_DIFF_PRINT_H
#define HOTLINE_VIEW_DIFF_PRINT_H

#include "query/diff/gate.h"
#include "view/style.h"

#include <jansson.h>
#include <stdio.h>

/* `gate` may be NULL. */
void hotline_diff_print_text(const struct hotline_diff *diff, const struct hotline_gate *gate,
                             const struct hotline_text_style *style, FILE *stream);
void hotline_diff_print_json(const struct hotline_diff *diff, const struct hotline_gate *gate,
                             FILE *stream);
/* Only the rows. */
void hotline_diff_print_csv(const struct hotline_diff *diff, FILE *stream);

/* What the JSON holds, and the part of it that gives a row's values and verdict. */
json_t *hotline_diff_json(const struct hotline_diff *diff, const struct hotline_gate *gate);
json_t *hotline_diff_numbers_json(const struct hotline_diff_row *row);

#endif
