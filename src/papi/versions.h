/* The versions of PAPI that programs may have been compiled against. The library works in the terms
 * of 7.0, which are also those of 7.1, and translates for 7.2 at its edge. So code in the library
 * must not call a public function that translates. Any thread may call these. */
#ifndef HOTLINE_PAPI_VERSIONS_H
#define HOTLINE_PAPI_VERSIONS_H

#include <papi.h>

#include <stdbool.h>

/* One program's C and Fortran parts may have had different headers. */
enum papi_language {
    PAPI_LANGUAGE_C,
    PAPI_LANGUAGE_FORTRAN,
    PAPI_LANGUAGE_COUNT
};

/* Serves that language in this version from now on. Returns a PAPI code, and explains a refusal on
 * standard error. */
int papi_version_choose(enum papi_language language, int version);
void papi_versions_forget(void);

/* Until one is chosen, it is that of the soname which the program asked for. */
int papi_version(enum papi_language language);

/* Turns the caller's way to enumerate into ours. False if it can find no event. */
bool papi_version_import_modifier(enum papi_language language, int *modifier);

/* Our `event_type` as the caller's bits. */
unsigned papi_version_export_kinds(enum papi_language language, unsigned kinds);

/* Completes a C caller's structure, which may be larger than ours. */
void papi_version_export_event(PAPI_event_info_t *info);

/* The same component in a C caller's layout. The memory is the library's. */
const PAPI_component_info_t *papi_version_export_component(const PAPI_component_info_t *info);

#endif
