#include "histogram/histogram.h"

#include <hotline/hotline.h>

_Static_assert(HOTLINE_BINS_SCALE_BYTE == HOTLINE_SCALE_BYTE, "one arithmetic serves both");

#define ADD_SATURATING(type, highest)                                                         \
    do {                                                                                      \
        __typeof__(type) *bin = (__typeof__(type) *)bins->counts + index;                     \
        __typeof__(type) old = __atomic_load_n(bin, __ATOMIC_RELAXED);                        \
        while (!__atomic_compare_exchange_n(                                                  \
            bin, &old, amount > (uint64_t)((highest)-old) ? (highest) : (type)(old + amount), \
            true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))                                        \
            ;                                                                                 \
    } while (0)

void hotline_bins_add(struct hotline_bins *bins, uintptr_t ip, uint64_t amount)
{
    if (!bins)
        return;
    const uint64_t index = hotline_bucket_index(ip - bins->origin, bins->scale);
    const unsigned bin_bytes =
        bins->counts && ip >= bins->origin && index < bins->count ? bins->bin_bytes : 0;
    if (bin_bytes == sizeof(uint16_t))
        ADD_SATURATING(uint16_t, UINT16_MAX);
    else if (bin_bytes == sizeof(uint32_t))
        ADD_SATURATING(uint32_t, UINT32_MAX);
    else if (bin_bytes == sizeof(uint64_t))
        ADD_SATURATING(uint64_t, UINT64_MAX);
    else
        __atomic_fetch_add(&bins->outside, amount, __ATOMIC_RELAXED);
}
