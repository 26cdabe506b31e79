/* A shared library with one hot function, named by -DNAME. With -DCRASH it runs that function
 * and crashes while it is still being loaded. */
#include "workload.h"

#ifndef NAME
#define NAME hot_library
#endif

HOT_FUNCTION(NAME)

#ifdef CRASH
__attribute__((constructor)) static void crash_on_load(void)
{
    NAME(60 * MS);
    say_ok();
    raise(SIGSEGV);
}
#endif
