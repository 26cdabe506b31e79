/* Short bursts of work between calls that any handled signal would end with EINTR. */
#include "workload.h"

#include <poll.h>
#include <sys/socket.h>

HOT_FUNCTION(hot_between)

int main(void)
{
    int sockets[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
    /* With a timeout, read ignores SA_RESTART. */
    struct timeval timeout = {.tv_usec = 1000};
    CHECK(setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);

    /* A long list keeps poll in the kernel long enough for many periods to end there. */
    static struct pollfd watched[500];
    for (size_t i = 0; i < LENGTH(watched); i++)
        watched[i] = (struct pollfd){.fd = sockets[0], .events = POLLIN};

    for (int round = 0; round < 2000; round++) {
        hot_between(190); /* about 200 with the last lap of its loop */
        for (int i = 0; i < 4; i++)
            CHECK(poll(watched, LENGTH(watched), 0) == 0);
        CHECK(nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL) == 0);
        char byte;
        if (round % 50 == 0)
            CHECK(read(sockets[0], &byte, 1) < 0 && errno == EAGAIN);
    }
    return say_ok();
}
