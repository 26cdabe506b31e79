/* Samples misses through the probe. Prints the steps of a chase, the misses that
 * were counted in it and in a loop without any, the handler's calls, and the buffer's samples. */
#include "../library/chase.h"
#include "scenario.h"

#define THRESHOLD 1000
#define CHASE_BYTES 64

static volatile long calls;

static void count_call(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    calls++;
}

static void *measure(void *unused)
{
    const int misses = code_of("probe::LLC-LOAD-MISSES");
    const int set = set_of(0, 0);
    OK(PAPI_add_event(set, misses));
    uint32_t bucket = 0;
    OK(PAPI_overflow(set, misses, THRESHOLD, 0, count_call));
    OK(PAPI_profil(&bucket, sizeof bucket, (vptr_t)(uintptr_t)chase, BYTE_SCALE / CHASE_BYTES, set,
                   misses, THRESHOLD, PAPI_PROFIL_BUCKET_32));
    const struct node *list = make_list();
    long long in_chase, elsewhere;
    OK(PAPI_start(set));
    CHECK(chase(list));
    OK(PAPI_stop(set, &in_chase));
    OK(PAPI_start(set));
    const pid_t child = fork();
    if (!child) {
        PAPI_shutdown();
        exit(0);
    }
    await_success(child);
    hot_without_misses(100 * MS);
    OK(PAPI_stop(set, &elsewhere));
    printf("%d %lld %lld %ld %u\n", STEPS, in_chase, elsewhere, calls, bucket);
    OK(PAPI_cleanup_eventset(set));
    return unused;
}

int main(void)
{
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    join_thread(start_thread(measure, NULL));
    CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    return 0;
}
