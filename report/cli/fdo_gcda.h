/* Writes the folder that GCC's -fprofile-use reads. */
#ifndef HOTLINE_CLI_FDO_GCDA_H
#define HOTLINE_CLI_FDO_GCDA_H

#include "fdo/modules.h"

/* As hotline_fdo_write, for HOTLINE_FDO_GCDA. Each file is replaced whole, one after the other. */
bool hotline_fdo_write_gcda(const char *folder, const char *build_folder, bool is_quiet,
                            struct hotline_fdo_module *const *modules, size_t module_count,
                            struct hotline_recipe *recipe);

#endif
