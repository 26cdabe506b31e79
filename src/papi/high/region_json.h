#ifndef HOTLINE_PAPI_HIGH_REGION_JSON_H
#define HOTLINE_PAPI_HIGH_REGION_JSON_H

#include "papi/high/region_events.h"
#include "papi/high/region_log.h"

#include <stdio.h>

/* Writes the ended regions in PAPI 7.0's JSON, where numbers are strings. Locks each log in turn.
 */
void papi_region_json(FILE *out, const struct papi_region_events *chosen,
                      struct papi_region_log *logs);

#endif
