/* The state that the steps of `hotline optimize` share. */
#ifndef HOTLINE_OPTIMIZE_JOB_H
#define HOTLINE_OPTIMIZE_JOB_H

#include "fdo/gcov_profile.h"
#include "optimize/compiler_calls.h"
#include "optimize/speedup.h"

#define HOTLINE_KEPT_FOLDER "hotline-profile"
#define HOTLINE_PREFIX_OPTION "-fprofile-prefix-path="
#define HOTLINE_FLAGS_FILE "flags"
#define HOTLINE_BUILD_SCRIPT "build.sh"

/* Writes the tool's profile of the modules, and gives the recipe for it. With a build, that
 * is a folder of counts for GCC's notes. Says why if it fails. */
typedef bool hotline_profile_writer(enum hotline_tool tool, const char *path,
                                    const struct hotline_gcov_build *build,
                                    struct hotline_fdo_module *const *modules, size_t module_count,
                                    struct hotline_recipe *recipe);

struct hotline_optimize_request {
    const char *build, *train;
    const char *time; /* NULL to time the training */
    const char *recorder;
    hotline_profile_writer *write_profile;
};

/* One run of BOLT. */
struct hotline_rewrite {
    const char *program;
    char *profile;
    char **options;
};

struct hotline_candidate {
    char *name;
    char **flags; /* that are added to the build's own */
    /* The build that BOLT rewrote, or else this one. */
    const struct hotline_candidate *compiled;
    GPtrArray *rewrites;
    char *profile;      /* the compiler's, or NULL */
    bool is_from_notes; /* the profile is a folder of counts for GCC's own flow graphs */
    char *copies;       /* a folder with each of the job's programs, named by its index */
    char *rejection;    /* why it must not be left in place, or NULL */
    bool is_contender;
    bool was_cpu_bound, was_parallel; /* in some timed run */
    GArray *log_ratios[2]; /* the plain build's time over its own, by hotline_timed_quantity */
    struct hotline_speedup speedup;
};

enum hotline_timed_quantity {
    HOTLINE_TIMED_WALL,
    HOTLINE_TIMED_CPU,
};

/* A command that runs the programs. */
struct hotline_workload {
    const char *command;
    const char *name;
    GPtrArray *behavior;
    double plain_seconds; /* 0 until it has succeeded once */
    bool counts_threads;  /* which disturbs a run a little */
};

struct hotline_optimize_job {
    struct hotline_optimize_request request;
    int64_t start_us;     /* by g_get_monotonic_time */
    char *top;            /* the current folder, free of links */
    char *scratch;        /* a temporary folder */
    char *kept_folder;    /* a new one in the current folder, for the profile and flags */
    char *profile_folder; /* absolute, where builds read profiles; most often the same folder */
    bool is_profile_elsewhere;
    char *prefix_flag;   /* tells GCC the top folder, in one plain word; NULL if none can */
    bool removes_counts; /* the build command deletes .gcda files in the kept folder */
    char *bolt;          /* NULL if there is none */

    struct hotline_toolchain toolchain;
    GHashTable *plain_calls;
    /* The build's own flags, which it drops once the variable is set. */
    GPtrArray *default_flags[HOTLINE_FLAGS_VARIABLES];
    bool has_notes; /* the recorded build writes them, and is only fit for training */
    bool silences_warnings;
    bool has_failed_build;
    int64_t build_start_ns, build_end_ns;

    GPtrArray *programs; /* absolute paths of the executables and libraries that are swapped */
    struct hotline_workload training, timing;
    enum hotline_timed_quantity quantity;
    double trained_seconds;
    bool is_stable;

    struct hotline_candidate *plain, *recorded;
    GPtrArray *candidates;                   /* all others */
    const struct hotline_candidate *in_tree; /* the last that was built; NULL if that failed */
    const struct hotline_candidate *placed;  /* whose programs are in place, or NULL */
    const struct hotline_candidate *winner;  /* perhaps the plain build */
};

#endif
