/* The words around a table: what was measured, and how far to trust it. */
#ifndef HOTLINE_VIEW_SUMMARY_H
#define HOTLINE_VIEW_SUMMARY_H

#include "query/flat.h"
#include "view/event_text.h"
#include "view/remarks.h"

/* All that there is to say, for the caller to free. */
GArray *hotline_summary_remarks(const struct hotline_flat *flat);

/* Prints all of that but the profile's notes. */
void hotline_summary_print(const struct hotline_flat *flat,
                           const struct hotline_terminal *terminal);

/* Prints the title, and the remarks that fit with it in so many lines. Returns those that belong
 * below the table, as the start of a footer that the caller frees. */
GArray *hotline_summary_print_head(const struct hotline_flat *flat, size_t lines,
                                   const struct hotline_terminal *terminal);

/* Adds warnings or advice, except what is about a module with almost none of the samples. */
void hotline_footer_add(GArray *footer, const char *label, const GPtrArray *texts,
                        const struct hotline_calls *calls, const struct hotline_terminal *terminal);

/* Why there is no row at all, for the caller to free, or NULL if there are rows. */
char *hotline_summary_why_empty(const struct hotline_flat *flat);

#endif
