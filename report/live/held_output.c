/* The command writes to a pseudo-terminal, so that it buffers and colors its output as usual. Its
 * writes would fail once nobody reads that, so the reader is a process of its own: it is in another
 * session, out of reach of the signals for the job, and outlives a top that was killed. */
#include "live/held_output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#define KEPT_BYTES (4U << 20)
#define READ_BYTES 4096
/* More than a pseudo-terminal buffers. A command that never pauses must not hold up a release. */
#define READS_TO_DRAIN 64

/* The reader's only descriptors. */
enum reader_fd {
    MASTER_FD,
    TERMINAL_FD,
    CONTROL_FD,
    READER_FDS
};

struct output_reader {
    struct pollfd master, control; /* a descriptor is -1 after its end */
    GByteArray *held;              /* NULL once released */
    size_t dropped_bytes;
};

static void show(const uint8_t *bytes, size_t size)
{
    while (size) {
        const ssize_t written = write(TERMINAL_FD, bytes, size);
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return;
        if (written < 0)
            poll(&(struct pollfd){TERMINAL_FD, POLLOUT, 0}, 1, -1);
        bytes += MAX(written, 0);
        size -= (size_t)MAX(written, 0);
    }
}

static void trim(struct output_reader *reader)
{
    const guint excess = reader->held->len - MIN(reader->held->len, KEPT_BYTES);
    g_byte_array_remove_range(reader->held, 0, excess);
    reader->dropped_bytes += excess;
}

/* False if there was nothing. */
static bool read_output(struct output_reader *reader)
{
    uint8_t bytes[READ_BYTES];
    const ssize_t size = read(MASTER_FD, bytes, sizeof bytes);
    if (size <= 0) {
        if (!size || (errno != EAGAIN && errno != EINTR))
            reader->master.fd = -1;
        return false;
    }
    if (!reader->held)
        show(bytes, (size_t)size);
    else if (g_byte_array_append(reader->held, bytes, (guint)size)->len > 2 * KEPT_BYTES)
        trim(reader);
    return true;
}

static void release(struct output_reader *reader)
{
    char request;
    if (read(CONTROL_FD, &request, 1) != 1)
        reader->control.fd = -1;
    for (int i = 0; i < READS_TO_DRAIN && read_output(reader); i++)
        ;
    if (reader->held) {
        trim(reader);
        if (reader->dropped_bytes)
            dprintf(TERMINAL_FD,
                    "hotline: the first %zu bytes of the command's output are left out; redirect "
                    "it to keep all\n",
                    reader->dropped_bytes);
        show(reader->held->data, reader->held->len);
        g_clear_pointer(&reader->held, g_byte_array_unref);
    }
    send(CONTROL_FD, "", 1, MSG_NOSIGNAL);
}

static _Noreturn void run_reader(const int fds[READER_FDS])
{
    setsid();
    prctl(PR_SET_NAME, "output-relay");
    int copies[READER_FDS];
    for (int fd = 0; fd < READER_FDS; fd++)
        copies[fd] = fcntl(fds[fd], F_DUPFD, READER_FDS);
    for (int fd = 0; fd < READER_FDS; fd++)
        dup2(copies[fd], fd);
    closefrom(READER_FDS);
    struct output_reader reader = {
        {MASTER_FD, POLLIN, 0}, {CONTROL_FD, POLLIN, 0}, g_byte_array_new(), 0};
    while (reader.master.fd >= 0 || reader.control.fd >= 0) {
        struct pollfd ready[] = {reader.master, reader.control};
        poll(ready, G_N_ELEMENTS(ready), -1);
        if (ready[0].revents)
            read_output(&reader);
        if (ready[1].revents)
            release(&reader);
    }
    _exit(0);
}

/* The real terminal does what processing there is to do. */
static int open_slave(int master_fd, int terminal_fd)
{
    const int fd = master_fd < 0 || unlockpt(master_fd)
                       ? -1
                       : open(ptsname(master_fd), O_RDWR | O_NOCTTY | O_CLOEXEC);
    struct termios modes;
    if (fd >= 0 && tcgetattr(fd, &modes) == 0) {
        modes.c_oflag &= ~(tcflag_t)OPOST;
        tcsetattr(fd, TCSANOW, &modes);
    }
    struct winsize size;
    if (fd >= 0 && ioctl(terminal_fd, TIOCGWINSZ, &size) == 0)
        ioctl(fd, TIOCSWINSZ, &size);
    return fd;
}

bool hotline_held_output_init(struct hotline_held_output *held, int terminal_fd,
                              struct hotline_error *error)
{
    const int master_fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    const int slave_fd = open_slave(master_fd, terminal_fd);
    int ends[] = {-1, -1};
    const pid_t pid =
        slave_fd < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
    if (pid == 0)
        run_reader((const int[]){master_fd, terminal_fd, ends[1]});
    if (pid < 0)
        hotline_fail_errno(error, "cannot make a pseudo-terminal for the command's output");
    const int unused[] = {master_fd, ends[1], pid < 0 ? slave_fd : -1, pid < 0 ? ends[0] : -1};
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
        if (unused[i] >= 0)
            close(unused[i]);
    if (pid > 0)
        *held = (struct hotline_held_output){slave_fd, ends[0]};
    return pid > 0;
}

void hotline_held_output_release(const struct hotline_held_output *held)
{
    char answer;
    if (send(held->control_fd, "", 1, MSG_NOSIGNAL) == 1)
        TEMP_FAILURE_RETRY(read(held->control_fd, &answer, 1));
}
