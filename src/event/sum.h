/* The definitions of presets: sums such as "A + 2*B - C" of native events. */
#ifndef HOTLINE_EVENT_SUM_H
#define HOTLINE_EVENT_SUM_H

#include "event/formula.h"

/* Each event's name is read with `prefix` before it and `suffix` after it. */
bool hotline_sum_parse(const char *text, const char *prefix, const char *suffix,
                       struct hotline_formula *formula, struct hotline_error *error);

#endif
