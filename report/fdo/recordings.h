/* Recordings of training runs, each with a weight. */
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

#endif
