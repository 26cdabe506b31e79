/* Writes an optimizer's file, and says how to use it. */
#ifndef HOTLINE_CLI_FDO_WRITE_H
#define HOTLINE_CLI_FDO_WRITE_H

#include "cli/fdo_target.h"
#include "fdo/carry.h"

/* Writes one file for modules that have their counts, the hottest first. The formats that hold
 * addresses take one module. Gives the recipe that suits the file. Says why if it fails, and then
 * leaves an earlier file as it was. */
bool hotline_fdo_write(const struct hotline_fdo_target *target,
                       struct hotline_fdo_module *const *modules, size_t module_count,
                       struct hotline_recipe *recipe);

/* Adds to `fit` how the file would suit the modules' later builds, had it not been carried over.
 * Says why if it fails, and sets `error` too if the fault is with that build. */
bool hotline_fdo_add_fit(const struct hotline_fdo_target *target, const GPtrArray *modules,
                         struct hotline_fit *fit, struct hotline_error *error);

#endif
