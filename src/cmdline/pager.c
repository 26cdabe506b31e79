/* The conventions are git's, but the pager starts only when the output is complete, and reads it
 * from a file in memory. So the terminal is free for progress meanwhile, short output needs no
 * pager, a pager that cannot start loses nothing, and leaving it early raises no SIGPIPE that
 * would replace the command's exit status. */
#include "cmdline/pager.h"

#include "cmdline/say.h"
#include "cmdline/status_line.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_PAGER "less"
/* As the shell has them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static int screen_fd = STDOUT_FILENO;

/* NULL if the user has made no choice. */
static const char *chosen_pager(void)
{
    return getenv("HOTLINE_PAGER") ?: getenv("PAGER");
}

static bool is_wanted(void)
{
    const char *pager = chosen_pager(), *terminal = getenv("TERM");
    const pid_t foreground = tcgetpgrp(STDOUT_FILENO);
    if (!isatty(STDOUT_FILENO) || (foreground > 0 && foreground != getpgrp()))
        return false;
    if (pager)
        return pager[strspn(pager, " \t")] && strcmp(pager, "cat") != 0;
    return terminal && strcmp(terminal, "dumb") != 0;
}

void hotline_pager_begin(void)
{
    /* The limit on files holds for those in memory too. */
    struct rlimit file_size;
    if (!is_wanted() || getrlimit(RLIMIT_FSIZE, &file_size) || file_size.rlim_cur != RLIM_INFINITY)
        return;
    const int held = memfd_create("hotline-output", MFD_CLOEXEC);
    if (held < 0)
        return;
    const int screen = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (screen >= 0 && dup2(held, STDOUT_FILENO) >= 0) {
        screen_fd = screen;
        hotline_say_on_stdout(isatty(STDERR_FILENO));
    } else if (screen >= 0) {
        close(screen);
    }
    close(held);
}

bool hotline_pager_is_holding(void)
{
    return screen_fd != STDOUT_FILENO;
}

int hotline_pager_screen_fd(void)
{
    return screen_fd;
}

/* With a row to spare for the prompt. Colours and the later bytes of a character take no room. */
static bool fits_on_screen(const unsigned char *text, size_t size_bytes)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    unsigned rows = 0, column = 0;
    bool is_in_colour_code = false;
    for (size_t i = 0; i < size_bytes; i++) {
        const unsigned char byte = text[i];
        if (byte == '\033' || is_in_colour_code) {
            is_in_colour_code = byte != 'm';
        } else if (byte == '\n' || ((byte & 0xc0) != 0x80 && ++column > size.ws_col)) {
            column = byte != '\n';
            if (++rows >= size.ws_row)
                return false;
        }
    }
    return true;
}

static _Noreturn void become_pager(int held)
{
    const char *pager = chosen_pager();
    setenv("LESS", "FRX", false);
    setenv("LV", "-c", false);
    if (lseek(held, 0, SEEK_SET) != 0 || dup2(held, STDIN_FILENO) < 0)
        _exit(EXIT_CANNOT_RUN);
    if (pager)
        execl("/bin/sh", "sh", "-c", pager, (char *)NULL);
    else
        execlp(DEFAULT_PAGER, DEFAULT_PAGER, (char *)NULL);
    _exit(EXIT_NOT_FOUND);
}

/* False if it could not start. Ctrl-C is for the pager, and no signal may end us before it does,
 * or it would share the terminal with the shell. */
static bool run_pager(int held)
{
    sigset_t endings, earlier;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGQUIT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, &earlier);
    signal(SIGCHLD, SIG_DFL);
    const pid_t pid = fork();
    if (pid == 0) {
        sigprocmask(SIG_SETMASK, &earlier, NULL);
        become_pager(held);
    }
    int status = 0;
    while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        ;
    /* This also discards those that are pending. */
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    return pid > 0 && code != EXIT_CANNOT_RUN && code != EXIT_NOT_FOUND;
}

static bool show(int held, size_t size_bytes)
{
    unsigned char *text = mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, held, 0);
    if (text == MAP_FAILED)
        return false;
    const bool shown = (!fits_on_screen(text, size_bytes) && run_pager(held)) ||
                       fwrite(text, 1, size_bytes, stdout) == size_bytes;
    munmap(text, size_bytes);
    return shown;
}

bool hotline_pager_end(void)
{
    if (!hotline_pager_is_holding())
        return true;
    const bool flushed = fflush(stdout) == 0;
    hotline_say_on_stdout(false);
    hotline_status_line_clear();
    const off_t size_bytes = lseek(STDOUT_FILENO, 0, SEEK_END);
    const int held = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(screen_fd, STDOUT_FILENO);
    close(screen_fd);
    screen_fd = STDOUT_FILENO;
    if (held < 0)
        return false;
    const bool shown = !size_bytes || show(held, (size_t)size_bytes);
    close(held);
    return flushed && shown;
}
