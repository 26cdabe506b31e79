#ifndef HOTLINE_PAPI_LIFECYCLE_H
#define HOTLINE_PAPI_LIFECYCLE_H

#include "papi/versions.h"

/* Initialises the library without choosing a version. Returns a PAPI code. */
int papi_library_start(void);

/* PAPI_library_init, for a caller in that language. */
int papi_library_init(enum papi_language language, int version);

#endif
