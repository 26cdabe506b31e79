/* ncurses restores the terminal only for SIGINT and SIGTERM, and with calls that are not safe in a
 * handler. So the modes and the bytes that undo everything are set aside at the start, and any
 * fatal signal needs only tcsetattr and write. */
#include "view/browser/screen.h"

#include "view/browser/lines.h"
#include "view/text.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#define ESCAPE_DELAY_MS 25
#define SIGNAL_STACK_BYTES (64 * 1024)
#define CONTROL(letter) ((letter)&0x1f)

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,
                                    SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
                                    SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};

static struct {
    SCREEN *curses;
    FILE *keyboard;
    volatile sig_atomic_t is_open;
    struct termios modes;
    char undo[256];
    int real_stderr, held_stderr; /* -1 unless it is held back */
    struct sigaction earlier[G_N_ELEMENTS(fatal_signals)];
    attr_t inks[HOTLINE_INK_PLACE + 1];
    attr_t bar;
    bool is_unicode;
} screen;

static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value && (intptr_t)value != -1 ? value : "";
}

bool hotline_screen_check(struct hotline_error *error)
{
    if (!isatty(STDOUT_FILENO))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "the output is not a terminal; 'hotline report' prints text");
    int found;
    const bool is_known = setupterm(NULL, STDOUT_FILENO, &found) == OK;
    const bool moves_cursor = is_known && *capability("cup");
    if (is_known)
        del_curterm(cur_term);
    const char *name = g_getenv("TERM");
    return moves_cursor ||
           hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "the terminal type '%s' %s; set TERM to one such as xterm, or use "
                        "'hotline report'",
                        name ? name : "", is_known ? "cannot move the cursor" : "is unknown");
}

static void hold_stderr(void)
{
    screen.held_stderr = isatty(STDERR_FILENO) ? memfd_create("stderr", MFD_CLOEXEC) : -1;
    screen.real_stderr = screen.held_stderr < 0 ? -1 : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    if (screen.real_stderr >= 0)
        dup2(screen.held_stderr, STDERR_FILENO);
}

/* Safe in a signal handler. */
static void release_stderr(void)
{
    if (screen.real_stderr < 0)
        return;
    dup2(screen.real_stderr, STDERR_FILENO);
    lseek(screen.held_stderr, 0, SEEK_SET);
    char bytes[512];
    for (ssize_t size; (size = read(screen.held_stderr, bytes, sizeof bytes)) > 0;)
        if (write(STDERR_FILENO, bytes, (size_t)size) < 0)
            break;
    close(screen.held_stderr);
    close(screen.real_stderr);
    screen.real_stderr = -1;
}

void hotline_screen_abandon(void)
{
    if (!screen.is_open)
        return;
    screen.is_open = false;
    if (write(STDOUT_FILENO, screen.undo, strlen(screen.undo)) >= 0)
        tcsetattr(STDOUT_FILENO, TCSANOW, &screen.modes);
    release_stderr();
}

static void restore_signals(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &screen.earlier[i], NULL);
}

static void on_fatal_signal(int number)
{
    const int saved_errno = errno;
    hotline_screen_abandon();
    restore_signals();
    raise(number);
    errno = saved_errno;
}

static void catch_signals(void)
{
    static char stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &screen.earlier[i]);
        if (screen.earlier[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

/* Delays such as $<2> are for tputs, and would be printed. */
static void prepare_undo(void)
{
    static const char *const names[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_autoptr(GString) undo = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append(undo, capability(names[i]));
    if (!*capability("rmcup"))
        g_string_append(undo, capability("clear"));
    for (const char *delay; (delay = strstr(undo->str, "$<")) && strchr(delay, '>');)
        g_string_erase(undo, delay - undo->str, strchr(delay, '>') + 1 - delay);
    g_strlcpy(screen.undo, undo->str, sizeof screen.undo);
}

static void choose_inks(void)
{
    const struct hotline_terminal terminal = hotline_terminal_of(stdout);
    screen.is_unicode = terminal.unicode;
    screen.inks[HOTLINE_INK_BOLD] = screen.inks[HOTLINE_INK_HOT] = A_BOLD;
    screen.inks[HOTLINE_INK_FAINT] = A_DIM;
    screen.bar = A_REVERSE;
    if (!terminal.colour || !has_colors() || start_color() != OK)
        return;
    const short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
    init_pair(1, COLOR_RED, background);
    init_pair(2, COLOR_YELLOW, background);
    init_pair(3, COLOR_CYAN, background);
    init_pair(4, COLOR_WHITE, COLOR_BLUE);
    screen.inks[HOTLINE_INK_HOT] = COLOR_PAIR(1);
    screen.inks[HOTLINE_INK_WARM] = COLOR_PAIR(2);
    screen.inks[HOTLINE_INK_PLACE] = COLOR_PAIR(3);
    screen.bar = COLOR_PAIR(4) | A_BOLD;
}

bool hotline_screen_open(struct hotline_error *error)
{
    /* The profile may have come through standard input. */
    screen.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!screen.keyboard || tcgetattr(STDOUT_FILENO, &screen.modes) != 0)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "there is no terminal to read keys from; 'hotline report' prints text");
    /* With these, ncurses would never notice a new size. Progress would come out at the end. */
    g_unsetenv("LINES");
    g_unsetenv("COLUMNS");
    g_unsetenv("DEBUGINFOD_PROGRESS");
    screen.real_stderr = -1;
    catch_signals();
    sigset_t all, earlier;
    sigfillset(&all);
    sigdelset(&all, SIGTTOU); /* a job in the background must stop here */
    sigprocmask(SIG_BLOCK, &all, &earlier);
    screen.curses = newterm(NULL, stdout, screen.keyboard);
    if (screen.curses) {
        prepare_undo();
        hold_stderr();
        screen.is_open = true;
        atexit(hotline_screen_abandon);
        cbreak();
        noecho();
        keypad(stdscr, true);
        nodelay(stdscr, true);
        set_escdelay(ESCAPE_DELAY_MS);
        curs_set(0);
        choose_inks();
    } else {
        restore_signals();
    }
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return screen.curses ||
           hotline_fail(error, HOTLINE_ERROR_INVALID, "ncurses cannot use this terminal");
}

void hotline_screen_close(void)
{
    if (screen.is_open) {
        endwin();
        screen.is_open = false;
        release_stderr();
    }
    restore_signals();
    delscreen(screen.curses);
    if (screen.keyboard != stdin)
        fclose(screen.keyboard);
}

size_t hotline_screen_width(void)
{
    return (size_t)MAX(COLS, 1);
}

size_t hotline_screen_height(void)
{
    return (size_t)MAX(LINES, 1);
}

/* Returns the room that is left. */
static int put_text(const char *text, size_t length, int room)
{
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        wchar_t letter = (wchar_t)g_utf8_get_char(at);
        if (letter > '~' && (!screen.is_unicode || wcwidth(letter) < 0))
            letter = '?';
        room -= wcwidth(letter);
        if (room < 0)
            break;
        addnwstr(&letter, 1);
    }
    return room;
}

