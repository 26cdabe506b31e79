/* Records a program that it runs, or a process that is running already, from start to end. */
#ifndef HOTLINE_RECORD_RECORDING_H
#define HOTLINE_RECORD_RECORDING_H

#include "record/child.h"
#include "record/series.h"
#include "record/target.h"
#include "source/source.h"

enum hotline_phase {
    HOTLINE_PHASE_DELAYED,
    HOTLINE_PHASE_SAMPLING,
    HOTLINE_PHASE_OVER, /* the profile is complete, but the command runs on */
};

struct hotline_recording {
    /* Set by the caller, with the rest zero. */
    struct hotline_plan plan;
    char *const *command; /* has no words if there is a pid */
    pid_t pid;
    const char *output_path; /* a pattern: see naming.h */
    const char *agent_library;
    bool keep_binaries;
    uint64_t delay_ns;
    uint64_t duration_ns;              /* 0 for no limit */
    struct hotline_file_series series; /* only its rotation and viewer */
    /* Unless NULL, called many times a second, and for the last time when the phase is OVER. */
    void (*show_progress)(const struct hotline_recording *recording);

    struct hotline_draft profile; /* its collector has the totals and notes after the run */
    struct hotline_child child;
    struct hotline_target target;
    struct hotline_source *source; /* made from the plan, unless the caller has set one */
    enum hotline_phase phase;
    uint64_t phase_began_ns;
    uint64_t sampled_ns; /* how long that phase lasted */
    bool had_no_chance;  /* to take a sample; a note says why */
    int exit_status;     /* what the command should exit with, also after a failure */
};

/* Once the program has started it always runs to its end, even if recording fails meanwhile.
 * Changes this process's signal actions and limits. */
bool hotline_recording_run(struct hotline_recording *recording, struct hotline_error *error);
void hotline_recording_fini(struct hotline_recording *recording);

#endif
