#include "symbol/spans.h"

#include <stdbool.h>

void hotline_spans_fini(struct hotline_spans *spans)
{
    g_clear_pointer(&spans->array, g_array_unref);
}

void hotline_spans_add(struct hotline_spans *spans, uint64_t start, uint64_t end, uint64_t value)
{
    if (start >= end)
        return;
    const struct hotline_span span = {.start = start, .end = end, .value = value};
    if (!spans->array)
        spans->array = g_array_new(FALSE, FALSE, sizeof span);
    g_array_append_val(spans->array, span);
}

/* The search runs backwards, so the preferred span sorts last. */
static int compare_spans(const void *left, const void *right)
{
    const struct hotline_span *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return (a->value < b->value) - (a->value > b->value);
}

/* Compilers and linkers mostly emit code in order. */
static bool is_sorted(const struct hotline_spans *spans)
{
    for (size_t i = 1; i < hotline_spans_count(spans); i++) {
        if (compare_spans(hotline_spans_at(spans, i - 1), hotline_spans_at(spans, i)) > 0)
            return false;
    }
    return true;
}

void hotline_spans_sort(struct hotline_spans *spans)
{
    if (!is_sorted(spans))
        g_array_sort(spans->array, compare_spans);
    uint64_t reach = 0;
    for (size_t i = 0; i < hotline_spans_count(spans); i++) {
        struct hotline_span *span = hotline_spans_at(spans, i);
        span->reach = reach = MAX(reach, span->end);
    }
}

const struct hotline_span *hotline_spans_find(const struct hotline_spans *spans, uint64_t address)
{
    size_t low = 0, high = hotline_spans_count(spans);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (hotline_spans_at(spans, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- && hotline_spans_at(spans, low)->reach > address) {
        if (hotline_spans_at(spans, low)->end > address)
            return hotline_spans_at(spans, low);
    }
    return NULL;
}
