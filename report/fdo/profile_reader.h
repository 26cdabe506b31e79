/* Reads back the counts of a compiler's profile: LLVM's text, or GCC's AutoFDO file. */
#ifndef HOTLINE_FDO_PROFILE_READER_H
#define HOTLINE_FDO_PROFILE_READER_H

#include "fdo/source_profile.h"

/* By its first bytes. */
bool hotline_is_compiler_profile(const char *path);

/* Returns a root as in hotline_source_profile, without entry counts and call targets. */
struct hotline_source_body *hotline_compiler_profile_read(const char *path,
                                                          enum hotline_compiler *compiler,
                                                          struct hotline_error *error);

#endif
