/* A recorder leaves the program's environment as it is, so the program looks for it: at a socket
 * named after itself or one of its ancestors. A descriptor in a socket outlives its sender, so even
 * a program that is killed at once keeps its regions. */
#include "api/marks_offer.h"

#include "base/descriptor.h"
#include "channel/marks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_ANCESTORS 64

/* 0 if it is not known. */
static pid_t parent_of(pid_t pid)
{
    if (pid == getpid())
        return getppid();
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    const int fd = hotline_open(text, O_RDONLY);
    if (fd < 0)
        return 0;
    const ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    const char *after_name = strrchr(text, ')');
    return after_name && strlen(after_name) > strlen(") S ")
               ? (pid_t)strtol(after_name + strlen(") S "), NULL, 10)
               : 0;
}

/* Any user can bind an abstract name. */
static bool is_trusted(int connection, pid_t pid)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.pid == pid || peer.uid == geteuid() || peer.uid == 0);
}

static bool send_descriptor(int connection, int fd)
{
    union hotline_marks_rights rights = {.bytes = {0}};
    rights.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(rights.bytes + CMSG_LEN(0), &fd, sizeof fd);
    char byte = 0;
    const struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                                   .msg_iovlen = 1,
                                   .msg_control = &rights,
                                   .msg_controllen = sizeof rights};
    return sendmsg(connection, &message, MSG_NOSIGNAL) == 1;
}

static bool offer_at(pid_t pid, int fd)
{
    const int connection =
        hotline_fd_lift(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (connection < 0)
        return false;
    struct sockaddr_un address;
    const socklen_t length = hotline_marks_address(pid, &address);
    const bool is_sent = connect(connection, (struct sockaddr *)&address, length) == 0 &&
                         is_trusted(connection, pid) && send_descriptor(connection, fd);
    close(connection);
    return is_sent;
}

/* For a recorder that no socket leads to, as from an orphan or a container. The kernel reports
 * executable mappings to it, which is also how a jitdump is announced. */
static void announce(int fd)
{
    void *page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    if (page != MAP_FAILED)
        munmap(page, 1);
}

bool hotline_marks_offer(int fd)
{
    bool is_sent = false;
    pid_t pid = getpid();
    for (int i = 0; pid > 0 && i < MOST_ANCESTORS; i++, pid = parent_of(pid))
        is_sent |= offer_at(pid, fd);
    announce(fd);
    return is_sent;
}
