/* Counts with whichever PAPI the build has found, and says which that is. */
#include <papi.h>
#include <stdio.h>

#if PAPI_VERSION < PAPI_VERSION_NUMBER(6, 0, 0, 0) || PAPI_VERSION_MAJOR(PAPI_VER_CURRENT) != 7
#error "the version macros do not work in the preprocessor"
#endif

/* Names from inside the library, which a static link must leave to the program. */
int papi_result = 1, hotline_counters_create = 2;

int main(void)
{
    int set = PAPI_NULL;
    long long nanoseconds = 0;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&set) != PAPI_OK ||
        PAPI_add_named_event(set, "perf::TASK-CLOCK") != PAPI_OK || PAPI_start(set) != PAPI_OK ||
        PAPI_stop(set, &nanoseconds) != PAPI_OK) {
        PAPI_perror("consumer");
        return 1;
    }
    puts(PAPI_get_component_info(0)->description);
    return nanoseconds <= 0;
}