void hotline_screen_put(size_t row, enum hotline_line_style style, const char *margin,
                        const char *line)
{
    if (move((int)row, 0) != OK)
        return;
    const attr_t whole = style == HOTLINE_LINE_BAR        ? screen.bar
                         : style == HOTLINE_LINE_SELECTED ? A_REVERSE
                                                          : A_NORMAL;
    attrset((int)whole);
    hline(' ' | whole, COLS);
    int room = put_text(margin, strlen(margin), COLS);
    for (struct hotline_ink_run run = {.rest = line}; room >= 0 && hotline_ink_run_next(&run);) {
        attrset((int)(whole ? whole : screen.inks[run.ink]));
        room = put_text(run.text, run.length, room);
    }
    attrset(A_NORMAL);
}

void hotline_screen_put_right(size_t row, const char *text)
{
    const int width = (int)hotline_text_width(text);
    attrset((int)screen.bar);
    if (width <= COLS && move((int)row, COLS - width) == OK)
        put_text(text, strlen(text), width);
    attrset(A_NORMAL);
}

void hotline_screen_show(void)
{
    if (screen.is_open)
        refresh();
}

static int translate(bool is_function_key, wint_t key)
{
    static const struct {
        wint_t function_key, letter;
        enum hotline_key key;
    } keys[] = {
        {KEY_UP, CONTROL('P'), HOTLINE_KEY_UP},
        {KEY_DOWN, CONTROL('N'), HOTLINE_KEY_DOWN},
        {KEY_LEFT, 0, HOTLINE_KEY_LEFT},
        {KEY_RIGHT, 0, HOTLINE_KEY_RIGHT},
        {KEY_PPAGE, CONTROL('B'), HOTLINE_KEY_PAGE_UP},
        {KEY_NPAGE, CONTROL('F'), HOTLINE_KEY_PAGE_DOWN},
        {KEY_HOME, 0, HOTLINE_KEY_HOME},
        {KEY_END, 0, HOTLINE_KEY_END},
        {KEY_ENTER, '\n', HOTLINE_KEY_ENTER},
        {KEY_BACKSPACE, 0x7f, HOTLINE_KEY_BACKSPACE},
        {KEY_DC, '\b', HOTLINE_KEY_BACKSPACE},
        {KEY_BTAB, 0, HOTLINE_KEY_BACK_TAB},
        {KEY_F(1), 0, HOTLINE_KEY_HELP},
        {KEY_RESIZE, CONTROL('L'), HOTLINE_KEY_REDRAW},
    };
    for (size_t i = 0; key && i < G_N_ELEMENTS(keys); i++)
        if (key == (is_function_key ? keys[i].function_key : keys[i].letter))
            return (int)keys[i].key;
    return is_function_key ? HOTLINE_KEY_NONE : (int)key;
}

int hotline_screen_read_key(int timeout_ms)
{
    wint_t letter;
    int kind = screen.is_open ? get_wch(&letter) : ERR;
    if (kind == ERR && screen.is_open) {
        /* ncurses reports a hang-up as it does a timeout. */
        struct pollfd keyboard = {fileno(screen.keyboard), POLLIN, 0};
        if (poll(&keyboard, 1, timeout_ms) > 0 && keyboard.revents != POLLIN)
            return HOTLINE_KEY_CLOSED;
        kind = screen.is_open ? get_wch(&letter) : ERR;
    }
    if (!screen.is_open)
        return HOTLINE_KEY_CLOSED;
    const int key = kind == ERR ? HOTLINE_KEY_NONE : translate(kind == KEY_CODE_YES, letter);
    if (key == HOTLINE_KEY_REDRAW)
        clearok(curscr, true);
    return key;
}
