/* Opens what a user names as a profile. A recording of perf's is converted on the way, once, and
 * the result is kept in memory until the process ends. */
#ifndef HOTLINE_LOAD_PROFILE_FILE_H
#define HOTLINE_LOAD_PROFILE_FILE_H

#include "format/reader.h"

#include <glib.h>

/* As hotline_reader_create. */
struct hotline_reader *hotline_profile_file_read(const char *path, struct hotline_error *error);

/* The bytes of a regular file as a profile in Hotline's format. The caller drops the reference. */
GMappedFile *hotline_profile_file_map(const char *path, struct hotline_error *error);

/* Whether a path is a regular file that perf wrote. */
bool hotline_is_perf_data(const char *path);

/* That of hotline-measure, for the caller to free. */
char *hotline_measuring_tool_path(void);

#endif
