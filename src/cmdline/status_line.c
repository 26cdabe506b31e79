#include "cmdline/status_line.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define PREFIX "hotline: "
#define CLEAR_TO_END "\033[K"
#define USUAL_COLUMNS 80

static bool is_drawn;
static char present_step[HOTLINE_STEP_BYTES] = "working";

bool hotline_terminal_is_free(void)
{
    struct termios modes;
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return tcgetattr(STDERR_FILENO, &modes) == 0 && modes.c_lflag & ICANON &&
           (foreground <= 0 || foreground == getpgrp());
}

bool hotline_status_line_is_possible(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* A line that wrapped could not be drawn over. No character has more columns than bytes. */
void hotline_status_line_draw(const char *printable)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const size_t columns = size.ws_col ? size.ws_col : USUAL_COLUMNS;
    if (columns <= sizeof PREFIX)
        return;
    size_t length = strnlen(printable, columns - sizeof PREFIX);
    while (length && (printable[length] & 0xc0) == 0x80)
        length--;
    flockfile(stderr);
    fprintf(stderr, "\r" PREFIX "%.*s" CLEAR_TO_END, (int)length, printable);
    is_drawn = true;
    funlockfile(stderr);
}

void hotline_status_line_clear(void)
{
    flockfile(stderr);
    if (is_drawn)
        fputs("\r" CLEAR_TO_END, stderr);
    is_drawn = false;
    funlockfile(stderr);
}

void hotline_step_set(const char *verb, const char *object)
{
    flockfile(stderr);
    if (verb) {
        snprintf(present_step, sizeof present_step, "%s %s", verb, object);
    } else {
        *present_step = '\0';
        hotline_status_line_clear();
    }
    funlockfile(stderr);
}

const char *hotline_step_get(char step[HOTLINE_STEP_BYTES])
{
    flockfile(stderr);
    memcpy(step, present_step, sizeof present_step);
    funlockfile(stderr);
    return step;
}
