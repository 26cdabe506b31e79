/* Records the calling process. All the work, every write included, is done by a thread that blocks
 * all signals, so that a full disk or a closed pipe cannot signal the program. */
#include "api/helper.h"
#include "api/timer_source.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "record/draft.h"
#include "record/naming.h"
#include "source/live.h"
#include "source/procfs.h"
#include "unwind/module.h"

#include <hotline/hotline.h>

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#define KNOWN_FLAGS (HOTLINE_RECORDER_STACKS | HOTLINE_RECORDER_PROBE)
#define STACK_BYTES (32 << 10) /* as for hotline record -g */

/* A signal handler may call exit while its thread holds a lock that the recorder needs. */
#define EXIT_PATIENCE_NS (5 * HOTLINE_NS_PER_SECOND)

struct hotline_recorder {
    LIST_ENTRY(hotline_recorder) link;
    unsigned generation;
    pid_t pid;
    char path[PATH_MAX];
    struct hotline_plan plan;
    const struct hotline_unwind_module *unwinding; /* NULL without stacks */
    struct hotline_draft profile;
    pthread_t thread;
    sem_t started, finished;
    _Atomic bool closing;

    pthread_mutex_t lock; /* guards the rest */
    struct hotline_source *source;
    size_t open_regions;
    struct hotline_error failure;
};

/* A forked child closes the descriptors of these. A recorder holds the lock while it opens or
 * closes those that last, so that the child finds them as they are. */
static LIST_HEAD(, hotline_recorder) recorders = LIST_HEAD_INITIALIZER(recorders);
static pthread_mutex_t descriptors_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_descriptors(void)
{
    pthread_mutex_lock(&descriptors_lock);
}

static void unlock_descriptors(void)
{
    pthread_mutex_unlock(&descriptors_lock);
}

static void close_in_child(void)
{
    for (struct hotline_recorder *recorder = LIST_FIRST(&recorders); recorder;
         recorder = LIST_NEXT(recorder, link)) {
        struct hotline_source *source = recorder->source;
        if (source && source->operations->close_descriptors)
            source->operations->close_descriptors(source);
        if (recorder->profile.output.fd >= 0)
            close(recorder->profile.output.fd);
    }
    LIST_INIT(&recorders);
    unlock_descriptors();
}

/* After the listeners' own handlers, so that a fork takes the two locks in the usual order. */
static void watch_forks(void)
{
    pthread_atfork(lock_descriptors, unlock_descriptors, close_in_child);
}

static bool start(struct hotline_recorder *recorder, struct hotline_error *error)
{
    const struct hotline_plan *plan = &recorder->plan;
    if (!hotline_plan_settle(&recorder->plan, error))
        return false;
    struct hotline_source *source = recorder->source =
        plan->use_timers || plan->bursts.use ? hotline_timer_source_create(plan, error)
                                             : hotline_kernel_source_create(plan, error);
    char *const command[] = {program_invocation_name, NULL};
    if (!source ||
        !hotline_draft_init(&recorder->profile, recorder->path, command, plan, &source->system,
                            false, error) ||
        !source->operations->attach(source, getpid(), error))
        return false;
    hotline_observe_process(getpid(), hotline_birth_ns(getpid()), recorder->profile.collector);
    return hotline_output_commit(&recorder->profile.output, error);
}

static bool collect(struct hotline_recorder *recorder)
{
    struct hotline_source *source = recorder->source;
    struct hotline_collector *collector = recorder->profile.collector;
    struct hotline_error *failure = &recorder->failure;
    source->operations->wait(source);
    pthread_mutex_lock(&recorder->lock);
    const bool goes_on = !recorder->closing && hotline_source_collect(source, collector, failure);
    if (failure->status)
        source->operations->stop(source);
    else if (!goes_on)
        hotline_source_finish(source, collector, 0, failure);
    pthread_mutex_unlock(&recorder->lock);
    return goes_on;
}

static void *run(void *argument)
{
    struct hotline_recorder *recorder = argument;
    pthread_setname_np(pthread_self(), "hotline");
    struct hotline_error error;
    lock_descriptors();
    LIST_INSERT_HEAD(&recorders, recorder, link);
    const bool started = start(recorder, &error);
    unlock_descriptors();
    if (!started)
        recorder->failure = error;
    sem_post(&recorder->started);
    while (started && collect(recorder))
        ;
    sem_post(&recorder->finished);
    return NULL;
}

static void ask_to_finish(struct hotline_recorder *recorder)
{
    recorder->closing = true;
    if (recorder->source)
        recorder->source->operations->wake(recorder->source);
}

/* A program that calls exit, or Fortran's STOP, would otherwise lose its last second. This runs
 * after its exit handlers, and frees nothing, as its other threads go on. */
__attribute__((destructor)) static void finish_at_exit(void)
{
    const struct timespec until =
        hotline_ns_timespec(hotline_clock_ns(CLOCK_REALTIME) + EXIT_PATIENCE_NS);
    if (pthread_mutex_timedlock(&descriptors_lock, &until))
        return;
    for (struct hotline_recorder *recorder = LIST_FIRST(&recorders); recorder;
         recorder = LIST_NEXT(recorder, link)) {
        /* A child of vfork or _Fork has the list, but not the threads. */
        if (recorder->pid != getpid())
            continue;
        ask_to_finish(recorder);
        while (sem_timedwait(&recorder->finished, &until) && errno == EINTR)
            ;
    }
    unlock_descriptors();
}

