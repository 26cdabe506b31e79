/* The programs and libraries that an optimizer's profile is made for. */
#ifndef HOTLINE_FDO_MODULES_H
#define HOTLINE_FDO_MODULES_H

#include "fdo/counts.h"
#include "fdo/recipe.h"
#include "fdo/recordings.h"

/* A module with less of the time is not worth a word, a verdict or a run of BOLT. */
#define HOTLINE_FDO_HOT_SHARE 0.02

struct hotline_compiler_share {
    struct hotline_toolchain toolchain;
    double share; /* of the module's samples */
};

struct hotline_fdo_module {
    char *path; /* as it was named or recorded */
    struct hotline_symbolizer *symbolizer;
    struct hotline_symbolizer *later; /* the build to carry the counts over to, or NULL */
    GArray *inputs; /* of hotline_fdo_input, which borrow from the recordings; may be empty */
    double share;
    struct hotline_toolchain toolchain; /* that made most of what ran */
    /* That one first, then any others whose code was linked in, and then zeros. */
    struct hotline_compiler_share compilers[HOTLINE_TOOL_BOLT];
    struct hotline_counts *counts; /* NULL until they are inferred */
};

/* Fails if the file is unreadable, or another build of it was recorded. A recording that never ran
 * it only adds to their warnings, as happens among the recordings of a test suite. */
struct hotline_fdo_module *hotline_fdo_module_create(struct hotline_recordings *recordings,
                                                     const char *path, struct hotline_error *error);
void hotline_fdo_module_destroy(struct hotline_fdo_module *module);

/* Sorts an array of modules. */
int hotline_fdo_modules_hottest_first(const void *left, const void *right);

typedef bool hotline_module_filter(const char *path, void *context);

/* Every module that ran and whose path passes the filter, the hottest first, in an array that owns
 * them and may be empty. With no filter, those that the user built. A hot one that cannot be opened
 * adds to the recordings' warnings. */
GPtrArray *hotline_fdo_modules_find(struct hotline_recordings *recordings,
                                    hotline_module_filter *filter, void *context);

/* Fails if nothing in the module was seen to run. The caller destroys the counts. */
struct hotline_counts *hotline_fdo_module_infer(const struct hotline_fdo_module *module,
                                                enum hotline_inference_step step,
                                                struct hotline_error *error);

/* Gives each module its counts, and removes those that have none. Fails if that leaves none, or if
 * the recordings cannot be added up. */
bool hotline_fdo_modules_infer(GPtrArray *modules, enum hotline_inference_step step,
                               struct hotline_error *error);

#endif
