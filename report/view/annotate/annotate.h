/* Functions as source or disassembly, with the share of each event beside every line. */
#ifndef HOTLINE_VIEW_ANNOTATE_ANNOTATE_H
#define HOTLINE_VIEW_ANNOTATE_ANNOTATE_H

#include "query/flat.h"
#include "view/annotate/sheet.h"
#include "view/style.h"

#include <stdio.h>

/* Prints the first `count` listings. The flat profile gives the summary, warnings and advice. */
void hotline_annotate_print(const struct hotline_flat *flat, const struct hotline_calls *calls,
                            const GPtrArray *listings, size_t count,
                            const struct hotline_annotate_style *style,
                            const struct hotline_text_style *text_style, FILE *stream);

/* One listing alone. The sheet's locator starts as zeros, keeps the module open for the next call,
 * and is the caller's to finish. */
void hotline_annotate_print_listing(struct hotline_sheet *sheet,
                                    const struct hotline_listing *listing);

#endif
