#include "agent/signal_stack.h"

#include "agent/libc.h"
#include "overflow/sigsafe.h"

#include <stdbool.h>
#include <sys/auxv.h>

#define HANDLER_FRAME_BYTES 2048
#define ROOMY_STACK_BYTES ((size_t)64 << 10)
/* For kernels that do not say; enough for a frame with AVX-512 state. */
#define DEFAULT_KERNEL_FRAME_BYTES 4096

static HOTLINE_THREAD_LOCAL void *our_memory;
/* What the program is told while our stack is in force. */
static HOTLINE_THREAD_LOCAL stack_t pretended;

static bool fits_handler(const stack_t *stack)
{
    const size_t kernel_bytes = getauxval(AT_MINSIGSTKSZ);
    return !(stack->ss_flags & SS_DISABLE) &&
           stack->ss_size >=
               (kernel_bytes ? kernel_bytes : DEFAULT_KERNEL_FRAME_BYTES) + HANDLER_FRAME_BYTES;
}

static void replace_unless_fit(void)
{
    stack_t current;
    const stack_t ours = {.ss_sp = our_memory, .ss_size = HOTLINE_SIGNAL_STACK_BYTES};
    if (hotline_libc()->sigaltstack(NULL, &current) || fits_handler(&current))
        return;
    pretended = current;
    hotline_libc()->sigaltstack(&ours, NULL);
}

bool hotline_signal_stack_is_roomy(void)
{
    stack_t current;
    return hotline_libc()->sigaltstack(NULL, &current) == 0 && current.ss_sp != our_memory &&
           current.ss_size >= ROOMY_STACK_BYTES;
}

void hotline_signal_stack_install(void *memory)
{
    our_memory = memory;
    replace_unless_fit();
}

void hotline_signal_stack_remove(void)
{
    stack_t current;
    if (hotline_libc()->sigaltstack(NULL, &current) == 0 && current.ss_sp == our_memory)
        hotline_libc()->sigaltstack(&pretended, NULL);
    our_memory = NULL;
}

HOTLINE_EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    if (!our_memory)
        return hotline_libc()->sigaltstack(stack, old);
    /* The kernel judges the program's stack, while no sample can land on it. */
    sigset_t all, mask;
    sigfillset(&all);
    hotline_libc()->pthread_sigmask(SIG_BLOCK, &all, &mask);
    const int result = hotline_libc()->sigaltstack(stack, old);
    if (!result && old && old->ss_sp == our_memory) {
        const int on_stack = pretended.ss_flags & SS_DISABLE ? 0 : old->ss_flags & SS_ONSTACK;
        *old = pretended;
        old->ss_flags |= on_stack;
    }
    if (!result && stack)
        replace_unless_fit();
    hotline_libc()->pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return result;
}
