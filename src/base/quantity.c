#include "base/quantity.h"

#include "base/array.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct suffix {
    const char *text;
    uint64_t factor;
};

/* digits / divisor. Kept in integers, so that neither the locale nor rounding plays a part. */
struct decimal {
    uint64_t digits;
    uint64_t divisor;
};

static const char *skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Returns what follows the number and its blanks, or NULL. */
static const char *parse_decimal(const char *text, struct decimal *number)
{
    *number = (struct decimal){0, 1};
    bool in_fraction = false, has_digits = false;
    for (text = skip_blanks(text);; text++) {
        if (*text == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (!isdigit((unsigned char)*text))
            return has_digits ? skip_blanks(text) : NULL;
        has_digits = true;
        if (__builtin_mul_overflow(number->digits, 10, &number->digits) ||
            __builtin_add_overflow(number->digits, *text - '0', &number->digits) ||
            (in_fraction && __builtin_mul_overflow(number->divisor, 10, &number->divisor)))
            return NULL;
    }
}

bool hotline_is_word(const char *text, const char *word)
{
    text = skip_blanks(text);
    return strncasecmp(text, word, strlen(word)) == 0 && !*skip_blanks(text + strlen(word));
}

static bool scale(struct decimal number, uint64_t factor, uint64_t *result)
{
    uint64_t product;
    if (__builtin_mul_overflow(number.digits, factor, &product) || product % number.divisor)
        return false;
    *result = product / number.divisor;
    return true;
}

bool hotline_parse_count(const char *text, const char *unit, uint64_t *count)
{
    static const struct suffix prefixes[] = {{"k", 1000}, {"m", 1000000}, {"g", 1000000000}};
    struct decimal number;
    const char *rest = parse_decimal(text, &number);
    if (!rest)
        return false;
    uint64_t factor = 1;
    for (size_t i = 0; i < HOTLINE_COUNT_OF(prefixes); i++)
        if (tolower((unsigned char)*rest) == prefixes[i].text[0])
            factor = prefixes[i].factor;
    /* "1.000" is one to some people and a thousand to others. */
    if (factor == 1 && number.divisor > 1)
        return false;
    rest += factor > 1;
    return (hotline_is_word(rest, "") || (unit && hotline_is_word(rest, unit))) &&
           scale(number, factor, count);
}

bool hotline_parse_duration(const char *text, uint64_t *duration_ns)
{
    static const struct suffix units[] = {
        {"ns", 1},
        {"us", 1000},
        {"µs", 1000},
        {"ms", HOTLINE_NS_PER_MS},
        {"s", HOTLINE_NS_PER_SECOND},
        {"min", 60 * HOTLINE_NS_PER_SECOND},
        {"h", 3600 * HOTLINE_NS_PER_SECOND},
    };
    struct decimal number;
    const char *rest = parse_decimal(text, &number);
    for (size_t i = 0; rest && i < HOTLINE_COUNT_OF(units); i++)
        if (hotline_is_word(rest, units[i].text))
            return scale(number, units[i].factor, duration_ns);
    return false;
}

bool hotline_parse_period(const char *text, uint64_t *period, bool *is_time)
{
    *is_time = !hotline_parse_count(text, NULL, period);
    return !*is_time || hotline_parse_duration(text, period);
}

const char *hotline_count_text(uint64_t count, char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    char digits[HOTLINE_QUANTITY_TEXT_BYTES];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *out = text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    *out = '\0';
    return text;
}

const char *hotline_duration_text(uint64_t duration_ns, char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    const double ns = (double)duration_ns;
    if (duration_ns >= HOTLINE_NS_PER_SECOND)
        snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "%.2f s", ns / 1e9);
    else if (duration_ns >= HOTLINE_NS_PER_MS)
        snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "%.1f ms", ns / 1e6);
    else if (duration_ns >= 1000)
        snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "%.1f us", ns / 1e3);
    else
        snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "%" PRIu64 " ns", duration_ns);
    return text;
}
