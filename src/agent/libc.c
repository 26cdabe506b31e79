#include "agent/libc.h"

static bool resolved;

/* Before glibc 2.36 dlsym finds the oldest version, which for these takes other arguments or
 * hands a file that it cannot execute to the shell. */
static void *current_version(void *found, const char *name, const char *version)
{
#if defined(__x86_64__)
    void *current = dlvsym(RTLD_NEXT, name, version);
    return current && found == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5") ? current : found;
#else
    (void)name;
    (void)version;
    return found;
#endif
}

const struct hotline_libc *hotline_libc(void)
{
    static struct hotline_libc libc;
    if (!resolved) {
#define RESOLVE(name) libc.name = (__typeof__(libc.name))dlsym(RTLD_NEXT, #name);
        HOTLINE_LIBC_FUNCTIONS(RESOLVE)
        libc.timer_create = current_version(libc.timer_create, "timer_create", "GLIBC_2.3.3");
        libc.lio_listio = current_version(libc.lio_listio, "lio_listio", "GLIBC_2.4");
        libc.posix_spawn = current_version(libc.posix_spawn, "posix_spawn", "GLIBC_2.15");
        libc.posix_spawnp = current_version(libc.posix_spawnp, "posix_spawnp", "GLIBC_2.15");
        dlerror(); /* or the program would be handed the failure to find a newer function */
        resolved = true;
    }
    return &libc;
}

bool hotline_libc_is_resolved(void)
{
    return resolved;
}
