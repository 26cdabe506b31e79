/* The files that optimizers read. Callers check the stream for errors. */
#ifndef HOTLINE_FDO_FORMATS_H
#define HOTLINE_FDO_FORMATS_H

#include "fdo/source_profile.h"
#include "symbol/elf_file.h"

#include <stdio.h>

/* LLVM's text sample profile. */
void hotline_llvm_write(const struct hotline_source_profile *profile, FILE *stream);

/* GCC's AutoFDO file, in version 1, 2 or 3. */
void hotline_gcc_write(const struct hotline_source_profile *profile, unsigned version,
                       FILE *stream);

/* BOLT's fdata: branches if the counts have edges, and otherwise the counts of blocks. */
void hotline_bolt_write(const struct hotline_counts *counts, struct hotline_symbolizer *symbolizer,
                        FILE *stream);

/* The functions whose labels the loader relocates, as for a computed goto in position-independent
 * code. BOLT 19 refuses to move them, and earlier releases break them. The result is interned:
 * patterns for -skip-funcs, which need no quotes in a shell. NULL if there are none. */
const char *hotline_bolt_unmovable_functions(struct hotline_symbolizer *symbolizer);

/* Whether it was linked with -Wl,-q, which lets BOLT move functions. */
bool hotline_bolt_has_relocations(const struct hotline_elf *binary);

/* Whether BOLT may let calls bypass the PLT, which ends lazy binding. It needs an entry of flags to
 * mark that in. A library that binds lazily may rely on it, for symbols that come later or never.
 */
bool hotline_bolt_can_bind_now(const struct hotline_elf *binary);

/* llvm-profgen's unsymbolized profile, with ELF addresses. */
void hotline_ranges_write(const struct hotline_counts *counts, FILE *stream);

#endif
