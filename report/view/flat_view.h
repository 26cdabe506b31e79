/* A flat profile in each output format. The caller checks the stream for write errors. */
#ifndef HOTLINE_VIEW_FLAT_VIEW_H
#define HOTLINE_VIEW_FLAT_VIEW_H

#include "model/flat.h"
#include "view/source_search.h"

#include <stdio.h>

/* Includes the notes, warnings and advice. */
void hotline_flat_print_text(const struct hotline_flat *flat,
                             const struct hotline_source_search *search, FILE *stream);
void hotline_flat_print_json(const struct hotline_flat *flat, FILE *stream);

/* Only the table. */
void hotline_flat_print_csv(const struct hotline_flat *flat, FILE *stream);

#endif
