#include "runner.h"

#include "api/delivery.h"
#include "overflow/rdpmc.h"

#include <hotline/hotline.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define TOUCH_BYTES 64 /* touch() is no longer than this */
#define MS 1000000

struct tally {
    long calls;
    long at_touch;
    uint64_t weight;
};

static struct hotline_error error;

/* Sanitizers would add faults on their shadow memory. */
__attribute__((noinline, no_sanitize("address", "undefined"))) static void
touch(volatile char *page)
{
    *page = 1;
}

static _Thread_local char *page;

static void fault(int times)
{
    for (int i = 0; i < times; i++) {
        touch(page);
        madvise(page, 1, MADV_DONTNEED);
    }
}

static int64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void burn(int64_t duration_ns)
{
    for (const int64_t end = cpu_ns() + duration_ns; cpu_ns() < end;)
        for (volatile int i = 0; i < 300000; i++)
            ;
}

static void count(const struct hotline_overflow *overflow, void *argument)
{
    struct tally *tally = argument;
    tally->calls++;
    tally->at_touch += overflow->ip - (uintptr_t)touch < TOUCH_BYTES;
    tally->weight += overflow->weight;
}

/* A first run takes the faults of the code itself. */
static struct hotline_counters *open_warm(const char *events, unsigned flags)
{
    page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct hotline_counters *counters = hotline_counters_create(events, 0, flags, &error);
    ck_assert_msg(counters, "%s", error.detail);
    ck_assert(hotline_counters_start(counters, NULL));
    fault(1);
    ck_assert(hotline_counters_stop(counters, NULL));
    return counters;
}

static void run_faults(struct hotline_counters *counters, int times)
{
    const bool started = hotline_counters_start(counters, NULL);
    fault(times);
    const bool stopped = hotline_counters_stop(counters, NULL);
    ck_assert(started && stopped);
}

static int64_t value_of(struct hotline_counters *counters, size_t event)
{
    int64_t values[4];
    ck_assert(hotline_counters_read(counters, values, NULL));
    return values[event];
}

static void sample(struct hotline_counters *counters, size_t event, uint64_t period,
                   enum hotline_delivery delivery, struct tally *tally)
{
    ck_assert_msg(
        hotline_counters_on_overflow(counters, event, period, delivery, count, tally, &error), "%s",
        error.detail);
}

START_TEST(counts_are_exact_and_start_from_zero)
{
    struct hotline_counters *counters = open_warm("task-clock, page-faults, minor-faults", 0);
    for (int round = 0; round < 2; round++) {
        run_faults(counters, 700);
        fault(5);
        ck_assert_int_gt(value_of(counters, 0), 0);
        ck_assert_int_eq(value_of(counters, 1), 700);
        ck_assert_int_eq(value_of(counters, 2), 700);
    }
    ck_assert(hotline_counters_reset(counters, NULL));
    ck_assert_int_eq(value_of(counters, 1), 0);
    hotline_counters_destroy(counters);
}

static void *check_exact_overflows(void *unused)
{
    static const uint64_t periods[] = {1, 2, 10, 1000};
    struct hotline_counters *counters = open_warm("task-clock,page-faults", 0);
    for (enum hotline_delivery delivery = HOTLINE_DELIVER_AT_ONCE;
         delivery <= HOTLINE_DELIVER_IN_BATCHES; delivery++) {
        for (size_t i = 0; i < sizeof periods / sizeof *periods; i++) {
            struct tally tally = {0};
            sample(counters, 1, periods[i], delivery, &tally);
            run_faults(counters, 10000);
            ck_assert_int_eq(tally.at_touch, (long)(10000 / periods[i]));
            ck_assert_int_eq(tally.calls, tally.at_touch);
            ck_assert_uint_eq(tally.weight, 10000);
            ck_assert_int_eq(value_of(counters, 1), 10000);
        }
    }
    ck_assert_uint_eq(hotline_counters_lost(counters), 0);
    hotline_counters_destroy(counters);
    return unused;
}

START_TEST(overflows_are_exact_in_each_thread)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, check_exact_overflows, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

START_TEST(progress_survives_a_stop)
{
    struct tally tally = {0};
    struct hotline_counters *counters = open_warm("page-faults", 0);
    sample(counters, 0, 1000, HOTLINE_DELIVER_AT_ONCE, &tally);
    for (int round = 0; round < 5; round++)
        run_faults(counters, 620);
    ck_assert_int_eq(tally.calls, 3);
    hotline_counters_destroy(counters);
}

START_TEST(a_blocked_thread_gets_or_is_told_of_every_sample)
{
    struct tally tally = {0};
    struct hotline_counters *counters = open_warm("page-faults", 0);
    sample(counters, 0, 1, HOTLINE_DELIVER_AT_ONCE, &tally);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    run_faults(counters, 30000);
    ck_assert_int_gt(tally.calls, 0);
    ck_assert_uint_gt(hotline_counters_lost(counters), 0);
    ck_assert_int_eq(tally.calls + (long)hotline_counters_lost(counters), value_of(counters, 0));
    hotline_counters_destroy(counters);
}

