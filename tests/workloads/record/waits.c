/* Usage: waits PART...
 * Waits in several ways. Prints "NAME MICROSECONDS" for each, by its own clock, and the line of
 * each is marked with that name. It fails if any call is interrupted. */
#include "workload.h"

#include <netinet/in.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define TIMED(sum, call)                                 \
    do {                                                 \
        const long began_us = clock_us(CLOCK_MONOTONIC); \
        CHECK(call);                                     \
        (sum) += clock_us(CLOCK_MONOTONIC) - began_us;   \
    } while (0)
#define NAP(us) (nanosleep(&(struct timespec){0, (us)*1000}, NULL) == 0)
#define PART static DISTINCT void

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];

static void say(const char *name, long us)
{
    printf("%s %ld\n", name, us);
    fflush(stdout);
}

static void *hold_lock(void *unused)
{
    pthread_mutex_lock(&lock);
    CHECK(write(ends[1], "", 1) == 1 && NAP(150 * MS));
    pthread_mutex_unlock(&lock);
    say("holder", syscall(SYS_gettid));
    CHECK(NAP(100 * MS));
    return unused;
}

PART wait_for_lock(void)
{
    pthread_t holder;
    char byte;
    long us = 0;
    CHECK(pipe(ends) == 0 && pthread_create(&holder, NULL, hold_lock, NULL) == 0);
    CHECK(read(ends[0], &byte, 1) == 1);
    TIMED(us, pthread_mutex_lock(&lock) == 0); /* lock */
    say("lock", us);
    us = 0;
    TIMED(us, pthread_join(holder, NULL) == 0); /* join */
    say("join", us);
}

/* The buffer keeps the return addresses of earlier calls. */
PART read_pipe(void)
{
    char buffer[4096];
    long us = 0;
    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        for (int i = 0; i < 5; i++) {
            TIMED(us, NAP(30 * MS)); /* child */
            CHECK(write(ends[1], "", 1) == 1);
        }
        say("child", us);
        _exit(0);
    }
    for (int i = 0; i < 5; i++)
        TIMED(us, read(ends[0], buffer, 1) == 1); /* pipe */
    wait(NULL);
    say("pipe", us);
}

PART wait_in_epoll(void)
{
    const int fd = epoll_create1(0);
    struct epoll_event event;
    long us = 0;
    for (int i = 0; i < 3; i++)
        TIMED(us, epoll_wait(fd, &event, 1, 50) == 0); /* epoll */
    say("epoll", us);
}

/* A look is ten times as likely to meet one of the longer naps. */
PART take_naps(void)
{
    long short_us = 0, long_us = 0;
    for (int i = 0; i < 100; i++) {
        for (int j = 0; j < 20; j++)
            TIMED(short_us, NAP(200)); /* naps */
        TIMED(long_us, NAP(3 * MS));   /* dozes */
    }
    say("naps", short_us);
    say("dozes", long_us);
}

PART wait_for_socket(void)
{
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const struct timeval patience = {0, 100000};
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    long us = 0;
    CHECK(bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 1) == 0);
    CHECK(getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
    TIMED(us, accept(fd, NULL, NULL) < 0 && errno == EAGAIN); /* socket */
    say("socket", us);
    say("port", ntohs(address.sin_port));
}

/* Its frame has no fixed size, so only the frame pointer leads to its caller. */
PART nap_below_an_array(void)
{
    static volatile size_t size = 1000;
    char array[size];
    long us = 0;
    snprintf(array, size, "array");
    TIMED(us, NAP(100 * MS)); /* array */
    say(array, us);
}

/* The caller of such a frame can be told only by a direct call. */
PART call_directly(void)
{
    nap_below_an_array();
    CHECK(NAP(1));
}

/* By the kernel's own sums. */
static void *say_states(void *nap_us)
{
    const long began_us = clock_us(CLOCK_MONOTONIC);
    char line[80];
    while (clock_us(CLOCK_MONOTONIC) - began_us < 400 * MS)
        CHECK(!nap_us || NAP((long)nap_us));
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    CHECK(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    say("runnable", strtol(strchr(line, ' '), NULL, 10) / 1000);
    return NULL;
}

/* The batch policy keeps the napping thread from preempting the others when it wakes. */
PART share_one_core(void)
{
    cpu_set_t one;
    pthread_t threads[3];
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}) == 0);
    for (size_t i = 0; i < LENGTH(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, say_states, (void *)(i ? 0 : MS)) == 0);
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
}

PART be_stopped(void)
{
    long us = 0;
    const pid_t child = fork();
    if (child == 0) {
        TIMED(us, raise(SIGSTOP) == 0); /* stop */
        say("stop", us);
        _exit(0);
    }
    CHECK(waitpid(child, NULL, WUNTRACED) == child && NAP(150 * MS));
    CHECK(kill(child, SIGCONT) == 0 && waitpid(child, NULL, 0) == child);
}

static void *exec_again(void *unused)
{
    CHECK(NAP(20 * MS));
    execl("/proc/self/exe", "waits", "epoll", NULL);
    return unused;
}

PART exec_from_a_thread(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, exec_again, NULL) == 0);
    pthread_join(thread, NULL);
}

static void *sleep_for_ever(void *unused)
{
    for (;;)
        pause(); /* pool */
    return unused;
}

PART start_pool(void)
{
    for (pthread_t i = 0, thread; i < 20; i++)
        CHECK(pthread_create(&thread, NULL, sleep_for_ever, NULL) == 0);
}

PART await_input(void)
{
    char byte;
    say("ready", 0);
    CHECK(read(STDIN_FILENO, &byte, 1) >= 0); /* input */
}

PART forbid_tracing(void)
{
    CHECK(prctl(PR_SET_DUMPABLE, 0) == 0);
}

PART sleep_a_second(void)
{
    long us = 0;
    TIMED(us, NAP(999 * MS)); /* second */
    say("second", us);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {
        {"lock", wait_for_lock},   {"pipe", read_pipe},         {"epoll", wait_in_epoll},
        {"naps", take_naps},       {"socket", wait_for_socket}, {"array", call_directly},
        {"crowd", share_one_core}, {"stop", be_stopped},        {"exec", exec_from_a_thread},
        {"pool", start_pool},      {"input", await_input},      {"hide", forbid_tracing},
        {"second", sleep_a_second}};
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < LENGTH(parts); j++)
            if (strcmp(argv[i], parts[j].name) == 0)
                parts[j].run();
}
