#include "record/valgrind/simulation.h"

#include "base/array.h"
#include "base/clock.h"
#include "record/valgrind/geometry.h"
#include "record/valgrind/launcher.h"
#include "record/valgrind/obstacle.h"
#include "source/simulator/import.h"
#include "source/simulator/scratch.h"

#include <errno.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WAIT_NS (250 * HOTLINE_NS_PER_MS)
#define SHAPE_BYTES 80

static const char *const fixed_options[] = {
    "--command-line-only=yes", "--vgdb=no", "--trace-children=yes", "--fair-sched=try",
    /* The log then has the address of each object. */
    "-v", "-v",
    /* Nothing but the program's own instructions. */
    "--run-libc-freeres=no", "--run-cxx-freeres=no",
    /* What to count, and the form that the parser reads. */
    "--cache-sim=yes", "--branch-sim=yes", "--separate-threads=yes", "--skip-plt=no",
    "--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--compress-strings=no",
    "--demangle=no",
    /* An exec discards the counts so far, and a fork copies them. A dump saves and clears them. */
    "--dump-before=execve", "--dump-before=execveat", "--dump-before=fexecve", "--dump-before=fork",
    "--dump-before=_Fork", "--dump-after=_Fork", "--dump-before=vfork",
    "--dump-before=posix_spawn@*", "--dump-before=posix_spawnp@*", "--dump-before=posix_spawn",
    "--dump-before=posix_spawnp"};

struct simulation {
    struct hotline_source source;
    struct hotline_recording *recording;
    void (*show_progress)(uint64_t elapsed_ns, size_t programs);
    struct hotline_geometry geometry;
    char scratch[HOTLINE_SCRATCH_BYTES];
    char self[PATH_MAX], log_option[PATH_MAX], shape_options[3][SHAPE_BYTES];
    HOTLINE_ARRAY(const char *) words;
    char *skip_option;
    sem_t woken;
    uint64_t start_ns;
    struct hotline_error failure;
};

static struct simulation *simulation_of(struct hotline_source *source)
{
    return (struct simulation *)source;
}

static bool follow(struct hotline_source *source, pid_t pid, struct hotline_error *error)
{
    (void)pid, (void)error;
    struct simulation *simulation = simulation_of(source);
    const struct hotline_cache_shape *first = &simulation->geometry.data;
    const struct hotline_cache_shape *last = &simulation->geometry.last;
    hotline_collector_detail(simulation->recording->profile.collector,
                             "simulated caches: L1 %" PRIu64 " KiB %" PRIu64 "-way, LLC %" PRIu64
                             " KiB %" PRIu64 "-way, %" PRIu64 "-byte lines, no prefetching",
                             first->size_bytes >> 10, first->ways, last->size_bytes >> 10,
                             last->ways, last->line_bytes);
    simulation->start_ns = hotline_now_ns();
    return true;
}

static void await(struct hotline_source *source)
{
    const struct timespec until = hotline_ns_timespec(hotline_now_ns() + WAIT_NS);
    sem_clockwait(&simulation_of(source)->woken, CLOCK_MONOTONIC, &until);
}

static void wake(struct hotline_source *source)
{
    sem_post(&simulation_of(source)->woken);
}

/* Counts come only at the end. */
static void drain(struct hotline_source *source, struct hotline_collector *collector)
{
    (void)source, (void)collector;
}

static void account(struct hotline_source *source, struct hotline_collector *collector,
                    bool finished)
{
    struct simulation *simulation = simulation_of(source);
    if (finished) {
        hotline_import(simulation->scratch, collector, &simulation->failure);
    } else if (simulation->show_progress) {
        glob_t images;
        hotline_scratch_images(simulation->scratch, &images);
        simulation->show_progress(hotline_now_ns() - simulation->start_ns, images.gl_pathc);
        globfree(&images);
    }
}

static void stop(struct hotline_source *source)
{
    simulation_of(source)->show_progress = NULL;
}

static void destroy(struct hotline_source *source)
{
    struct simulation *simulation = simulation_of(source);
    if (simulation->scratch[0])
        hotline_scratch_remove(simulation->scratch);
    free((void *)simulation->words.items);
    free(simulation->skip_option);
    free(simulation);
}

static bool link_valgrind(const char *scratch, struct hotline_error *error)
{
    char found[PATH_MAX], valgrind[PATH_MAX], bare[PATH_MAX + 4], link[PATH_MAX];
    if (!hotline_find_program("valgrind", found) || !realpath(found, valgrind))
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "simulating caches needs Valgrind, which is not in PATH: install the "
                            "package valgrind");
    /* Debian wraps it in a script that changes the program's environment. */
    snprintf(bare, sizeof bare, "%s.bin", valgrind);
    snprintf(link, sizeof link, "%s/" HOTLINE_SCRATCH_VALGRIND, scratch);
    return symlink(access(bare, X_OK) == 0 ? bare : valgrind, link) == 0 ||
           hotline_fail_errno(error, "cannot write to %s", scratch);
}

