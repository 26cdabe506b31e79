#include "agent/syscall_trap.h"

#include "agent/agent.h"
#include "agent/libc.h"
#include "agent/signal_frame.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <string.h>
#include <sys/prctl.h>
#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#endif

/* From the kernel's headers, which clash with the C library's or may be too old. */
#define SI_USER_DISPATCH 2
#define ARCH_SHADOW_STACK_STATUS 0x5005

_Atomic bool hotline_syscall_traps_ended;

static HOTLINE_THREAD_LOCAL volatile char selector;

bool hotline_syscall_trap_is_set(void)
{
    return selector;
}

bool hotline_syscall_trap_clear(void)
{
    const bool was_set = selector;
    selector = 0;
    return was_set;
}

bool hotline_prctl_restricts(int option)
{
    return option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP ||
           option == PR_SET_SYSCALL_USER_DISPATCH;
}

bool hotline_syscall_trap_sent(const siginfo_t *info)
{
    return info->si_signo == SIGSYS && info->si_code == SI_USER_DISPATCH;
}

#if defined(__x86_64__)

#define RED_ZONE_BYTES 128
#define SYSCALL_BYTES 2
#define RET_OPCODE 0xc3

extern const char hotline_exempt_start[], hotline_redirect_raised[], hotline_exempt_end[];
void hotline_return_from_signal(void);

/* Like a counter's, so that it is never taken for the program's. */
__attribute__((used))
const siginfo_t hotline_redirect_signal = {.si_signo = HOTLINE_AGENT_SIGNAL, .si_code = POLL_IN};

_Static_assert(HOTLINE_AGENT_SIGNAL == 23 && SYS_getpid == 39 && SYS_gettid == 186 &&
                   SYS_rt_tgsigqueueinfo == 297 && SYS_rt_sigreturn == 15 &&
                   SYS_rt_sigprocmask == 14,
               "as in the assembly");

/* The routine finds the program's address on the stack, below the red zone. A handler may fork
 * while it waits, so it asks who it is afterwards. A blocked signal is not raised, as it would stay
 * pending where the program can meet it. */
#define PUSH(name) "push %" name "\n.cfi_adjust_cfa_offset 8\n"
#define POP(name) "pop %" name "\n.cfi_adjust_cfa_offset -8\n"
/* clang-format off */
__asm__(".pushsection .text\n"
        ".type hotline_exempt_start, @function\n"
        "hotline_exempt_start:\n"
        ".cfi_startproc\n"
        ".cfi_def_cfa_offset 136\n"
        ".cfi_offset %rip, -136\n"
        ".cfi_signal_frame\n"
        "syscall\n"
        "movzbl hotline_syscall_traps_ended(%rip), %ecx\n"
        "jrcxz 1f\n"
        "ret $128\n"
        "1:\n"
        "pushf\n.cfi_adjust_cfa_offset 8\n"
        PUSH("rax") PUSH("rdi") PUSH("rsi") PUSH("rdx") PUSH("r10")
        "xor %esi, %esi\n"
        "lea -8(%rsp), %rdx\n"
        "mov $8, %r10d\n"
        "mov $14, %eax\n"
        "syscall\n"
        "btl $23 - 1, (%rdx)\n"
        "jc hotline_redirect_raised\n"
        "mov $39, %eax\n"
        "syscall\n"
        "mov %eax, %edi\n"
        "mov $186, %eax\n"
        "syscall\n"
        "mov %eax, %esi\n"
        "mov $23, %edx\n"
        "lea hotline_redirect_signal(%rip), %r10\n"
        "mov $297, %eax\n"
        "syscall\n"
        "hotline_redirect_raised:\n"
        POP("r10") POP("rdx") POP("rsi") POP("rdi") POP("rax")
        "popf\n.cfi_adjust_cfa_offset -8\n"
        "ret $128\n"
        ".cfi_endproc\n"
        "hotline_return_from_signal:\n"
        "endbr64\n"
        "add $8, %rsp\n"
        "mov $15, %eax\n"
        "syscall\n"
        "ud2\n"
        "hotline_exempt_end:\n"
        ".popsection");
/* clang-format on */

/* A debugger passes the sampling signal on silently, but stops at each SIGSYS. */
static bool is_traced(void)
{
    static const char label[] = "\nTracerPid:\t";
    char status[512] = "";
    const long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    syscall(SYS_read, fd, status, sizeof status - 1);
    syscall(SYS_close, fd);
    for (const char *line = status; (line = strchr(line, '\n')); line++)
        if (strncmp(line, label, sizeof label - 1) == 0)
            return line[sizeof label - 1] != '0';
    return false;
}

bool hotline_syscall_trap_probe(void)
{
    /* The routine returns without having been called, which a shadow stack forbids. */
    unsigned long shadow_stack = 0;
    syscall(SYS_arch_prctl, ARCH_SHADOW_STACK_STATUS, &shadow_stack);
    if (shadow_stack || is_traced() || !hotline_syscall_trap_enable())
        return false;
    hotline_syscall_trap_disable();
    return true;
}

bool hotline_syscall_trap_enable(void)
{
    return hotline_libc()->prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON,
                                 hotline_exempt_start, hotline_exempt_end - hotline_exempt_start,
                                 &selector) == 0;
}

void hotline_syscall_trap_disable(void)
{
    hotline_libc()->prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0UL, 0UL, 0UL);
}

void hotline_syscall_trap_set(struct hotline_call *call)
{
    call->function = hotline_return_from_signal;
    selector = SYSCALL_DISPATCH_FILTER_BLOCK;
}

void hotline_syscall_repeat(ucontext_t *context)
{
    context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_BYTES;
}

