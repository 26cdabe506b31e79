#ifndef HOTLINE_PAPI_COMPONENT_INFO_H
#define HOTLINE_PAPI_COMPONENT_INFO_H

#include <papi.h>

/* In our layout, whatever the caller's version. NULL if there is no such component. */
const PAPI_component_info_t *papi_describe_component(int component);

#endif
