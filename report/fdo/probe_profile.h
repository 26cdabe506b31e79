/* Counts moved from machine code to pseudo-probes, whose numbers take the place of lines. */
#ifndef HOTLINE_FDO_PROBE_PROFILE_H
#define HOTLINE_FDO_PROBE_PROFILE_H

#include "fdo/pseudo_probes.h"
#include "fdo/source_profile.h"

struct hotline_source_profile *
hotline_probe_profile_create(struct hotline_symbolizer *symbolizer,
                             const struct hotline_counts *counts,
                             const struct hotline_pseudo_probes *probes);

#endif
