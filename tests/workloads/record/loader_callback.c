/* Calls dlclose and fork while it holds the loader's list, and another thread calls dlclose too.
 * Nothing is unloaded, so without a profiler neither thread waits for the other. */
#include "workload.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>

static void *open_and_close(void *unused)
{
    void *library = dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);
    CHECK(library && dlclose(library) == 0);
    return unused;
}

static int in_callback(struct dl_phdr_info *module, size_t size, void *other)
{
    (void)module;
    (void)size;
    *(pthread_t *)other = start_thread(open_and_close, NULL);
    usleep(100 * MS);
    open_and_close(NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(EXIT_SUCCESS);
    await_success(child);
    return 1;
}

int main(void)
{
    alarm(30);
    pthread_t other;
    dl_iterate_phdr(in_callback, &other);
    join_thread(other);
    return say_ok();
}
