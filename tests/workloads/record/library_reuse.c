/* Usage: library_reuse LIBRARY_A LIBRARY_B
 * Loads two libraries in turn, which the loader puts at the same address. */
#include "workload.h"

#include <dlfcn.h>

/* Returns where the function was. */
static void *call_in_library(const char *path, const char *name, long duration_us)
{
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    void (*function)(long) = dlsym(library, name);
    CHECK(function);
    function(duration_us);
    CHECK(dlclose(library) == 0);
    return function;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    void *first = call_in_library(argv[1], "hot_liba", 300 * MS);
    void *second = call_in_library(argv[2], "hot_libb", 100 * MS);
    CHECK(first == second);
    return say_ok();
}
