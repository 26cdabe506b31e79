/* Programs that know nothing of HOTLINE_OUTPUT. Each checks its own buffers and counts, and the
 * test checks the profile. Their faults are in `store`. */
#include "scenario.h"

#include <dirent.h>
#include <dlfcn.h>
#include <sys/prctl.h>

static _Thread_local uint32_t bucket;
static volatile int calls;

static int profiled_set(int threshold)
{
    const int set = set_of(faults, 0);
    bucket = 0;
    OK(PAPI_profil(&bucket, sizeof bucket, STORE_IP, BYTE_SCALE, set, faults, threshold,
                   PAPI_PROFIL_BUCKET_32));
    return set;
}

static void count_call(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    calls++;
}

static void profile(long count)
{
    EXPECT(run_faults(profiled_set(1), count), count);
    EXPECT(bucket, count);
}

static int inheriting_set(void)
{
    int set = PAPI_NULL;
    OK(PAPI_create_eventset(&set));
    OK(PAPI_assign_eventset_component(set, 0));
    OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
    OK(PAPI_add_event(set, faults));
    return set;
}

static void only_counts_children(void)
{
    EXPECT(run_faults(inheriting_set(), 100), 100);
}

/* Prints the faults that a running set sees while another is armed. */
static void arm_beside(int running)
{
    OK(PAPI_start(running));
    const int set = profiled_set(1);
    long long count;
    OK(PAPI_stop(running, &count));
    EXPECT(run_faults(set, 100), 100);
    printf("%lld\n", count);
    fflush(stdout);
}

static void counts_meanwhile(void)
{
    arm_beside(set_of(faults, 0));
}

static void counts_children_too(void)
{
    arm_beside(inheriting_set());
}

/* 1005 faults, of which the last five are no sample. */
static void rounds(void)
{
    const int set = profiled_set(10);
    for (int round = 0; round < 3; round++) {
        fault(50);
        EXPECT(run_faults(set, 235), 235);
    }
    long long total = 0;
    OK(PAPI_start(set));
    for (int round = 0; round < 3; round++) {
        fault(100);
        OK(PAPI_accum(set, &total));
    }
    OK(PAPI_stop(set, NULL));
    EXPECT(total, 300);
    EXPECT(bucket, 100);
    PAPI_shutdown();
}

static void handler_and_profile(void)
{
    const int set = profiled_set(10);
    OK(PAPI_overflow(set, faults, 100, 0, count_call));
    run_faults(set, 1000);
    EXPECT(calls, 10);
    EXPECT(bucket, 100);
}

HOT_FUNCTION(hot_later)

static void later_event(void)
{
    profile(100);
    const int set = set_of(task_clock, 0);
    OK(PAPI_overflow(set, task_clock, 1000000, 0, count_call));
    OK(PAPI_start(set));
    hot_later(50 * MS);
    OK(PAPI_stop(set, NULL));
    printf("%d\n", calls);
    fflush(stdout);
}

static void clock_alone(void)
{
    const int set = set_of(task_clock, 0);
    OK(PAPI_overflow(set, task_clock, 1000000, 0, count_call));
    OK(PAPI_start(set));
    hot_later(100 * MS);
    OK(PAPI_stop(set, NULL));
}

static void *profile_thread(void *number)
{
    prepare_thread();
    run_faults(profiled_set(1), 100 * (long)number);
    EXPECT(bucket, 100 * (long)number);
    return NULL;
}

static void threads(void)
{
    in_threads(profile_thread);
}

static void profile_in_child(long count)
{
    const pid_t child = fork();
    if (!child) {
        EXPECT(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
        touch_all_mappings();
        prepare_thread();
        run_faults(profiled_set(1), count);
        EXPECT(bucket, count);
        exit(0);
    }
    await_success(child);
}

static void forks(void)
{
    profile_in_child(100);
    profile_in_child(200);
    run_faults(profiled_set(1), 300);
    profile_in_child(400);
}

static void execs(void)
{
    profile(100);
    execl("/proc/self/exe", "output", "rounds", NULL);
    CHECK(false);
}

/* The samples are still in the kernel's ring at the exit, and the buffer is gone. */
static void never_stops(void)
{
    const int set = set_of(faults, 0);
    uint32_t *buffer = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(PAPI_profil(buffer, sizeof *buffer, STORE_IP, BYTE_SCALE, set, faults, 1,
                   PAPI_PROFIL_BUCKET_32));
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    OK(PAPI_start(set));
    fault(100);
    munmap(buffer, 1);
    exit(3);
}

static void is_killed(void)
{
    profile(100);
    raise(SIGKILL);
}

static void never_samples(void)
{
    EXPECT(run_faults(set_of(faults, 0), 100), 100);
}

static void changes_folder(void)
{
    CHECK(chdir("/") == 0);
    profile(100);
}

static int entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void note_signal(int number)
{
    (void)number;
    calls++;
}

static void notices_nothing(void)
{
    int ends[2];
    char byte;
    CHECK(pipe(ends) == 0);
    signal(SIGCHLD, note_signal);
    const int descriptors = entries("/proc/self/fd"), tasks = entries("/proc/self/task");
    const int set = profiled_set(1);
    run_faults(set, 100);
    OK(PAPI_cleanup_eventset(set));
    EXPECT(entries("/proc/self/fd"), descriptors);
    EXPECT(entries("/proc/self/task"), tasks);
    close(ends[1]);
    EXPECT(read(ends[0], &byte, 1), 0);
    CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    EXPECT(calls, 0);
}

static void reaper_notices_nothing(void)
{
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    notices_nothing();
}

static void reaper_is_killed(void)
{
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    is_killed();
}

/* The second usually gets the addresses of the first. */
static void libraries(void)
{
    static const char *const names[][2] = {{"./first.so", "hot_first"},
                                           {"./second.so", "hot_second"}};
    const int set = set_of(task_clock, 0);
    OK(PAPI_overflow(set, task_clock, 1000000, 0, count_call));
    OK(PAPI_start(set));
    for (size_t i = 0; i < LENGTH(names); i++) {
        void *library = dlopen(names[i][0], RTLD_NOW);
        CHECK(library);
        ((void (*)(long))dlsym(library, names[i][1]))(200 * MS);
        dlclose(library);
    }
    OK(PAPI_stop(set, NULL));
}

RUN_SCENARIOS(SCENARIO(rounds), SCENARIO(handler_and_profile), SCENARIO(later_event),
              SCENARIO(clock_alone), SCENARIO(threads), SCENARIO(forks), SCENARIO(execs),
              SCENARIO(never_stops), SCENARIO(is_killed), SCENARIO(never_samples),
              SCENARIO(changes_folder), SCENARIO(notices_nothing), SCENARIO(reaper_notices_nothing),
              SCENARIO(reaper_is_killed), SCENARIO(libraries), SCENARIO(only_counts_children),
              SCENARIO(counts_meanwhile), SCENARIO(counts_children_too))
