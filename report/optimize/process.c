#include "optimize/process.h"

#include "cmdline/say.h"
#include "cmdline/status.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A compiler takes about 10 ms for an empty file. */
#define WATCH_PERIOD_NS 3000000
#define GRACE_SECONDS 3
#define SHOWN_LINES 60

static sigset_t stop_signals, original_mask;
static int stop_signal;

void hotline_process_catch_signals(void)
{
    struct sigaction hangup;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGQUIT);
    sigaddset(&stop_signals, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&stop_signals, SIGHUP);
    sigset_t blocked = stop_signals;
    sigaddset(&blocked, SIGCHLD);
    /* A reader of the progress that goes away must not leave the build half done. */
    sigaddset(&blocked, SIGPIPE);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &blocked, &original_mask);
}

int hotline_process_stop_signal(void)
{
    if (!stop_signal) {
        const int pending = sigtimedwait(&stop_signals, NULL, &(struct timespec){0});
        stop_signal = MAX(pending, 0);
    }
    return stop_signal;
}

static double now_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static char *read_proc(pid_t pid, const char *name, gsize *size_bytes)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, size_bytes, NULL) ? g_steal_pointer(&text) : NULL;
}

/* A process group would not do: Ninja and timeout(1) make their own. */
static GArray *list_session(pid_t session)
{
    GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    for (const char *name; proc && (name = g_dir_read_name(proc));) {
        const pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (pid > 0 && getsid(pid) == session)
            g_array_append_val(pids, pid);
    }
    return pids;
}

static void watch_session(const struct hotline_launch *launch, pid_t session)
{
    g_autoptr(GArray) pids = list_session(session);
    for (guint i = 0; i < pids->len; i++) {
        gsize size_bytes = 0;
        g_autofree char *text = read_proc(g_array_index(pids, pid_t, i), "cmdline", &size_bytes);
        if (!text || !size_bytes)
            continue;
        g_autoptr(GPtrArray) argv = g_ptr_array_new();
        for (char *word = text; word < text + size_bytes; word += strlen(word) + 1)
            g_ptr_array_add(argv, word);
        g_ptr_array_add(argv, NULL);
        launch->watch((char **)argv->pdata, launch->context);
    }
}

/* The kernel's letter, or 'X' for what is gone. */
static char state_of(pid_t pid, const char *stat_name)
{
    g_autofree char *stat = read_proc(pid, stat_name, NULL);
    const char *name_end = stat ? strrchr(stat, ')') : NULL;
    if (!name_end || !name_end[1])
        return 'X';
    return name_end[2];
}

static void count_threads(pid_t session, struct hotline_outcome *outcome)
{
    unsigned running = 0;
    g_autoptr(GArray) pids = list_session(session);
    for (guint i = 0; i < pids->len; i++) {
        const pid_t pid = g_array_index(pids, pid_t, i);
        g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
        g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
        for (const char *tid; running < 2 && threads && (tid = g_dir_read_name(threads));) {
            g_autofree char *name = g_strdup_printf("task/%s/stat", tid);
            running += state_of(pid, name) == 'R';
        }
    }
    /* The child may not have begun its session yet. */
    outcome->seen_blocked += pids->len && running == 0;
    outcome->seen_serial += running == 1;
    outcome->seen_parallel += running > 1;
}

/* Returns whether any of them still lives. */
static bool signal_session(pid_t session, int number)
{
    bool any_lives = false;
    g_autoptr(GArray) pids = list_session(session);
    for (guint i = 0; i < pids->len; i++) {
        const pid_t pid = g_array_index(pids, pid_t, i);
        any_lives |= !strchr("XZ", state_of(pid, "stat"));
        kill(pid, number);
    }
    return any_lives;
}

/* Make deletes a half-written target on SIGTERM, so it gets the time to. */
static void end_session(pid_t session)
{
    const double deadline = now_seconds() + GRACE_SECONDS;
    signal_session(session, SIGTERM);
    while (signal_session(session, 0) && now_seconds() < deadline)
        g_usleep(G_USEC_PER_SEC / 100);
    signal_session(session, SIGKILL);
    kill(session, SIGKILL);
}

static bool redirect(int descriptor, const char *path, int flags)
{
    const int opened = open(path, flags, 0600);
    return opened == descriptor ||
           (opened >= 0 && dup2(opened, descriptor) >= 0 && close(opened) == 0);
}

