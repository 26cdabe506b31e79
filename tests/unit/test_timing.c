/* The model of an out-of-order core that weighs each burst. */
#include "runner.h"

#include "lookahead/timing.h"

#define MISS_TIME 4000
#define LOADS 10000

/* Loads that miss and do not depend on each other, one in each block. */
static double misses_in_flight(uint32_t window, uint32_t block_length)
{
    struct hotline_timing timing = hotline_timing_start(window);
    for (uint32_t load = 1; load <= LOADS; load++) {
        hotline_timing_finish(&timing, timing.issue + MISS_TIME);
        hotline_timing_advance(&timing, block_length, load * block_length);
    }
    return (double)LOADS * MISS_TIME / (double)hotline_timing_now(&timing);
}

/* The window moves a ninth at a time, and blocks are not split, so it is right to one of each. */
static void assert_overlap(uint32_t window, uint32_t block_length)
{
    const double expected = (double)window / block_length;
    ck_assert_double_eq_tol(misses_in_flight(window, block_length), expected, expected / 9 + 1);
}

START_TEST(as_many_misses_overlap_as_fit_in_the_window)
{
    for (uint32_t window = 72; window <= 648; window += 64)
        assert_overlap(window, 10);
}
END_TEST

START_TEST(long_blocks_fill_the_window_as_short_ones_do)
{
    assert_overlap(136, 60);
    assert_overlap(216, 60);
}
END_TEST

START_TEST(misses_do_not_overlap_without_a_window)
{
    ck_assert_double_eq_tol(misses_in_flight(0, 10), 1, 0.01);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("timing", as_many_misses_overlap_as_fit_in_the_window,
                    long_blocks_fill_the_window_as_short_ones_do,
                    misses_do_not_overlap_without_a_window);
}
