/* .debug_aranges, which tells the addresses of units without their being read. */
#ifndef HOTLINE_SYMBOL_ARANGES_H
#define HOTLINE_SYMBOL_ARANGES_H

#include "symbol/die.h"
#include "symbol/spans.h"

/* Adds spans whose values are unit indexes, and marks in `is_listed`, which has an element for each
 * unit, those whose list is sound. Ranges below `code_start` are left out. */
void hotline_aranges_read(struct hotline_bytes section, const struct hotline_dwarf *dwarf,
                          uint64_t code_start, struct hotline_spans *spans, bool *is_listed);

#endif
