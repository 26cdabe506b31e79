/* Lines of source files, each file read once. */
#ifndef HOTLINE_VIEW_SOURCE_H
#define HOTLINE_VIEW_SOURCE_H

#include "model/profile.h"

struct hotline_sources;

struct hotline_sources *hotline_sources_create(void);
void hotline_sources_destroy(struct hotline_sources *sources);

/* The bytes of a line of a file that was compiled into the module, with blanks for tabs, or NULL.
 * They last as long as `sources`. */
const char *hotline_sources_line(struct hotline_sources *sources,
                                 const struct hotline_profile_module *module, const char *path,
                                 uint32_t line);

/* One string for each file asked for that is evidently not the one that was compiled. */
const GPtrArray *hotline_sources_warnings(const struct hotline_sources *sources);

#endif
