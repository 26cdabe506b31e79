/* The helper's side of channel/papi_output.h. */
#include "cli/papi_recorder.h"

#include "base/clock.h"
#include "channel/papi_output.h"
#include "channel/segment.h"
#include "record/series.h"
#include "record/target.h"
#include "source/agent/code_watch.h"
#include "source/agent/inbox.h"
#include "source/live.h"
#include "source/live_marks.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRAIN_INTERVAL_NS (20 * HOTLINE_NS_PER_MS)

struct papi_recorder {
    struct hotline_papi_requests *requests;
    struct hotline_target starter;
    struct hotline_plan plan;
    struct hotline_system system;
    struct hotline_file_series series;
    struct hotline_draft profile;
    struct hotline_code_watch watch;
    struct hotline_inbox inbox;
    uint32_t asked;  /* the request that this round answers */
    bool has_exiter; /* it is of a process in exit() */
};

__attribute__((format(printf, 2, 3))) static void tell(struct hotline_papi_requests *requests,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(requests->message, sizeof requests->message, format, arguments);
    va_end(arguments);
    requests->has_message = true;
}

/* Whoever waits for the end of one of the program's pipes must not wait for us. */
static void close_inherited_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
    if (folder)
        closedir(folder);
}

static bool open_profile(struct papi_recorder *recorder, struct hotline_error *error)
{
    struct hotline_papi_requests *requests = recorder->requests;
    struct hotline_draft *profile = &recorder->profile;
    if (requests->path[0] != '/' && chdir(requests->folder))
        return hotline_fail_errno(error, "cannot write %s", requests->path);
    if (!hotline_series_init(&recorder->series, requests->path, requests->first_pid, error) ||
        !hotline_draft_init(profile, recorder->series.path, recorder->starter.command.items,
                            &recorder->plan, &recorder->system, true, error) ||
        !hotline_series_commit(&recorder->series, profile, error))
        return false;
    if (profile->output.is_contested)
        tell(requests, "another recording is using that name, so this one goes to %s",
             recorder->series.path);
    return true;
}

static void add_event(struct papi_recorder *recorder, const struct hotline_papi_event *asked)
{
    struct hotline_event *event = &recorder->plan.events.items[recorder->plan.events.count++];
    struct hotline_event_use use = {0};
    *event = asked->event;
    event->name[sizeof event->name - 1] = '\0';
    if (asked->is_polled || hotline_event_is_clock(event))
        use.precision = HOTLINE_PRECISION_SKIDS;
    else if (event->method == HOTLINE_METHOD_HARDWARE)
        hotline_plan_take_precision(event, event->attr.precise_ip, &use);
    hotline_collector_add_event(recorder->profile.collector, &use);
    recorder->inbox.modelled_events |= (uint32_t)(event->method == HOTLINE_METHOD_PROBE)
                                       << recorder->inbox.event_count++;
    if (asked->is_polled && !hotline_event_is_clock(event))
        hotline_collector_note(recorder->profile.collector,
                               "%s was read by a timer (FORCE_SW), so its counts go to where the "
                               "program spent its time",
                               event->name);
}

static void take_request(struct papi_recorder *recorder)
{
    const struct hotline_papi_requests *requests = recorder->requests;
    recorder->asked = requests->asked;
    recorder->has_exiter = recorder->asked != requests->answered && requests->is_exiting;
    const uint32_t count = requests->event_count;
    while (recorder->plan.events.count < HOTLINE_MIN(count, HOTLINE_MAX_EVENTS))
        add_event(recorder, &requests->events[recorder->plan.events.count]);
    /* The program may have begun regions before it started us. */
    if (recorder->asked != requests->answered)
        hotline_observe_marks(requests->asker, recorder->profile.collector);
    if (recorder->has_exiter)
        recorder->watch.due_ns = 0;
    else if (recorder->asked != requests->answered)
        hotline_code_watch_add(&recorder->watch, requests->asker, recorder->profile.collector);
}

