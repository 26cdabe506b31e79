/* Counts for -fprofile-use, for all the compilations that left notes near some modules. */
#ifndef HOTLINE_FDO_GCOV_PROFILE_H
#define HOTLINE_FDO_GCOV_PROFILE_H

#include "fdo/gcov_file.h"
#include "fdo/modules.h"

struct hotline_gcov_profile {
    GPtrArray *units;
    GPtrArray *paths;  /* of each one's notes, absolute and free of links */
    GPtrArray *counts; /* what the units borrow; one for each function that ran */
    GPtrArray *warnings;
    const char *build_folder; /* holds every folder that the compiler ran in; interned */
    uint64_t largest_count;
    double unplaced_share; /* of the instructions that ran: those that the notes do not cover */
};

/* What is known of a build that Hotline ran. */
struct hotline_gcov_build {
    const char *folder;          /* what the objects are to be named from */
    hotline_module_filter *made; /* tells its notes from those of other builds */
    void *context;
};

/* The modules have their counts, the hottest first. Looks below their folders and below those that
 * they were compiled in. Fails if no notes there cover code that ran. `build` may be NULL. */
struct hotline_gcov_profile *hotline_gcov_profile_create(struct hotline_fdo_module *const *modules,
                                                         size_t module_count,
                                                         const struct hotline_gcov_build *build,
                                                         struct hotline_error *error);
void hotline_gcov_profile_destroy(struct hotline_gcov_profile *profile);

/* Where in the profile's folder GCC looks for a unit's counts. That depends on how the build spells
 * the object's path, which the notes do not tell: as a/b.o, as ./a/b.o, or from the root. The names
 * are in this order. Release them with g_strfreev. */
char **hotline_gcov_profile_names(const struct hotline_gcov_profile *profile, guint unit);

#endif
