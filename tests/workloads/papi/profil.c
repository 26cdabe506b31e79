#include "scenario.h"

#define BUCKETS 128

union buffer {
    uint16_t of_16[4 * BUCKETS];
    uint32_t of_32[2 * BUCKETS];
    uint64_t of_64[BUCKETS];
};

static void check_bucket(int set, unsigned scale, size_t index, int size_flag, int threshold)
{
    union buffer actual = {0}, expected = {0};
    const uint16_t samples = (uint16_t)(600 / threshold);
    if (size_flag == PAPI_PROFIL_BUCKET_64)
        expected.of_64[index] = samples;
    else if (size_flag == PAPI_PROFIL_BUCKET_32)
        expected.of_32[index] = samples;
    else
        expected.of_16[index] = samples;
    OK(PAPI_profil(&actual, sizeof actual, STORE_IP - 100, scale, set, faults, threshold,
                   size_flag));
    EXPECT(run_faults(set, 600), 600);
    for (size_t i = 0; i < BUCKETS; i++)
        EXPECT(actual.of_64[i], expected.of_64[i]);
}

static void *check_buckets(void *threshold)
{
    static const unsigned scales[][2] = {
        {131072, 100}, {65536, 50}, {65535, 49}, {32768, 25}, {2, 0}};
    static const int sizes[] = {0, PAPI_PROFIL_BUCKET_16, PAPI_PROFIL_BUCKET_32,
                                PAPI_PROFIL_BUCKET_64};
    prepare_thread();
    const int set = set_of(faults, 0);
    for (size_t i = 0; i < LENGTH(scales); i++)
        for (size_t k = 0; k < LENGTH(sizes); k++)
            check_bucket(set, scales[i][0], scales[i][1], sizes[k], (int)(size_t)threshold);
    return NULL;
}

static void exact_in_several_threads(void)
{
    in_threads(check_buckets);
}

static int set_with_bucket(void *bucket, unsigned size_bytes, int flags)
{
    const int set = set_of(faults, 0);
    OK(PAPI_profil(bucket, size_bytes, STORE_IP, BYTE_SCALE, set, faults, 1, flags));
    return set;
}

static void each_event_keeps_its_flags(void)
{
    uint16_t narrow[4] = {0};
    uint32_t wide[2] = {0};
    const int set = set_of(faults, minor_faults);
    OK(PAPI_profil(narrow, sizeof narrow, STORE_IP - 1, BYTE_SCALE, set, faults, 1, 0));
    OK(PAPI_profil(wide, sizeof wide, STORE_IP - 1, BYTE_SCALE, set, minor_faults, 2,
                   PAPI_PROFIL_BUCKET_32));
    run_faults(set, 100);
    CHECK(narrow[1] == 100 && narrow[2] == 0 && wide[1] == 50);
    OK(PAPI_profil(NULL, 0, NULL, 0, set, minor_faults, 0, 0));
    run_faults(set, 20000);
    CHECK(narrow[1] == 20100 && wide[1] == 50);
}

static void lost_samples_are_reported(void)
{
    uint32_t bucket = 0;
    int ends[2];
    char message[128] = "";
    sigset_t all;
    const int set = set_with_bucket(&bucket, sizeof bucket, PAPI_PROFIL_BUCKET_32);
    const int own_stderr = dup(STDERR_FILENO);
    CHECK(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[1]) == 0);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    run_faults(set, 20000);
    CHECK(dup2(own_stderr, STDERR_FILENO) >= 0 && read(ends[0], message, sizeof message - 1) > 0);
    const char *lost = strstr(message, "lost ");
    CHECK(lost);
    EXPECT(bucket + strtol(lost + strlen("lost "), NULL, 10), 20000);
}

static void read_brings_the_buffer_up_to_date(void)
{
    uint16_t bucket = 0;
    long long value;
    const int set = set_with_bucket(&bucket, sizeof bucket, 0);
    OK(PAPI_start(set));
    fault(10);
    OK(PAPI_read(set, &value));
    EXPECT(bucket, 10);
}

/* Returns the sum of the samples in 200 ms of polling. */
static uint32_t poll_for_a_while(int event, int flags)
{
    uint32_t bucket = 0;
    const int set = set_of(event, 0);
    OK(PAPI_profil(&bucket, sizeof bucket, NULL, 2, set, event, 1,
                   PAPI_PROFIL_FORCE_SW | PAPI_PROFIL_BUCKET_32 | flags));
    OK(PAPI_start(set));
    for (struct budget budget = budget_of(200 * MS); !is_spent(&budget);)
        fault(2000);
    OK(PAPI_stop(set, NULL));
    return bucket;
}

static void forced_software_polls(void)
{
    /* One sample for each 10 ms, where the kernel would give one for each of many thousand faults.
     */
    EXPECT_NEAR(poll_for_a_while(faults, 0), 20, 15);
    EXPECT_NEAR(poll_for_a_while(DERIVED_FAULTS, 0), 20, 15);
}

static void weighted_counts_the_excess(void)
{
    const uint32_t sum = poll_for_a_while(faults, PAPI_PROFIL_WEIGHTED);
    EXPECT(sum % 255, 0);
    EXPECT_NEAR(sum / 255, 20, 15);
}

static void random_drops_a_quarter(void)
{
    uint16_t bucket = 0;
    run_faults(set_with_bucket(&bucket, sizeof bucket, PAPI_PROFIL_RANDOM), 10000);
    EXPECT_NEAR(bucket, 7500, 5 * 44); /* the binomial deviation is 43.3 */
}

