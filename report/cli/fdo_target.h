/* What to write for an optimizer, and where. */
#ifndef HOTLINE_CLI_FDO_TARGET_H
#define HOTLINE_CLI_FDO_TARGET_H

#include "base/output.h"
#include "fdo/gcov_profile.h"

enum hotline_fdo_format {
    HOTLINE_FDO_LLVM,
    HOTLINE_FDO_GCC,
    HOTLINE_FDO_GCDA, /* a folder */
    HOTLINE_FDO_BOLT,
    HOTLINE_FDO_RANGES,
    HOTLINE_FDO_GO, /* holds no counts: see fdo_go.h */
};

static inline bool hotline_fdo_holds_addresses(enum hotline_fdo_format format)
{
    return format == HOTLINE_FDO_BOLT || format == HOTLINE_FDO_RANGES;
}

enum hotline_copies_mode {
    HOTLINE_COPIES_AUTO,
    HOTLINE_COPIES_ADD,
    HOTLINE_COPIES_MAX,
};

struct hotline_fdo_target {
    enum hotline_fdo_format format;
    const char *path;
    enum hotline_output_kind kind;
    const struct hotline_gcov_build *build; /* for gcda; NULL if nothing is known of it */
    unsigned gcc_release;                   /* 0: the one that built the binary */
    enum hotline_copies_mode copies;
    bool is_quiet; /* say only warnings and errors */
};

#endif
