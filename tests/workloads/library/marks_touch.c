/* For marks.f90, and with -DALONE a program that has only PAPI's regions. */
#include "../record/touch.h"

void touch_(const int *count)
{
    fault_pages(*count);
}

#ifdef ALONE
#include <papi.h>

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
}

static int start_sampling(void)
{
    int set = PAPI_NULL, code;
    CHECK(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    CHECK(!PAPI_event_name_to_code("perf::PAGE-FAULTS", &code) && !PAPI_create_eventset(&set));
    CHECK(!PAPI_add_event(set, code) && !PAPI_overflow(set, code, 1, 0, on_overflow));
    CHECK(!PAPI_start(set));
    return set;
}

/* With an argument it samples itself, and its regions then get no counters. */
int main(int argc, char **argv)
{
    (void)argv;
    const int set = argc > 1 ? start_sampling() : PAPI_NULL;
    PAPI_hl_region_begin("outer");
    PAPI_hl_region_begin("inner");
    fault_pages(20);
    PAPI_hl_region_end("inner");
    fault_pages(10);
    PAPI_hl_region_end("outer");
    fault_pages(3);
    CHECK(set == PAPI_NULL || !PAPI_stop(set, &(long long){0}));
    return say_ok();
}
#endif
