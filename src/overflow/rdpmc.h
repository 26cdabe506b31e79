/* Reads a hardware counter without a system call, where the kernel allows it. */
#ifndef HOTLINE_OVERFLOW_RDPMC_H
#define HOTLINE_OVERFLOW_RDPMC_H

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint64_t hotline_register_reader(uint32_t number);

/* The protocol of linux/perf_event.h, for the counted thread only. False if the event is not on a
 * counter just now or may not be read there. */
static inline bool hotline_read_user_page(const volatile struct perf_event_mmap_page *page,
                                          hotline_register_reader *read_register, uint64_t *value)
{
    uint32_t sequence;
    do {
        sequence = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        const uint32_t index = page->index;
        if (!page->cap_user_rdpmc || !index)
            return false;
        /* The register is narrower than 64 bits, and signed. */
        const unsigned spare_bits = 64U - page->pmc_width;
        const int64_t raw = (int64_t)(read_register(index - 1) << spare_bits) >> spare_bits;
        *value = (uint64_t)page->offset + (uint64_t)raw;
        atomic_signal_fence(memory_order_seq_cst);
    } while (page->lock != sequence);
    return true;
}

#if defined(__x86_64__)
#define HOTLINE_HAS_RDPMC true
static inline uint64_t hotline_rdpmc(uint32_t number)
{
    return __builtin_ia32_rdpmc((int)number);
}
#else
#define HOTLINE_HAS_RDPMC false
static inline uint64_t hotline_rdpmc(uint32_t number)
{
    (void)number;
    __builtin_unreachable();
}
#endif

#endif
