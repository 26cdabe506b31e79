/* The utilities in the PAPI prefix. They use only the public interface. Scripts read the columns of
 * PAPI's utilities of the same names, so those are kept. Each returns an exit status. */
#ifndef HOTLINE_PAPI_TOOLS_TOOLS_H
#define HOTLINE_PAPI_TOOLS_TOOLS_H

#include <stdbool.h>

struct papi_tool_options {
    bool only_available;
    bool details;
    const char *event;      /* describe this one alone, unless NULL */
    const char *containing; /* list only such names, unless NULL */
};

int papi_tool_presets(const struct papi_tool_options *options);
int papi_tool_natives(const struct papi_tool_options *options);
int papi_tool_components(const struct papi_tool_options *options);
int papi_tool_hardware(const struct papi_tool_options *options);
int papi_tool_version(const struct papi_tool_options *options);

#endif
