/* Describing and listing events, in the terms of PAPI 7.0. Each returns a PAPI code. */
#ifndef HOTLINE_PAPI_EVENT_INFO_H
#define HOTLINE_PAPI_EVENT_INFO_H

#include "papi/versions.h"

int papi_describe_event(int code, PAPI_event_info_t *info);

/* The modifier is the caller's, in that language's version. */
int papi_next_event(enum papi_language language, int *code, int modifier, int component);

#endif
