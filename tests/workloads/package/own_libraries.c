/* Has functions of its own under the names of libraries that the tarball carries, and asks the
 * loader for others. Hotline must neither call the first nor offer the second. */
#include <dlfcn.h>
#include <hotline/hotline.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

#define OWN(name)                                    \
    void name(void);                                 \
    void name(void)                                  \
    {                                                \
        puts("Hotline called the program's " #name); \
        exit(EXIT_FAILURE);                          \
    }

OWN(pfm_initialize)
OWN(elf_version)
OWN(ZSTD_createCCtx)
OWN(ZSTD_compress)
OWN(libdeflate_crc32)
OWN(ZydisDecoderInit)

int main(void)
{
    struct hotline_error error;
    struct hotline_recorder *recorder = hotline_recorder_create("own.data", NULL, &error);
    int event;
    if (!recorder || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_event_name_to_code("perf::TASK-CLOCK", &event) != PAPI_OK)
        return EXIT_FAILURE;
    hotline_recorder_begin(recorder, NULL);
    for (volatile long i = 0; i < 100000000; i++)
        ;
    hotline_recorder_end(recorder, NULL);

    static const char *const names[] = {"pfm_find_event", "elf_begin", "ZSTD_versionNumber",
                                        "inflate", "ZydisDecoderDecodeFull"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (dlsym(RTLD_DEFAULT, names[i]))
            printf("Hotline offers %s\n", names[i]);
    return hotline_recorder_destroy(recorder, &error) ? EXIT_SUCCESS : EXIT_FAILURE;
}
