/* What libpapi shares with the helper that writes HOTLINE_OUTPUT: a channel like the agent's, and
 * after it the requests below. The program makes it as it starts, so its forks have it too.
 *
 * Nothing tells the helper of a new process or event, or that the end is near. So the program takes
 * the lock, leaves its request, and waits for one round of the helper's. */
#ifndef HOTLINE_CHANNEL_PAPI_OUTPUT_H
#define HOTLINE_CHANNEL_PAPI_OUTPUT_H

#include "channel/channel.h"

#include <pthread.h>

#define HOTLINE_PAPI_OUTPUT_VARIABLE "HOTLINE_OUTPUT"
#define HOTLINE_PAPI_RECORDER_MARK "--papi-recorder"
#define HOTLINE_PAPI_GEOMETRY ((struct hotline_channel_geometry){1 << 20, 64 << 10})
/* For a program that has little address space to spare. */
#define HOTLINE_PAPI_LEAN_GEOMETRY ((struct hotline_channel_geometry){256 << 10, 8 << 10})

struct hotline_papi_event {
    struct hotline_event event;
    bool is_polled;
    _Atomic int64_t counted;
};

struct hotline_papi_requests {
    /* Set by the first process. */
    char release[32]; /* the helper must be of the same */
    char folder[PATH_MAX];
    char path[PATH_MAX];
    pid_t first_pid;

    /* Set by whoever starts the helper. See api/helper.h. */
    _Atomic pid_t helper_pid;
    _Atomic bool has_keeper;

    pthread_mutex_t lock; /* among the program's processes, for the rest */
    _Atomic uint32_t event_count;
    struct hotline_papi_event events[HOTLINE_MAX_EVENTS];
    pid_t asker;
    bool is_exiting;
    uint32_t exit_status;
    _Atomic uint32_t asked;
    _Atomic uint32_t answered; /* a futex */
    _Atomic bool has_message;  /* for the user; the helper keeps no standard error open */
    char message[PATH_MAX];
};

static inline size_t hotline_papi_segment_bytes(struct hotline_channel_geometry geometry)
{
    return hotline_channel_bytes(geometry) + sizeof(struct hotline_papi_requests);
}

static inline struct hotline_papi_requests *
hotline_papi_requests_of(const struct hotline_channel *channel)
{
    return (void *)((char *)channel->header + hotline_channel_bytes(channel->geometry));
}

#endif
