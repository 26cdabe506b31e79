/* Usage: hostile LIBRARY OTHER_LIBRARY. Allocates from the places that a tracker finds hardest, and
 * prints "ok" if the allocator still behaves. Built with -DPAGES, it is such a library. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef PAGES
void *make(size_t size_bytes);

/* Its frame differs from build to build, at the same address. */
void *make(size_t size_bytes)
{
    volatile char frame[PAGES * 4096];
    frame[0] = 0;
    return (char *)malloc(size_bytes) + frame[0];
}
#else
#define CHECK(condition) ((condition) ? (void)0 : (puts(#condition), exit(1)))
#define THREADS 4
#define STACK_BYTES 65536

static void *(*volatile saved_malloc)(size_t) = malloc;
static pthread_key_t key;
static ucontext_t caller, coroutine;

static void churn(size_t size_bytes)
{
    char *volatile block = malloc(size_bytes);
    block[size_bytes - 1] = 1;
    free(block);
}

/* Millions of different stacks, through frames of varying size. */
__attribute__((noinline)) static int descend(unsigned path, int depth)
{
    volatile char frame[path % 200 + 1];
    frame[0] = 0;
    if (!depth)
        churn(path % 9000 + 1);
    else if (path >> depth & 1)
        frame[0] = (char)(descend(path, depth - 1) * 2);
    else
        frame[0] = (char)(descend(path, depth - 1) + 1);
    return frame[0];
}

static void map_in_handler(int signal)
{
    munmap(mmap(NULL, (size_t)signal << 12, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0),
           (size_t)signal << 12);
}

static void at_thread_end(void *value)
{
    free(value);
    churn(100);
}

static void *work(void *unused)
{
    pthread_setspecific(key, malloc(1));
    for (unsigned i = 0; i < 8000; i++)
        descend(i * 2654435761U, 20);
    return unused;
}

static void on_own_stack(void)
{
    churn(1 << 20);
}

static void run_coroutine(void)
{
    char *memory = mmap(NULL, 2 * STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(memory, STACK_BYTES, PROT_READ | PROT_WRITE);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = memory, .ss_size = STACK_BYTES};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, on_own_stack, 0);
    swapcontext(&caller, &coroutine);
}

int main(int argc, char **argv)
{
    CHECK(saved_malloc == malloc && dlsym(RTLD_DEFAULT, "malloc") == (void *)malloc);
    volatile size_t too_much = SIZE_MAX / 2;
    errno = 0;
    CHECK(!saved_malloc(too_much) && errno == ENOMEM && !calloc(too_much, too_much));
    char *volatile kept = memcpy(malloc(10000), "kept", sizeof "kept");
    CHECK(!realloc(kept, too_much) && strcmp(kept, "kept") == 0);
    errno = EDOM;
    churn(100);
    CHECK(errno == EDOM);
    void *reserved = mmap(NULL, (size_t)1 << 38, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    munmap(reserved, (size_t)1 << 38);
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_LAZY | RTLD_DEEPBIND);
        CHECK(library);
        void *(*make)(size_t) = (void *(*)(size_t))dlsym(library, "make");
        memset(make(1 << 20), 1, 1 << 20);
        dlclose(library);
    }
    run_coroutine();
    pthread_key_create(&key, at_thread_end);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = map_in_handler, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0, status; i < 5; i++) {
        if (fork() == 0)
            _exit(descend((unsigned)i, 10) & 0);
        CHECK(wait(&status) > 0 && status == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    /* This would take minutes if each call labelled the whole block. */
    char *grown = NULL;
    for (size_t size = 200 << 20; size < (200 << 20) + 300000; size++)
        CHECK((grown = realloc(grown, size)));
    puts("ok");
    return 0;
}
#endif
