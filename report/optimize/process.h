/* Runs the user's commands, each in a session of its own, so that all its processes can be found.
 */
#ifndef HOTLINE_OPTIMIZE_PROCESS_H
#define HOTLINE_OPTIMIZE_PROCESS_H

#include <glib.h>
#include <stdbool.h>

struct hotline_launch {
    const char *const *argv;
    char **environment; /* NULL for ours */
    const char *output_path;
    const char *errors_path; /* NULL to add them to the output */
    double most_seconds;     /* 0 for no limit */
    /* May be NULL. Called every few milliseconds with the arguments of each of its processes. */
    void (*watch)(char **argv, void *context);
    void *context;
    bool counts_threads; /* as often */
};

struct hotline_outcome {
    int wait_status;
    bool timed_out;
    double wall_seconds;
    double cpu_seconds;
    /* How often none, one and several of its threads were seen running or ready to. */
    unsigned seen_blocked, seen_serial, seen_parallel;
};

/* From now on, the signals that would end us are only noted. Call it before starting any thread. */
void hotline_process_catch_signals(void);

/* The signal that has asked us to stop, or 0. */
int hotline_process_stop_signal(void);

/* True if it ended with status 0. After a stop signal, it ends the command and starts no other. */
bool hotline_process_run(const struct hotline_launch *launch, struct hotline_outcome *outcome);

/* Such as "ended with status 2". The caller frees it. */
char *hotline_outcome_text(const struct hotline_outcome *outcome);

/* Copies the last lines of its output to standard error, then says how `what` ended. Silent after
 * a stop signal. */
void hotline_process_say_failure(const struct hotline_launch *launch,
                                 const struct hotline_outcome *outcome, const char *what);

#endif
