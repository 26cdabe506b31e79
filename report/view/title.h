/* The first line of a view: what ran, how much was measured, and how. */
#ifndef HOTLINE_VIEW_TITLE_H
#define HOTLINE_VIEW_TITLE_H

#include "query/flat.h"

/* Such as "861.0 ms of CPU time" or "43 M LLC load misses". The caller frees it. */
char *hotline_amount_text(const struct hotline_profile_event *event);

/* Whether its runs are one, or the parts into which rotation or top divided one. */
static inline bool hotline_profile_is_one_recording(const struct hotline_profile *profile)
{
    const struct hotline_profile_run *first = profile->runs->pdata[0];
    for (guint i = 1; i < profile->runs->len; i++)
        if (!first->recording ||
            ((const struct hotline_profile_run *)profile->runs->pdata[i])->recording !=
                first->recording)
            return false;
    return true;
}

/* Such as "./primes: 861.0 ms of CPU time, 821 samples (software clock)". It starts with `subject`,
 * or with the command if that is NULL, which is cut so that all fits `width` columns if it can.
 * A width of 0 is no limit. Printable, and for the caller to free. */
char *hotline_title_text(const struct hotline_flat *flat, const char *subject, size_t width,
                         const char *ellipsis);

#endif
