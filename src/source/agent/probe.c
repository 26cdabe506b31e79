/* Counts come from bursts. The time lost comes from the clock: a processor takes an interrupt once
 * its oldest instruction is done, so the time that it really waits for an access lands on the
 * instruction after it, however many misses overlap. Bursts only say which accesses wait for a
 * cache or for memory. A part of each sample behind one of those is time lost. Both it and the
 * sample go to the access, where it therefore cannot exceed the CPU time. */
#include "source/agent/probe.h"

#include "base/array.h"
#include "base/map.h"
#include "base/quantity.h"
#include "plan/plan.h"
#include "source/agent/access_pattern.h"
#include "source/agent/sharing.h"

#include <stdlib.h>

#define STALLS 32768
/* Earlier bursts count for at most so many accesses, so that a change of data shows soon. */
#define REMEMBERED_ACCESSES 200
/* An access that hits the first level: its latency, and what it usually holds the program up. */
#define HIT_LATENCY_CYCLES 4
#define HIT_COST_CYCLES 2
/* The signal and the burst push data out of the first level. So a latency up to that of the second
 * is the program's only if the burst touched more lines than the first can hold. */
#define SECOND_LEVEL_CYCLES 24
#define FIRST_LEVEL_LINES 800
/* On a busy machine the signal sends up to so much of the second level as far as memory. */
#define STRAY_MISS_SHARE 0.2
#define MOST_INSTRUCTIONS_PER_CYCLE 4
/* A smaller share of a sample is within the noise of the timing. */
#define LEAST_LOST_SHARE 0.2
#define CHASE_SHARE 0.95
/* A burst that counts fewer of an event owes them to chance, however steady the loop. */
#define FEWEST_STEADY_EVENTS 5

/* What bursts have seen of the access before an address at which samples may fall. */
struct hotline_stall {
    uint64_t sample_ip;
    uint32_t pid;
    uint32_t burst; /* that saw it last */
    double accesses;
    double wait_cycles;
    double most_share;              /* that the loop's other work leaves to be won */
    struct hotline_burst_load load; /* from the last burst in which it waited */
};

void hotline_probe_fini(struct hotline_probe *probe)
{
    free(probe->pace);
    free(probe->stalls);
}

static uint32_t misses_of(const struct hotline_burst_load *load)
{
    return load->load_misses + load->store_misses;
}

static bool waits_mostly_for_memory(const struct hotline_burst_load *load)
{
    if (load->hit_level == HOTLINE_LEVEL_L2 && misses_of(load) < STRAY_MISS_SHARE * load->lines)
        return false;
    return misses_of(load) && load->miss_cycles > HOTLINE_MAX(load->latency_cycles / 2, 0);
}

static uint32_t latency_cycles_of(const struct hotline_burst_load *load)
{
    return waits_mostly_for_memory(load)
               ? HIT_LATENCY_CYCLES + (uint32_t)load->miss_cycles / misses_of(load)
               : load->hit_cycles;
}

static enum hotline_level level_of(const struct hotline_burst_load *load)
{
    return waits_mostly_for_memory(load) ? HOTLINE_LEVEL_MEMORY
                                         : (enum hotline_level)load->hit_level;
}

/* `sample` has the time, the thread and the stack. */
static struct hotline_sample sample_of(const struct hotline_burst_load *load,
                                       struct hotline_sample sample)
{
    sample.ip = load->ip;
    sample.pattern = hotline_pattern_with_level(hotline_pattern_pack(hotline_pattern_of_load(load)),
                                                level_of(load));
    sample.access.address = load->address;
    sample.access.allocation = load->allocation;
    sample.access.latency_cycles = latency_cycles_of(load);
    return sample;
}

static void add_estimate(struct hotline_sample sample, enum hotline_probe_event event,
                         double estimate, struct hotline_collector *collector)
{
    sample.event = event;
    sample.weight = hotline_weight_of(estimate);
    if (estimate > 0)
        hotline_collector_add_sample(collector, &sample);
}

static void add_count(struct hotline_sample sample, enum hotline_probe_event event, double scale,
                      uint32_t count, struct hotline_collector *collector)
{
    sample.is_steady &= count >= FEWEST_STEADY_EVENTS;
    add_estimate(sample, event, scale * count, collector);
}

/* One sample for each instruction in a burst: its executions there are not independent. */
static void add_instruction(const struct hotline_burst_load *load, double scale,
                            struct hotline_sample sample, struct hotline_collector *collector)
{
    sample = sample_of(load, sample);
    add_count(sample, HOTLINE_PROBE_LOADS, scale, load->loads, collector);
    add_count(sample, HOTLINE_PROBE_STORES, scale, load->stores, collector);
    add_count(sample, HOTLINE_PROBE_LOAD_MISSES, scale, load->load_misses, collector);
    add_count(sample, HOTLINE_PROBE_STORE_MISSES, scale, load->store_misses, collector);
}

