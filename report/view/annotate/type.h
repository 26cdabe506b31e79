/* A struct's layout, with the share of each event beside every member. */
#ifndef HOTLINE_VIEW_ANNOTATE_TYPE_H
#define HOTLINE_VIEW_ANNOTATE_TYPE_H

#include "query/type_layout.h"
#include "view/style.h"

#include <stdio.h>

/* The flat profile is the one that the layout was made from. */
void hotline_type_print_text(const struct hotline_flat *flat,
                             const struct hotline_type_layout *layout,
                             const struct hotline_text_style *style, FILE *stream);
void hotline_type_print_json(const struct hotline_flat *flat,
                             const struct hotline_type_layout *layout, FILE *stream);

#endif
