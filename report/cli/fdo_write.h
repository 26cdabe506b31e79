/* Writes an optimizer's file, and says how to use it. */
#ifndef HOTLINE_CLI_FDO_WRITE_H
#define HOTLINE_CLI_FDO_WRITE_H

#include "fdo/counts.h"

enum hotline_fdo_format {
    HOTLINE_FDO_LLVM,
    HOTLINE_FDO_GCC,
    HOTLINE_FDO_BOLT,
    HOTLINE_FDO_RANGES,
};

enum hotline_copies_mode {
    HOTLINE_COPIES_AUTO,
    HOTLINE_COPIES_ADD,
    HOTLINE_COPIES_MAX,
};

struct hotline_fdo_target {
    enum hotline_fdo_format format;
    const char *path;
    const char *binary;   /* as the user named it */
    unsigned gcc_release; /* 0: the one that built the binary */
    enum hotline_copies_mode copies;
};

/* Says why if it fails, and then leaves an earlier file as it was. */
bool hotline_fdo_write(const struct hotline_fdo_target *target,
                       struct hotline_symbolizer *symbolizer, const struct hotline_counts *counts);

#endif
