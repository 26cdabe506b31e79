/* Runs its arguments as a script, and prints what each call returns.
 *   +NAME, ?NAME, -NAME   begin, read and end a region; without NAME, pass NULL
 *   NUMBER                take that many page faults
 *   stop, ipc, shutdown   PAPI_hl_stop, PAPI_ipc, PAPI_shutdown
 *   threads, fork         run the rest in three threads at once, or in a child and then here
 *   strict                make errors end the program
 *   chdir                 go to the root directory */
#include "expect.h"
#include "faults.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 3
};

static void *run(void *script);

static void run_in_threads(char **script)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, run, script), 0);
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_join(threads[i], NULL), 0);
}

static int call(const char *word)
{
    const char *name = word[1] ? word + 1 : NULL;
    float real_time, cpu_time, ipc;
    long long count;
    switch (word[0]) {
    case '+':
        return PAPI_hl_region_begin(name);
    case '?':
        return PAPI_hl_read(name);
    case '-':
        return PAPI_hl_region_end(name);
    default:
        return strcmp(word, "ipc") ? PAPI_hl_stop() : PAPI_ipc(&real_time, &cpu_time, &count, &ipc);
    }
}

static void *run(void *script)
{
    for (char **word = script; *word; word++) {
        if (!strcmp(*word, "threads")) {
            run_in_threads(word + 1);
            break;
        }
        if (!strcmp(*word, "fork")) {
            if (fork() != 0)
                wait(NULL);
        } else if (!strcmp(*word, "chdir")) {
            EXPECT(chdir("/"), 0);
        } else if (!strcmp(*word, "strict")) {
            EXPECT_OK(PAPI_set_debug(PAPI_VERB_ESTOP));
        } else if (!strcmp(*word, "shutdown")) {
            PAPI_shutdown();
        } else if (**word >= '0' && **word <= '9') {
            take_faults((int)strtol(*word, NULL, 10));
        } else {
            /* Not through stdio, whose buffer would fault inside the region. */
            char line[16];
            size_t size = (size_t)snprintf(line, sizeof line, "%d\n", call(*word));
            EXPECT(write(STDOUT_FILENO, line, size), (long long)size);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    run(argv + 1);
    return EXIT_SUCCESS;
}
