#include "scenario.h"

#include <sys/resource.h>
#include <sys/time.h>

static _Thread_local struct {
    long calls, calls_at_store, by_index[2];
    long long vector, value;
} seen;

static void count_call(int set, void *ip, long long vector, void *context)
{
    int indexes[2], number = 2;
    long long values[2];
    CHECK(context);
    OK(PAPI_get_overflow_event_index(set, vector, indexes, &number));
    EXPECT(number, 1);
    OK(PAPI_read(set, values));
    seen.calls++;
    seen.calls_at_store += ip == STORE_IP;
    seen.by_index[indexes[0]]++;
    seen.vector = vector;
    seen.value = values[indexes[0]];
    errno = EDOM;
}

static void *sample_own_faults(void *number)
{
    static const int thresholds[] = {0, 1, 7, 10, 1000};
    const int threshold = thresholds[(size_t)number];
    prepare_thread();
    memset(&seen, 0, sizeof seen);
    const int set = set_of(faults, 0);
    OK(PAPI_overflow(set, faults, threshold, 0, count_call));
    EXPECT(run_faults(set, 7000), 7000);
    EXPECT(seen.calls, 7000 / threshold);
    EXPECT(seen.calls_at_store, seen.calls);
    EXPECT(seen.value, 7000);
    return NULL;
}

static void exact_in_several_threads(void)
{
    OK(PAPI_thread_init(pthread_self));
    in_threads(sample_own_faults);
}

/* Time in the kernel or taken by a hypervisor has no calls, so one quiet round is enough. */
static void expect_a_call_for_each(int threshold, bool uses_profil)
{
    uint32_t bucket;
    const int set = set_of(task_clock, 0);
    if (uses_profil)
        OK(PAPI_profil(&bucket, sizeof bucket, NULL, 2, set, task_clock, threshold,
                       PAPI_PROFIL_BUCKET_32));
    else
        OK(PAPI_overflow(set, task_clock, threshold, 0, count_call));
    long long percent = 0, value;
    for (int round = 0; round < 50 && llabs(percent - 100) > 10; round++) {
        seen.calls = bucket = 0;
        OK(PAPI_start(set));
        for (volatile int i = 0; i < 20000000; i++)
            continue;
        OK(PAPI_stop(set, &value));
        percent = 100LL * (seen.calls + bucket) * threshold / value;
    }
    EXPECT_NEAR(percent, 100, 10);
}

static void small_thresholds_lose_no_calls(void)
{
    expect_a_call_for_each(10000, false);
    expect_a_call_for_each(23000, false);
    expect_a_call_for_each(10000, true);
    EXPECT(PAPI_overflow(set_of(task_clock, 0), task_clock, 9999, 0, count_call), PAPI_EINVAL);
}

static void stop_at_once(int set, void *ip, long long vector, void *context)
{
    count_call(set, ip, vector, context);
    OK(PAPI_stop(set, NULL));
}

static void stop_ends_the_calls_of_one_interrupt(void)
{
    const int set = set_of(task_clock, 0);
    OK(PAPI_overflow(set, task_clock, 10000, 0, stop_at_once));
    OK(PAPI_start(set));
    while (!*(volatile long *)&seen.calls)
        continue;
    EXPECT(seen.calls, 1);
}

static void progress_survives_a_stop(void)
{
    const int set = set_of(faults, 0);
    OK(PAPI_overflow(set, faults, 1000, 0, count_call));
    for (int run = 0; run < 5; run++)
        EXPECT(run_faults(set, 600), 600);
    EXPECT(seen.calls, 3);
}

static void disarming_one_event_keeps_the_handler(void)
{
    const int set = set_of(faults, minor_faults);
    OK(PAPI_overflow(set, faults, 10, 0, count_call));
    OK(PAPI_overflow(set, minor_faults, 20, 0, count_call));
    run_faults(set, 1000);
    OK(PAPI_overflow(set, faults, 0, 0, NULL));
    run_faults(set, 1000);
    EXPECT(seen.by_index[0], 100);
    EXPECT(seen.by_index[1], 100);
}

static void polling_starts_afresh_each_run(void)
{
    const int set = set_of(task_clock, 0);
    OK(PAPI_overflow(set, task_clock, 1000000, PAPI_OVERFLOW_FORCE_SW, count_call));
    for (int run = 0; run < 3; run++) {
        if (run < 2)
            OK(PAPI_start(set));
        else
            OK(PAPI_reset(set));
        seen.calls = 0;
        burn(200 * MS);
        /* One call for each 10 ms; ticks are coarse, but a stale deadline gives at most 1. */
        EXPECT_NEAR(seen.calls, 20, 12);
        if (run == 0)
            OK(PAPI_stop(set, NULL));
    }
}

