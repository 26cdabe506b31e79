#include "event/sum.h"

#include "event/native.h"
#include "event/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIGHEST_FACTOR 1000000

struct reader {
    const char *next;
    const char *prefix;
    const char *suffix;
};

static char peek(struct reader *reader)
{
    reader->next += strspn(reader->next, HOTLINE_BLANKS);
    return *reader->next;
}

static bool take_factor(struct reader *reader, int32_t *factor, struct hotline_error *error)
{
    const int32_t sign = peek(reader) == '-' ? -1 : 1;
    reader->next += *reader->next == '-' || *reader->next == '+';
    char *end;
    const long number = strtol(reader->next, &end, 10);
    const char *star = end + strspn(end, HOTLINE_BLANKS);
    *factor = sign;
    if (*star != '*')
        return true;
    if (number < 1 || number > HIGHEST_FACTOR)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "a factor is a whole number from 1 to %d",
                            HIGHEST_FACTOR);
    *factor *= (int32_t)number;
    reader->next = star + 1;
    return true;
}

static bool parse_name(const struct reader *reader, size_t length, const char *suffix,
                       struct hotline_event *event, struct hotline_error *error)
{
    char text[2 * HOTLINE_EVENT_NAME_BYTES];
    snprintf(text, sizeof text, "%s%.*s%s", reader->prefix, (int)length, reader->next, suffix);
    return hotline_native_parse(text, event, error);
}

/* A dash is a minus sign or part of a name, as in "page-faults-minor-faults": the longest name
 * that is known wins. */
static bool take_event(struct reader *reader, struct hotline_event *event,
                       struct hotline_error *error)
{
    peek(reader);
    const size_t most = hotline_event_span(reader->next, "+");
    size_t length = 0;
    for (size_t end = 1; end <= most && end < HOTLINE_EVENT_NAME_BYTES; end++)
        if ((end == most || reader->next[end] == '-') && parse_name(reader, end, "", event, NULL))
            length = end;
    if (!length)
        length = most;
    const bool parsed = parse_name(reader, length, reader->suffix, event, error);
    reader->next += length;
    return parsed;
}

bool hotline_sum_parse(const char *text, const char *prefix, const char *suffix,
                       struct hotline_formula *formula, struct hotline_error *error)
{
    struct reader reader = {text, prefix, suffix};
    formula->count = 0;
    do {
        if (formula->count == HOTLINE_MAX_TERMS)
            return hotline_fail(error, HOTLINE_ERROR_INVALID, "too many terms: the limit is %d",
                                HOTLINE_MAX_TERMS);
        struct hotline_term *term = &formula->terms[formula->count++];
        if (!take_factor(&reader, &term->factor, error) ||
            !take_event(&reader, &term->event, error))
            return false;
        if (term->event.unit != formula->terms[0].event.unit)
            return hotline_fail(error, HOTLINE_ERROR_INVALID,
                                "%s and %s cannot be added: one is a time and the other a count",
                                formula->terms[0].event.name, term->event.name);
    } while (peek(&reader));
    return true;
}
