/* The walker as a library of its own. libhotline loads it on demand and out of the program's sight,
 * so libunwind does not take over the program's C++ exceptions. */
#ifndef HOTLINE_UNWIND_MODULE_H
#define HOTLINE_UNWIND_MODULE_H

#include "unwind/walker.h"

#define HOTLINE_UNWIND_LIBRARY "libhotline-unwind.so"

struct hotline_unwind_module {
    const char *release; /* which must be the caller's */
    __typeof__(hotline_walker_create) *create;
    __typeof__(hotline_walker_destroy) *destroy;
};

/* The library's only export. */
extern const struct hotline_unwind_module hotline_unwind_module;

#endif