static void child_cannot_touch_the_parents_set(void)
{
    long long value;
    const int set = set_of(task_clock, 0);
    OK(PAPI_start(set));
    const pid_t child = fork();
    if (child == 0) {
        EXPECT(PAPI_read(set, &value), PAPI_ENOEVST);
        EXPECT(PAPI_stop(set, &value), PAPI_ENOEVST);
        EXPECT(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
        const int own = set_of(faults, 0);
        OK(PAPI_overflow(own, faults, 10, 0, count_call));
        run_faults(own, 1000);
        CHECK(seen.calls >= 100);
        PAPI_shutdown();
        _exit(EXIT_SUCCESS);
    }
    await_success(child);
    burn(50 * MS);
    OK(PAPI_stop(set, &value));
    CHECK(value >= 45000000);
}

static void exec_while_polling(void)
{
    const int set = set_of(task_clock, 0);
    OK(PAPI_overflow(set, task_clock, 1000000, PAPI_OVERFLOW_FORCE_SW, count_call));
    OK(PAPI_start(set));
    CHECK(execl("/proc/self/exe", "overflow", "no_timer_is_running", NULL) == 0);
}

static void no_timer_is_running(void)
{
    struct itimerval timer;
    CHECK(getitimer(ITIMER_PROF, &timer) == 0 && !timerisset(&timer.it_value));
    burn(50 * MS);
}

static volatile sig_atomic_t own_signals;

static void own_handler(int number)
{
    own_signals += number != 0;
}

static void programs_signal_handlers_survive(void)
{
    const int number = PAPI_get_component_info(0)->hardware_intr_sig;
    signal(number, own_handler);
    const int set = set_of(faults, 0);
    OK(PAPI_overflow(set, faults, 10, 0, count_call));
    run_faults(set, 100);
    raise(number);
    EXPECT(own_signals, 1);
    OK(PAPI_overflow(set, faults, 0, 0, NULL));
    CHECK(signal(number, SIG_DFL) == own_handler);
}

static void derived_event_has_an_index(void)
{
    const int set = set_of(task_clock, DERIVED_FAULTS);
    EXPECT(PAPI_overflow(set, DERIVED_FAULTS, 10, 0, count_call), PAPI_EINVAL);
    OK(PAPI_overflow(set, DERIVED_FAULTS, 10, PAPI_OVERFLOW_FORCE_SW, count_call));
    OK(PAPI_start(set));
    for (int round = 0; round < 100 && !seen.calls; round++) {
        fault(10);
        burn(10 * MS);
    }
    OK(PAPI_stop(set, NULL));
    CHECK(seen.by_index[1] > 0 && seen.by_index[0] == 0);
}

static void vector_counts_native_events(void)
{
    const int set = set_of(DERIVED_FAULTS, faults);
    OK(PAPI_overflow(set, faults, 10, 0, count_call));
    run_faults(set, 100);
    EXPECT(seen.vector, 1 << 2);
    EXPECT(seen.by_index[1], 10);
}

static void vector_has_64_bits(void)
{
    const int set = set_of(0, 0);
    char name[PAPI_MAX_STR_LEN] = "major-faults";
    for (size_t end = strlen(name); PAPI_num_events(set) < 40; end += 2) {
        memcpy(name + end, ":u", sizeof ":u");
        OK(PAPI_add_named_event(set, name));
    }
    OK(PAPI_add_event(set, faults));
    int index, number = 1;
    OK(PAPI_get_overflow_event_index(set, 1LL << 40, &index, &number));
    EXPECT(number, 1);
    EXPECT(index, 40);
}

static void handler_and_profile_on_one_event(void)
{
    uint16_t bucket = 0;
    const int set = set_of(faults, 0);
    OK(PAPI_overflow(set, faults, 7, 0, count_call));
    OK(PAPI_profil(&bucket, sizeof bucket, STORE_IP, BYTE_SCALE, set, faults, 10, 0));
    EXPECT(run_faults(set, 700), 700);
    EXPECT(seen.calls, 100);
    EXPECT(bucket, 70);
}

static void inheriting_set_is_refused(void)
{
    const int set = set_of(faults, 0);
    PAPI_option_t option = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    OK(PAPI_overflow(set, faults, 10, 0, count_call));
    EXPECT(PAPI_set_opt(PAPI_INHERIT, &option), PAPI_ENOSUPP);
    OK(PAPI_overflow(set, faults, 0, 0, NULL));
    OK(PAPI_set_opt(PAPI_INHERIT, &option));
    EXPECT(PAPI_overflow(set, faults, 10, 0, count_call), PAPI_ENOSUPP);
    EXPECT(run_faults(set, 100), 100);
}

static void second_event_loses_no_counts(void)
{
    long long values[2];
    const int set = set_of(task_clock, faults);
    OK(PAPI_overflow(set, faults, 100, 0, count_call));
    run_faults(set, 20000);
    OK(PAPI_read(set, values));
    EXPECT(values[1], 20000);
    EXPECT(seen.calls, 200);
}

static void errno_is_kept(void)
{
    const int set = set_of(faults, 0);
    OK(PAPI_overflow(set, faults, 1, 0, count_call));
    OK(PAPI_start(set));
    errno = 0;
    fault(10);
    EXPECT(errno, 0);
    EXPECT(seen.calls, 10);
}

static void failed_ring_is_reported(void)
{
    struct rlimit limit;
    const int set = set_of(faults, 0);
    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max}) == 0);
    const int status = PAPI_overflow(set, faults, 1, 0, count_call);
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
    CHECK(status == PAPI_ESYS || status == PAPI_ENOMEM);
    EXPECT(run_faults(set, 10), 10);
    EXPECT(seen.calls, 0);
}

