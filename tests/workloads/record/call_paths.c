/* Usage: call_paths [LIBRARY...]
 * Faults FAULTS times in `touch`, by way of each function named via_*. Each library is loaded in
 * turn, most likely at one address, and has `touch` called back. */
#include "workload.h"

#include <alloca.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <ucontext.h>

#define FAULTS 20
#define PAGE_BYTES 65536L
#define STACK_BYTES 65536
/* Keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("")

DISTINCT static void touch(void)
{
    volatile char *memory =
        mmap(NULL, FAULTS * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < FAULTS; i++)
        memory[i * PAGE_BYTES] = 1;
    usleep(2 * MS); /* lets the recorder keep up */
}

DISTINCT static void via_recursion(int depth)
{
    depth ? via_recursion(depth - 1) : touch();
    STAY();
}

/* On x86-64 gcc describes this frame with DWARF expressions. */
DISTINCT static void via_realigned_frame(size_t size_bytes)
{
    _Alignas(128) volatile char aligned[16];
    volatile char *variable = alloca(size_bytes);
    aligned[0] = variable[0] = 1;
    touch();
    CHECK(aligned[0]);
}

#ifdef FROM_INIT
__attribute__((used)) DISTINCT static void via_init(void)
{
    touch();
    STAY();
}

/* The linker puts this into _init, which has no unwind entry. */
#ifdef __x86_64__
__asm__(".pushsection .init; call via_init; .popsection");
#else
__asm__(".pushsection .init; bl via_init; .popsection");
#endif
#endif

static int compare(const void *left, const void *right)
{
    touch();
    return memcmp(left, right, 1);
}

DISTINCT static void via_libc(void)
{
    char pair[] = {2, 1};
    qsort(pair, 2, 1, compare);
    STAY();
}

static void handle(int signal_number)
{
    (void)signal_number;
    touch();
    STAY();
}

DISTINCT static void via_signal(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, NULL);
    raise(SIGUSR1);
    STAY();
}

DISTINCT static void via_coroutine(void)
{
    touch();
    STAY();
}

static void run_coroutine(void)
{
    static char stack[STACK_BYTES];
    ucontext_t home, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &home;
    makecontext(&coroutine, via_coroutine, 0);
    swapcontext(&home, &coroutine);
}

DISTINCT static void *via_thread(void *unused)
{
    touch();
    return unused;
}

DISTINCT __attribute__((noreturn)) static void leave(void)
{
    touch();
    _exit(say_ok());
}

/* Its return address is past its own end. */
DISTINCT static void via_last_instruction(void)
{
    leave();
}

static void call_library(const char *path)
{
#ifndef STATIC
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    ((void (*)(void (*)(void)))dlsym(library, "enter"))(touch);
    dlclose(library);
#endif
    (void)path;
}

int main(int argc, char **argv)
{
    CHECK(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0);
    via_recursion(30);
    via_realigned_frame(100);
    via_libc();
    via_signal();
    run_coroutine();
    join_thread(start_thread(via_thread, NULL));
    for (int i = 1; i < argc; i++)
        call_library(argv[i]);
    via_last_instruction();
    STAY();
    return EXIT_FAILURE;
}
