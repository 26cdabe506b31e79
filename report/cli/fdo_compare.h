/* Prints how close each step of inference comes to exact counts. */
#ifndef HOTLINE_CLI_FDO_COMPARE_H
#define HOTLINE_CLI_FDO_COMPARE_H

#include "fdo/modules.h"

extern const char *const hotline_step_names[HOTLINE_STEP_FLOW + 1];

/* `last` holds the counts of the last step to show. Says why if it fails. */
bool hotline_fdo_compare(const struct hotline_fdo_module *module, const char *exact_path,
                         bool as_json);

#endif
