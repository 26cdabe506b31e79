#include "agent/signal_stack.h"

#include "agent/agent.h"
#include "agent/libc.h"
#include "agent/signals.h"

#include <stdbool.h>
#include <sys/auxv.h>

#define HANDLER_FRAME_BYTES 2048
#define ROOMY_STACK_BYTES ((size_t)64 << 10)
/* For kernels that do not say; enough for a frame with AVX-512 state. */
#define DEFAULT_KERNEL_FRAME_BYTES 4096

static HOTLINE_THREAD_LOCAL void *our_memory;
static HOTLINE_THREAD_LOCAL size_t our_bytes;
/* What the program is told while our stack is in force. */
static HOTLINE_THREAD_LOCAL stack_t pretended;

static size_t kernel_frame_bytes(void)
{
    const size_t stated = getauxval(AT_MINSIGSTKSZ);
    return stated ? stated : DEFAULT_KERNEL_FRAME_BYTES;
}

/* A burst that meets unmapped memory takes a second signal. */
static size_t burst_bytes(void)
{
    return HOTLINE_BURST_FRAME_BYTES + kernel_frame_bytes();
}

static bool fits_handler(const stack_t *stack)
{
    return !(stack->ss_flags & SS_DISABLE) &&
           stack->ss_size >= kernel_frame_bytes() + HANDLER_FRAME_BYTES +
                                 (hotline_agent.bursts.use ? burst_bytes() : 0);
}

bool hotline_signal_stack_fits_burst(const ucontext_t *context)
{
    const size_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return room < context->uc_stack.ss_size && room >= burst_bytes();
}

static void replace_unless_fit(void)
{
    stack_t current;
    const stack_t ours = {.ss_sp = our_memory, .ss_size = our_bytes};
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

bool hotline_signal_stack_is_unasked(const void *address)
{
    /* Go finds our stack by a bare system call, and takes it for its own. */
    return our_memory && !hotline_signals_are_handled_by_go() &&
           (uintptr_t)address - (uintptr_t)our_memory < our_bytes &&
           pretended.ss_flags & SS_DISABLE;
}

void hotline_signal_stack_install(void *memory, size_t size_bytes)
{
    our_bytes = size_bytes;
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
