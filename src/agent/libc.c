#include "agent/libc.h"

#include <stdbool.h>

const struct hotline_libc *hotline_libc(void)
{
    static struct hotline_libc libc;
    static bool resolved;
    if (!resolved) {
#define RESOLVE(name) libc.name = (__typeof__(libc.name))dlsym(RTLD_NEXT, #name);
        HOTLINE_LIBC_FUNCTIONS(RESOLVE)
        resolved = true;
    }
    return &libc;
}
