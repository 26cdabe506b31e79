/* The words around a table: what was measured, and how far to trust it. */
#ifndef HOTLINE_VIEW_SUMMARY_H
#define HOTLINE_VIEW_SUMMARY_H

#include "base/quantity.h"
#include "model/flat.h"
#include "view/terminal.h"

/* Both return `text`. A share that is neither nothing nor all never rounds to 0.0 or 100.0. */
const char *hotline_value_text(const struct hotline_profile_event *event, uint64_t value,
                               char text[HOTLINE_QUANTITY_TEXT_BYTES]);
const char *hotline_percent_text(double percent, char text[HOTLINE_QUANTITY_TEXT_BYTES]);

void hotline_summary_print(const struct hotline_flat *flat,
                           const struct hotline_terminal *terminal);

/* Why there is no row at all, for the caller to free, or NULL if there are rows. */
char *hotline_summary_why_empty(const struct hotline_flat *flat);

#endif
