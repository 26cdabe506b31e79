/* Recordings of training runs, each with a weight, and the binaries that ran in them. */
#ifndef HOTLINE_FDO_RECORDINGS_H
#define HOTLINE_FDO_RECORDINGS_H

#include "load/profile.h"

struct hotline_weighted_profile {
    struct hotline_profile *profile;
    char *path;
    double weight;
};

struct hotline_recordings {
    GArray *all;         /* of hotline_weighted_profile */
    GPtrArray *warnings; /* strings */
};

void hotline_recordings_init(struct hotline_recordings *recordings);
void hotline_recordings_fini(struct hotline_recordings *recordings);

bool hotline_recordings_add(struct hotline_recordings *recordings, const char *path, double weight,
                            struct hotline_error *error);

/* A build that ran, however many recordings and paths it has. */
struct hotline_recorded_module {
    const struct hotline_profile_module *module; /* in the first recording that has it */
    double share;                                /* of the time in all files, from 0 to 1 */
    bool is_system; /* the distribution's or a compiler's, so not built by the user */
};

/* Of hotline_recorded_module, the hottest first. It borrows from the recordings. */
GArray *hotline_recorded_modules(const struct hotline_recordings *recordings);

/* Of the main event, by module, or -1 where nothing at all was seen. The caller frees it. */
double *hotline_module_values(const struct hotline_profile *profile);

#endif
