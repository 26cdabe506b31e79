/* A signal does not say whether it was sent to us alone or to our whole process group. A witness
 * process in the group can tell: it has the signal only in the second case. */
#include "record/relay.h"

#include "base/array.h"
#include "base/clock.h"
#include "record/source.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* timeout(1) signals its child and then the group, and a batch system each process in turn. */
#define WITNESS_PATIENCE_NS (50 * HOTLINE_NS_PER_MS)

static const int relayed[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static struct hotline_source *_Atomic waiting_source;
static _Atomic bool arrived[NSIG];
static pid_t witness;
static int witness_fd = -1;

static void on_signal(int number)
{
    const int saved_errno = errno;
    arrived[number] = true;
    struct hotline_source *source = waiting_source;
    if (source)
        source->operations->wake(source);
    errno = saved_errno;
}

static _Noreturn void run_witness(int fd)
{
    /* So that 'pkill hotline' does not look like a signal to the group. */
    prctl(PR_SET_NAME, "signal-witness");
    dup2(fd, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    for (int number; read(STDIN_FILENO, &number, sizeof number) == sizeof number;) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, number);
        const struct timespec patience = hotline_ns_timespec(WITNESS_PATIENCE_NS);
        const bool seen = sigtimedwait(&one, NULL, &patience) == number;
        send(STDIN_FILENO, &seen, sizeof seen, MSG_NOSIGNAL);
    }
    _exit(0);
}

static void start_witness(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return;
    witness = fork();
    if (witness == 0)
        run_witness(ends[1]);
    close(ends[1]);
    witness_fd = ends[0];
}

static bool group_got(int number)
{
    bool seen = false;
    return send(witness_fd, &number, sizeof number, MSG_NOSIGNAL) == sizeof number &&
           TEMP_FAILURE_RETRY(read(witness_fd, &seen, sizeof seen)) > 0 && seen;
}

static sigset_t relayed_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < HOTLINE_COUNT_OF(relayed); i++)
        sigaddset(&set, relayed[i]);
    return set;
}

static void handle(const sigset_t *handled, struct hotline_source *source)
{
    waiting_source = source;
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (int number = 1; number < NSIG; number++)
        if (sigismember(handled, number) == 1)
            sigaction(number, &action, NULL);
    sigprocmask(SIG_UNBLOCK, handled, NULL);
}

void hotline_relay_init(struct hotline_source *source)
{
    sigset_t handled = relayed_set();
    sigaddset(&handled, SIGCHLD);
    sigprocmask(SIG_BLOCK, &handled, NULL);
    start_witness();
    handle(&handled, source);
}

void hotline_relay_listen(struct hotline_source *source)
{
    sigset_t handled = relayed_set();
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
        sigdelset(&handled, SIGHUP); /* under nohup */
    handle(&handled, source);
}

bool hotline_relay_has_arrived(void)
{
    for (size_t i = 0; i < HOTLINE_COUNT_OF(relayed); i++)
        if (arrived[relayed[i]])
            return true;
    return false;
}

void hotline_relay_fini(void)
{
    waiting_source = NULL;
    if (witness_fd >= 0)
        close(witness_fd);
    if (witness > 0) {
        kill(witness, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(witness, NULL, 0));
    }
    witness = 0;
    witness_fd = -1;
}

void hotline_relay_forward(pid_t program)
{
    for (size_t i = 0; i < HOTLINE_COUNT_OF(relayed); i++) {
        const int number = relayed[i];
        if (!atomic_exchange(&arrived[number], false))
            continue;
        if (!group_got(number) || getpgid(program) != getpgrp())
            kill(program, number);
        else
            arrived[number] = false; /* our own copy of the signal to the group */
    }
}
