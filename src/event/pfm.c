#include "event/pfm.h"

#include <pthread.h>

static void initialize(void)
{
    /* On failure every later call reports PFM_ERR_NOINIT. */
    (void)pfm_initialize();
}

void hotline_pfm_initialize(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize);
}

bool hotline_pfm_present(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
    hotline_pfm_initialize();
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return pfm_get_pmu_info(pmu, info) == PFM_SUCCESS && info->is_present;
}
