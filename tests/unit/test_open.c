/* The kernel is played by syscall() below, which refuses what Linux 5.10 on a hybrid Arm does. */
#include "runner.h"

#include "event/attr_flags.h"
#include "event/open.h"

#include <errno.h>
#include <linux/version.h>
#include <stdarg.h>

#define THE_FD 77
#define CYCLES_ON_PMU_8 (UINT64_C(8) << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES)

static struct perf_event_attr seen;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
    va_list arguments;
    va_start(arguments, number);
    seen = *va_arg(arguments, const struct perf_event_attr *);
    va_end(arguments);
    const bool is_too_new = seen.read_format & HOTLINE_PERF_FORMAT_LOST ||
                            hotline_attr_has(&seen, HOTLINE_ATTR_INHERIT_THREAD) ||
                            hotline_attr_has(&seen, HOTLINE_ATTR_BUILD_ID) ||
                            hotline_attr_has(&seen, HOTLINE_ATTR_REMOVE_ON_EXEC);
    errno = is_too_new ? EINVAL : ENOENT;
    return is_too_new || seen.config >> PERF_PMU_TYPE_SHIFT ? -1 : THE_FD;
}

START_TEST(only_optional_features_are_dropped)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .read_format = PERF_FORMAT_ID | HOTLINE_PERF_FORMAT_LOST,
                                   .inherit = 1};
    hotline_attr_set(&attr, HOTLINE_ATTR_INHERIT_THREAD, true);
    hotline_attr_set(&attr, HOTLINE_ATTR_BUILD_ID, true);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 13, 0)
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): it cannot read bits set as bytes */
    ck_assert(attr.inherit_thread && attr.build_id && !attr.remove_on_exec);
#endif
    ck_assert_int_eq(hotline_perf_open(&attr, 0, 0, HOTLINE_NO_GROUP), THE_FD);
    ck_assert(seen.read_format == PERF_FORMAT_ID && seen.inherit);
    hotline_attr_set(&attr, HOTLINE_ATTR_REMOVE_ON_EXEC, true);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 13, 0)
    ck_assert(attr.remove_on_exec);
#endif
    ck_assert_int_eq(hotline_perf_open(&attr, 0, 0, HOTLINE_NO_GROUP), -1);
    ck_assert_int_eq(errno, EINVAL);
}
END_TEST

/* Without a CPU the kernel would pick one kind of core, and the count would pass for all. */
START_TEST(a_generic_event_loses_its_pmu_only_on_a_given_cpu)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_HARDWARE, .config = CYCLES_ON_PMU_8};
    ck_assert_int_eq(hotline_perf_open(&attr, 0, 3, HOTLINE_NO_GROUP), THE_FD);
    ck_assert_uint_eq(seen.config, PERF_COUNT_HW_CPU_CYCLES);
    ck_assert_int_eq(hotline_perf_open(&attr, 0, HOTLINE_ANY_CPU, HOTLINE_NO_GROUP), -1);
    attr.type = PERF_TYPE_RAW;
    ck_assert_int_eq(hotline_perf_open(&attr, 0, 3, HOTLINE_NO_GROUP), -1);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("open", only_optional_features_are_dropped,
                    a_generic_event_loses_its_pmu_only_on_a_given_cpu);
}
