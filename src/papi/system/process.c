/* The process's code and memory. */
#include "base/array.h"
#include "papi/library.h"
#include "papi/system/kernel_text.h"

#include <link.h>
#include <papi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static void widen(vptr_t *start, vptr_t *end, uintptr_t from, uintptr_t to)
{
    if (!*start)
        *start = (vptr_t)from;
    *end = (vptr_t)to;
}

/* ELF lists the loaded segments by ascending address. */
static void describe_segments(const struct dl_phdr_info *module, PAPI_address_map_t *map)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_X) {
            /* Whole pages, as in PAPI: programs print buckets as offsets from text_start. */
            uintptr_t page_mask = (uintptr_t)getpagesize() - 1;
            widen(&map->text_start, &map->text_end, start & ~page_mask,
                  (start + segment->p_memsz + page_mask) & ~page_mask);
        } else if (segment->p_flags & PF_W) {
            widen(&map->data_start, &map->data_end, start, start + segment->p_filesz);
            map->bss_start = map->data_end;
            map->bss_end = (vptr_t)(start + segment->p_memsz);
        }
    }
}

static PAPI_exe_info_t executable;

static int take_first_module(struct dl_phdr_info *module, size_t size, void *map)
{
    (void)size;
    describe_segments(module, map);
    return 1;
}

static void describe_executable(void)
{
    if (readlink("/proc/self/exe", executable.fullname, sizeof executable.fullname - 1) < 0)
        snprintf(executable.fullname, sizeof executable.fullname, "%s",
                 (const char *)getauxval(AT_EXECFN));
    const char *name = basename(executable.fullname);
    memcpy(executable.address_info.name, name, strlen(name) + 1);
    dl_iterate_phdr(take_first_module, &executable.address_info);
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_executable);
    return &executable;
}

typedef HOTLINE_ARRAY(PAPI_address_map_t) address_maps;

/* Returns nonzero when memory runs out. */
static int take_library(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)size;
    address_maps *maps = argument;
    /* The program and the vDSO have no path. */
    if (!strchr(module->dlpi_name, '/'))
        return 0;
    PAPI_address_map_t map = {0};
    snprintf(map.name, sizeof map.name, "%s", module->dlpi_name);
    describe_segments(module, &map);
    return !HOTLINE_ARRAY_APPEND(maps, map);
}

static bool describes(const PAPI_shlib_info_t *info, const address_maps *maps)
{
    if ((size_t)info->count != maps->count)
        return false;
    for (size_t i = 0; i < maps->count; i++)
        if (info->map[i].text_start != maps->items[i].text_start ||
            strcmp(info->map[i].name, maps->items[i].name) != 0)
            return false;
    return true;
}

/* Another thread may still be reading an earlier answer, so each one is kept. */
struct library_list {
    PAPI_shlib_info_t info;
    struct library_list *earlier;
};

const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void)
{
    static struct library_list *_Atomic latest;
    address_maps maps = {0};
    bool complete = dl_iterate_phdr(take_library, &maps) == 0;
    for (struct library_list *list = latest; complete && list; list = list->earlier) {
        if (describes(&list->info, &maps)) {
            free(maps.items);
            return &list->info;
        }
    }
    struct library_list *list = complete ? malloc(sizeof *list) : NULL;
    if (!list) {
        free(maps.items);
        papi_result(PAPI_ENOMEM);
        return NULL;
    }
    *list = (struct library_list){{maps.items, (int)maps.count}, latest};
    while (!atomic_compare_exchange_weak(&latest, &list->earlier, list))
        continue;
    return &list->info;
}

static void take_memory_field(const char *key, const char *value, void *argument)
{
    PAPI_dmem_info_t *info = argument;
    const struct {
        const char *key;
        long long *kib;
    } fields[] = {
        {"VmPeak", &info->peak},    {"VmSize", &info->size},
        {"VmRSS", &info->resident}, {"VmHWM", &info->high_water_mark},
        {"RssFile", &info->shared}, {"RssShmem", &info->shared},
        {"VmExe", &info->text},     {"VmLib", &info->library},
        {"VmData", &info->heap},    {"VmLck", &info->locked},
        {"VmStk", &info->stack},    {"VmPTE", &info->pte},
    };
    for (size_t i = 0; i < HOTLINE_COUNT_OF(fields); i++)
        if (!strcmp(key, fields[i].key))
            *fields[i].kib += strtoll(value, NULL, 10);
}

int PAPI_get_dmem_info(PAPI_dmem_info_t *info)
{
    if (!info)
        return papi_result(PAPI_EINVAL);
    *info = (PAPI_dmem_info_t){.pagesize = getpagesize()};
    /* /proc/self shows no memory once the main thread has ended. */
    bool found = papi_kernel_fields("/proc/thread-self/status", take_memory_field, info);
    return papi_result(found ? PAPI_OK : PAPI_ESYS);
}
