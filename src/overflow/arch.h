/* What differs between processors. */
#ifndef HOTLINE_OVERFLOW_ARCH_H
#define HOTLINE_OVERFLOW_ARCH_H

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define HOTLINE_PERF_REG_IP PERF_REG_X86_IP
#define HOTLINE_PERF_REG_SP PERF_REG_X86_SP
#define HOTLINE_HAS_PRECISE_EVENTS true
/* In bytes. An interrupt comes after the instruction that stalled. */
#define HOTLINE_LONGEST_INSTRUCTION 15
#define HOTLINE_LEAST_SKID_BYTES 1
#define HOTLINE_CONTEXT_IP(context) ((uint64_t)(context)->uc_mcontext.gregs[REG_RIP])
#define HOTLINE_CONTEXT_SP(context) ((uint64_t)(context)->uc_mcontext.gregs[REG_RSP])
#define HOTLINE_CONTEXT_FP(context) ((uint64_t)(context)->uc_mcontext.gregs[REG_RBP])
/* SYSCALL leaves its return address in RCX. */
#define HOTLINE_CONTEXT_FOLLOWS_SYSCALL(context) \
    ((context)->uc_mcontext.gregs[REG_RCX] == (context)->uc_mcontext.gregs[REG_RIP])
/* RAX to RIP, and R8 to R15. */
#define HOTLINE_PERF_STACK_REGS UINT64_C(0xff01ff)
#define HOTLINE_REGISTER_COUNT 17
#elif defined(__aarch64__)
#define HOTLINE_PERF_REG_IP PERF_REG_ARM64_PC
#define HOTLINE_PERF_REG_SP PERF_REG_ARM64_SP
/* The driver accepts precise_ip, and ignores it. */
#define HOTLINE_HAS_PRECISE_EVENTS false
/* In bytes. An interrupt may also abandon the instruction that stalled. */
#define HOTLINE_LONGEST_INSTRUCTION 4
#define HOTLINE_LEAST_SKID_BYTES 0
#define HOTLINE_CONTEXT_IP(context) ((uint64_t)(context)->uc_mcontext.pc)
#define HOTLINE_CONTEXT_SP(context) ((uint64_t)(context)->uc_mcontext.sp)
#define HOTLINE_CONTEXT_FP(context) ((uint64_t)(context)->uc_mcontext.regs[29])
/* The context does not tell. */
#define HOTLINE_CONTEXT_FOLLOWS_SYSCALL(context) false
#define HOTLINE_PERF_STACK_REGS ((UINT64_C(1) << HOTLINE_REGISTER_COUNT) - 1)
#define HOTLINE_REGISTER_COUNT 33
#else
#error "Hotline records on x86-64 and arm64"
#endif

/* Gives the registers as the kernel samples HOTLINE_PERF_STACK_REGS. */
static inline void hotline_context_registers(const ucontext_t *context,
                                             uint64_t registers[HOTLINE_REGISTER_COUNT])
{
#if defined(__x86_64__)
    static const uint8_t order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
                                    REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    for (int i = 0; i < HOTLINE_REGISTER_COUNT; i++)
        registers[i] = (uint64_t)context->uc_mcontext.gregs[order[i]];
#else
    for (int i = 0; i < HOTLINE_PERF_REG_SP; i++)
        registers[i] = context->uc_mcontext.regs[i];
    registers[HOTLINE_PERF_REG_SP] = HOTLINE_CONTEXT_SP(context);
    registers[HOTLINE_PERF_REG_IP] = HOTLINE_CONTEXT_IP(context);
#endif
}

/* Unlike syscall(), no library can replace it. Returns a failure as -errno. */
static inline long hotline_bare_syscall(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
    register long fourth __asm__("r10") = d, fifth __asm__("r8") = e, sixth __asm__("r9") = f;
    long result = number;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
#else
    register long result __asm__("x0") = a, second __asm__("x1") = b, third __asm__("x2") = c;
    register long fourth __asm__("x3") = d, fifth __asm__("x4") = e, sixth __asm__("x5") = f;
    register long call __asm__("x8") = number;
    __asm__ volatile("svc #0"
                     : "+r"(result)
                     : "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth), "r"(call)
                     : "memory");
#endif
    return result;
}

/* From every cache. */
static inline void hotline_evict_line(const volatile void *address)
{
#if defined(__x86_64__)
    __asm__ volatile("clflush (%0)" : : "r"(address) : "memory");
#else
    __asm__ volatile("dc civac, %0" : : "r"(address) : "memory");
#endif
}

static inline void hotline_finish_evictions(void)
{
#if defined(__x86_64__)
    __asm__ volatile("mfence; lfence" : : : "memory");
#else
    __asm__ volatile("dsb ish" : : : "memory");
#endif
}

static inline void hotline_sample_register(struct perf_event_attr *attr, unsigned number)
{
    attr->sample_type |= PERF_SAMPLE_REGS_USER;
    attr->sample_regs_user |= UINT64_C(1) << number;
}

/* Asks for the user instruction behind each sample that may be taken in the kernel. */
static inline void hotline_sample_user_ip(struct perf_event_attr *attr)
{
    if (!attr->exclude_kernel)
        hotline_sample_register(attr, HOTLINE_PERF_REG_IP);
}

#endif
