#ifndef HOTLINE_PAPI_SYSTEM_DEVICES_H
#define HOTLINE_PAPI_SYSTEM_DEVICES_H

#include <papi.h>

/* Programs look for a component of this name before they ask about devices. */
extern PAPI_component_info_t papi_devices_component;

#endif
