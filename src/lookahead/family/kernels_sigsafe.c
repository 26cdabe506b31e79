#include "lookahead/family/kernels.h"

#include "lookahead/family/native.h"

/* SSE's blends take their third source in XMM0. */
/* NOLINTBEGIN(bugprone-macro-parentheses): asm takes a bare string */
#define KERNEL(name, text, result)                                                 \
    __m128i hotline_kernel_##name(__m128i a, __m128i b, __m128i c, uint64_t entry) \
    {                                                                              \
        __asm__ volatile(text                                                      \
                         : [a] "+&x"(a), [c] "+&Yz"(c), [entry] "+&r"(entry)       \
                         : [b] "x"(b)                                              \
                         : "r11", "cc");                                           \
        return result;                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define KERNEL_BY(name, count, operands) \
    KERNEL(name, HOTLINE_BY_IMMEDIATE(count, #name " $.Limmediate, " operands), a)
#define FUSED_KERNEL(name) KERNEL(name, #name " %[b], %[a], %[c]", c)

#define SSE(name, ...) KERNEL(name, #name " %[b], %[a]", a)
#define SSE_BY(name, ...) KERNEL_BY(name, 256, "%[b], %[a]")
#define BYTE_SHIFT(name) KERNEL_BY(name, 256, "%[a]")
#define COMPARE(name) KERNEL_BY(name, 8, "%[b], %[a]") KERNEL_BY(V##name, 32, "%[b], %[a], %[a]")
#define BLEND(name) KERNEL(name, #name " %[c], %[b], %[a]", a)
#define AVX(name, ...) KERNEL(name, #name " %[b], %[a], %[a]", a)
#define FUSED(name) HOTLINE_FUSED_FORMS(FUSED_KERNEL, name)
#define ALIAS(...)
#include "lookahead/family/lanes.def"
