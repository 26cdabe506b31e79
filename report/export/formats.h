/* The formats that hold stacks. A failure to write stays in the stream's error flag. */
#ifndef HOTLINE_EXPORT_FORMATS_H
#define HOTLINE_EXPORT_FORMATS_H

#include "export/stacks.h"

#include <stdio.h>

/* The export must have exactly one event. */
void hotline_folded_write(const struct hotline_export *export, FILE *stream);
void hotline_callgrind_write(const struct hotline_export *export, FILE *stream);
/* These two need a profile that was loaded with threads. */
void hotline_pprof_write(const struct hotline_export *export, FILE *stream);
void hotline_speedscope_write(const struct hotline_export *export, FILE *stream);
/* One event, loaded with threads and slices. */
void hotline_firefox_write(const struct hotline_export *export, FILE *stream);

#endif
