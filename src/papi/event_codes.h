/* Events by PAPI's codes. A preset's code is fixed; a native event gets one when first named, and
 * keeps it for the life of the process. */
#ifndef HOTLINE_PAPI_EVENT_CODES_H
#define HOTLINE_PAPI_EVENT_CODES_H

#include "event/formula.h"

/* Returns a PAPI code. */
int papi_event_code(const char *name, int *code);

/* The same for a name that is known to be a native event's. Its place in the catalog is kept
 * unless that is HOTLINE_CATALOG_END, because an alias's name leads only to the original's place.
 */
int papi_native_code(const char *name, int catalog_index, int *code);

/* The place in the catalog of a known native event. */
int papi_catalog_index(int code);

/* PAPI_OK if the code stands for an event. */
int papi_check_code(int code);

/* NULL for an unknown code. The text lasts. Safe in a handler. */
const char *papi_event_name(int code);

/* False for an unknown code, and for a preset that has no definition on this machine. */
bool papi_event_formula(int code, struct hotline_formula *formula);

/* Whether the event really opens, as a PAPI code. */
int papi_event_probe(int code);

#endif
