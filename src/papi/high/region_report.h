/* The file of region reports. There is no caller to return a failure to when the program exits, so
 * failures are told on standard error. */
#ifndef HOTLINE_PAPI_HIGH_REGION_REPORT_H
#define HOTLINE_PAPI_HIGH_REGION_REPORT_H

#include "papi/high/region_events.h"
#include "papi/high/region_log.h"

/* Makes the reports' directory, moving that of an earlier run aside. Returns its absolute path,
 * which the caller frees, or NULL. */
char *papi_region_report_prepare(void);

/* Writes this process's report. It never replaces a file. */
void papi_region_report(const char *directory, const struct papi_region_events *chosen,
                        struct papi_region_log *logs);

#endif
