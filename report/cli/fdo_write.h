/* Writes an optimizer's file, and says how to use it. */
#ifndef HOTLINE_CLI_FDO_WRITE_H
#define HOTLINE_CLI_FDO_WRITE_H

#include "fdo/carry.h"
#include "fdo/modules.h"

enum hotline_fdo_format {
    HOTLINE_FDO_LLVM,
    HOTLINE_FDO_GCC,
    HOTLINE_FDO_GCDA, /* a folder */
    HOTLINE_FDO_BOLT,
    HOTLINE_FDO_RANGES,
    HOTLINE_FDO_GO, /* holds no counts: see fdo_go.h */
};

enum hotline_copies_mode {
    HOTLINE_COPIES_AUTO,
    HOTLINE_COPIES_ADD,
    HOTLINE_COPIES_MAX,
};

struct hotline_fdo_target {
    enum hotline_fdo_format format;
    const char *path;
    const char *build_folder; /* for gcda: what objects are named from; NULL to work it out */
    unsigned gcc_release;     /* 0: the one that built the binary */
    enum hotline_copies_mode copies;
    bool is_quiet; /* say only warnings and errors */
};

/* Writes one file for modules that have their counts, the hottest first. The formats that hold
 * addresses take one module. Gives the recipe that suits the file. Says why if it fails, and then
 * leaves an earlier file as it was. */
bool hotline_fdo_write(const struct hotline_fdo_target *target,
                       struct hotline_fdo_module *const *modules, size_t module_count,
                       struct hotline_recipe *recipe);

/* Adds to `fit` how the file would suit the module's later build, had it not been carried over.
 * Says why if it fails, and sets `error` too if the fault is with that build. */
bool hotline_fdo_add_fit(const struct hotline_fdo_target *target,
                         const struct hotline_fdo_module *module, struct hotline_fit *fit,
                         struct hotline_error *error);

#endif
