/* Samples come at regular times. Code that runs throughout gets all of them, and chance has no part
 * in its count, while those of code that runs now and then are a Poisson count. A sample is steady
 * if the one before it saw the same code, so only the others carry that variance. */
#include "query/probe_error.h"

#include <math.h>

/* Nine in ten of a normal distribution lie within so many standard errors. */
#define NINE_IN_TEN 1.645

struct error_sources {
    /* Of one sample, relative to the square of its weight. */
    double variance;
    double steady_variance;
    /* What no number of samples takes away. */
    double method_percent;
    double model_percent;
};

/* Work goes on during a wait. */
static const struct error_sources time_errors = {1, 0, 15, 15};
/* Bursts differ in what they count, and misjudge some lines. */
static const struct error_sources count_errors = {1.5, 0.2, 12, 45};

static double variance_of(struct hotline_tally part, double sample_variance)
{
    const double value = (double)part.value;
    return sample_variance * value * value / (double)MAX(part.samples, 1);
}

double hotline_probe_error_percent(const struct hotline_profile_event *event,
                                   struct hotline_probe_estimate estimate)
{
    const struct error_sources *errors =
        event->record.unit == HOTLINE_UNIT_NS ? &time_errors : &count_errors;
    const struct hotline_tally rest = {.samples = estimate.all.samples - estimate.steady.samples,
                                       .value = estimate.all.value - estimate.steady.value};
    const double variance =
        variance_of(rest, errors->variance) + variance_of(estimate.steady, errors->steady_variance);
    const double sampling_percent =
        100 * NINE_IN_TEN * sqrt(variance) / (double)MAX(estimate.all.value, 1);
    return hypot(sampling_percent, MAX(errors->method_percent,
                                       errors->model_percent * estimate.modelled_percent / 100));
}
