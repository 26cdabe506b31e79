#include "live/recorder.h"

#include "cmdline/say.h"
#include "cmdline/status.h"
#include "format/live.h"
#include "load/profile_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define CHECK_INTERVAL_MS 50

static void close_once(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

void hotline_live_recorder_init(struct hotline_live_recorder *recorder)
{
    *recorder = (struct hotline_live_recorder){.output = {-1, -1}, .input_fd = -1};
    for (int fd = 0; fd < HOTLINE_STANDARD_STREAMS; fd++)
        recorder->streams[fd] = fcntl(fd, F_DUPFD_CLOEXEC, HOTLINE_STANDARD_STREAMS);
    const int terminal_fd = open("/dev/tty", O_RDWR);
    for (int fd = 0; terminal_fd >= 0 && fd < HOTLINE_STANDARD_STREAMS; fd++)
        if (fd == STDERR_FILENO ? recorder->streams[fd] < 0 : !isatty(fd))
            dup2(terminal_fd, fd);
    if (terminal_fd >= HOTLINE_STANDARD_STREAMS)
        close(terminal_fd);
}

static bool replace_terminals(struct hotline_live_recorder *recorder, struct hotline_error *error)
{
    int *streams = recorder->streams;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        if (!isatty(streams[fd]))
            continue;
        if (recorder->output.command_fd < 0 &&
            !hotline_held_output_init(&recorder->output, streams[fd], error))
            return false;
        dup3(recorder->output.command_fd, streams[fd], O_CLOEXEC);
    }
    close_once(&recorder->output.command_fd);
    if (!isatty(streams[STDIN_FILENO]))
        return true;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return hotline_fail_errno(error, "cannot make a pipe for the command's input");
    close(streams[STDIN_FILENO]);
    streams[STDIN_FILENO] = ends[0];
    recorder->input_fd = ends[1];
    fcntl(recorder->input_fd, F_SETFL, O_NONBLOCK);
    return true;
}

/* This program has since set variables for its own libraries. */
static GStrv first_environment(void)
{
    g_autofree char *block = NULL;
    size_t size;
    if (!g_file_get_contents("/proc/self/environ", &block, &size, NULL))
        return g_get_environ();
    GPtrArray *variables = g_ptr_array_new();
    for (const char *at = block; at < block + size; at += strlen(at) + 1)
        g_ptr_array_add(variables, g_strdup(at));
    g_ptr_array_add(variables, NULL);
    return (GStrv)g_ptr_array_free(variables, FALSE);
}

static _Noreturn void run_recorder(const int streams[HOTLINE_STANDARD_STREAMS], int socket_fd,
                                   const char *const *words)
{
    for (int fd = 0; fd < HOTLINE_STANDARD_STREAMS; fd++)
        if (streams[fd] < 0 || dup2(streams[fd], fd) < 0)
            close(fd);
    fcntl(socket_fd, F_SETFD, 0);
    g_autofree char *tool = hotline_measuring_tool_path();
    g_autofree char *number = g_strdup_printf("%d", socket_fd);
    const char *const start[] = {tool, HOTLINE_LIVE_MARK, number, "record"};
    g_autoptr(GArray) all = g_array_new(true, false, sizeof(char *));
    g_array_append_vals(all, start, G_N_ELEMENTS(start));
    g_array_append_vals(all, words, g_strv_length((char **)words));
    g_auto(GStrv) environment = first_environment();
    execvpe(tool, (char **)all->data, environment);
    hotline_say("cannot run %s: %s", tool, strerror(errno));
    _exit(HOTLINE_EXIT_FAILED);
}

int hotline_live_recorder_start(struct hotline_live_recorder *recorder, const char *const *words,
                                struct hotline_error *error)
{
    int ends[2];
    if (!replace_terminals(recorder, error))
        return -1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
        hotline_fail_errno(error, "cannot start the recorder");
        return -1;
    }
    /* If we were started with it ignored, the kernel would discard the exit status. */
    const sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    const pid_t pid = fork();
    if (pid == 0) {
        signal(SIGCHLD, inherited);
        run_recorder(recorder->streams, ends[1], words);
    }
    if (pid < 0) {
        hotline_fail_errno(error, "cannot start the recorder");
        close_once(&ends[0]);
    }
    recorder->pid = MAX(pid, 0);
    close(ends[1]);
    /* Or the other end of a pipe would wait for the view to end. */
    for (int fd = 0; fd < HOTLINE_STANDARD_STREAMS; fd++)
        close_once(&recorder->streams[fd]);
    return ends[0];
}

bool hotline_live_recorder_has_ended(struct hotline_live_recorder *recorder)
{
    if (recorder->pid && waitpid(recorder->pid, &recorder->wait_status, WNOHANG))
        recorder->pid = 0;
    return !recorder->pid;
}

static bool is_ready(int fd, short event)
{
    return poll(&(struct pollfd){fd, event, 0}, 1, CHECK_INTERVAL_MS) > 0;
}

/* Reading in the background would stop the whole job. A pipe with any room takes PIPE_BUF. */
static void pass_input(struct hotline_live_recorder *recorder)
{
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);
    if (recorder->input_fd < 0 || (foreground > 0 && foreground != getpgrp())) {
        poll(NULL, 0, CHECK_INTERVAL_MS);
        return;
    }
    if (!is_ready(recorder->input_fd, POLLOUT) || !is_ready(STDIN_FILENO, POLLIN))
        return;
    char bytes[PIPE_BUF];
    const ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (size < 0 ? errno != EINTR && errno != EAGAIN
                 : !size || write(recorder->input_fd, bytes, (size_t)size) < 0)
        close_once(&recorder->input_fd);
}

void hotline_live_recorder_finish(struct hotline_live_recorder *recorder, bool passes_input)
{
    signal(SIGPIPE, SIG_IGN);
    if (!passes_input)
        close_once(&recorder->input_fd);
    while (!hotline_live_recorder_has_ended(recorder))
        pass_input(recorder);
    hotline_held_output_release(&recorder->output);
    close_once(&recorder->output.control_fd);
    close_once(&recorder->input_fd);
}
