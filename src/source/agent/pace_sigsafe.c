/* A model cannot know how well a real processor overlaps misses. But most loops have a counter, and
 * if two bursts see it, the difference is the number of turns that the program made in between.
 * Those are given to the second burst, so that the bursts of a loop add up to its true count.
 *
 * A counter that has started over meanwhile, or that other threads move too, gives a wrong number.
 * So a reading is believed only if it is near what the model expects, or if the counter has kept
 * its course for a while. What the model gave meanwhile is then made good. */
#include "source/agent/pace.h"

#include "base/array.h"
#include "base/map.h"
#include "base/quantity.h"

/* A burst that stopped at once must not have its few instructions stand for a whole period. */
#define FEWEST_CYCLES 128
/* Far above any real weight, and far below what could overflow a sum. */
#define LARGEST_WEIGHT 1e13
/* The factors by which a reading may differ from the model. The processor also prefetches on paths
 * that it then abandons, so it can be much faster than the model, but not much slower. */
#define MOST_FASTER 12.0
#define MOST_SLOWER 4.0
#define DOUBTED_FACTOR 1.3
/* A counter that starts over between bursts cannot keep its course for so many of them. */
#define STEADY_READINGS 3

uint64_t hotline_weight_of(double estimate)
{
    return (uint64_t)HOTLINE_MIN(HOTLINE_MAX(estimate, 1), LARGEST_WEIGHT);
}

/* How many times over the burst fits into the time that it stands for. Slow code starts more bursts
 * for each of its executions, and they last longer by just as much. */
double hotline_pace_by_model(const struct hotline_calibration *calibration,
                             const struct hotline_burst_message *message)
{
    return (double)message->weight_ns / HOTLINE_NS_PER_SECOND *
           (double)calibration->cycles_per_second /
           (double)HOTLINE_MAX(message->cycles, FEWEST_CYCLES);
}

/* The fewest steps that lead from one value to the other, or 0 if none do. Compilers turn a counter
 * that is multiplied into one with a huge step, so this divides modulo the width. */
static uint64_t turns_between(uint64_t from, uint64_t to,
                              const struct hotline_burst_counter *counter)
{
    const int shift = __builtin_ctzll(counter->step);
    const uint64_t distance = (to - from) & counter->mask, odd = counter->step >> shift;
    uint64_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    return distance >> shift << shift == distance
               ? (distance >> shift) * inverse & counter->mask >> shift
               : 0;
}

/* Its `tid` is 0 if the counter is new to this owner. */
static struct hotline_counter_reading *place_of(struct hotline_counter_reading *readings,
                                                uint32_t owner,
                                                const struct hotline_burst_counter *counter)
{
    struct hotline_counter_reading *place =
        &readings[hotline_hash(counter->ip ^ (uint64_t)owner << 40) % HOTLINE_LOOP_READINGS];
    if (place->ip != counter->ip || place->owner != owner || place->step != counter->step)
        *place = (struct hotline_counter_reading){counter->ip, owner, .step = counter->step};
    return place;
}

static double factor_between(double a, double b)
{
    return a > b ? a / b : b / a;
}

/* Returns the scale that one counter gives, or 0 if it is not believed. */
static double read_counter(struct hotline_counter_reading *own,
                           const struct hotline_counter_reading *any,
                           const struct hotline_burst_message *message,
                           const struct hotline_burst_counter *counter, double modelled)
{
    const uint64_t turns = own->tid ? turns_between(own->value, counter->first, counter) : 0;
    const bool is_shared =
        any->tid && any->tid != own->tid && turns_between(own->value, any->value, counter) < turns;
    /* Bursts in between may have found other code, but the loop ran for some of that time too. */
    const double intervals =
        HOTLINE_MAX((double)(message->thread_ns - own->thread_ns) / (double)message->weight_ns, 1);
    const double runs = (double)counter->runs, scale = (double)turns / runs;
    const double most_slower =
        own->steady_readings >= STEADY_READINGS ? 2 * MOST_SLOWER : MOST_SLOWER;
    if (scale < modelled / most_slower || scale > modelled * intervals * MOST_FASTER) {
        own->steady_readings = 0;
        own->uncounted = 0;
        return 0;
    }
    own->uncounted = (is_shared ? 0 : own->uncounted) + (double)turns;
    own->steady_readings = is_shared ? 1 : own->steady_readings + 1;
    if (own->steady_readings >= STEADY_READINGS)
        return HOTLINE_MAX(own->uncounted / runs, scale / 2);
    return scale > modelled / DOUBTED_FACTOR && scale < modelled * intervals * DOUBTED_FACTOR
               ? scale
               : 0;
}

double hotline_pace_measure(struct hotline_loop_pace *pace,
                            const struct hotline_burst_message *message, uint32_t pid, uint32_t tid,
                            double modelled)
{
    const struct hotline_burst_path *path = &message->path;
    double best = 0;
    uint64_t most_readings = 0;
    for (size_t i = 0; i < path->counter_count; i++) {
        const struct hotline_burst_counter *counter = &path->counters[i];
        if (!counter->step || !counter->runs || !message->weight_ns)
            continue;
        struct hotline_counter_reading *own = place_of(pace->by_thread, tid, counter);
        struct hotline_counter_reading *any = place_of(pace->by_process, pid, counter);
        const double scale = read_counter(own, any, message, counter, modelled);
        own->tid = any->tid = tid;
        own->value = any->value = counter->first;
        own->thread_ns = message->thread_ns;
        /* The steadiest counter is taken, and of equals the nearest to the model. */
        if (scale <= 0 || own->steady_readings < most_readings ||
            (own->steady_readings == most_readings &&
             factor_between(scale, modelled) >= factor_between(best, modelled)))
            continue;
        best = scale;
        most_readings = own->steady_readings;
    }
    const double chosen = best > 0 ? best : modelled;
    for (size_t i = 0; i < path->counter_count; i++) {
        struct hotline_counter_reading *own = place_of(pace->by_thread, tid, &path->counters[i]);
        if (own->steady_readings)
            own->uncounted -= chosen * (double)path->counters[i].runs;
    }
    return best;
}
