/* An explanation as text or JSON. */
#ifndef HOTLINE_VIEW_FINDINGS_H
#define HOTLINE_VIEW_FINDINGS_H

#include "explain/explain.h"
#include "view/source/source.h"
#include "view/style.h"

#include <jansson.h>
#include <stdio.h>

/* With the warnings and advice. */
void hotline_findings_print_text(const struct hotline_explanation *explanation,
                                 struct hotline_sources *sources,
                                 const struct hotline_text_style *style, FILE *stream);

/* A new object. With NULL for `sources`, it holds no source text. */
json_t *hotline_findings_json(const struct hotline_explanation *explanation,
                              struct hotline_sources *sources);

#endif
