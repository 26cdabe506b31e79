/* Usage: unwind_storm LIBRARY
 * Four threads keep the allocator's, the unwinder's and the loader's locks busy. A handler that
 * took any of them would hang. */
#include "workload.h"

#include <dlfcn.h>
#include <link.h>
#include <stdexcept>
#include <thread>

static const char *library_path;

DISTINCT static void allocate()
{
    for (size_t size_bytes = 2000; size_bytes < 4500; size_bytes += 50) {
        void *volatile block = malloc(size_bytes);
        free(block);
    }
}

DISTINCT static void fail()
{
    throw std::runtime_error("thrown to be caught");
}

DISTINCT static void throw_and_catch()
{
    try {
        fail();
    } catch (const std::exception &) {
        return;
    }
    CHECK(false);
}

DISTINCT static void load_library()
{
    void *library = dlopen(library_path, RTLD_NOW);
    CHECK(library && dlclose(library) == 0);
}

DISTINCT static void list_libraries()
{
    for (int i = 0; i < 50; i++)
        dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
}

static void repeat(const char *name, void (*step)())
{
    pthread_setname_np(pthread_self(), name);
    for (struct budget budget = budget_of(150 * MS); !is_spent(&budget);)
        for (int i = 0; i < 50; i++)
            step();
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    library_path = argv[1];
    std::thread threads[] = {
        std::thread(repeat, "hot_malloc", allocate),
        std::thread(repeat, "hot_throw", throw_and_catch),
        std::thread(repeat, "hot_dlopen", load_library),
        std::thread(repeat, "hot_phdr", list_libraries),
    };
    for (std::thread &thread : threads)
        thread.join();
    return say_ok();
}