static struct hotline_stall *stall_at(const struct hotline_probe *probe, uint32_t pid,
                                      uint64_t sample_ip)
{
    return &probe->stalls[hotline_hash(sample_ip ^ (uint64_t)pid << 40) % STALLS];
}

static bool was_in_last_burst(const struct hotline_probe *probe, uint32_t pid,
                              const struct hotline_burst_load *load)
{
    const struct hotline_stall *stall = stall_at(probe, pid, load->ip + load->instruction_bytes);
    return stall->pid == pid && stall->load.ip == load->ip && stall->burst == probe->bursts;
}

static double wait_cycles_of(const struct hotline_burst_load *load,
                             const struct hotline_burst_path *path)
{
    const double cycles = (double)load->latency_cycles - load->miss_cycles;
    const double hits = (double)load->lines - misses_of(load);
    const bool is_real = path->lines > FIRST_LEVEL_LINES || cycles > SECOND_LEVEL_CYCLES * hits;
    return HOTLINE_MAX((double)load->miss_cycles + (is_real ? cycles : 0), 0);
}

/* `seen` has the address, the process and one burst's findings. */
static void remember(struct hotline_probe *probe, struct hotline_stall seen)
{
    struct hotline_stall *stall = stall_at(probe, seen.pid, seen.sample_ip);
    if (stall->sample_ip != seen.sample_ip || stall->pid != seen.pid) {
        *stall = seen;
        return;
    }
    /* A branch's target may also follow an access of its own. The slower one is kept. */
    if (stall->load.ip != seen.load.ip) {
        if (seen.wait_cycles * stall->accesses > stall->wait_cycles * seen.accesses)
            *stall = seen;
        return;
    }
    const double kept =
        stall->burst == seen.burst ? 1 : HOTLINE_MIN(REMEMBERED_ACCESSES / stall->accesses, 1);
    if (seen.wait_cycles > 0 &&
        (misses_of(&seen.load) || !misses_of(&stall->load) ||
         seen.load.lines > REMEMBERED_ACCESSES || seen.wait_cycles > stall->wait_cycles * kept))
        stall->load = seen.load;
    if (seen.wait_cycles > 0)
        stall->most_share = seen.most_share;
    stall->accesses = stall->accesses * kept + seen.accesses;
    stall->wait_cycles = stall->wait_cycles * kept + seen.wait_cycles;
    stall->burst = seen.burst;
}

static void remember_load(struct hotline_probe *probe, const struct hotline_burst_load *load,
                          const struct hotline_burst_path *path, uint32_t pid, double most_share)
{
    struct hotline_stall seen = {.sample_ip = load->ip + load->instruction_bytes,
                                 .pid = pid,
                                 .burst = probe->bursts,
                                 .accesses = HOTLINE_MAX(load->loads, load->stores),
                                 .wait_cycles = wait_cycles_of(load, path),
                                 .most_share = most_share,
                                 .load = *load};
    remember(probe, seen);
    if (!load->branch_bytes)
        return;
    seen.sample_ip += load->branch_bytes;
    remember(probe, seen);
    seen.sample_ip = load->ip + (uint64_t)(int64_t)load->branch_distance;
    remember(probe, seen);
}

static double lost_share_of(const struct hotline_stall *stall)
{
    const double share =
        HOTLINE_MIN(stall->wait_cycles / (stall->wait_cycles + HIT_COST_CYCLES * stall->accesses),
                    stall->most_share);
    return share >= LEAST_LOST_SHARE ? share : 0;
}

static void add_time_lost(struct hotline_probe *probe, const struct hotline_burst_message *message,
                          struct hotline_sample sample, struct hotline_collector *collector)
{
    const struct hotline_stall *stall = stall_at(probe, sample.pid, message->ip);
    const bool is_known = stall->sample_ip == message->ip && stall->pid == sample.pid;
    const double share = is_known ? lost_share_of(stall) : 0;
    const double lost_ns = share * (double)message->sample_ns;
    struct hotline_sample tick = sample;
    sample.is_steady = stall->load.ip == probe->last_lost_ip;
    probe->last_lost_ip = lost_ns > 0 ? stall->load.ip : 0;
    tick.ip = is_known ? stall->load.ip + stall->load.instruction_bytes : message->ip;
    tick.weight = message->sample_ns;
    if (!hotline_sharing_add_time_lost(&tick, (uint64_t)lost_ns, collector) && lost_ns > 0 &&
        hotline_collector_move_to_access(collector, &tick, stall->load.ip))
        add_estimate(sample_of(&stall->load, sample), HOTLINE_PROBE_TIME_LOST, lost_ns, collector);
}

