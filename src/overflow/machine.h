/* What differs between processors. */
#ifndef HOTLINE_OVERFLOW_MACHINE_H
#define HOTLINE_OVERFLOW_MACHINE_H

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define HOTLINE_PERF_REG_IP PERF_REG_X86_IP
#define HOTLINE_PERF_REG_SP PERF_REG_X86_SP
#define HOTLINE_HAS_PRECISE_EVENTS true
#define HOTLINE_CONTEXT_IP(context) ((uint64_t)(context)->uc_mcontext.gregs[REG_RIP])
#elif defined(__aarch64__)
#define HOTLINE_PERF_REG_IP PERF_REG_ARM64_PC
#define HOTLINE_PERF_REG_SP PERF_REG_ARM64_SP
/* The driver accepts precise_ip, and ignores it. */
#define HOTLINE_HAS_PRECISE_EVENTS false
#define HOTLINE_CONTEXT_IP(context) ((uint64_t)(context)->uc_mcontext.pc)
#else
#error "Hotline records on x86-64 and arm64"
#endif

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
