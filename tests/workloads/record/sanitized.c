/* Threads, the loader and a fork, with nothing that a sanitizer could object to. */
#include "workload.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

static void *open_and_close(void *unused)
{
    void *library = dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);
    CHECK(library && dlclose(library) == 0);
    burn(20 * MS);
    return unused;
}

int main(void)
{
    join_thread(start_thread(open_and_close, NULL));
    pid_t child = fork();
    open_and_close(NULL);
    if (child == 0)
        return EXIT_SUCCESS;
    await_success(child);
    return say_ok();
}
