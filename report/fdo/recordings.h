/* Recordings of one binary, each with a weight. */
#ifndef HOTLINE_FDO_RECORDINGS_H
#define HOTLINE_FDO_RECORDINGS_H

#include "fdo/counts.h"

struct hotline_recordings {
    struct hotline_symbolizer *symbolizer; /* borrowed */
    GPtrArray *profiles;
    GArray *inputs;      /* of hotline_fdo_input */
    GPtrArray *warnings; /* strings */
};

void hotline_recordings_init(struct hotline_recordings *recordings,
                             struct hotline_symbolizer *symbolizer);
void hotline_recordings_fini(struct hotline_recordings *recordings);

/* Fails if the file is unreadable or recorded another build of the binary. One that never ran the
 * binary only gets a warning, as happens among the recordings of a test suite. */
bool hotline_recordings_add(struct hotline_recordings *recordings, const char *path, double weight,
                            struct hotline_error *error);

/* Fails if nothing in the binary was seen to run. */
struct hotline_counts *hotline_recordings_infer(const struct hotline_recordings *recordings,
                                                enum hotline_inference_step step,
                                                struct hotline_error *error);

#endif
