/* papi_multiplex INSTRUCTIONS EVENT...: prints as JSON how many of the events fit in a plain set,
 * and what a multiplexed set counts for each. */
#include "spin.h"

#include <papi.h>

#define OK(call) CHECK((call) == PAPI_OK)

static int add_events(int set, char **names)
{
    int count = 0;
    while (names[count] && PAPI_add_named_event(set, names[count]) == PAPI_OK)
        count++;
    return count;
}

int main(int argc, char **argv)
{
    long long values[16];
    const int count = argc - 2;
    CHECK(count > 0 && (size_t)count <= LENGTH(values));
    CHECK(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    OK(PAPI_multiplex_init());

    int plain = PAPI_NULL, multiplexed = PAPI_NULL;
    OK(PAPI_create_eventset(&plain));
    const int fitting = add_events(plain, argv + 2);
    OK(PAPI_create_eventset(&multiplexed));
    OK(PAPI_assign_eventset_component(multiplexed, 0));
    OK(PAPI_set_multiplex(multiplexed));
    CHECK(add_events(multiplexed, argv + 2) == count);

    OK(PAPI_start(multiplexed));
    split(number(argv[1]));
    OK(PAPI_stop(multiplexed, values));

    printf("{\"fitting\": %d", fitting);
    for (int i = 0; i < count; i++)
        printf(", \"%s\": %lld", argv[i + 2], values[i]);
    puts("}");
    return EXIT_SUCCESS;
}
