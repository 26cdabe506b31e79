/* Choosing the module for a format that covers only one. */
#ifndef HOTLINE_EXPORT_BINARY_H
#define HOTLINE_EXPORT_BINARY_H

#include "model/profile.h"

/* `name` is a file, which must be a build that was recorded, or else a pattern for a module's path.
 * NULL means the program, as opposed to a library, that has most of the event. */
const struct hotline_profile_module *
hotline_binary_choose(const struct hotline_profile *profile,
                      const struct hotline_profile_event *event, const char *name,
                      struct hotline_error *error);

#endif
