/* What differs between processors. */
#ifndef HOTLINE_OVERFLOW_MACHINE_H
#define HOTLINE_OVERFLOW_MACHINE_H

#include <asm/perf_regs.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define HOTLINE_PERF_REG_IP PERF_REG_X86_IP
#define HOTLINE_CONTEXT_IP(context) ((uint64_t)(context)->uc_mcontext.gregs[REG_RIP])
#elif defined(__aarch64__)
#define HOTLINE_PERF_REG_IP PERF_REG_ARM64_PC
#define HOTLINE_CONTEXT_IP(context) ((uint64_t)(context)->uc_mcontext.pc)
#else
#error "Hotline records on x86-64 and arm64"
#endif

#endif
