#include "scenario.h"

static void counts_are_exact(void)
{
    long long values[2], sums[2] = {5, 5};
    const int set = set_of(faults, DERIVED_FAULTS);
    OK(PAPI_start(set));
    fault(100);
    OK(PAPI_read(set, values));
    CHECK(values[0] == 100 && values[1] == 100);
    OK(PAPI_accum(set, sums));
    CHECK(sums[0] == 105 && sums[1] == 105);
    fault(30);
    OK(PAPI_reset(set));
    fault(7);
    OK(PAPI_stop(set, NULL));
    fault(50);
    OK(PAPI_read(set, values));
    EXPECT(values[0], 7);
    OK(PAPI_reset(set));
    OK(PAPI_read(set, values));
    EXPECT(values[0], 0);
}

static void calls_out_of_order(void)
{
    long long values[2];
    int set = set_of(0, 0);
    EXPECT(PAPI_create_eventset(&set), PAPI_EINVAL);
    EXPECT(PAPI_start(set), PAPI_ENOCMP);
    EXPECT(PAPI_read(set, values), PAPI_ENOCMP);
    EXPECT(PAPI_set_multiplex(set), PAPI_ENOCMP);
    OK(PAPI_assign_eventset_component(set, 0));
    EXPECT(PAPI_assign_eventset_component(set, 0), PAPI_EINVAL);
    EXPECT(PAPI_start(set), PAPI_EINVAL);
    EXPECT(PAPI_add_events(set, (int[]){faults, faults}, 2), 1);
    EXPECT(PAPI_add_event(set, faults), PAPI_ECNFLCT);
    EXPECT(PAPI_remove_event(set, task_clock), PAPI_EINVAL);
    EXPECT(PAPI_stop(set, values), PAPI_ENOTRUN);
    EXPECT(PAPI_detach(set), PAPI_EINVAL);
    EXPECT(PAPI_destroy_eventset(&set), PAPI_EINVAL);
    OK(PAPI_start(set));
    EXPECT(PAPI_start(set), PAPI_EISRUN);
    EXPECT(PAPI_start(set_of(task_clock, 0)), PAPI_EISRUN);
    EXPECT(PAPI_add_event(set, task_clock), PAPI_EISRUN);
    EXPECT(PAPI_remove_event(set, faults), PAPI_EISRUN);
    EXPECT(PAPI_cleanup_eventset(set), PAPI_EISRUN);
    EXPECT(PAPI_destroy_eventset(&set), PAPI_EISRUN);
    EXPECT(PAPI_overflow(set, faults, 1, 0, NULL), PAPI_EISRUN);
    EXPECT(PAPI_write(set, values), PAPI_ENOSUPP);
    OK(PAPI_stop(set, values));
    OK(PAPI_cleanup_eventset(set));
    EXPECT(PAPI_start(set), PAPI_ENOCMP);
    OK(PAPI_destroy_eventset(&set));
    EXPECT(set, PAPI_NULL);
}

static void expect_unknown(int set)
{
    long long value = 0;
    int number = 1;
    const int results[] = {PAPI_start(set),
                           PAPI_stop(set, &value),
                           PAPI_read(set, &value),
                           PAPI_reset(set),
                           PAPI_accum(set, &value),
                           PAPI_write(set, &value),
                           PAPI_read_ts(set, &value, &value),
                           PAPI_add_event(set, faults),
                           PAPI_remove_events(set, &faults, 1),
                           PAPI_num_events(set),
                           PAPI_list_events(set, &number, &number),
                           PAPI_state(set, &number),
                           PAPI_detach(set),
                           PAPI_attach(set, 1),
                           PAPI_set_multiplex(set),
                           PAPI_get_multiplex(set),
                           PAPI_cleanup_eventset(set),
                           PAPI_destroy_eventset(&set),
                           PAPI_get_eventset_component(set),
                           PAPI_assign_eventset_component(set, 0),
                           PAPI_overflow(set, faults, 1, 0, NULL),
                           PAPI_profil(&value, 2, NULL, 2, set, faults, 1, 0),
                           PAPI_get_overflow_event_index(set, 1, &number, &number)};
    for (size_t i = 0; i < LENGTH(results); i++)
        EXPECT(results[i], PAPI_ENOEVST);
}

static void bad_handles(void)
{
    int set = set_of(0, 0);
    const int handles[] = {PAPI_NULL, set, set + 1, INT_MAX, INT_MIN};
    OK(PAPI_destroy_eventset(&set));
    for (size_t i = 0; i < LENGTH(handles); i++)
        expect_unknown(handles[i]);
}