static void stop_and_try_to_change(int set, void *ip, long long vector, void *context)
{
    count_call(set, ip, vector, context);
    OK(PAPI_stop(set, NULL));
    EXPECT(PAPI_cleanup_eventset(set), PAPI_EISRUN);
    EXPECT(PAPI_overflow(set, faults, 0, 0, NULL), PAPI_EISRUN);
    EXPECT(PAPI_add_named_event(set, "not looked up"), PAPI_EISRUN);
}

static void handler_may_stop_its_set(void)
{
    long long value;
    const int set = set_of(faults, 0);
    OK(PAPI_overflow(set, faults, 10, 0, stop_and_try_to_change));
    OK(PAPI_start(set));
    fault(100);
    EXPECT(PAPI_stop(set, NULL), PAPI_ENOTRUN);
    OK(PAPI_read(set, &value));
    EXPECT(value, 10);
    EXPECT(seen.calls, 1);
    OK(PAPI_cleanup_eventset(set));
}

static void *lock_stderr(void *unused)
{
    flockfile(stderr);
    return unused;
}

static void start_again(int set, void *ip, long long vector, void *context)
{
    (void)ip, (void)vector, (void)context;
    PAPI_start(set);
}

static void never_at_exit(void)
{
    _exit(EXIT_FAILURE);
}

static void failure_in_a_handler_needs_no_stdio(void)
{
    int ends[2], status;
    CHECK(pipe(ends) == 0);
    const pid_t child = fork();
    if (child == 0) {
        EXPECT(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
        const int set = set_of(faults, 0);
        OK(PAPI_overflow(set, faults, 10, 0, start_again));
        OK(PAPI_set_debug(PAPI_VERB_ESTOP));
        CHECK(dup2(ends[1], STDERR_FILENO) >= 0 && atexit(never_at_exit) == 0);
        join_thread(start_thread(lock_stderr, NULL));
        run_faults(set, 10);
        _exit(EXIT_FAILURE);
    }
    char message[64] = "";
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    EXPECT(WEXITSTATUS(status), -PAPI_EISRUN);
    CHECK(read(ends[0], message, sizeof message - 1) > 0);
    CHECK(same(message, "PAPI error -10: An event set is running\n"));
}

static void bad_requests(void)
{
    int state;
    const int set = set_of(0, 0);
    EXPECT(PAPI_overflow(set, faults, 10, 0, count_call), PAPI_ENOCMP);
    OK(PAPI_add_event(set, faults));
    OK(PAPI_add_event(set, minor_faults));
    EXPECT(PAPI_overflow(set, task_clock, 10, 0, count_call), PAPI_ENOEVNT);
    EXPECT(PAPI_overflow(set, faults, -1, 0, count_call), PAPI_EINVAL);
    EXPECT(PAPI_overflow(set, faults, 0, 0, count_call), PAPI_EINVAL);
    EXPECT(PAPI_overflow(set, faults, 10, 0, NULL), PAPI_EINVAL);
    OK(PAPI_overflow(set, faults, 10, 0, count_call));
    EXPECT(PAPI_overflow(set, minor_faults, 10, PAPI_OVERFLOW_FORCE_SW, count_call), PAPI_ECNFLCT);
    OK(PAPI_state(set, &state));
    EXPECT(state, PAPI_STOPPED | PAPI_OVERFLOWING);
    OK(PAPI_remove_event(set, faults));
    OK(PAPI_state(set, &state));
    EXPECT(state, PAPI_STOPPED);
    OK(PAPI_attach(set, (unsigned long)getpid()));
    EXPECT(PAPI_overflow(set, minor_faults, 10, 0, count_call), PAPI_EINVAL);
}

RUN_SCENARIOS(SCENARIO(exact_in_several_threads), SCENARIO(progress_survives_a_stop),
              SCENARIO(disarming_one_event_keeps_the_handler),
              SCENARIO(polling_starts_afresh_each_run),
              SCENARIO(child_cannot_touch_the_parents_set), SCENARIO(exec_while_polling),
              SCENARIO(no_timer_is_running), SCENARIO(programs_signal_handlers_survive),
              SCENARIO(derived_event_has_an_index), SCENARIO(vector_counts_native_events),
              SCENARIO(vector_has_64_bits), SCENARIO(handler_and_profile_on_one_event),
              SCENARIO(inheriting_set_is_refused), SCENARIO(second_event_loses_no_counts),
              SCENARIO(errno_is_kept), SCENARIO(failed_ring_is_reported),
              SCENARIO(handler_may_stop_its_set), SCENARIO(failure_in_a_handler_needs_no_stdio),
              SCENARIO(small_thresholds_lose_no_calls),
              SCENARIO(stop_ends_the_calls_of_one_interrupt), SCENARIO(bad_requests))
