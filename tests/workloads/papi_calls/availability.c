/* Prints what a program learns when it asks for counters and for PAPI_TOT_CYC. */
#include <papi.h>
#include <stdio.h>

int main(void)
{
    int set = PAPI_NULL;
    const int counters = PAPI_num_counters();
    if (PAPI_create_eventset(&set) != PAPI_OK)
        return 1;
    const int status = PAPI_add_event(set, PAPI_TOT_CYC);
    printf("%d %d %d %s\n", counters, PAPI_num_hwctrs(), status, PAPI_strerror(status));
    if (status != PAPI_OK)
        PAPI_perror("add");
    return 0;
}
