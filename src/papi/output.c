#include "papi/output.h"

#include "api/delivery.h"
#include "api/helper.h"
#include "base/array.h"
#include "base/clock.h"
#include "channel/segment.h"
#include "papi/event_codes.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define CHECK_INTERVAL_NS (50 * HOTLINE_NS_PER_MS)
/* For a helper that is stopped, or whose file server hangs. */
#define PATIENCE_NS (30 * HOTLINE_NS_PER_SECOND)
/* The lowest that a program may use: first to start, and last to end. */
#define OUTERMOST 101
/* The usual rings may take this fraction of `ulimit -v`. */
#define ADDRESS_SPACE_DIVISOR 8

static struct hotline_channel channel;
static struct hotline_papi_requests *requests; /* NULL unless the variable is set */
static struct hotline_helper helper = {.mark = HOTLINE_PAPI_RECORDER_MARK};
static struct hotline_error early_failure; /* told only to a program that samples */
static pid_t introduced_pid;
static uint32_t exit_status;

/* A standard error that cannot be written must not end the program by a signal. */
static void say(const char *text, const char *consequence)
{
    sigset_t raised, before;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);
    if (fprintf(stderr, "hotline: " HOTLINE_PAPI_OUTPUT_VARIABLE ": %s%s\n", text, consequence) <
            0 &&
        (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void give_up(const char *cause)
{
    channel.header->closed = true;
    say(cause, "; nothing more is recorded");
}

/* Maps shared pages now, as a fault in the handler, or even here, would count in a running set. To
 * look a futex up the kernel maps its page, and counts no event for that. Unlike
 * MADV_POPULATE_WRITE this works before Linux 5.14, and unlike mlock it has no limit. */
static void populate(const void *memory, size_t size_bytes)
{
    const uintptr_t page_bytes = (uintptr_t)getpagesize(), start = (uintptr_t)memory;
    for (uintptr_t at = start - start % page_bytes; at < start + size_bytes; at += page_bytes)
        syscall(SYS_futex, at, FUTEX_WAKE, 0, NULL, NULL, 0);
}

/* Fails in a signal handler that interrupted the holder, and in another PID namespace. */
static bool lock(void)
{
    populate(channel.header, offsetof(struct hotline_channel_header, slots));
    populate(requests, sizeof *requests);
    if (hotline_pid_namespace() != channel.header->pid_namespace)
        return false;
    const int status = pthread_mutex_lock(&requests->lock);
    return !status || (status == EOWNERDEAD && !pthread_mutex_consistent(&requests->lock));
}

static void unlock(void)
{
    if (requests->has_message) {
        say(requests->message, "");
        requests->has_message = false;
    }
    pthread_mutex_unlock(&requests->lock);
}

static void ask_helper(bool is_exiting)
{
    requests->asker = getpid();
    requests->is_exiting = is_exiting;
    const uint32_t asked = ++requests->asked;
    hotline_channel_wake(&channel);
    const struct timespec interval = hotline_ns_timespec(CHECK_INTERVAL_NS);
    uint64_t waited_ns = 0;
    for (uint32_t answered; (answered = requests->answered) != asked && !channel.header->closed;) {
        const uint64_t start_ns = hotline_now_ns();
        if (!syscall(SYS_futex, &requests->answered, FUTEX_WAIT, answered, &interval, NULL, 0) ||
            errno == EAGAIN)
            continue;
        /* Signals cut a wait short, and a frozen job stretches it. */
        const uint64_t elapsed_ns = hotline_now_ns() - start_ns;
        waited_ns += HOTLINE_MIN(elapsed_ns, CHECK_INTERVAL_NS);
        if (hotline_helper_has_ended(requests->helper_pid) && !channel.header->closed)
            give_up("hotline-measure has ended early, or is of another release than libpapi");
        else if (waited_ns >= PATIENCE_NS)
            give_up("hotline-measure does not answer");
    }
}

/* What the counters really count, which for a preset may not be what its name says. */
static struct hotline_event describe(const struct papi_member *member,
                                     const struct hotline_counters *counters, size_t index)
{
    const struct hotline_counter *counter = hotline_counters_first(counters, index);
    struct hotline_event event = counter->event;
    if (counter->is_derived)
        snprintf(event.name, sizeof event.name, "%s", papi_event_name(member->code));
    if (event.method == HOTLINE_METHOD_TIMER)
        event.scope = HOTLINE_SCOPE_USER_AND_KERNEL;
    event.period = counters->sampling[index].period;
    event.frequency_hz = 0;
    return event;
}

static int find_or_add(const struct hotline_event *event, bool is_polled)
{
    const uint32_t count = requests->event_count;
    for (uint32_t id = 0; id < count; id++) {
        const struct hotline_papi_event *known = &requests->events[id];
        if (strcmp(known->event.name, event->name) == 0 && known->event.scope == event->scope &&
            known->event.method == event->method && known->is_polled == is_polled)
            return (int)id;
    }
    if (count == HOTLINE_MAX_EVENTS) {
        say(event->name, " is left out, as the profile has no room for more events");
        return PAPI_NOT_RECORDED;
    }
    requests->events[count].event = *event;
    requests->events[count].is_polled = is_polled;
    return (int)requests->event_count++;
}

/* An event with both a handler and a profile has a second counter, which is not recorded again. */
static void choose_events(struct papi_sender *sender, const struct papi_config *config)
{
    const struct hotline_counters *counters = sender->counters;
    for (size_t i = 0; i < counters->event_count; i++) {
        sender->events[i].id = PAPI_NOT_RECORDED;
        sender->events[i].advance = 0;
        if (i >= (size_t)config->count || !counters->sampling[i].period)
            continue;
        const struct hotline_event event = describe(&config->members[i], counters, i);
        sender->events[i].id =
            find_or_add(&event, counters->sampling[i].delivery == HOTLINE_DELIVER_BY_POLLING);
    }
}

static void claim_slot(struct papi_sender *sender, pid_t tid)
{
    if (papi_sender_has_slot(sender) && sender->pid == getpid()) {
        if (sender->tid == tid)
            return;
        sender->slot->finished = true;
    }
    sender->pid = getpid();
    sender->tid = tid;
    const size_t slots = HOTLINE_MIN(channel.header->slots_in_use + 1, HOTLINE_CHANNEL_SLOTS);
    populate(channel.header->slots, slots * sizeof *channel.header->slots);
    sender->slot = hotline_channel_claim(&channel, sender->pid, hotline_now_ns());
    if (!sender->slot)
        return;
    const struct hotline_ring ring = hotline_channel_ring(&channel, sender->slot);
    populate(ring.data, ring.capacity_bytes);
    sender->slot->tid = (uint32_t)tid;
    /* Its end is not to be taken for the thread's, whose other sets may have later samples. */
    sender->slot->superseded = true;
    struct hotline_task_message name = {.header = {sizeof name, HOTLINE_MESSAGE_NAME},
                                        .time_ns = hotline_now_ns()};
    prctl(PR_GET_NAME, name.name);
    hotline_channel_send(&sender->channel, sender->slot, &name.header);
}

static bool start_helper(void)
{
    struct hotline_error error;
    if (requests->helper_pid ||
        hotline_helper_start(&helper, &requests->helper_pid, &requests->has_keeper, &error))
        return true;
    give_up(error.detail);
    return false;
}

void papi_output_precede_inheritance(void)
{
    const int saved_errno = errno;
    if (requests && lock()) {
        if (!channel.header->closed)
            start_helper();
        unlock();
    }
    errno = saved_errno;
}

static void begin_sending(struct papi_sender *sender, const struct papi_config *config)
{
    const uint32_t known_events = requests->event_count;
    choose_events(sender, config);
    if (!start_helper())
        return;
    if (introduced_pid != getpid() || requests->event_count != known_events)
        ask_helper(false);
    introduced_pid = getpid();
    sender->observer =
        (struct hotline_counters_observer){papi_send_sample, papi_send_loss, papi_send_count};
    sender->channel = channel;
    sender->channel.recorder = requests->helper_pid;
    claim_slot(sender, sender->counters->target);
    sender->counters->observer = &sender->observer;
}

static bool is_armed(const struct papi_config *config)
{
    for (int i = 0; i < config->count; i++)
        if (config->members[i].overflow.threshold || config->members[i].profiling.threshold)
            return true;
    return false;
}

void papi_output_observe(struct papi_set *set, const struct papi_config *config,
                         struct hotline_counters *counters)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    if (early_failure.status && is_armed(config) && !atomic_flag_test_and_set(&has_told))
        say(early_failure.detail, "; nothing is recorded");
    const int saved_errno = errno;
    if (requests && (set->sender || is_armed(config)) && lock()) {
        set->sender = set->sender ?: calloc(1, sizeof *set->sender);
        const bool sends = is_armed(config) && !channel.header->closed;
        if (set->sender)
            set->sender->counters = sends ? counters : NULL;
        if (set->sender && sends)
            begin_sending(set->sender, config);
        else if (sends)
            give_up("out of memory");
        unlock();
    }
    errno = saved_errno;
}

/* The lock keeps other threads from freeing their counters meanwhile. */
static void send_the_rest(void)
{
    for (int handle = 0; handle < PAPI_MAX_SETS && papi_sets[handle] != NULL; handle++) {
        const struct papi_sender *sender = papi_sets[handle]->sender;
        if (sender && sender->counters && sender->pid == getpid())
            hotline_counters_show_the_rest(sender->counters);
    }
}

/* Waits for the profile, which the next command of a script may read. That is left to the later of
 * the two calls, whose order depends on the linking, as the program may sample until both. */
__attribute__((destructor(OUTERMOST))) static void leave(void)
{
    static int calls;
    if (!requests || ++calls < 2 || !requests->event_count || !lock())
        return;
    if (getpid() == requests->first_pid)
        requests->exit_status = exit_status;
    if (!channel.header->closed) {
        send_the_rest();
        ask_helper(true);
    }
    unlock();
}

static void leave_with_status(int status, void *unused)
{
    (void)unused;
    exit_status = (uint8_t)status;
    leave();
}

/* As it is now: MPI_Init may add a rank to that of a program which no launcher started. */
static char **copy_environment(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count && (copy[i] = strdup(environ[i])); i++)
        ;
    return copy;
}

