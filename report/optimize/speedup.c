/* A disturbed run is an outlier, which would drag a mean along. So the estimate is that of Hodges
 * and Lehmann, the median of the averages of every two values, and its interval follows from
 * Wilcoxon's signed ranks. They assume only that noise hits both sides of a pair alike. Ranks
 * cannot reach 95 % with under six pairs, which get Student's interval. */
#include "optimize/speedup.h"

#include <glib.h>
#include <math.h>

#define TAIL 0.025
#define LEAST_RANKED_PAIRS 6

static struct hotline_speedup by_student(const double values[], size_t count)
{
    static const double deviations[LEAST_RANKED_PAIRS] = {[3] = 4.303, [4] = 3.182, [5] = 2.776};
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    const double margin = deviations[count] * sqrt(squares / (double)(count * (count - 1)));
    return (struct hotline_speedup){exp(mean), exp(mean - margin), exp(mean + margin), count};
}

/* The largest sum of positive ranks that chance gives or stays below no more often than TAIL. */
static size_t critical_rank_sum(size_t count)
{
    const size_t most = count * (count + 1) / 2;
    double *chance = g_new0(double, most + 1);
    chance[0] = 1;
    for (size_t rank = 1; rank <= count; rank++)
        for (size_t sum = rank * (rank + 1) / 2 + 1; sum-- > 0;)
            chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    size_t sum = 0;
    for (double tail = chance[0]; tail + chance[sum + 1] <= TAIL;)
        tail += chance[++sum];
    g_free(chance);
    return sum;
}

static int compare_doubles(const void *one, const void *other)
{
    const double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

struct hotline_speedup hotline_speedup_of(const double log_ratios[], size_t pairs)
{
    if (pairs < LEAST_RANKED_PAIRS)
        return by_student(log_ratios, pairs);
    g_autofree double *averages = g_new0(double, pairs *(pairs + 1) / 2);
    size_t count = 0;
    for (size_t i = 0; i < pairs; i++)
        for (size_t j = i; j < pairs; j++)
            averages[count++] = (log_ratios[i] + log_ratios[j]) / 2;
    qsort(averages, count, sizeof *averages, compare_doubles);
    const size_t outside = critical_rank_sum(pairs);
    return (struct hotline_speedup){exp((averages[(count - 1) / 2] + averages[count / 2]) / 2),
                                    exp(averages[outside]), exp(averages[count - 1 - outside]),
                                    pairs};
}

double hotline_speedup_margin(struct hotline_speedup speedup)
{
    return log(speedup.high / speedup.low) / 2;
}
