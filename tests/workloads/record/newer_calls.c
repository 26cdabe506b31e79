/* Uses the calls that older C libraries lack, keep elsewhere, or have in two versions. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) (void)((condition) || puts(#condition))

int main(void)
{
    /* The old version would give the script, which has no #!, to the shell. */
    const int script = open("script", O_WRONLY | O_CREAT, 0755);
    CHECK(write(script, "true\n", 5) == 5 && close(script) == 0);
    pid_t child;
    char *const words[] = {"echo", "ok", NULL};
    CHECK(posix_spawn(&child, "script", NULL, NULL, words, environ) == ENOEXEC);
    CHECK(posix_spawnp(&child, "./script", NULL, NULL, words, environ) == ENOEXEC);

    /* The old version would give an index, in place of what timer_delete takes. */
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0 && timer_delete(timer) == 0);

    /* Whatever is found must work. */
    int (*clock_wait)(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *) =
        (__typeof__(clock_wait))dlsym(RTLD_DEFAULT, "pthread_cond_clockwait");
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    CHECK(!clock_wait ||
          clock_wait(&condition, &mutex, CLOCK_MONOTONIC, &(struct timespec){0}) == ETIMEDOUT);
    int (*exec_at)(int, const char *, char *const[], char *const[], int) =
        (__typeof__(exec_at))dlsym(RTLD_DEFAULT, "execveat");
    fflush(stdout);
    return exec_at ? exec_at(AT_FDCWD, "/bin/echo", words, environ, 0) : execv("/bin/echo", words);
}