static void compress_slows_as_a_bucket_fills(void)
{
    uint32_t bucket = 32768;
    const int flags = PAPI_PROFIL_COMPRESS | PAPI_PROFIL_BUCKET_32;
    run_faults(set_with_bucket(&bucket, sizeof bucket, flags), 16384);
    /* 65536 - 32768 * exp(-16384 / 65536), with a deviation below sqrt(16384) / 2. */
    EXPECT_NEAR(bucket, 40016, 5 * 64);
}

static void buckets_saturate(void)
{
    uint16_t bucket = 65530;
    run_faults(set_with_bucket(&bucket, sizeof bucket, 0), 10);
    EXPECT(bucket, 65535);
}

static void partial_bucket_is_not_written(void)
{
    uint32_t buckets[2] = {0};
    const int set = set_of(faults, 0);
    OK(PAPI_profil(buckets, 6, STORE_IP - 1, BYTE_SCALE, set, faults, 1, PAPI_PROFIL_BUCKET_32));
    run_faults(set, 10);
    CHECK(buckets[0] == 0 && buckets[1] == 0);
}

static void sample_regions(PAPI_sprofil_t regions[], int count)
{
    const int set = set_of(faults, 0);
    OK(PAPI_sprofil(regions, count, set, faults, 1, 0));
    run_faults(set, 10);
}

static void region_is_chosen_by_its_extent(void)
{
    uint16_t before[8] = {0}, at[8] = {0}, around[64] = {0}, rest = 0;
    const PAPI_sprofil_t ends_short = {before, sizeof before, STORE_IP - 8, BYTE_SCALE};
    const PAPI_sprofil_t starts_there = {at, sizeof at, STORE_IP, BYTE_SCALE};
    const PAPI_sprofil_t encloses = {around, sizeof around, STORE_IP - 32, BYTE_SCALE};
    const PAPI_sprofil_t catch_all = {&rest, 1, NULL, 2};
    sample_regions((PAPI_sprofil_t[]){ends_short, catch_all}, 2);
    sample_regions((PAPI_sprofil_t[]){catch_all, ends_short}, 2);
    EXPECT(rest, 20);
    sample_regions((PAPI_sprofil_t[]){encloses, ends_short, starts_there, catch_all}, 4);
    EXPECT(at[0], 10);
    sample_regions((PAPI_sprofil_t[]){encloses, ends_short, catch_all}, 3);
    EXPECT(around[32], 10);
    EXPECT(rest, 20);
}

static void failed_calls_leave_nothing_behind(void)
{
    static const unsigned bad_scales[] = {0, 1, 65537, 131071, 131073};
    uint16_t bucket = 0;
    int state;
    const int set = set_of(faults, DERIVED_FAULTS);
    for (size_t i = 0; i < LENGTH(bad_scales); i++)
        EXPECT(PAPI_profil(&bucket, 2, STORE_IP, bad_scales[i], set, faults, 1, 0), PAPI_EINVAL);
    EXPECT(PAPI_profil(NULL, 2, NULL, 2, set, faults, 1, 0), PAPI_EINVAL);
    EXPECT(PAPI_sprofil(NULL, 1, set, faults, 1, 0), PAPI_EINVAL);
    EXPECT(PAPI_profil(&bucket, 2, NULL, 2, set, task_clock, 1, 0), PAPI_ENOEVNT);
    EXPECT(PAPI_profil(&bucket, 2, NULL, 2, set, DERIVED_FAULTS, 1, 0), PAPI_EINVAL);
    EXPECT(PAPI_profil(&bucket, 2, NULL, 2, set, faults, -1, 0), PAPI_EINVAL);
    EXPECT(PAPI_profil(&bucket, 2, NULL, 2, set, faults, 1, 1 << 12), PAPI_EINVAL);
    EXPECT(PAPI_profil(&bucket, 2, NULL, 2, set, faults, 1, PAPI_PROFIL_BUCKETS), PAPI_EINVAL);
    EXPECT(PAPI_profil(&bucket, 2, NULL, 2, set, faults, 1, PAPI_PROFIL_DATA_EAR), PAPI_ENOSUPP);
    EXPECT(PAPI_profil(&bucket, 2, NULL, 2, set, faults, 0, 0), PAPI_EINVAL);
    OK(PAPI_state(set, &state));
    EXPECT(state, PAPI_STOPPED);
    run_faults(set, 10);
    EXPECT(bucket, 0);
    OK(PAPI_profil(&bucket, 2, NULL, 2, set, faults, 1, 0));
    OK(PAPI_state(set, &state));
    EXPECT(state, PAPI_STOPPED | PAPI_OVERFLOWING | PAPI_PROFILING);
}

RUN_SCENARIOS(SCENARIO(exact_in_several_threads), SCENARIO(each_event_keeps_its_flags),
              SCENARIO(lost_samples_are_reported), SCENARIO(read_brings_the_buffer_up_to_date),
              SCENARIO(forced_software_polls), SCENARIO(weighted_counts_the_excess),
              SCENARIO(random_drops_a_quarter), SCENARIO(compress_slows_as_a_bucket_fills),
              SCENARIO(buckets_saturate), SCENARIO(partial_bucket_is_not_written),
              SCENARIO(region_is_chosen_by_its_extent), SCENARIO(failed_calls_leave_nothing_behind))
