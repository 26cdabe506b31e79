/* The profile for 'go build -pgo', which reads only how much time each call takes. */
#ifndef HOTLINE_CLI_FDO_GO_H
#define HOTLINE_CLI_FDO_GO_H

#include "cli/fdo_write.h"
#include "fdo/verdict.h"

/* Says why if it fails, and then leaves an earlier file as it was. */
bool hotline_fdo_write_go(const struct hotline_fdo_target *target,
                          const struct hotline_recordings *recordings,
                          struct hotline_fdo_verdict *verdict);

#endif