bool hotline_syscall_answer(const siginfo_t *info, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    switch (info->si_arch == AUDIT_ARCH_X86_64 ? info->si_syscall : -1) {
    case SYS_clock_gettime:
    case SYS_getpid:
    case SYS_getppid:
    case SYS_getrusage:
    case SYS_gettid:
    case SYS_gettimeofday:
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_times:
        break;
    default:
        return false;
    }
    /* It may fail only here, as a handler lacks the program's protection keys. */
    const long result = syscall(info->si_syscall, registers[REG_RDI], registers[REG_RSI]);
    if (result != -1)
        registers[REG_RAX] = result;
    return result != -1;
}

bool hotline_syscall_restricts(const siginfo_t *info, const ucontext_t *context)
{
    const int first = (int)context->uc_mcontext.gregs[REG_RDI];
    return info->si_syscall == SYS_seccomp ||
           (info->si_syscall == SYS_prctl && hotline_prctl_restricts(first));
}

/* These depend on the stack pointer, return twice, or may forbid what follows them. Nothing is
 * known of calls that are newer than this list. */
static bool must_stay_in_place(int number)
{
    switch (number) {
    case SYS_arch_prctl:
    case SYS_clone:
    case SYS_clone3:
    case SYS_execve:
    case SYS_execveat:
    case SYS_exit:
    case SYS_exit_group:
    case SYS_fork:
    case SYS_prctl:
    case SYS_ptrace:
    case SYS_rt_sigreturn:
    case SYS_seccomp:
    case SYS_sigaltstack:
    case SYS_vfork:
        return true;
    default:
        return number < 0 || (number > SYS_rseq && number < SYS_pidfd_send_signal) ||
               number > SYS_epoll_pwait2;
    }
}

/* NOLINTBEGIN(performance-no-int-to-ptr): registers hold the addresses. */
bool hotline_syscall_redirect(const siginfo_t *info, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    const bool may_be_cancelled = hotline_agent.cancels_by_address && !__libc_single_threaded &&
                                  *(const uint8_t *)registers[REG_RIP] == RET_OPCODE;
    const bool takes_signal =
        info->si_syscall == SYS_rt_sigaction && (int)registers[REG_RDI] == HOTLINE_AGENT_SIGNAL;
    /* The return address would then overwrite the end of this signal's frame. */
    const bool shares_stack = !hotline_stack_holds(&context->uc_stack, (uintptr_t)context) ||
                              hotline_stack_holds(&context->uc_stack, HOTLINE_CONTEXT_SP(context));
    if (info->si_arch != AUDIT_ARCH_X86_64 || takes_signal || shares_stack ||
        must_stay_in_place(info->si_syscall) || may_be_cancelled)
        return false;
    registers[REG_RSP] -= RED_ZONE_BYTES + (greg_t)sizeof(greg_t);
    *(greg_t *)registers[REG_RSP] = registers[REG_RIP];
    registers[REG_RIP] = (greg_t)hotline_exempt_start;
    return true;
}

bool hotline_syscall_repeat_return(const siginfo_t *info, ucontext_t *context)
{
    const ucontext_t *resumed = (const ucontext_t *)HOTLINE_CONTEXT_SP(context);
    if (info->si_arch != AUDIT_ARCH_X86_64 || info->si_syscall != SYS_rt_sigreturn ||
        sigismember(&resumed->uc_sigmask, HOTLINE_AGENT_SIGNAL))
        return false;
    sigaddset(&context->uc_sigmask, HOTLINE_AGENT_SIGNAL);
    hotline_syscall_repeat(context);
    return true;
}

bool hotline_syscall_is_redirected(const ucontext_t *context)
{
    const char *ip = (const char *)HOTLINE_CONTEXT_IP(context);
    return ip >= hotline_exempt_start && ip < hotline_exempt_end;
}

bool hotline_syscall_complete(ucontext_t *context)
{
    static const uint8_t pushed[] = {REG_R10, REG_RDX, REG_RSI, REG_RDI, REG_RAX, REG_EFL, REG_RIP};
    greg_t *registers = context->uc_mcontext.gregs;
    if (registers[REG_RIP] != (greg_t)hotline_redirect_raised)
        return false;
    const greg_t *stack = (const greg_t *)registers[REG_RSP];
    for (size_t i = 0; i < sizeof pushed; i++)
        registers[pushed[i]] = *stack++;
    registers[REG_RSP] = (greg_t)stack + RED_ZONE_BYTES;
    registers[REG_RCX] = registers[REG_RIP];
    return true;
}
/* NOLINTEND(performance-no-int-to-ptr) */

#else

bool hotline_syscall_trap_probe(void)
{
    return false;
}

bool hotline_syscall_trap_enable(void)
{
    return false;
}

void hotline_syscall_trap_disable(void)
{
}

bool hotline_syscall_answer(const siginfo_t *info, ucontext_t *context)
{
    return hotline_syscall_redirect(info, context);
}

bool hotline_syscall_restricts(const siginfo_t *info, const ucontext_t *context)
{
    (void)info;
    (void)context;
    return false;
}

bool hotline_syscall_repeat_return(const siginfo_t *info, ucontext_t *context)
{
    return hotline_syscall_redirect(info, context);
}

void hotline_syscall_trap_set(struct hotline_call *call)
{
    (void)call;
}

void hotline_syscall_repeat(ucontext_t *context)
{
    (void)context;
}

bool hotline_syscall_redirect(const siginfo_t *info, ucontext_t *context)
{
    (void)info;
    (void)context;
    return false;
}

bool hotline_syscall_is_redirected(const ucontext_t *context)
{
    (void)context;
    return false;
}

bool hotline_syscall_complete(ucontext_t *context)
{
    (void)context;
    return false;
}

#endif
