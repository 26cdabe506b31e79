/* How a recorder hands its profile to `hotline top`. It rotates, and sends each finished file,
 * which has no name, as a descriptor over a packet socket. So the viewer only sees whole profiles,
 * nothing is left behind however either ends, and the recorder never waits. */
#ifndef HOTLINE_FORMAT_LIVE_H
#define HOTLINE_FORMAT_LIVE_H

#include <stdint.h>

/* Before hotline-measure's command, and followed by the number of the socket's descriptor. */
#define HOTLINE_LIVE_MARK "--send-profile-to"

struct hotline_live_part {
    uint64_t number;           /* counts from 1 */
    uint64_t start_ns, end_ns; /* monotonic; a part is longer than usual if the job was stopped */
    int fd;                    /* last, as it is not sent as data */
};

enum hotline_live_result {
    HOTLINE_LIVE_DONE,
    HOTLINE_LIVE_NOT_NOW, /* the socket is full, or empty */
    HOTLINE_LIVE_CLOSED,
};

/* Neither blocks. The sender keeps its descriptor, and the receiver gets one to close. */
enum hotline_live_result hotline_live_send(int socket_fd, struct hotline_live_part part);
enum hotline_live_result hotline_live_receive(int socket_fd, struct hotline_live_part *part);

#endif
