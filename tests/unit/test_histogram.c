#include "runner.h"

#include "base/map.h"
#include "histogram/histogram.h"

START_TEST(index_equals_the_exact_product)
{
    for (uint64_t i = 0; i < 1000; i++) {
        const uint64_t distance = i ? hotline_hash(i) : UINT64_MAX;
        const uint32_t scale = HOTLINE_SCALE_BYTE - (uint32_t)(i * 131);
        const unsigned __int128 product = (unsigned __int128)distance * scale;
        ck_assert_uint_eq(hotline_bucket_index(distance, scale), (uint64_t)(product >> 17));
    }
}
END_TEST

START_TEST(sealing_gives_sorted_sums)
{
    enum {
        ORIGIN = 0x1000,
        BUCKETS = 500
    };
    struct hotline_histogram histogram;
    hotline_histogram_init(&histogram, ORIGIN, HOTLINE_SCALE_BYTE / 2);
    for (uint64_t distance = 2 * BUCKETS; distance--;)
        ck_assert(hotline_histogram_add(&histogram, ORIGIN + distance, distance));
    const struct hotline_bucket *buckets = hotline_histogram_seal(&histogram);
    ck_assert_uint_eq(histogram.count, BUCKETS);
    for (uint64_t i = 0; i < BUCKETS; i++) {
        const struct hotline_bucket expected = {i, 2, 4 * i + 1};
        ck_assert_mem_eq(&buckets[i], &expected, sizeof expected);
    }
    hotline_histogram_fini(&histogram);
}
END_TEST

START_TEST(merging_adds_whole_buckets_and_skips_empty_ones)
{
    struct hotline_histogram histogram;
    hotline_histogram_init(&histogram, 0, HOTLINE_SCALE_BYTE);
    ck_assert(hotline_histogram_add(&histogram, 7, 10));
    ck_assert(hotline_histogram_merge(&histogram, &(struct hotline_bucket){7, 3, 30}));
    ck_assert(hotline_histogram_merge(&histogram, &(struct hotline_bucket){8, 0, 0}));
    const struct hotline_bucket *sum = hotline_histogram_seal(&histogram), expected = {7, 4, 40};
    ck_assert_uint_eq(histogram.count, 1);
    ck_assert_mem_eq(sum, &expected, sizeof expected);
    hotline_histogram_fini(&histogram);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("histogram", index_equals_the_exact_product, sealing_gives_sorted_sums,
                    merging_adds_whole_buckets_and_skips_empty_ones);
}