static bool start_thread(struct hotline_recorder *recorder, struct hotline_error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    errno = pthread_create(&recorder->thread, NULL, run, recorder);
    const bool started = !errno || hotline_fail_errno(error, "cannot start the recording thread");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static bool report_failure(const struct hotline_recorder *recorder, struct hotline_error *error)
{
    if (recorder->failure.status && error)
        *error = recorder->failure;
    return !recorder->failure.status;
}

static bool check(const struct hotline_recorder *recorder, struct hotline_error *error)
{
    if (!recorder)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "the recorder is NULL");
    return recorder->generation == hotline_generation ||
           hotline_fail(error, HOTLINE_ERROR_STATE,
                        "the recorder belongs to the parent of this process");
}

static bool plan_stacks(struct hotline_recorder *recorder, struct hotline_error *error)
{
    char path[PATH_MAX];
    const struct hotline_unwind_module *module = hotline_load_module(
        hotline_locate_module(HOTLINE_UNWIND_LIBRARY, path), "hotline_unwind_module", error);
    if (!module)
        return false;
    if (strcmp(module->release, PACKAGE_VERSION) != 0)
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "%s is of another release", path);
    recorder->unwinding = module;
    recorder->plan.stack_bytes = STACK_BYTES;
    recorder->plan.unwinder = module->create(recorder->plan.stack_bytes, error);
    return recorder->plan.unwinder != NULL;
}

static bool plan_probe(struct hotline_plan *plan, struct hotline_error *error)
{
    const struct hotline_probe_setup *setup = hotline_probe_load(error);
    return setup && hotline_plan_bursts(plan, HOTLINE_BURSTS_FOR_LOADS, &setup->trial, error);
}

static void release(struct hotline_recorder *recorder)
{
    if (recorder->unwinding)
        recorder->unwinding->destroy(recorder->plan.unwinder);
    free(recorder);
}

static bool check_request(const char *path, const char *events, unsigned flags,
                          struct hotline_error *error)
{
    if (!path)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "the path of the profile is NULL");
    if (flags & ~(unsigned)KNOWN_FLAGS)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "a flag is not known to this release");
    return !events || !(flags & HOTLINE_RECORDER_PROBE) ||
           hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "the probe has events of its own, so the list must be NULL");
}

static struct hotline_recorder *create(const char *path, const char *events, unsigned flags,
                                       struct hotline_error *error)
{
    if (!check_request(path, events, flags, error))
        return NULL;
    struct hotline_recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder) {
        hotline_fail_memory(error);
        return NULL;
    }
    recorder->generation = hotline_process_generation();
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    recorder->profile.output.fd = -1;
    recorder->pid = getpid();
    sem_init(&recorder->started, 0, 0);
    sem_init(&recorder->finished, 0, 0);
    pthread_mutex_init(&recorder->lock, NULL);
    struct hotline_naming naming;
    if (!hotline_naming_init(&naming, path, getpid(), false, error) ||
        !hotline_naming_expand(&naming, recorder->path, error) ||
        (events && !hotline_event_list_parse(&recorder->plan.events, events, error)) ||
        (flags & HOTLINE_RECORDER_STACKS && !plan_stacks(recorder, error)) ||
        (flags & HOTLINE_RECORDER_PROBE && !plan_probe(&recorder->plan, error)) ||
        !start_thread(recorder, error)) {
        release(recorder);
        return NULL;
    }
    while (sem_wait(&recorder->started))
        ;
    pthread_mutex_lock(&recorder->lock);
    const bool started = !recorder->failure.status;
    pthread_mutex_unlock(&recorder->lock);
    if (started)
        return recorder;
    hotline_recorder_destroy(recorder, error);
    return NULL;
}

struct hotline_recorder *hotline_recorder_create_with(const char *path, const char *events,
                                                      unsigned flags, struct hotline_error *error)
{
    /* libunwind keeps a pipe, and another thread may print while the profile is being opened. */
    const unsigned reserved = hotline_streams_reserve();
    struct hotline_recorder *recorder = create(path, events, flags, error);
    hotline_streams_release(reserved);
    return recorder;
}

struct hotline_recorder *hotline_recorder_create(const char *path, const char *events,
                                                 struct hotline_error *error)
{
    return hotline_recorder_create_with(path, events, 0, error);
}

static bool change_regions(struct hotline_recorder *recorder, bool begins,
                           struct hotline_error *error)
{
    if (!check(recorder, error))
        return false;
    pthread_mutex_lock(&recorder->lock);
    struct hotline_source *source = recorder->source;
    const bool changes = report_failure(recorder, error) &&
                         (begins || recorder->open_regions ||
                          hotline_fail(error, HOTLINE_ERROR_STATE, "no region is open"));
    if (changes && begins && recorder->open_regions++ == 0)
        source->operations->resume(source);
    if (changes && !begins && --recorder->open_regions == 0)
        source->operations->stop(source);
    pthread_mutex_unlock(&recorder->lock);
    return changes;
}

bool hotline_recorder_begin(struct hotline_recorder *recorder, struct hotline_error *error)
{
    return change_regions(recorder, true, error);
}

bool hotline_recorder_end(struct hotline_recorder *recorder, struct hotline_error *error)
{
    return change_regions(recorder, false, error);
}

bool hotline_recorder_destroy(struct hotline_recorder *recorder, struct hotline_error *error)
{
    /* A forked child's copy may have been caught in the middle of a change, so it is left alone. */
    if (!recorder || !check(recorder, NULL))
        return true;
    struct hotline_source *source = recorder->source;
    ask_to_finish(recorder);
    pthread_join(recorder->thread, NULL);
    lock_descriptors();
    LIST_REMOVE(recorder, link);
    if (!recorder->failure.status)
        hotline_output_fini(&recorder->profile.output, &recorder->failure);
    const bool succeeded = report_failure(recorder, error);
    if (source)
        source->operations->destroy(source);
    hotline_draft_fini(&recorder->profile);
    unlock_descriptors();
    release(recorder);
    return succeeded;
}
