/* What 'hotline fdo' tells the user about the files that it wrote. */
#ifndef HOTLINE_CLI_FDO_ADVICE_H
#define HOTLINE_CLI_FDO_ADVICE_H

#include "cli/fdo_write.h"
#include "fdo/verdict.h"

/* Names the hot modules that are not among these, which the user may have named. Returns whether
 * the user could add those to the profile, and they have more of the time than these do. */
bool hotline_say_left_out(const struct hotline_recordings *recordings, const GPtrArray *modules,
                          bool are_named);

/* With `advises_length`, also how much longer to record. */
void hotline_say_verdict(struct hotline_fdo_verdict verdict, bool advises_length);

/* How to use the file. `module` is the hottest in it. */
void hotline_say_use(const struct hotline_fdo_target *target,
                     const struct hotline_fdo_module *module, struct hotline_recipe recipe);

#endif
