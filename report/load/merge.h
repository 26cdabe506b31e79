/* Writes profiles as one file, from which every report comes out as from them together. */
#ifndef HOTLINE_LOAD_MERGE_H
#define HOTLINE_LOAD_MERGE_H

#include "format/writer.h"

#include <glib.h>

/* Memory follows the distinct modules and frames, not the samples. Adds sentences, which the caller
 * frees, to `warnings`. Returns how many recorded files went in, or 0 on failure. */
size_t hotline_merge(const char *const *paths, size_t path_count, struct hotline_writer *writer,
                     GPtrArray *warnings, struct hotline_error *error);

/* The same for files whose paths would mean nothing later: each is known by its name instead. */
size_t hotline_merge_as(const char *const *paths, const char *const *names, size_t path_count,
                        struct hotline_writer *writer, GPtrArray *warnings,
                        struct hotline_error *error);

#endif
