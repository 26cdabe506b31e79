#include "source/live_marks.h"

#include "base/descriptor.h"
#include "channel/marks.h"
#include "source/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MOST_SILENT_CONNECTIONS 64
#define MOST_OFFERS_IN_A_ROUND 4096

static struct {
    int fd;
    /* Their programs have connected, and were held up before they could send. */
    int silent[MOST_SILENT_CONNECTIONS];
    size_t silent_count;
} offers = {.fd = -1};

void hotline_live_marks_listen(pid_t pid)
{
    struct sockaddr_un address;
    const socklen_t length = hotline_marks_address(pid, &address);
    offers.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (offers.fd >= 0 && (bind(offers.fd, (struct sockaddr *)&address, length) ||
                           listen(offers.fd, MOST_OFFERS_IN_A_ROUND)))
        hotline_live_marks_close();
}

void hotline_live_marks_close(void)
{
    while (offers.silent_count)
        close(offers.silent[--offers.silent_count]);
    if (offers.fd >= 0)
        close(offers.fd);
    offers.fd = -1;
}

/* Closes the connection, or keeps it among the silent ones. */
static void receive(int connection, hotline_marks_taker *take, void *context)
{
    union hotline_marks_rights rights = {.bytes = {0}};
    char byte;
    /* Without its padding, so that there is room for one descriptor only. */
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    const ssize_t size = recvmsg(connection, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size < 0 && errno == EAGAIN && offers.silent_count < MOST_SILENT_CONNECTIONS) {
        offers.silent[offers.silent_count++] = connection;
        return;
    }
    if (size > 0 && rights.header.cmsg_type == SCM_RIGHTS &&
        rights.header.cmsg_len == CMSG_LEN(sizeof(int))) {
        int fd;
        memcpy(&fd, rights.bytes + CMSG_LEN(0), sizeof fd);
        struct ucred peer;
        socklen_t peer_size = sizeof peer;
        if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 && peer.pid)
            take(context, (uint32_t)peer.pid, fd);
        close(fd);
    }
    close(connection);
}

void hotline_live_marks_take_offered(hotline_marks_taker *take, void *context)
{
    if (offers.fd < 0)
        return;
    const size_t count = offers.silent_count;
    offers.silent_count = 0;
    for (size_t i = 0; i < count; i++)
        receive(offers.silent[i], take, context);
    for (int i = 0, connection; i < MOST_OFFERS_IN_A_ROUND &&
                                (connection = accept4(offers.fd, NULL, NULL, SOCK_CLOEXEC)) >= 0;
         i++)
        receive(connection, take, context);
}

void hotline_live_marks_find(uint32_t pid, hotline_marks_taker *take, void *context)
{
    char text[64];
    snprintf(text, sizeof text, "/proc/%d/fd", hotline_live_thread((pid_t)pid));
    DIR *folder = hotline_open_folder(text);
    if (!folder)
        return;
    const size_t length = strlen(HOTLINE_MARKS_PATH);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (readlinkat(dirfd(folder), entry->d_name, text, length) != (ssize_t)length ||
            memcmp(text, HOTLINE_MARKS_PATH, length) != 0)
            continue;
        const int fd = hotline_open_at(dirfd(folder), entry->d_name, O_RDWR | O_NONBLOCK, 0);
        if (fd >= 0) {
            take(context, pid, fd);
            close(fd);
        }
    }
    closedir(folder);
}

uint32_t hotline_live_marks_own_tid(uint32_t tid)
{
    unsigned long own = 0;
    return hotline_read_status((pid_t)tid, "NSpid:", HOTLINE_LAST_NUMBER, &own) ? (uint32_t)own : 0;
}
