/* Finds what was recorded of a program or library that has been built again since. */
#ifndef HOTLINE_FDO_EARLIER_BUILDS_H
#define HOTLINE_FDO_EARLIER_BUILDS_H

#include "fdo/modules.h"

/* Adds a module to `modules` for each recorded build of the file. Those of other builds come from
 * the binary cache or a bundle, and have the file as `later`. They are known by its name or, if
 * that changed, by its functions. Otherwise it is like hotline_fdo_module_create. */
bool hotline_fdo_modules_add_builds(GPtrArray *modules, struct hotline_recordings *recordings,
                                    const char *path, struct hotline_error *error);

/* Gives `later` to each module whose path now holds another build, with line tables. */
void hotline_fdo_modules_follow_rebuilds(GPtrArray *modules);

#endif
