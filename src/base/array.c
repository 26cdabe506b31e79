#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool hotline_array_reserve(void *items_field, size_t *capacity, size_t needed, size_t item_bytes)
{
    if (needed <= *capacity)
        return true;
    const size_t grown = HOTLINE_MAX(needed, *capacity * 2 + 8);
    void *items;
    memcpy(&items, items_field, sizeof items);
    items = reallocarray(items, grown, item_bytes);
    if (!items)
        return false;
    memcpy(items_field, &items, sizeof items);
    *capacity = grown;
    return true;
}