static struct hotline_channel_geometry choose_geometry(void)
{
    struct rlimit limit;
    const bool is_tight =
        getrlimit(RLIMIT_AS, &limit) == 0 &&
        limit.rlim_cur / ADDRESS_SPACE_DIVISOR < hotline_papi_segment_bytes(HOTLINE_PAPI_GEOMETRY);
    return is_tight ? HOTLINE_PAPI_LEAN_GEOMETRY : HOTLINE_PAPI_GEOMETRY;
}

static bool prepare(const char *path, struct hotline_error *error)
{
    if (strlen(path) >= PATH_MAX)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "the name is too long");
    const struct hotline_channel_geometry geometry = choose_geometry();
    struct hotline_channel_header *header =
        hotline_segment_create(hotline_papi_segment_bytes(geometry), &helper.segment);
    if (!header)
        return hotline_fail_errno(error, "cannot create shared memory");
    header->magic = header->last_magic = HOTLINE_CHANNEL_MAGIC;
    header->pid_namespace = hotline_pid_namespace();
    channel = (struct hotline_channel){.header = header, .geometry = geometry};
    helper.environment = copy_environment();

    requests = hotline_papi_requests_of(&channel);
    snprintf(requests->release, sizeof requests->release, PACKAGE_VERSION);
    snprintf(requests->path, sizeof requests->path, "%s", path);
    if (!getcwd(requests->folder, sizeof requests->folder))
        requests->folder[0] = '\0';
    requests->first_pid = getpid();
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&requests->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    on_exit(leave_with_status, NULL);
    return true;
}

/* Before the program can fork, so that all its processes share one profile. */
__attribute__((constructor(OUTERMOST))) static void read_variable(void)
{
    const char *path = secure_getenv(HOTLINE_PAPI_OUTPUT_VARIABLE);
    const int saved_errno = errno;
    if (path && *path)
        prepare(path, &early_failure);
    errno = saved_errno;
}
