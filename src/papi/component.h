/* The one component that counts, perf_event, and the defaults that it gives to new sets. */
#ifndef HOTLINE_PAPI_COMPONENT_H
#define HOTLINE_PAPI_COMPONENT_H

#include <papi.h>

#include <stdbool.h>

#define PAPI_THE_COMPONENT 0
#define PAPI_DEVICES_COMPONENT 1 /* has no events */
#define PAPI_COMPONENT_COUNT 2
#define PAPI_DOMAINS (PAPI_DOM_USER | PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR)

struct papi_defaults {
    int domain;
    int granularity;
    PAPI_itimer_option_t timer; /* only its period has an effect */
};

extern struct papi_defaults papi_defaults;
extern bool papi_component_is_disabled;

/* Restores the defaults. */
void papi_component_reset(void);

/* Each returns a PAPI code, and on success stores what will be counted. */
int papi_check_domain(int wanted, int *domain);
int papi_check_granularity(int wanted, int *granularity);

#endif
