#include "runner.h"

#include "collect/queue.h"
#include "collect/stalls.h"

#define LOAD_IP 0x1000
#define TID 7
#define TICK_NS 1000000

static struct hotline_stalls stalls; /* each test has a process of its own */

static void miss(uint64_t count, uint32_t latency_cycles, uint64_t address)
{
    const struct hotline_sample sample = {
        .ip = LOAD_IP,
        .weight = count,
        .tid = TID,
        .access = {.address = address, .latency_cycles = latency_cycles}};
    hotline_stalls_add_miss(&stalls, &sample, 100);
}

static uint64_t lost_ns(uint64_t ip, uint32_t tid)
{
    struct hotline_sample tick = {.ip = ip, .weight = TICK_NS, .tid = tid};
    if (!hotline_stalls_explain(&stalls, &tick))
        return 0;
    ck_assert_uint_eq(tick.ip, LOAD_IP);
    ck_assert_uint_eq(tick.access.address, 0x5000);
    return tick.weight;
}

START_TEST(overlapping_misses_lose_no_more_than_the_time_that_passed)
{
    ck_assert_uint_eq(lost_ns(LOAD_IP + 4, TID), 0);
    miss(1000000, 400, 0x5000);
    miss(1000, 0, 0x6000);
    ck_assert_uint_eq(lost_ns(LOAD_IP + 4, TID), TICK_NS);
    ck_assert_uint_eq(lost_ns(LOAD_IP + 7, TID), 0);
    ck_assert_uint_eq(lost_ns(LOAD_IP - 4, TID), 0);
    ck_assert_uint_eq(lost_ns(LOAD_IP + 4, TID + 1), 0);
    hotline_stalls_fini(&stalls);
}
END_TEST

START_TEST(a_few_misses_do_not_explain_a_slow_instruction)
{
    miss(10, 400, 0x5000);
    ck_assert_uint_eq(lost_ns(LOAD_IP + 4, TID), 4000);
    ck_assert_uint_eq(lost_ns(LOAD_IP + 4, TID), 0);
    hotline_stalls_fini(&stalls);
}
END_TEST

static void take_miss_or_tick(void *context, const struct hotline_sample *sample)
{
    uint64_t *total_ns = context;
    if (sample->event)
        *total_ns += lost_ns(LOAD_IP + 4, TID);
    else
        miss(TICK_NS / 400, 400, 0x5000);
}

/* Each event has a ring of its own, and only so many misses are saved for later ticks. */
START_TEST(a_long_round_loses_as_much_as_short_ones)
{
    const uint64_t ticks = 200;
    struct hotline_queue queue = {0};
    for (uint32_t event = 0; event < 2; event++)
        for (uint64_t i = 0; i < ticks; i++)
            ck_assert(hotline_queue_add_sample(
                &queue, &(struct hotline_sample){.time_ns = i * TICK_NS + event, .event = event}));
    uint64_t total_ns = 0;
    hotline_queue_drain(&queue, UINT64_MAX,
                        &(struct hotline_queue_reader){take_miss_or_tick, NULL, &total_ns});
    ck_assert_uint_eq(total_ns, ticks * TICK_NS);
    hotline_queue_fini(&queue);
    hotline_stalls_fini(&stalls);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("stalls", overlapping_misses_lose_no_more_than_the_time_that_passed,
                    a_few_misses_do_not_explain_a_slow_instruction,
                    a_long_round_loses_as_much_as_short_ones);
}
