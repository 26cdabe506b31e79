/* The counter and rate calls. The test defines the presets as page faults, and PAPI_TOT_INS as
 * twice as many. */
#include "expect.h"
#include "faults.h"

#include <dirent.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int codes[] = {PAPI_FP_OPS, PAPI_TOT_INS};
static long long values[2], count, reference, core;
static float real_time, cpu_time, rate;

/* The first pass brings all code and data into memory, and so has faults of its own. */
static bool warm;
#define EXPECT_COUNT(actual, wanted) EXPECT(warm ? (actual) : (wanted), wanted)

static void counters(void)
{
    EXPECT_TRUE(PAPI_num_counters() > 0);
    EXPECT_OK(PAPI_start_counters(codes, 2));
    take_faults(100);
    EXPECT_OK(PAPI_read_counters(values, 2));
    EXPECT_COUNT(values[0], 100);
    EXPECT_COUNT(values[1], 200);
    take_faults(30);
    EXPECT_OK(PAPI_accum_counters(values, 2));
    EXPECT_COUNT(values[0], 130);
    take_faults(7);
    EXPECT_OK(PAPI_stop_counters(values, 2));
    EXPECT_COUNT(values[0], 7);
}

static void rates(void)
{
    EXPECT_OK(PAPI_flops_rate(PAPI_FP_OPS, &real_time, &cpu_time, &count, &rate));
    EXPECT_TRUE(count == 0 && real_time == 0 && cpu_time == 0 && rate == 0);
    for (int faults = 300; faults > 0; faults -= 200) {
        take_faults(faults);
        EXPECT_OK(PAPI_flops_rate(PAPI_FP_OPS, &real_time, &cpu_time, &count, &rate));
        EXPECT_COUNT(count, faults);
        EXPECT((long long)(rate * cpu_time * 1e6 + 0.5), count);
    }
    EXPECT_OK(PAPI_flips_rate(PAPI_FP_INS, &real_time, &cpu_time, &count, &rate));
    EXPECT(count, 0);
    EXPECT_OK(PAPI_ipc(&real_time, &cpu_time, &count, &rate));
    take_faults(50);
    EXPECT_OK(PAPI_ipc(&real_time, &cpu_time, &count, &rate));
    EXPECT_COUNT(count, 100);
    EXPECT_TRUE(rate == 2);
    EXPECT_OK(PAPI_epc(PAPI_FP_OPS, &real_time, &cpu_time, &reference, &core, &count, &rate));
    take_faults(40);
    EXPECT_OK(PAPI_epc(PAPI_FP_OPS, &real_time, &cpu_time, &reference, &core, &count, &rate));
    EXPECT_COUNT(count, 40);
    EXPECT_TRUE(core == count && rate == 1);
    EXPECT_OK(PAPI_rate_stop());
}

static void old_rates(void)
{
    for (int total = 0; total <= 120; total += 60) {
        EXPECT_OK(PAPI_flops(&real_time, &cpu_time, &count, &rate));
        EXPECT_COUNT(count, total);
        take_faults(60);
    }
    EXPECT_OK(PAPI_stop_counters(NULL, 0));
    EXPECT_OK(PAPI_flips(&real_time, &cpu_time, &count, &rate));
    EXPECT_OK(PAPI_stop_counters(NULL, 0));
}

static void misuse(void)
{
    EXPECT(PAPI_read_counters(values, 2), PAPI_EINVAL);
    EXPECT(PAPI_stop_counters(values, 2), PAPI_ENOTRUN);
    EXPECT(PAPI_rate_stop(), PAPI_ENOEVNT);
    EXPECT(PAPI_hl_stop(), PAPI_ENOEVNT);
    EXPECT(PAPI_start_counters(NULL, 1), PAPI_EINVAL);
    EXPECT(PAPI_start_counters(codes, -1), PAPI_EINVAL);
    EXPECT(PAPI_start_counters(codes, 65), PAPI_ECOUNT);
    EXPECT_TRUE(PAPI_start_counters((int[]){PAPI_FP_OPS, 12345}, 2) < 0);
    EXPECT(PAPI_ipc(NULL, &cpu_time, &count, &rate), PAPI_EINVAL);
    EXPECT(PAPI_flops(&real_time, &cpu_time, NULL, &rate), PAPI_EINVAL);
    EXPECT(PAPI_epc(0, &real_time, &cpu_time, NULL, &core, &count, &rate), PAPI_EINVAL);
    EXPECT(PAPI_flops_rate(PAPI_TOT_CYC, &real_time, &cpu_time, &count, &rate), PAPI_ENOEVNT);

    EXPECT_OK(PAPI_start_counters(codes, 2));
    EXPECT(PAPI_start_counters(codes, 2), PAPI_EINVAL);
    EXPECT(PAPI_ipc(&real_time, &cpu_time, &count, &rate), PAPI_EINVAL);
    EXPECT(PAPI_hl_region_begin("region"), PAPI_EINVAL);
    EXPECT(PAPI_read_counters(values, 1), PAPI_EINVAL);
    EXPECT(PAPI_accum_counters(NULL, 2), PAPI_EINVAL);
    EXPECT(PAPI_stop_counters(values, 1), PAPI_EINVAL);
    EXPECT_OK(PAPI_stop_counters(NULL, 0));
}

/* After a shutdown, the program's own set gets the handle that the counters had. */
static void restart(void)
{
    int set = PAPI_NULL;
    EXPECT_OK(PAPI_start_counters(codes, 2));
    PAPI_shutdown();
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    EXPECT_OK(PAPI_create_eventset(&set));
    EXPECT_OK(PAPI_add_event(set, PAPI_FP_OPS));
    EXPECT_OK(PAPI_start(set));
    EXPECT(PAPI_stop_counters(values, 2), PAPI_ENOTRUN);
    EXPECT_OK(PAPI_stop(set, values));
}

static void child(void)
{
    EXPECT_OK(PAPI_start_counters(codes, 2));
    if (fork() == 0) {
        EXPECT(PAPI_stop_counters(values, 2), PAPI_ENOTRUN);
        warm = false;
        counters();
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    wait(&status);
    EXPECT(status, 0);
    EXPECT_OK(PAPI_stop_counters(values, 2));
}

static int open_descriptors(void)
{
    int found = 0;
    DIR *directory = opendir("/proc/self/fd");
    while (directory && readdir(directory))
        found++;
    EXPECT_TRUE(directory && closedir(directory) == 0);
    return found;
}

static void *start_and_leave(void *unused)
{
    EXPECT_OK(PAPI_start_counters(codes, 2));
    return unused;
}

static void thread_end(void)
{
    int before = open_descriptors();
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, start_and_leave, NULL), 0);
    EXPECT(pthread_join(thread, NULL), 0);
    EXPECT(open_descriptors(), before);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"counters", counters},    {"rates", rates},     {"old_rates", old_rates},
                 {"misuse", misuse},        {"restart", restart}, {"child", child},
                 {"thread_end", thread_end}};
    for (size_t i = 0; argc == 2 && i < sizeof parts / sizeof *parts; i++) {
        if (!strcmp(argv[1], parts[i].name)) {
            parts[i].run();
            warm = true;
            parts[i].run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
