/* To be preloaded: a syscall() that allocates, as tracers do, and as dlsym did before glibc 2.34.
 */
#include <dlfcn.h>
#include <stdlib.h>

typedef long syscall_function(long number, long a, long b, long c, long d, long e, long f);
long logged_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");

long logged_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    void *volatile entry = malloc(32);
    const long result = ((syscall_function *)dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
    free(entry);
    return result;
}