static void answer(const struct papi_recorder *recorder)
{
    _Atomic uint32_t *answered = &recorder->requests->answered;
    if (atomic_exchange(answered, recorder->asked) != recorder->asked)
        syscall(SYS_futex, answered, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

/* A keeper holds the memory of the process that started us beyond its end. */
static bool program_goes_on(const struct papi_recorder *recorder)
{
    const bool has_ghost =
        recorder->requests->has_keeper && hotline_target_has_ended(&recorder->starter);
    return hotline_segment_users(recorder->watch.segment) > 1U + recorder->has_exiter + has_ghost;
}

static void collect(struct papi_recorder *recorder, bool is_last)
{
    struct hotline_collector *collector = recorder->profile.collector;
    const uint64_t now_ns = hotline_now_ns();
    hotline_inbox_drain(&recorder->inbox, collector);
    hotline_code_watch_update(&recorder->watch, collector);
    hotline_collector_advance(collector, is_last ? UINT64_MAX : now_ns);
    const struct hotline_channel_header *header = hotline_inbox_accounts(&recorder->inbox);
    for (uint32_t id = 0; id < recorder->plan.events.count; id++) {
        const int64_t counted = recorder->requests->events[id].counted;
        hotline_collector_account(collector, id, (uint64_t)HOTLINE_MAX(counted, 0),
                                  header->lost_samples[id]);
    }
}

static void wait_for_data(const struct papi_recorder *recorder)
{
    _Atomic uint32_t *wakeup = &recorder->inbox.channel.header->wakeup;
    const struct timespec interval = hotline_ns_timespec(DRAIN_INTERVAL_NS);
    syscall(SYS_futex, wakeup, FUTEX_WAIT, 0, &interval, NULL, 0);
    *wakeup = 0;
}

static bool record(struct papi_recorder *recorder, struct hotline_error *error)
{
    struct hotline_collector *collector = recorder->profile.collector;
    for (;;) {
        take_request(recorder);
        const bool is_last = !program_goes_on(recorder);
        collect(recorder, is_last);
        if (is_last)
            break;
        if ((recorder->has_exiter || hotline_collector_is_due(collector, hotline_now_ns())) &&
            !hotline_collector_flush(collector, error))
            return false;
        answer(recorder);
        wait_for_data(recorder);
    }
    if (recorder->inbox.saw_corruption)
        hotline_collector_note(collector,
                               "the program overwrote libpapi's rings, so samples are missing");
    return hotline_collector_finish(collector, recorder->requests->exit_status, error);
}

/* The program that follows an exec may record too, and must not take our file for an old one. */
static void keep_name_until_end(const struct papi_recorder *recorder)
{
    const struct timespec interval = hotline_ns_timespec(DRAIN_INTERVAL_NS);
    while (!recorder->has_exiter && !hotline_target_has_ended(&recorder->starter))
        nanosleep(&interval, NULL);
}

/* A program may start us ahead of need. If it then never samples, no file is touched. */
static bool await_first_event(const struct papi_recorder *recorder)
{
    if (!recorder->requests->event_count)
        close_inherited_descriptors();
    while (!recorder->requests->event_count && program_goes_on(recorder))
        wait_for_data(recorder);
    return recorder->requests->event_count;
}

static bool run(struct papi_recorder *recorder, pid_t starter, struct hotline_error *error)
{
    if (!hotline_target_init(&recorder->starter, starter, error))
        return false;
    if (!await_first_event(recorder))
        return true;
    const bool is_open = open_profile(recorder, error);
    close_inherited_descriptors();
    /* Marks come from a process and its descendants. A daemon's first one is gone. */
    const pid_t first = recorder->requests->first_pid;
    hotline_live_marks_listen(kill(first, 0) == 0 ? first : starter);
    if (!is_open || !record(recorder, error))
        return false;
    keep_name_until_end(recorder);
    return hotline_output_fini(&recorder->profile.output, error);
}

/* The segment's size tells which geometry the program chose. */
static struct hotline_channel attach_channel(int segment)
{
    const struct hotline_channel_geometry known[] = {HOTLINE_PAPI_GEOMETRY,
                                                     HOTLINE_PAPI_LEAN_GEOMETRY};
    struct hotline_channel channel = {.recorder = getpid()};
    for (size_t i = 0; !channel.header && i < HOTLINE_COUNT_OF(known); i++) {
        channel.geometry = known[i];
        channel.header = hotline_segment_attach(segment, hotline_papi_segment_bytes(known[i]));
    }
    return channel;
}

int hotline_papi_recorder_main(int segment, pid_t starter)
{
    static struct papi_recorder recorder;
    const struct hotline_channel channel = attach_channel(segment);
    struct hotline_channel_header *header = channel.header;
    if (!header || header->magic != HOTLINE_CHANNEL_MAGIC ||
        strcmp(hotline_papi_requests_of(&channel)->release, PACKAGE_VERSION) != 0)
        return EXIT_FAILURE;
    recorder.requests = hotline_papi_requests_of(&channel);
    recorder.plan.source = HOTLINE_SOURCE_PAPI;
    recorder.system = hotline_live_system();
    recorder.system.counts_some_threads = true;
    recorder.profile.output.fd = -1;
    recorder.watch.segment = segment;
    recorder.inbox.channel = channel;
    recorder.inbox.bursts = &recorder.plan.bursts;
    struct hotline_error error;
    const bool succeeded = run(&recorder, starter, &error);
    if (!succeeded)
        tell(recorder.requests, "%s", error.detail);
    hotline_draft_fini(&recorder.profile);
    header->closed = true;
    recorder.asked = recorder.requests->asked;
    answer(&recorder);
    hotline_code_watch_fini(&recorder.watch);
    hotline_series_fini(&recorder.series);
    hotline_target_fini(&recorder.starter);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