static void null_pointers(void)
{
    const int set = set_of(faults, 0);
    long long value;
    int number = 1;
    const int results[] = {PAPI_create_eventset(NULL),
                           PAPI_destroy_eventset(NULL),
                           PAPI_read(set, NULL),
                           PAPI_accum(set, NULL),
                           PAPI_write(set, NULL),
                           PAPI_read_ts(set, &value, NULL),
                           PAPI_state(set, NULL),
                           PAPI_add_events(set, NULL, 1),
                           PAPI_remove_events(set, NULL, 1),
                           PAPI_add_named_event(set, NULL),
                           PAPI_remove_named_event(set, NULL),
                           PAPI_list_events(set, NULL, &number),
                           PAPI_list_events(set, &number, NULL),
                           PAPI_event_name_to_code(NULL, &number),
                           PAPI_event_name_to_code("page-faults", NULL),
                           PAPI_event_code_to_name(faults, NULL),
                           PAPI_get_event_info(faults, NULL),
                           PAPI_query_named_event(NULL),
                           PAPI_enum_event(NULL, 0),
                           PAPI_get_opt(PAPI_DOMAIN, NULL),
                           PAPI_set_opt(PAPI_DOMAIN, NULL),
                           PAPI_get_component_index(NULL),
                           PAPI_thread_init(NULL),
                           PAPI_disable_component_by_name(NULL),
                           PAPI_list_threads(NULL, NULL),
                           PAPI_get_thr_specific(0, NULL),
                           PAPI_get_overflow_event_index(set, 1, NULL, &number),
                           PAPI_get_overflow_event_index(set, 1, &number, NULL)};
    for (size_t i = 0; i < LENGTH(results); i++)
        EXPECT(results[i], PAPI_EINVAL);
}

static void shutdown_and_versions(void)
{
    int set = set_of(faults, 0), other = PAPI_NULL;
    OK(PAPI_start(set));
    PAPI_shutdown();
    PAPI_shutdown();
    EXPECT(PAPI_is_initialized(), PAPI_NOT_INITED);
    EXPECT(PAPI_create_eventset(&other), PAPI_ENOINIT);
    EXPECT(PAPI_thread_init(pthread_self), PAPI_ENOINIT);
    EXPECT(PAPI_library_init(0x07010000), 0x07010000);
    expect_unknown(set);
    EXPECT(run_faults(set_of(faults, 0), 10), 10);
}

