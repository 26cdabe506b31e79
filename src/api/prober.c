#include "api/prober.h"

#include "api/helper.h"
#include "channel/segment.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

static pthread_mutex_t loading_lock = PTHREAD_MUTEX_INITIALIZER;
static struct hotline_probe_setup setup;
static const struct hotline_lookahead *_Atomic library; /* set once, after `setup` */

static void pause_for_fork(void)
{
    pthread_mutex_lock(&loading_lock);
    if (library)
        library->pause();
}

static void resume_in_parent(void)
{
    if (library)
        library->resume();
    pthread_mutex_unlock(&loading_lock);
}

static void resume_in_child(void)
{
    if (library)
        library->forked();
    hotline_held_fds_clear();
    pthread_mutex_unlock(&loading_lock);
}

static void watch_forks(void)
{
    pthread_atfork(pause_for_fork, resume_in_parent, resume_in_child);
}

static bool calibrate(struct hotline_error *error)
{
    struct hotline_helper helper = {.mark = HOTLINE_PROBE_SETUP_MARK, .environment = environ};
    struct hotline_probe_setup *shared = hotline_segment_create(sizeof setup, &helper.segment);
    if (!shared)
        return hotline_fail_errno(error, "cannot create shared memory for the probe");
    memcpy(shared->release, PACKAGE_VERSION, sizeof PACKAGE_VERSION);
    const bool ran = hotline_helper_run(&helper, error);
    setup = *shared;
    shmdt(shared);
    return ran && (setup.is_ready ||
                   hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "cannot probe for misses: %s",
                                setup.obstacle.status ? setup.obstacle.detail
                                                      : "hotline-measure gave no answer"));
}

static bool load_interpreter(struct hotline_error *error)
{
    const struct hotline_lookahead *loaded =
        hotline_load_module(setup.bursts.library, "hotline_lookahead", error);
    if (loaded && !loaded->start(&setup.bursts.calibration))
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "the probe cannot run here");
    library = loaded;
    return loaded != NULL;
}

const struct hotline_probe_setup *hotline_probe_load(struct hotline_error *error)
{
    /* A recorder comes here again under a lock of its own, which a fork takes after ours. */
    if (library)
        return &setup;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&loading_lock);
    const bool is_loaded = library || (calibrate(error) && load_interpreter(error));
    pthread_mutex_unlock(&loading_lock);
    return is_loaded ? &setup : NULL;
}

static void make_burst_context(struct hotline_prober *prober)
{
    ucontext_t *context = &prober->burst_context;
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = prober->stack, .ss_size = sizeof prober->stack};
    memset(&context->uc_sigmask, 0xff, sizeof context->uc_sigmask);
    const uint64_t address = (uintptr_t)prober;
    makecontext(context, (void (*)(void))hotline_prober_serve, 2, (unsigned)(address >> 32),
                (unsigned)address);
}

struct hotline_prober *hotline_prober_create(struct hotline_error *error)
{
    if (!hotline_probe_load(error))
        return NULL;
    struct hotline_prober *prober = calloc(1, sizeof *prober);
    if (!prober) {
        hotline_fail_memory(error);
        return NULL;
    }
    prober->setup = &setup;
    prober->library = library;
    make_burst_context(prober);
    return prober;
}