START_TEST(polling_accounts_for_the_value)
{
    struct hotline_counters *counters = open_warm("task-clock", 0);
    struct tally tally;
    sample(counters, 0, MS, HOTLINE_DELIVER_BY_POLLING, &tally);
    for (int round = 0; round < 2; round++) {
        tally = (struct tally){0};
        ck_assert(hotline_counters_start(counters, NULL));
        while (*(volatile long *)&tally.calls < 5)
            ;
        ck_assert(hotline_counters_stop(counters, NULL));
        ck_assert_int_le((int64_t)tally.weight, value_of(counters, 0));
        ck_assert_uint_ge(tally.weight, 30 * MS); /* four intervals, less a late first tick */
    }
    hotline_counters_destroy(counters);
}

static void stop_from_handler(const struct hotline_overflow *overflow, void *refused)
{
    hotline_counters_stop(overflow->counters, NULL);
    *(bool *)refused = !hotline_counters_fill_bins(overflow->counters, 0, 0, NULL, NULL);
}

START_TEST(a_handler_may_stop_its_set)
{
    bool refused = false;
    struct hotline_counters *counters = open_warm("page-faults", 0);
    ck_assert(hotline_counters_on_overflow(counters, 0, 50, HOTLINE_DELIVER_AT_ONCE,
                                           stop_from_handler, &refused, NULL));
    hotline_counters_start(counters, NULL);
    fault(200);
    ck_assert_int_eq(value_of(counters, 0), 50);
    ck_assert(refused);
    hotline_counters_destroy(counters);
}

#define RECORD(type, words) ((type) | (uint64_t)(words) * sizeof(uint64_t) << 48)
#define USER_SAMPLE(count) \
    RECORD(PERF_RECORD_SAMPLE, 3) | (uint64_t)PERF_RECORD_MISC_USER << 32, (uintptr_t)touch, count

/* A clock's descriptor, with the ring of a hardware counter whose interrupts come late. */
START_TEST(skipped_overflows_are_made_up_and_throttling_is_told)
{
    const uint64_t period = MS;
    const uint64_t records[32] = {
        USER_SAMPLE(period + 9), USER_SAMPLE(4 * period + 9),    RECORD(PERF_RECORD_LOST, 3), 0, 2,
        USER_SAMPLE(7 * period), RECORD(PERF_RECORD_THROTTLE, 4)};
    struct perf_event_mmap_page control = {.data_head = 16 * sizeof *records};
    struct tally tally = {0};
    struct hotline_counters *counters = open_warm("task-clock", 0);
    sample(counters, 0, period, HOTLINE_DELIVER_IN_BATCHES, &tally);
    struct hotline_descriptor *descriptor = counters->descriptors;
    const struct hotline_perf_ring real = descriptor->ring;
    descriptor->ring = (struct hotline_perf_ring){
        .control = &control, .data = (const uint8_t *)records, .capacity_bytes = sizeof records};
    descriptor->attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_READ;
    descriptor->attr.sample_period = period;
    hotline_counters_flush(counters);
    ck_assert_int_eq(tally.at_touch, 7 - 2);
    ck_assert_uint_eq(tally.weight, (7 - 2) * period);
    ck_assert_uint_eq(hotline_counters_lost(counters), 2 + 1);
    ck_assert_uint_eq(descriptor->attr.sample_period, 2 * period);
    descriptor->ring = real;
    hotline_counters_destroy(counters);
}

static void dawdle(const struct hotline_overflow *overflow, void *calls)
{
    (void)overflow;
    ++*(volatile int *)calls;
    burn(3 * MS);
}

START_TEST(a_handler_slower_than_its_period_lets_the_program_run)
{
    volatile int calls = 0;
    long steps = 0;
    struct hotline_counters *counters = open_warm("task-clock", 0);
    ck_assert(hotline_counters_on_overflow(counters, 0, MS, HOTLINE_DELIVER_AT_ONCE, dawdle,
                                           (void *)&calls, NULL));
    hotline_counters_start(counters, NULL);
    while (calls < 20)
        steps++;
    hotline_counters_destroy(counters);
    ck_assert_int_gt(steps, 100000);
}

static volatile int own_signals;

static void count_own_signal(int number)
{
    own_signals += number == SIGURG;
}

START_TEST(the_programs_handler_is_kept)
{
    struct tally tally = {0};
    signal(SIGURG, count_own_signal);
    struct hotline_counters *counters = open_warm("page-faults", 0);
    sample(counters, 0, 10, HOTLINE_DELIVER_AT_ONCE, &tally);
    run_faults(counters, 100);
    raise(SIGURG);
    ck_assert_int_eq(own_signals, 1);
    hotline_counters_destroy(counters);
    ck_assert(signal(SIGURG, SIG_DFL) == count_own_signal);
}

