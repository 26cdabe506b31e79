#include "view/diff_noise.h"

#include "base/quantity.h"

#include <math.h>

static bool counts_everything(const struct hotline_profile_event *event)
{
    return event->record.method == HOTLINE_METHOD_SIMULATED ||
           (event->record.period == 1 && event->total.samples == event->total.value &&
            !event->lost_samples && !event->throttles);
}

/* How many standard deviations a normal variable strays by with this probability. */
static double normal_deviations(double probability)
{
    double low = 0, high = 10;
    while (high - low > 1e-6) {
        const double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) > probability ? &low : &high) = middle;
    }
    return high;
}

struct hotline_noise hotline_noise_of(const struct hotline_profile_event *before,
                                      const struct hotline_profile_event *after,
                                      size_t comparison_count)
{
    /* Bonferroni's rule shares the risk out among the comparisons. */
    const double risk = (100 - HOTLINE_DIFF_CONFIDENCE_PERCENT) / 100.0 / (double)comparison_count;
    return (struct hotline_noise){{before, after},
                                  normal_deviations(risk),
                                  counts_everything(before) && counts_everything(after)};
}

static double mean_weight(struct hotline_tally tally)
{
    return tally.samples ? (double)tally.value / (double)tally.samples : 0;
}

/* What one more sample would add. At a set frequency the period varies, and a row's own samples
 * may all come from a moment when it was short. */
static double sample_weight(const struct hotline_profile_event *event, struct hotline_tally tally)
{
    const struct hotline_event_record *record = &event->record;
    if (event->total.samples)
        return fmax(mean_weight(tally), mean_weight(event->total));
    if (record->frequency_hz && record->unit == HOTLINE_UNIT_NS)
        return (double)HOTLINE_NS_PER_SECOND / (double)record->frequency_hz;
    return fmax((double)record->period, 1);
}

double hotline_noise_margin(const struct hotline_noise *noise,
                            const struct hotline_tally tallies[HOTLINE_SIDES])
{
    if (noise->is_exact)
        return 0;
    double weights[HOTLINE_SIDES], samples = 0, lost = 0;
    for (size_t side = 0; side < HOTLINE_SIDES; side++) {
        const struct hotline_profile_event *event = noise->events[side];
        weights[side] = sample_weight(event, tallies[side]);
        samples += (double)tallies[side].samples;
        lost += (double)tallies[side].value * (double)event->lost_samples /
                fmax((double)event->total.samples, 1);
    }
    /* If nothing changed, the two Poisson counts split binomially. The later terms allow for the
     * skew that unequal periods bring, and for samples being whole. */
    const double z = noise->deviations, a = weights[HOTLINE_BEFORE], b = weights[HOTLINE_AFTER];
    return z * sqrt(samples * a * b) + (z * z - 1) / 6 * fabs(a - b) + (a + b) / 2 + lost;
}
