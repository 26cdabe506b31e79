/* Checks what it can know about itself, and prints what the library says of the machine. */
#include "expect.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define WITHIN(address, map, part)                      \
    ((char *)(address) >= (char *)(map).part##_start && \
     (char *)(address) < (char *)(map).part##_end)

static int in_data = 1, in_bss;

static long long clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void check_timers(void)
{
    long long mhz = PAPI_get_hardware_info()->cpu_max_mhz;
    const struct {
        clockid_t clock;
        long long (*ns)(void), (*us)(void), (*cycles)(void);
    } timers[] = {
        {CLOCK_MONOTONIC, PAPI_get_real_nsec, PAPI_get_real_usec, PAPI_get_real_cyc},
        {CLOCK_THREAD_CPUTIME_ID, PAPI_get_virt_nsec, PAPI_get_virt_usec, PAPI_get_virt_cyc}};
    for (int i = 0; i < 2; i++) {
        long long before = clock_ns(timers[i].clock);
        long long ns = timers[i].ns(), us = timers[i].us(), cycles = timers[i].cycles();
        long long after = clock_ns(timers[i].clock);
        EXPECT_TRUE(before <= ns && ns <= after);
        EXPECT_TRUE(before / 1000 <= us && us <= after / 1000);
        EXPECT_TRUE(mhz ? us <= cycles / mhz && cycles / mhz <= after / 1000
                        : cycles == PAPI_ENOSUPP);
    }
}

static const PAPI_address_map_t *library_of(const PAPI_shlib_info_t *libraries, const void *code)
{
    for (int i = 0; i < libraries->count; i++)
        if (WITHIN(code, libraries->map[i], text))
            return &libraries->map[i];
    return NULL;
}

static void check_addresses(const char *program)
{
    const PAPI_exe_info_t *info = PAPI_get_executable_info();
    EXPECT(strcmp(info->fullname, program), 0);
    EXPECT(strcmp(info->address_info.name, basename(program)), 0);
    EXPECT_TRUE(WITHIN(check_addresses, info->address_info, text));
    EXPECT_TRUE(WITHIN(&in_data, info->address_info, data));
    EXPECT_TRUE(WITHIN(&in_bss, info->address_info, bss));

    const PAPI_shlib_info_t *before = PAPI_get_shared_lib_info();
    EXPECT_TRUE(PAPI_get_shared_lib_info() == before);
    void *cosine = dlsym(dlopen("libm.so.6", RTLD_NOW), "cos");
    const PAPI_address_map_t *math = library_of(PAPI_get_shared_lib_info(), cosine);
    EXPECT_TRUE(math && strstr(math->name, "/libm.so"));
    EXPECT_TRUE(!library_of(before, cosine));
}

static void check_memory(void)
{
    const long long kib = 32 << 10;
    PAPI_dmem_info_t before, after;
    EXPECT(PAPI_get_dmem_info(NULL), PAPI_EINVAL);
    EXPECT_OK(PAPI_get_dmem_info(&before));
    EXPECT_TRUE(mmap(NULL, (size_t)kib << 10, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
    EXPECT_OK(PAPI_get_dmem_info(&after));
    EXPECT(after.size - before.size, kib);
    EXPECT(after.heap - before.heap, kib);
    EXPECT_TRUE(after.resident - before.resident > kib / 2); /* the kernel's count lags */
    EXPECT(after.pagesize, getpagesize());
}

static void check_errors(void)
{
    for (int error = PAPI_OK; error > -PAPI_NUM_ERRORS; error--)
        EXPECT_TRUE(PAPI_strerror(error) && *PAPI_strerror(error));
    EXPECT_TRUE(!PAPI_strerror(1) && !PAPI_strerror(-PAPI_NUM_ERRORS) && !PAPI_strerror(INT_MIN));
    EXPECT(PAPI_start(12345), PAPI_ENOEVST);
    PAPI_perror("100%s");
    PAPI_perror(NULL);
}

static void check_devices(const PAPI_hw_info_t *hardware)
{
    void *handle;
    int value;
    EXPECT(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CUDA, &handle), PAPI_EINVAL);
    EXPECT_OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &handle));
    EXPECT(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &handle), PAPI_EINVAL);
    EXPECT_OK(PAPI_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__INT_COUNT, &value));
    EXPECT(value, hardware->sockets);
    EXPECT(PAPI_get_dev_attr(NULL, 0, PAPI_DEV_ATTR__CPU_UINT_MODEL, &value), PAPI_EINVAL);
    EXPECT(PAPI_get_dev_attr(handle, 0, PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT, &value), PAPI_ENOSUPP);
    EXPECT_OK(PAPI_get_dev_attr(handle, 0, PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_ASSOC, &value));
    printf("l1d_ways %d\n", value);
}

int main(int argc, char **argv)
{
    (void)argc;
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    check_timers();
    check_addresses(argv[0]);
    check_memory();
    check_errors();

    const PAPI_hw_info_t *info = PAPI_get_hardware_info();
    check_devices(info);
    printf("cpus %d\nthreads %d\ncores %d\nsockets %d\nmhz %d\nmodel %s\n", info->totalcpus,
           info->threads, info->cores, info->sockets, info->cpu_max_mhz, info->model_string);
    for (int level = 0; level < info->mem_hierarchy.levels; level++) {
        for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
            PAPI_mh_cache_info_t cache = info->mem_hierarchy.level[level].cache[i];
            if (cache.type != PAPI_MH_TYPE_EMPTY)
                printf("L%d%s %d %d %d\n", level + 1,
                       (const char *[]){"", "i", "d", ""}[cache.type], cache.size, cache.line_size,
                       cache.associativity);
        }
    }
    return EXIT_SUCCESS;
}
