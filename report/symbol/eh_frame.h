/* The bounds of functions, from the unwind tables that stripping leaves in place. */
#ifndef HOTLINE_SYMBOL_EH_FRAME_H
#define HOTLINE_SYMBOL_EH_FRAME_H

#include "symbol/elf_file.h"
#include "symbol/spans.h"

/* Adds a span for each frame description entry, and sorts them. */
void hotline_eh_frame_read(struct hotline_elf *binary, struct hotline_spans *functions);

#endif