static const char *shape_option(const char *name, const struct hotline_cache_shape *shape,
                                char text[SHAPE_BYTES])
{
    snprintf(text, SHAPE_BYTES, "--%s=%" PRIu64 ",%" PRIu64 ",%" PRIu64, name, shape->size_bytes,
             shape->ways, shape->line_bytes);
    return text;
}

static bool build_command(struct simulation *simulation, struct hotline_error *error)
{
    if (!realpath("/proc/self/exe", simulation->self))
        return hotline_fail_errno(error, "cannot find /proc/self/exe");
    snprintf(simulation->log_option, PATH_MAX, HOTLINE_LAUNCHER_LOG "%s/image/log",
             simulation->scratch);
    simulation->skip_option = hotline_privileged_option();
    if (!simulation->skip_option)
        return hotline_fail_memory(error);
    const char *const first[] = {
        simulation->self,
        HOTLINE_LAUNCHER_MARK,
        simulation->log_option,
        HOTLINE_LAUNCHER_DUMPS,
        simulation->skip_option,
        shape_option("I1", &simulation->geometry.code, simulation->shape_options[0]),
        shape_option("D1", &simulation->geometry.data, simulation->shape_options[1]),
        shape_option("LL", &simulation->geometry.last, simulation->shape_options[2])};
    bool fits = true;
    for (size_t i = 0; i < HOTLINE_COUNT_OF(first); i++)
        fits &= HOTLINE_ARRAY_APPEND(&simulation->words, first[i]);
    for (size_t i = 0; i < HOTLINE_COUNT_OF(fixed_options); i++)
        fits &= HOTLINE_ARRAY_APPEND(&simulation->words, fixed_options[i]);
    for (char *const *word = simulation->recording->command; *word; word++)
        fits &= HOTLINE_ARRAY_APPEND(&simulation->words, *word);
    fits &= HOTLINE_ARRAY_APPEND(&simulation->words, NULL);
    simulation->source.command = (char *const *)simulation->words.items;
    return fits || hotline_fail_memory(error);
}

/* Valgrind would find this out only after the previous profile has been replaced. */
static bool check_program(struct hotline_recording *recording, struct hotline_error *error)
{
    char path[PATH_MAX];
    if (!hotline_find_program(recording->command[0], path)) {
        recording->exit_status = errno == ENOENT ? HOTLINE_EXIT_NOT_FOUND : HOTLINE_EXIT_CANNOT_RUN;
        return hotline_fail_errno(error, "cannot run %s", recording->command[0]);
    }
    if (hotline_is_privileged(path))
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                            "Valgrind cannot run %s, which gains privileges: simulate a plain copy",
                            path);
    const char *obstacle = hotline_valgrind_obstacle(recording->command);
    return !obstacle ||
           hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                        "cannot simulate %s: %s; a plain recording with 'hotline report --by line' "
                        "shows the loads that it waits for",
                        path, obstacle);
}

bool hotline_simulation_prepare(struct hotline_recording *recording,
                                void (*show_progress)(uint64_t elapsed_ns, size_t programs),
                                struct hotline_error *error)
{
    static const struct hotline_source_operations operations = {.follow = follow,
                                                                .wait = await,
                                                                .wake = wake,
                                                                .drain = drain,
                                                                .account = account,
                                                                .stop = stop,
                                                                .destroy = destroy};
    recording->profile.output.fd = recording->child.gate_fd = -1;
    recording->exit_status = HOTLINE_EXIT_FAILED;
    struct simulation *simulation = calloc(1, sizeof *simulation);
    if (!simulation)
        return hotline_fail_memory(error);
    /* The processes have ended by the time that their counts are read. */
    simulation->source = (struct hotline_source){
        &operations, {.clock_ns = hotline_clock_ns}, .environment = environ};
    simulation->recording = recording;
    simulation->show_progress = show_progress;
    recording->source = &simulation->source;
    recording->plan.source = HOTLINE_SOURCE_SIMULATOR;
    hotline_import_plan(&recording->plan);
    sem_init(&simulation->woken, 0, 0);
    return check_program(recording, error) && hotline_geometry_read(&simulation->geometry, error) &&
           hotline_scratch_create(simulation->scratch, error) &&
           link_valgrind(simulation->scratch, error) && build_command(simulation, error);
}

bool hotline_simulation_check(struct hotline_recording *recording, struct hotline_error *error)
{
    *error = simulation_of(recording->source)->failure;
    if (error->status)
        recording->exit_status = HOTLINE_EXIT_FAILED;
    return !error->status;
}
