#include "agent/injection.h"

#include <string.h>

static size_t count_entries(char *const environment[])
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

/* The last one, which is the one that the loader obeys. */
static char *find_entry(char *const environment[], const char *prefix)
{
    for (size_t i = count_entries(environment); i--;)
        if (strncmp(environment[i], prefix, strlen(prefix)) == 0)
            return environment[i];
    return NULL;
}

static void remove_entry(char *environment[], const char *entry)
{
    while (*environment != entry)
        environment++;
    for (; *environment; environment++)
        environment[0] = environment[1];
}

struct hotline_environment_size hotline_injection_measure(const struct hotline_injection *injection,
                                                          char *const environment[])
{
    const char *preload = find_entry(environment, HOTLINE_PRELOAD_PREFIX);
    return (struct hotline_environment_size){
        .entries = count_entries(environment) + 3,
        .preload_bytes =
            strlen(preload ? preload : HOTLINE_PRELOAD_PREFIX) + strlen(injection->library) + 2};
}

bool hotline_injection_is_nested(char *const environment[])
{
    return find_entry(environment, HOTLINE_TICKET_PREFIX) != NULL;
}

void hotline_injection_apply(const struct hotline_injection *injection, char *const environment[],
                             char *entries[], char *preload)
{
    const char *original = find_entry(environment, HOTLINE_PRELOAD_PREFIX);
    const bool nested = hotline_injection_is_nested(environment);
    /* The agent goes last, after a colon only if the program has a variable of its own. */
    char *end = stpcpy(preload, original ? original : HOTLINE_PRELOAD_PREFIX);
    stpcpy(stpcpy(end, original ? ":" : ""), injection->library);

    for (; environment && *environment; environment++)
        *entries++ = *environment == original && !nested ? preload : *environment;
    if (!nested && !original)
        *entries++ = preload;
    if (!nested)
        *entries++ = (char *)injection->ticket;
    *entries = NULL;
}

bool hotline_injection_extract(char *environment[], struct hotline_injection *injection)
{
    const char *ticket = find_entry(environment, HOTLINE_TICKET_PREFIX);
    char *preload = find_entry(environment, HOTLINE_PRELOAD_PREFIX);
    if (!ticket || !preload)
        return false;
    char *colon = strrchr(preload, ':');
    const char *library = colon ? colon + 1 : preload + strlen(HOTLINE_PRELOAD_PREFIX);
    if (strlen(ticket) >= sizeof injection->ticket || strlen(library) >= sizeof injection->library)
        return false;
    stpcpy(injection->ticket, ticket);
    stpcpy(injection->library, library);
    if (colon)
        *colon = '\0';
    else
        remove_entry(environment, preload);
    remove_entry(environment, ticket);
    return true;
}