/* Gives `sample` the calls that lead to `call`, in `return_ips`. */
static void set_calls(const struct hotline_burst_path *path, uint16_t call,
                      uint64_t return_ips[HOTLINE_BURST_MAX_CALLS], struct hotline_sample *sample)
{
    size_t first = HOTLINE_BURST_MAX_CALLS;
    sample->returns = path->calls[call].returns;
    for (; path->calls[call].return_ip; call = path->calls[call].caller)
        return_ips[--first] = path->calls[call].return_ip;
    sample->chains.user = (struct hotline_call_chain){.ips = return_ips + first,
                                                      .count = HOTLINE_BURST_MAX_CALLS - first};
}

/* Then no misses overlap, and the burst's time is the sum of latencies that were measured. */
static bool is_one_chase(const struct hotline_burst_message *message, size_t count)
{
    double misses = 0, dependent = 0, miss_cycles = 0;
    for (size_t i = 0; i < count; i++) {
        misses += misses_of(&message->loads[i]);
        dependent += message->loads[i].dependent;
        miss_cycles += message->loads[i].miss_cycles;
    }
    return dependent >= CHASE_SHARE * misses && miss_cycles > (double)message->instructions &&
           (double)message->cycles >= CHASE_SHARE * miss_cycles;
}

static void add_burst(struct hotline_probe *probe, const struct hotline_calibration *calibration,
                      const struct hotline_burst_message *message, size_t count,
                      struct hotline_sample sample, struct hotline_collector *collector)
{
    const double modelled = hotline_pace_by_model(calibration, message);
    const double measured =
        hotline_pace_measure(probe->pace, message, sample.pid, sample.tid, modelled);
    const double scale = measured > 0 ? measured : modelled;
    sample.is_modelled = measured <= 0 && !is_one_chase(message, count);
    /* The model knows no bandwidth and a counter may span other code, so the slower one holds. */
    const double cycles = (double)message->cycles * HOTLINE_MAX(modelled / scale, 1);
    const double most_share =
        1 - (double)message->instructions / MOST_INSTRUCTIONS_PER_CYCLE / HOTLINE_MAX(cycles, 1);
    uint64_t return_ips[HOTLINE_BURST_MAX_CALLS];
    for (size_t i = 0; i < count; i++) {
        const struct hotline_burst_load *load = &message->loads[i];
        set_calls(&message->path, load->call, return_ips, &sample);
        sample.is_steady = was_in_last_burst(probe, sample.pid, load);
        add_instruction(load, scale, sample, collector);
    }
    probe->bursts++;
    for (size_t i = 0; i < count; i++)
        remember_load(probe, &message->loads[i], &message->path, sample.pid, most_share);
}

static bool is_well_formed(const struct hotline_burst_message *message, size_t count)
{
    const struct hotline_burst_path *path = &message->path;
    if (path->counter_count > HOTLINE_BURST_MAX_COUNTERS ||
        path->call_count > HOTLINE_BURST_MAX_CALLS)
        return false;
    for (size_t i = 0; i < path->call_count; i++)
        if (path->calls[i].return_ip && path->calls[i].caller >= i)
            return false;
    for (size_t i = 0; i < count; i++) {
        const struct hotline_burst_load *load = &message->loads[i];
        if (load->call >= path->call_count || !(load->loads | load->stores) ||
            load->load_misses > load->loads || load->store_misses > load->stores)
            return false;
    }
    return true;
}

bool hotline_probe_accept(struct hotline_probe *probe,
                          const struct hotline_calibration *calibration,
                          const struct hotline_burst_message *message, struct hotline_sample sample,
                          struct hotline_collector *collector)
{
    const size_t size = message->header.size_bytes;
    const size_t before_loads = offsetof(struct hotline_burst_message, loads);
    const bool has_burst = size != offsetof(struct hotline_burst_message, path);
    const size_t count = (size - before_loads) / sizeof *message->loads;
    if (message->sample_ns > HOTLINE_HEAVIEST_MESSAGE ||
        (has_burst &&
         (count > HOTLINE_BURST_MAX_LOADS || (size - before_loads) % sizeof *message->loads ||
          !is_well_formed(message, count))))
        return false;
    probe->pace = probe->pace ?: calloc(1, sizeof *probe->pace);
    probe->stalls = probe->stalls ?: calloc(STALLS, sizeof *probe->stalls);
    if (!probe->pace || !probe->stalls) {
        hotline_collector_totals(collector, HOTLINE_PROBE_TIME_LOST)->lost_samples++;
        return true;
    }
    sample.access.stack_pointer = message->stack_pointer;
    if (has_burst)
        add_burst(probe, calibration, message, count, sample, collector);
    add_time_lost(probe, message, sample, collector);
    return true;
}
