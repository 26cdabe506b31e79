/* Which AutoFDO file a release of GCC reads. A release is the major number, such as 12. */
#ifndef HOTLINE_FDO_GCC_RELEASE_H
#define HOTLINE_FDO_GCC_RELEASE_H

#include "base/error.h"

/* From a release, such as "12" or "12.2.0", or a version of the file, from 1 to 3, which stands for
 * the first release that reads it. 0 if the text is neither. */
unsigned hotline_gcc_release_parse(const char *text);

/* From DW_AT_producer, which may be NULL. 0 if that is not GCC. */
unsigned hotline_gcc_release_of_producer(const char *producer);

/* Asks the compiler, which may come with a launcher as in "ccache gcc". 0 on failure. */
unsigned hotline_gcc_release_of_program(const char *command, struct hotline_error *error);

unsigned hotline_gcc_file_version(unsigned release);
bool hotline_gcc_reads_discriminators(unsigned release);
bool hotline_gcc_matches_calls(unsigned release);

#endif
