/* The flags of perf_event_attr that Linux gained in 5.12 and 5.13. They are bit-fields, which
 * older headers lack and no macro can add, so they go by their position. */
#ifndef HOTLINE_EVENT_ATTR_FLAGS_H
#define HOTLINE_EVENT_ATTR_FLAGS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The flags follow read_format, lowest bit first on a little-endian machine. */
#define HOTLINE_ATTR_FLAG_BYTE(flag) \
    (offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t) + (flag) / 8)

enum hotline_attr_flag {
    HOTLINE_ATTR_BUILD_ID = 34,
    HOTLINE_ATTR_INHERIT_THREAD = 35,
    HOTLINE_ATTR_REMOVE_ON_EXEC = 36,
};

static inline bool hotline_attr_has(const struct perf_event_attr *attr, enum hotline_attr_flag flag)
{
    return ((const uint8_t *)attr)[HOTLINE_ATTR_FLAG_BYTE(flag)] >> flag % 8 & 1;
}

static inline void hotline_attr_set(struct perf_event_attr *attr, enum hotline_attr_flag flag,
                                    bool is_on)
{
    uint8_t *byte = (uint8_t *)attr + HOTLINE_ATTR_FLAG_BYTE(flag);
    *byte = (uint8_t)((*byte & ~(1U << flag % 8)) | (unsigned)is_on << flag % 8);
}

#endif
