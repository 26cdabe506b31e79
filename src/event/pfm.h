#ifndef HOTLINE_EVENT_PFM_H
#define HOTLINE_EVENT_PFM_H

/* libpfm4's headers do not compile unless the kernel's come first. */
#include <linux/perf_event.h>

#include <perfmon/pfmlib_perf_event.h>

#endif