static void presets_are_available_only_if_they_open(void)
{
    static PAPI_event_info_t info;
    int code = PAPI_PRESET_MASK, count = 0;
    OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    do {
        const int set = set_of(0, 0);
        const bool opens = PAPI_add_event(set, code) == PAPI_OK;
        OK(PAPI_cleanup_eventset(set));
        OK(PAPI_get_event_info(code, &info));
        EXPECT(code_of(info.symbol), code);
        EXPECT(PAPI_query_event(code) == PAPI_OK, opens);
        EXPECT(info.count > 0, opens);
        count++;
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    EXPECT(count, 108);
    OK(PAPI_get_event_info(DERIVED_FAULTS, &info));
    CHECK(info.count == 2 && same(info.derived, "DERIVED_ADD") &&
          same(info.name[0], "minor-faults"));
}

static void native_events_can_be_named_and_listed(void)
{
    char name[PAPI_MAX_STR_LEN];
    int code = PAPI_NATIVE_MASK, found = 0;
    OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    do {
        OK(PAPI_event_code_to_name(code, name));
        found += code == faults;
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    EXPECT(found, 1);
    EXPECT(code_of(" perf::page-faults\r\n"), faults);
    EXPECT(PAPI_query_named_event("no-such-event"), PAPI_ENOEVNT);
    EXPECT(PAPI_query_named_event("page-faults,task-clock"), PAPI_ENOEVNT);
    EXPECT(PAPI_event_code_to_name(PAPI_NATIVE_MASK | 0xffffff, name), PAPI_ENOEVNT);
}

static void multiplexing_needs_no_hardware(void)
{
    const int set = set_of(faults, task_clock);
    OK(PAPI_multiplex_init());
    OK(PAPI_set_multiplex(set));
    EXPECT(PAPI_set_multiplex(set), PAPI_EINVAL);
    EXPECT(PAPI_get_multiplex(set), 1);
    EXPECT(run_faults(set, 100), 100);
}

static void *take_faults(void *unused)
{
    prepare_thread();
    fault(1000);
    return unused;
}

/* A new thread takes some faults for its stack and its start as well. */
#define THREAD_START_FAULTS 100

static void inherit_adds_new_threads(void)
{
    long long value;
    const int set = set_of(faults, 0);
    OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
    OK(PAPI_start(set));
    join_thread(start_thread(take_faults, NULL));
    OK(PAPI_stop(set, &value));
    CHECK(value >= 1000 && value < 1000 + THREAD_START_FAULTS);
}

static void attach_counts_another_process(void)
{
    int ends[2];
    long long value;
    char go;
    CHECK(pipe(ends) == 0);
    const pid_t child = fork();
    if (child == 0) {
        CHECK(close(ends[1]) == 0 && read(ends[0], &go, 1) == 0);
        take_faults(NULL);
        _exit(EXIT_SUCCESS);
    }
    const int set = set_of(faults, 0);
    OK(PAPI_attach(set, (unsigned long)child));
    EXPECT(PAPI_attach(set, (unsigned long)child), PAPI_EINVAL);
    OK(PAPI_start(set));
    fault(5000);
    close(ends[1]);
    await_success(child);
    OK(PAPI_stop(set, &value));
    CHECK(value >= 1000 && value < 1000 + THREAD_START_FAULTS);
    OK(PAPI_detach(set));
    EXPECT(PAPI_attach(set, (unsigned long)child), PAPI_EINVAL);
}

static void domain_selects_what_is_counted(void)
{
    const int set = set_of(faults, 0);
    PAPI_option_t option = {.domain = {.eventset = set, .domain = PAPI_DOM_OTHER}};
    EXPECT(PAPI_set_opt(PAPI_DOMAIN, &option), PAPI_EINVAL_DOM);
    EXPECT(PAPI_set_domain(PAPI_DOM_OTHER), PAPI_ENOSUPP);
    EXPECT(PAPI_set_granularity(PAPI_GRN_PROCG), PAPI_ENOSUPP);
    option.domain.domain = PAPI_DOM_KERNEL;
    const int status = PAPI_set_opt(PAPI_DOMAIN, &option);
    CHECK(status == PAPI_OK || status == PAPI_EPERM);
    OK(PAPI_get_opt(PAPI_DOMAIN, &option));
    EXPECT(option.domain.domain, status == PAPI_OK ? PAPI_DOM_KERNEL : PAPI_DOM_USER);
    EXPECT(run_faults(set, 100), status == PAPI_OK ? 0 : 100);
}

static long locked_total;

static void *use_lock_and_own_data(void *number)
{
    void *data;
    OK(PAPI_set_thr_specific(PAPI_USR1_TLS, number));
    for (int i = 0; i < 100000; i++) {
        OK(PAPI_lock(PAPI_USR1_LOCK));
        locked_total++;
        OK(PAPI_unlock(PAPI_USR1_LOCK));
    }
    OK(PAPI_get_thr_specific(PAPI_USR1_TLS, &data));
    CHECK(data == number && PAPI_thread_id() == pthread_self());
    return NULL;
}

static void threads_have_locks_and_data(void)
{
    int count = 0;
    EXPECT(PAPI_thread_id(), PAPI_EMISC);
    OK(PAPI_thread_init(pthread_self));
    EXPECT(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED);
    in_threads(use_lock_and_own_data);
    EXPECT(locked_total, 400000);
    const int set = set_of(faults, 0);
    OK(PAPI_start(set));
    OK(PAPI_unregister_thread());
    expect_unknown(set);
    EXPECT(PAPI_unregister_thread(), PAPI_EMISC);
    OK(PAPI_list_threads(NULL, &count));
    EXPECT(count, 4);
    EXPECT(PAPI_lock(PAPI_NUM_LOCK), PAPI_EINVAL);
}

static long reads_so_far(void)
{
    long reads = -1;
    FILE *file = fopen("/proc/thread-self/io", "r");
    for (char line[64]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, "syscr:", strlen("syscr:")) == 0)
            reads = strtol(line + strlen("syscr:"), NULL, 10);
    if (file)
        fclose(file);
    return reads;
}

/* Programs build thousands of sets, and reading sysfs would cost many times what opening does. */
static void adding_an_event_reads_no_files(void)
{
    const int set = set_of(faults, 0), rounds = 100;
    const long before = reads_so_far();
    for (int i = 0; i < rounds; i++) {
        OK(PAPI_remove_named_event(set, "perf::PAGE-FAULTS"));
        OK(PAPI_add_named_event(set, "perf::PAGE-FAULTS"));
    }
    CHECK(reads_so_far() - before < rounds);
}

static void a_cpu_counts_what_runs_on_it(void)
{
    cpu_set_t only;
    const int set = set_of(0, 0), cpu = sched_getcpu();
    CPU_ZERO(&only);
    CPU_SET((size_t)cpu, &only);
    CHECK(sched_setaffinity(0, sizeof only, &only) == 0);
    OK(PAPI_assign_eventset_component(set, 0));
    OK(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {set, (unsigned)cpu}}));
    const int status = PAPI_add_event(set, faults);
    if (status == PAPI_EPERM) /* as for an ordinary user */
        return;
    OK(status);
    CHECK(run_faults(set, 5000) >= 5000);
}

RUN_SCENARIOS(SCENARIO(a_cpu_counts_what_runs_on_it), SCENARIO(adding_an_event_reads_no_files),
              SCENARIO(counts_are_exact), SCENARIO(calls_out_of_order), SCENARIO(bad_handles),
              SCENARIO(null_pointers), SCENARIO(shutdown_and_versions),
              SCENARIO(presets_are_available_only_if_they_open),
              SCENARIO(native_events_can_be_named_and_listed),
              SCENARIO(multiplexing_needs_no_hardware), SCENARIO(inherit_adds_new_threads),
              SCENARIO(attach_counts_another_process), SCENARIO(domain_selects_what_is_counted),
              SCENARIO(threads_have_locks_and_data))
