/* A profile, or a diff, as one HTML page that needs no other file. */
#ifndef HOTLINE_VIEW_HTML_PAGE_H
#define HOTLINE_VIEW_HTML_PAGE_H

#include "explain/explain.h"
#include "query/diff/gate.h"
#include "view/source/source.h"

#include <stdio.h>

/* `calls` has lines, threads and slices, and `explanation` may be NULL. With NULL for `sources`,
 * the page holds no source text. The profile's idle threads are folded, which outdates the entries
 * of `calls`. */
void hotline_html_write(struct hotline_profile *profile, const struct hotline_query *query,
                        const struct hotline_calls *calls,
                        const struct hotline_explanation *explanation,
                        struct hotline_sources *sources, FILE *stream);

/* The diff has its tree, and `gate` may be NULL. */
void hotline_html_write_diff(const struct hotline_diff *diff, const struct hotline_gate *gate,
                             FILE *stream);

#endif
