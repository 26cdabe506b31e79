/* Writes the folder that GCC's -fprofile-use reads. */
#ifndef HOTLINE_CLI_FDO_GCDA_H
#define HOTLINE_CLI_FDO_GCDA_H

#include "cli/fdo_target.h"

/* As hotline_fdo_write, for HOTLINE_FDO_GCDA. Each file is replaced whole, one after the other. */
bool hotline_fdo_write_gcda(const struct hotline_fdo_target *target,
                            struct hotline_fdo_module *const *modules, size_t module_count,
                            struct hotline_recipe *recipe);

/* Removes the counts in such a folder, and then the folder if that was all. */
void hotline_fdo_remove_gcda(const char *folder);

#endif
