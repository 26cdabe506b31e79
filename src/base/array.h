/* Growable arrays that report a failed allocation instead of aborting, because this code also
 * runs inside users' programs. */
#ifndef HOTLINE_BASE_ARRAY_H
#define HOTLINE_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define HOTLINE_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define HOTLINE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HOTLINE_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for sorting in rising order. A subtraction could overflow. */
#define HOTLINE_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* All zero is the empty array. Release it with free(array.items). */
#define HOTLINE_ARRAY(type)      \
    struct {                     \
        __typeof__(type) *items; \
        size_t count;            \
        size_t capacity;         \
    }

/* Makes room for `extra` more items. False, with the array unchanged, when memory runs out. */
#define HOTLINE_ARRAY_RESERVE(array, extra)                                              \
    hotline_array_reserve(&(array)->items, &(array)->capacity, (array)->count + (extra), \
                          sizeof(__typeof__(*(array)->items)))

#define HOTLINE_ARRAY_APPEND(array, item) \
    (HOTLINE_ARRAY_RESERVE(array, 1) && ((array)->items[(array)->count++] = (item), true))

/* `items_field` is the address of the array's pointer. */
bool hotline_array_reserve(void *items_field, size_t *capacity, size_t needed, size_t item_bytes);

#endif
