/* The options that belong to one event set. Both return a PAPI code. */
#ifndef HOTLINE_PAPI_SET_OPTIONS_H
#define HOTLINE_PAPI_SET_OPTIONS_H

#include <papi.h>

int papi_set_get_option(int option, PAPI_option_t *value);
int papi_set_set_option(int option, const PAPI_option_t *value);

#endif
