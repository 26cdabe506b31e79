#include "runner.h"

#include "optimize/speedup.h"

#include <glib.h>
#include <math.h>

/* For ten values, the tables of Wilcoxon's test leave out 8 of the 55 averages at each end. */
START_TEST(the_interval_is_wilcoxons)
{
    const double values[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    const struct hotline_speedup speedup = hotline_speedup_of(values, G_N_ELEMENTS(values));
    ck_assert_double_eq_tol(log(speedup.estimate), 5.5, 1e-9);
    ck_assert_double_eq_tol(log(speedup.low), 3, 1e-9);
    ck_assert_double_eq_tol(log(speedup.high), 8, 1e-9);
}
END_TEST

static double disturbed_time(GRand *random)
{
    return g_rand_double(random) / 20 + (g_rand_double(random) < 0.1 ? g_rand_double(random) : 0);
}

START_TEST(the_interval_covers_the_truth_despite_disturbed_runs)
{
    enum {
        TRIALS = 2000,
        MOST_PAIRS = 30
    };
    const double truth = 1.1;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t pairs = HOTLINE_LEAST_PAIRS; pairs <= MOST_PAIRS; pairs += 3) {
        unsigned misses = 0;
        for (unsigned trial = 0; trial < TRIALS; trial++) {
            double values[MOST_PAIRS];
            for (size_t i = 0; i < pairs; i++)
                values[i] = log(truth) + disturbed_time(random) - disturbed_time(random);
            const struct hotline_speedup speedup = hotline_speedup_of(values, pairs);
            misses += speedup.low > truth || speedup.high < truth;
        }
        ck_assert_double_le(misses, 0.05 * TRIALS + 3 * sqrt(0.05 * 0.95 * TRIALS));
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("speedup", the_interval_is_wilcoxons,
                    the_interval_covers_the_truth_despite_disturbed_runs);
}