START_TEST(a_forked_child_cannot_disturb_its_parent)
{
    struct hotline_counters *counters = open_warm("page-faults", 0);
    ck_assert(hotline_counters_start(counters, NULL));
    const pid_t child = fork();
    if (child == 0) {
        const bool refused = !hotline_counters_stop(counters, &error);
        hotline_counters_destroy(counters);
        _exit(refused && error.status == HOTLINE_ERROR_STATE ? 0 : 1);
    }
    int status;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
    const int64_t before = value_of(counters, 0);
    fault(500);
    ck_assert_int_ge(value_of(counters, 0) - before, 500);
    hotline_counters_destroy(counters);
}

START_TEST(misuse_is_refused)
{
    ck_assert(!hotline_counters_create(NULL, 0, 0, NULL));
    ck_assert(!hotline_counters_create("page-faults", 0, 1U << 20, NULL));
    ck_assert(!hotline_counters_create("page-fault-z", 0, 0, &error));
    ck_assert_int_eq(error.status, HOTLINE_ERROR_NOT_FOUND);
    ck_assert(!hotline_counters_start(NULL, NULL));

    struct hotline_counters *counters = open_warm("page-faults", HOTLINE_COUNT_CHILDREN);
    ck_assert(!hotline_counters_stop(counters, &error));
    ck_assert_int_eq(error.status, HOTLINE_ERROR_STATE);
    ck_assert(!hotline_counters_read(counters, NULL, NULL));
    ck_assert(!hotline_counters_on_overflow(counters, 1, 1, 0, count, NULL, NULL));
    ck_assert(!hotline_counters_fill_bins(counters, 0, 1, &(struct hotline_bins){0}, NULL));
    ck_assert(!hotline_counters_on_overflow(counters, 0, 1, 0, count, NULL, &error));
    ck_assert_int_eq(error.status, HOTLINE_ERROR_UNSUPPORTED);
    hotline_counters_destroy(counters);
}

START_TEST(bins_saturate_and_count_what_is_outside)
{
    uint16_t counts[51] = {[50] = 65530};
    struct hotline_bins bins = {counts, 51, sizeof *counts, 65536, 1000, 0};
    hotline_bins_add(&bins, 1100, 10);
    hotline_bins_add(&bins, 1099, 3);
    hotline_bins_add(&bins, 1102, 1);
    hotline_bins_add(&bins, 999, 1);
    ck_assert_uint_eq(counts[50], UINT16_MAX);
    ck_assert_uint_eq(counts[49], 3);
    ck_assert_uint_eq(bins.outside, 2);
}

static struct perf_event_mmap_page user_page;

/* The first reading is overtaken by a context switch. */
static uint64_t read_fake_register(uint32_t number)
{
    ck_assert_uint_eq(number, 2);
    if (user_page.lock == 0) {
        user_page.lock = 2;
        return 7;
    }
    return (UINT64_C(1) << 48) - 100;
}

START_TEST(user_mode_reads_extend_the_sign_and_retry)
{
    uint64_t value = 0;
    user_page.offset = 1000;
    user_page.pmc_width = 48;
    user_page.cap_user_rdpmc = 1;
    ck_assert(!hotline_read_user_page(&user_page, read_fake_register, &value));
    user_page.index = 3;
    ck_assert(hotline_read_user_page(&user_page, read_fake_register, &value));
    ck_assert_uint_eq(value, 900);
}

Suite *test_suite(void)
{
    struct hotline_counters *probe = hotline_counters_create("page-faults", 0, 0, &error);
    hotline_counters_destroy(probe);
#ifdef __SANITIZE_ADDRESS__
    const char *obstacle = "AddressSanitizer adds page faults of its own";
#else
    const char *obstacle = probe ? NULL : error.detail;
#endif
    Suite *suite =
        SUITE_OF("counters", bins_saturate_and_count_what_is_outside,
                 user_mode_reads_extend_the_sign_and_retry, polling_accounts_for_the_value,
                 a_handler_slower_than_its_period_lets_the_program_run);
    if (probe)
        suite_add_tests(suite, TESTS(a_blocked_thread_gets_or_is_told_of_every_sample,
                                     skipped_overflows_are_made_up_and_throttling_is_told,
                                     the_programs_handler_is_kept,
                                     a_forked_child_cannot_disturb_its_parent, misuse_is_refused));
    if (obstacle)
        printf("Skipping the exact counts: %s\n", obstacle);
    else
        suite_add_tests(suite, TESTS(counts_are_exact_and_start_from_zero,
                                     overflows_are_exact_in_each_thread, progress_survives_a_stop,
                                     a_handler_may_stop_its_set));
    return suite;
}
