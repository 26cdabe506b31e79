/* Usage: own_sigurg USE
 * Uses SIGURG, the agent's signal, for its own ends. It must see every signal of its own, and
 * no other. Each use works for 100 ms. */
#include "workload.h"

#include <sys/signalfd.h>

#define PAYLOAD 42

HOT_FUNCTION(hot_urgent)

static sigset_t urgent;
static volatile sig_atomic_t calls, payload;

static void on_urgent(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    calls++;
    payload = info->si_value.sival_int;
}

static void handle(int flags)
{
    struct sigaction action = {.sa_sigaction = on_urgent, .sa_flags = SA_SIGINFO | flags};
    CHECK(sigaction(SIGURG, &action, NULL) == 0);
}

static sighandler_t disposition(void)
{
    struct sigaction action;
    CHECK(sigaction(SIGURG, NULL, &action) == 0);
    return action.sa_handler;
}

static void block(void)
{
    CHECK(sigprocmask(SIG_BLOCK, &urgent, NULL) == 0);
}

static bool is_blocked(void)
{
    sigset_t mask;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
    return sigismember(&mask, SIGURG);
}

static bool is_pending(void)
{
    sigset_t pending;
    CHECK(sigpending(&pending) == 0);
    return sigismember(&pending, SIGURG);
}

static void send_to_process(void)
{
    CHECK(sigqueue(getpid(), SIGURG, (union sigval){.sival_int = PAYLOAD}) == 0);
}

static void use_one_shot_handler(void)
{
    handle((int)SA_RESETHAND);
    hot_urgent(50 * MS);
    send_to_process();
    CHECK(calls == 1 && payload == PAYLOAD && disposition() == SIG_DFL);
    hot_urgent(50 * MS);
    send_to_process();
    CHECK(calls == 1);
}

static void use_mask(void)
{
    handle(0);
    block();
    hot_urgent(50 * MS);
    CHECK(!is_pending());
    send_to_process();
    hot_urgent(50 * MS);
    CHECK(calls == 0 && is_pending());
    CHECK(sigprocmask(SIG_UNBLOCK, &urgent, NULL) == 0);
    CHECK(calls == 1 && payload == PAYLOAD && !is_pending());
}

static void use_sigsuspend(void)
{
    handle(0);
    block();
    hot_urgent(50 * MS);
    send_to_process();
    sigset_t none;
    sigemptyset(&none);
    CHECK(sigsuspend(&none) < 0 && calls == 1 && is_blocked());
    hot_urgent(50 * MS);
}

static void *wait_for_urgent(void *unused)
{
    siginfo_t info;
    CHECK(is_blocked());
    hot_urgent(50 * MS);
    CHECK(sigwaitinfo(&urgent, &info) == SIGURG && info.si_value.sival_int == PAYLOAD);
    return unused;
}

static void use_waiting_thread(void)
{
    block();
    pthread_t waiter = start_thread(wait_for_urgent, NULL);
    hot_urgent(50 * MS);
    send_to_process();
    join_thread(waiter);
    CHECK(sigtimedwait(&urgent, NULL, &(struct timespec){0}) < 0 && errno == EAGAIN);
}

static void use_signalfd(void)
{
    struct signalfd_siginfo info;
    block();
    int fd = signalfd(-1, &urgent, SFD_NONBLOCK);
    hot_urgent(100 * MS);
    CHECK(read(fd, &info, sizeof info) < 0 && errno == EAGAIN);
    send_to_process();
    CHECK(read(fd, &info, sizeof info) == sizeof info && info.ssi_int == PAYLOAD);
}

static void use_across_exec(void)
{
    CHECK(signal(SIGURG, SIG_IGN) == SIG_DFL);
    block();
    hot_urgent(50 * MS);
    CHECK(execl("/proc/self/exe", "own_sigurg", "after_exec", NULL) == 0);
}

static void use_after_exec(void)
{
    hot_urgent(50 * MS);
    CHECK(disposition() == SIG_IGN && is_blocked());
}

static const struct {
    const char *name;
    void (*run)(void);
} USES[] = {
    {"handler", use_one_shot_handler}, {"mask", use_mask},         {"sigsuspend", use_sigsuspend},
    {"sigwait", use_waiting_thread},   {"signalfd", use_signalfd}, {"exec", use_across_exec},
    {"after_exec", use_after_exec},
};

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    for (size_t i = 0; i < LENGTH(USES); i++) {
        if (same(argv[1], USES[i].name)) {
            USES[i].run();
            return say_ok();
        }
    }
    return EXIT_FAILURE;
}
