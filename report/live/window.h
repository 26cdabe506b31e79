/* The latest parts of a running recording. Memory and the time to load follow the window's length,
 * and not the run's. */
#ifndef HOTLINE_LIVE_WINDOW_H
#define HOTLINE_LIVE_WINDOW_H

#include "load/profile.h"

struct hotline_window {
    int socket_fd; /* see format/live.h; -1 once the recorder has closed it */
    uint64_t most_parts;
    GArray *parts; /* of hotline_live_part, oldest first */
};

/* Takes over the socket. The recorder stops sampling when _fini has closed it. */
void hotline_window_init(struct hotline_window *window, int socket_fd, uint64_t most_parts);
void hotline_window_fini(struct hotline_window *window);

/* Takes in the parts that have arrived, without waiting. False if there were none. */
bool hotline_window_advance(struct hotline_window *window);

struct hotline_profile *hotline_window_load(const struct hotline_window *window,
                                            struct hotline_detail detail,
                                            struct hotline_error *error);

/* Writes one profile and replaces no file. Returns the name that it got, for the caller to free. */
char *hotline_window_save(const struct hotline_window *window, const char *path,
                          struct hotline_error *error);

#endif
