#include "event/request.h"

#include "base/quantity.h"
#include "event/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define HIGHEST_PRECISION 3

/* libpfm4's u=0 and k=0. */
struct refusals {
    bool user;
    bool kernel;
};

/* What follows "KEY=", or NULL. */
static const char *value_of(const char *modifier, const char *key)
{
    const size_t length = strlen(key);
    if (strncasecmp(modifier, key, length) != 0)
        return NULL;
    const char *rest = modifier + length + strspn(modifier + length, HOTLINE_BLANKS);
    return *rest == '=' ? rest + 1 + strspn(rest + 1, HOTLINE_BLANKS) : NULL;
}

static bool take_digit(const char *modifier, const char *value, uint32_t highest, uint32_t *digit,
                       struct hotline_error *error)
{
    *digit = (uint32_t)(value[0] - '0');
    return (*digit <= highest && !value[1]) ||
           hotline_fail(error, HOTLINE_ERROR_INVALID, "'%s' is not valid: it takes 0 to %u",
                        modifier, highest);
}

static bool take_switch(const char *modifier, const char *value, bool *on, bool *off,
                        struct hotline_error *error)
{
    uint32_t digit;
    if (!take_digit(modifier, value, 1, &digit, error))
        return false;
    *(digit ? on : off) = true;
    return true;
}

static bool take_letters(const char *letters, struct hotline_request *request,
                         struct hotline_error *error)
{
    for (const char *letter = letters; *letter; letter++) {
        request->user |= tolower(*letter) == 'u';
        request->kernel |= tolower(*letter) == 'k';
        request->precision += tolower(*letter) == 'p';
    }
    return request->precision <= HIGHEST_PRECISION ||
           hotline_fail(error, HOTLINE_ERROR_INVALID,
                        "'%s' is not valid: the highest precision is ppp", letters);
}

static bool take_modifier(const char *modifier, struct hotline_request *request,
                          struct refusals *refusals, struct hotline_error *error)
{
    const char *period = value_of(modifier, "period");
    const char *frequency = value_of(modifier, "freq");
    const char *user = value_of(modifier, "u");
    const char *kernel = value_of(modifier, "k");
    const char *precise = value_of(modifier, "precise");
    if (period || frequency) {
        const bool valid =
            period ? hotline_parse_period(period, &request->period, &request->period_is_time)
                   : hotline_parse_count(frequency, "Hz", &request->frequency_hz);
        return (valid && !request->period != !request->frequency_hz) ||
               hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "'%s' is not valid: an event takes one period=N or freq=N, with "
                            "N a whole number above 0",
                            modifier);
    }
    if (user)
        return take_switch(modifier, user, &request->user, &refusals->user, error);
    if (kernel)
        return take_switch(modifier, kernel, &request->kernel, &refusals->kernel, error);
    if (precise)
        return take_digit(modifier, precise, HIGHEST_PRECISION, &request->precision, error);
    if (!modifier[strspn(modifier, "ukpUKP")])
        return take_letters(modifier, request, error);
    hotline_event_append(request->terms, sizeof request->terms, ":%s", modifier);
    return true;
}

static bool take_modifiers(char *rest, struct hotline_request *request, struct hotline_error *error)
{
    struct refusals refusals = {0};
    const char *separators = request->has_slashes ? ":/," : ":";
    while (rest)
        if (!take_modifier(hotline_event_trim(strsep(&rest, separators)), request, &refusals,
                           error))
            return false;
    request->user |= refusals.kernel;
    request->kernel |= refusals.user;
    if ((request->user && refusals.user) || (request->kernel && refusals.kernel))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "the modifiers u and k of %s contradict each other or leave nothing "
                            "to count",
                            request->head);
    return true;
}

bool hotline_request_parse(const char *text, struct hotline_request *request,
                           struct hotline_error *error)
{
    memset(request, 0, sizeof *request);
    char copy[HOTLINE_REQUEST_BYTES];
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "the event name '%.40s...' is over the limit of %zu bytes", text,
                            sizeof copy - 1);
    size_t slashes = 0;
    for (const char *letter = copy; *letter; letter++)
        slashes += *letter == '/';
    if (slashes % 2)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "the event '%s' lacks its closing slash",
                            text);
    request->has_slashes = slashes > 0;

    char *rest = copy;
    if (strncmp(copy + strcspn(copy, ":/"), "::", 2) == 0) {
        snprintf(request->head, sizeof request->head,
                 "%s::", hotline_event_trim(strsep(&rest, ":")));
        rest++;
    }
    const char *name = hotline_event_trim(strsep(&rest, ":/"));
    if (!*name)
        return hotline_fail(error, HOTLINE_ERROR_INVALID, "an event name is empty");
    hotline_event_append(request->head, sizeof request->head, "%s", name);
    return take_modifiers(rest, request, error);
}
