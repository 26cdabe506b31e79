/* Where the lines of a function are in a later build. Both of these set the later numbers in
 * `before`, and leave a line in its place unless there is evidence that it moved. */
#ifndef HOTLINE_FDO_LINE_SHIFTS_H
#define HOTLINE_FDO_LINE_SHIFTS_H

#include "fdo/outline.h"

/* For the outlines of two binaries. */
void hotline_shifts_by_columns(struct hotline_outlined_function *before,
                               const struct hotline_outlined_function *after);

/* For that of a profile and that of a binary. It tells which lines moved better than where to. */
void hotline_shifts_by_gaps(struct hotline_outlined_function *before,
                            const struct hotline_outlined_function *after);

#endif
