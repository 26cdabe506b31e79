#include "format/live.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>

struct live_packet {
    struct msghdr message;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void packet_init(struct live_packet *packet, struct hotline_live_part *part)
{
    *packet = (struct live_packet){.message = {.msg_iov = &packet->data,
                                               .msg_iovlen = 1,
                                               .msg_control = packet->control,
                                               .msg_controllen = sizeof packet->control},
                                   .data = {part, offsetof(struct hotline_live_part, fd)}};
}

enum hotline_live_result hotline_live_send(int socket_fd, struct hotline_live_part part)
{
    struct live_packet packet;
    packet_init(&packet, &part);
    const struct cmsghdr header = {
        .cmsg_len = CMSG_LEN(sizeof part.fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(packet.control, &header, sizeof header);
    memcpy(packet.control + CMSG_LEN(0), &part.fd, sizeof part.fd);
    if (sendmsg(socket_fd, &packet.message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return HOTLINE_LIVE_DONE;
    return errno == EAGAIN || errno == ETOOMANYREFS || errno == ENOBUFS ? HOTLINE_LIVE_NOT_NOW
                                                                        : HOTLINE_LIVE_CLOSED;
}

enum hotline_live_result hotline_live_receive(int socket_fd, struct hotline_live_part *part)
{
    struct live_packet packet;
    packet_init(&packet, part);
    const ssize_t size = recvmsg(socket_fd, &packet.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size <= 0)
        return size && errno == EAGAIN ? HOTLINE_LIVE_NOT_NOW : HOTLINE_LIVE_CLOSED;
    /* The kernel drops a descriptor for which we have no room. */
    if (!CMSG_FIRSTHDR(&packet.message))
        return HOTLINE_LIVE_NOT_NOW;
    memcpy(&part->fd, packet.control + CMSG_LEN(0), sizeof part->fd);
    return HOTLINE_LIVE_DONE;
}
