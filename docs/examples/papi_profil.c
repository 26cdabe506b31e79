/* Profiles itself with PAPI_profil, and prints the ELF address of each sample. */
#include <papi.h>

#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define BUCKET_FOR_EACH_BYTE 131072
#define PERIOD_NS 1000000

static void check(int status)
{
    if (status >= PAPI_OK)
        return;
    fprintf(stderr, "%s\n", PAPI_strerror(status));
    exit(EXIT_FAILURE);
}

static void work(void)
{
    volatile double value = 1;
    for (long i = 0; i < 30000000; i++)
        value = 1 + 1 / value; /* the hot line */
}

int main(void)
{
    int set = PAPI_NULL;
    int event;
    check(PAPI_library_init(PAPI_VER_CURRENT));
    check(PAPI_event_name_to_code("task-clock", &event));
    check(PAPI_create_eventset(&set));
    check(PAPI_add_event(set, event));

    const PAPI_address_map_t *program = &PAPI_get_executable_info()->address_info;
    const uintptr_t start = (uintptr_t)program->text_start;
    const size_t count = (uintptr_t)program->text_end - start;
    uint32_t *buckets = calloc(count, sizeof *buckets);
    check(PAPI_profil(buckets, (unsigned)(count * sizeof *buckets), program->text_start,
                      BUCKET_FOR_EACH_BYTE, set, event, PERIOD_NS, PAPI_PROFIL_BUCKET_32));
    check(PAPI_start(set));
    work();
    check(PAPI_stop(set, NULL));

    /* The loader's list begins with the program, and l_addr is how far it was moved. */
    const uintptr_t elf_start = start - _r_debug.r_map->l_addr;
    for (size_t i = 0; i < count; i++)
        for (uint32_t sample = 0; sample < buckets[i]; sample++)
            printf("%#jx\n", (uintmax_t)(elf_start + i));
    PAPI_shutdown();
    free(buckets);
    return EXIT_SUCCESS;
}
