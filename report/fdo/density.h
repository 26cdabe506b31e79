/* Whether there are enough observations to tell the blocks of the busy functions apart. */
#ifndef HOTLINE_FDO_DENSITY_H
#define HOTLINE_FDO_DENSITY_H

#include "fdo/counts.h"

/* One line, such as "density: good: ...". Release it with g_free. */
char *hotline_density_verdict(const struct hotline_counts *counts);

#endif
