/* What each instruction of lanes.def does to one lane. */
#ifndef HOTLINE_LOOKAHEAD_KERNELS_H
#define HOTLINE_LOOKAHEAD_KERNELS_H

#include <emmintrin.h>
#include <stdint.h>

/* An instruction with one source gets it as both `a` and `b`. */
typedef __m128i hotline_kernel(__m128i a, __m128i b, __m128i c, uint64_t immediate);

#define HOTLINE_FUSED_ORDERS(X, name, type) X(name##132##type) X(name##213##type) X(name##231##type)
#define HOTLINE_FUSED_FORMS(X, name)  \
    HOTLINE_FUSED_ORDERS(X, name, SS) \
    HOTLINE_FUSED_ORDERS(X, name, SD) \
    HOTLINE_FUSED_ORDERS(X, name, PS) HOTLINE_FUSED_ORDERS(X, name, PD)

#define HOTLINE_DECLARE_KERNEL(name) hotline_kernel hotline_kernel_##name;
#define SSE(name, ...) HOTLINE_DECLARE_KERNEL(name)
#define SSE_BY(name, ...) HOTLINE_DECLARE_KERNEL(name)
#define BYTE_SHIFT(name) HOTLINE_DECLARE_KERNEL(name)
#define COMPARE(name) HOTLINE_DECLARE_KERNEL(name) HOTLINE_DECLARE_KERNEL(V##name)
#define BLEND(name) HOTLINE_DECLARE_KERNEL(name)
#define AVX(name, ...) HOTLINE_DECLARE_KERNEL(name)
#define FUSED(name) HOTLINE_FUSED_FORMS(HOTLINE_DECLARE_KERNEL, name)
#define ALIAS(...)
#include "lookahead/family/lanes.def"

#endif
