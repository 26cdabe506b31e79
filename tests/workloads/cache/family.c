/* Each function runs its loop a known number of times: in threads, around forks and around exec. */
#include "planted.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEPS 1000
#define WRITER(name)                    \
    static SEPARATE void name(void)     \
    {                                   \
        static volatile int cell;       \
        for (int i = 0; i < STEPS; i++) \
            cell = i;                   \
    }

WRITER(before_fork)
WRITER(in_thread)
WRITER(in_child)
WRITER(before_exec)
WRITER(after_exec)

static pthread_barrier_t meeting;

/* Stays alive over the fork. */
static void *run_thread(void *result)
{
    in_thread();
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return result;
}

/* Executes itself once for each argument. */
int main(int argc, char **argv)
{
    if (getenv("AFTER_EXEC")) {
        after_exec();
    } else {
        pthread_t thread;
        pthread_barrier_init(&meeting, NULL, 2);
        pthread_create(&thread, NULL, run_thread, NULL);
        pthread_barrier_wait(&meeting);
        before_fork();
        if (fork() == 0) {
            in_child();
            _exit(0);
        }
        wait(NULL);
        pthread_barrier_wait(&meeting);
        pthread_join(thread, NULL);
        before_exec();
        setenv("AFTER_EXEC", "1", 1);
    }
    argv[argc - 1] = NULL;
    return argc > 1 ? execv(argv[0], argv) : 0;
}
