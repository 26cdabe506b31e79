/* hotline fdo --check: how much of a profile no longer fits a build. */
#ifndef HOTLINE_CLI_FDO_CHECK_H
#define HOTLINE_CLI_FDO_CHECK_H

#include "cli/fdo_write.h"

struct hotline_fdo_check {
    double limit_percent;
    bool as_json;
};

/* Both print the result and return the exit status. `binaries` holds paths. */
int hotline_fdo_check_profile(const struct hotline_fdo_check *check, const char *path,
                              const GPtrArray *binaries);
/* Judges the profile that modules with counts would give for the builds that were recorded. */
int hotline_fdo_check_modules(const struct hotline_fdo_check *check,
                              const struct hotline_fdo_target *target, const GPtrArray *modules);

#endif
