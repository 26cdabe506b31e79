/* Runs a program and records it, from start to end. */
#ifndef HOTLINE_RECORD_RECORDING_H
#define HOTLINE_RECORD_RECORDING_H

#include "record/child.h"
#include "record/draft.h"
#include "record/source.h"

struct hotline_recording {
    /* Set by the caller, with the rest zero. */
    struct hotline_plan plan;
    char *const *command;
    const char *output_path;
    const char *agent_library;
    bool keep_binaries;

    struct hotline_draft profile; /* its collector has the totals and notes after the run */
    struct hotline_child child;
    struct hotline_source *source; /* made from the plan, unless the caller has set one */
    int exit_status;               /* what the command should exit with, also after a failure */
};

/* Once the program has started it always runs to its end, even if recording fails meanwhile.
 * Changes this process's signal actions and limits. */
bool hotline_recording_run(struct hotline_recording *recording, struct hotline_error *error);
void hotline_recording_fini(struct hotline_recording *recording);

#endif