static _Noreturn void become(const struct hotline_launch *launch)
{
    /* With O_APPEND, a command's own ">>/dev/stderr" keeps its place. */
    const int writing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    if (redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
        redirect(STDOUT_FILENO, launch->output_path, writing) &&
        (launch->errors_path ? redirect(STDERR_FILENO, launch->errors_path, writing)
                             : dup2(STDOUT_FILENO, STDERR_FILENO) >= 0))
        execve(launch->argv[0], (char *const *)launch->argv,
               launch->environment ? launch->environment : environ);
    hotline_say("cannot run %s: %s", launch->argv[0], strerror(errno));
    _exit(HOTLINE_EXIT_CANNOT_RUN);
}

/* Leaves it a zombie, which keeps its id from being used again. */
static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static double timeval_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / G_USEC_PER_SEC;
}

bool hotline_process_run(const struct hotline_launch *launch, struct hotline_outcome *outcome)
{
    *outcome = (struct hotline_outcome){.wait_status = W_EXITCODE(HOTLINE_EXIT_CANNOT_RUN, 0)};
    if (hotline_process_stop_signal())
        return false;
    const double start = now_seconds();
    const pid_t child = fork();
    if (child == 0)
        become(launch);
    if (child < 0) {
        hotline_say("cannot start a process: %s", strerror(errno));
        return false;
    }
    sigset_t awaited = stop_signals;
    sigaddset(&awaited, SIGCHLD);
    const struct timespec period = launch->watch || launch->counts_threads
                                       ? (struct timespec){0, WATCH_PERIOD_NS}
                                       : (struct timespec){1, 0};
    while (!has_ended(child) && !stop_signal && !outcome->timed_out) {
        if (launch->watch)
            watch_session(launch, child);
        if (launch->counts_threads)
            count_threads(child, outcome);
        const int received = sigtimedwait(&awaited, NULL, &period);
        if (received > 0 && received != SIGCHLD)
            stop_signal = received;
        /* After Ctrl-Z, which stops only us, it may have ended long ago. */
        outcome->timed_out = launch->most_seconds > 0 &&
                             now_seconds() - start > launch->most_seconds && !has_ended(child);
    }
    outcome->wall_seconds = now_seconds() - start;
    if (stop_signal || outcome->timed_out)
        end_session(child);
    struct rusage usage = {0};
    wait4(child, &outcome->wait_status, 0, &usage);
    outcome->cpu_seconds = timeval_seconds(usage.ru_utime) + timeval_seconds(usage.ru_stime);
    return outcome->wait_status == 0 && !stop_signal && !outcome->timed_out;
}

char *hotline_outcome_text(const struct hotline_outcome *outcome)
{
    if (outcome->timed_out)
        return g_strdup_printf("had not ended after %.0f s", outcome->wall_seconds);
    if (WIFSIGNALED(outcome->wait_status))
        return g_strdup_printf("was ended by signal %d (%s)", WTERMSIG(outcome->wait_status),
                               strsignal(WTERMSIG(outcome->wait_status)));
    return g_strdup_printf("ended with status %d", WEXITSTATUS(outcome->wait_status));
}

static void show_last_lines(const char *path)
{
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    const size_t size_bytes = file ? g_mapped_file_get_length(file) : 0;
    if (!size_bytes)
        return;
    const char *text = g_mapped_file_get_contents(file);
    size_t start = size_bytes - 1;
    for (unsigned lines = 0; start > 0 && size_bytes - start < SHOWN_LINES * 1000; start--)
        if (text[start - 1] == '\n' && ++lines == SHOWN_LINES)
            break;
    if (start)
        fputs("[...]\n", stderr);
    fwrite(text + start, 1, size_bytes - start, stderr);
    if (text[size_bytes - 1] != '\n')
        fputc('\n', stderr);
}

void hotline_process_say_failure(const struct hotline_launch *launch,
                                 const struct hotline_outcome *outcome, const char *what)
{
    if (hotline_process_stop_signal())
        return;
    show_last_lines(launch->output_path);
    show_last_lines(launch->errors_path);
    g_autofree char *ending = hotline_outcome_text(outcome);
    hotline_say("%s failed: it %s", what, ending);
}
