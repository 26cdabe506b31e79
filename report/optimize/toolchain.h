/* Which compiler made a program. */
#ifndef HOTLINE_OPTIMIZE_TOOLCHAIN_H
#define HOTLINE_OPTIMIZE_TOOLCHAIN_H

#include "fdo/recipe.h"

#include <stdbool.h>

/* A guess that needs no debug information, from the notes of everything that was linked. */
struct hotline_toolchain hotline_toolchain_guess(const char *path);

/* Whether it has debug information, in itself or in a linked file. */
bool hotline_program_has_debug_info(const char *path);

#endif
