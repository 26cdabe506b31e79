/* Address ranges, which may overlap, each with a value. Add them all, sort once, then search. */
#ifndef HOTLINE_SYMBOL_SPANS_H
#define HOTLINE_SYMBOL_SPANS_H

#include <glib.h>
#include <stdint.h>

struct hotline_span {
    uint64_t start;
    uint64_t end; /* exclusive */
    uint64_t value;
    uint64_t reach; /* the highest end up to here, which bounds a search */
};

/* All zero is the empty set. */
struct hotline_spans {
    GArray *array;
};

void hotline_spans_fini(struct hotline_spans *spans);
/* Ignores an empty range. */
void hotline_spans_add(struct hotline_spans *spans, uint64_t start, uint64_t end, uint64_t value);
void hotline_spans_sort(struct hotline_spans *spans);

/* Of the spans that hold the address, the one that starts last, then the shortest, then the one
 * with the lowest value. NULL if there is none. */
const struct hotline_span *hotline_spans_find(const struct hotline_spans *spans, uint64_t address);

static inline size_t hotline_spans_count(const struct hotline_spans *spans)
{
    return spans->array ? spans->array->len : 0;
}

static inline struct hotline_span *hotline_spans_at(const struct hotline_spans *spans, size_t index)
{
    return &g_array_index(spans->array, struct hotline_span, index);
}

#endif
