/* Which scripted uses of a cache line count as contention, and what they are charged. */
#include "runner.h"

#include "base/quantity.h"
#include "collect/contention.h"

#include <linux/perf_event.h>

#define PID 100
#define LINE UINT64_C(0x7000)
#define IP UINT64_C(0x1000)
#define INSTRUCTION_BYTES 4
#define PERIOD_NS (10 * HOTLINE_NS_PER_MS)
#define LATER_NS HOTLINE_NS_PER_SECOND
#define ALWAYS HOTLINE_ALWAYS_WAITING

enum {
    FIRST = 101,
    SECOND
};
enum {
    READS,
    WRITES
};

static struct hotline_contention contention;
static uint64_t now_ns;

static void begin(void)
{
    hotline_contention_fini(&contention);
    now_ns = HOTLINE_NS_PER_SECOND;
}

static struct hotline_line_use use_of(bool writes, uint16_t waiting, bool has_changed)
{
    return (struct hotline_line_use){.ip = IP,
                                     .line_address = LINE,
                                     .read_bytes = 0xff,
                                     .written_bytes = writes ? 0xff : 0,
                                     .waiting = waiting,
                                     .instruction_bytes = INSTRUCTION_BYTES,
                                     .has_changed = has_changed};
}

static struct hotline_sample sample_of(uint32_t tid)
{
    return (struct hotline_sample){.time_ns = now_ns += PERIOD_NS / 4,
                                   .ip = IP + INSTRUCTION_BYTES,
                                   .weight = PERIOD_NS,
                                   .pid = PID,
                                   .tid = tid};
}

static bool burst(uint32_t tid, struct hotline_line_use use)
{
    const struct hotline_sample sample = sample_of(tid);
    return hotline_contention_take_use(&contention, &sample, &(struct hotline_burst_gap){0}, &use);
}

static uint64_t charge(struct hotline_sample tick)
{
    struct hotline_line_use use;
    return hotline_contention_charge(&contention, &tick, &use);
}

START_TEST(threads_that_write_in_turn_lose_nothing)
{
    begin();
    for (uint32_t i = 0; i < 10; i++) {
        ck_assert(!burst(FIRST + i % 2, use_of(WRITES, 0, false)));
        ck_assert_uint_eq(charge(sample_of(FIRST + i % 2)), 0);
    }
}
END_TEST

START_TEST(slow_reads_need_a_writer_in_the_same_process)
{
    begin();
    ck_assert(!burst(FIRST, use_of(READS, ALWAYS, false)));
    ck_assert(!burst(SECOND, use_of(READS, ALWAYS, false)));
    struct hotline_sample foreign = sample_of(SECOND);
    const struct hotline_line_use store = use_of(WRITES, 0, false);
    foreign.pid++;
    hotline_contention_take_use(&contention, &foreign, &(struct hotline_burst_gap){0}, &store);
    ck_assert(!burst(FIRST, use_of(READS, ALWAYS, false)));
    ck_assert(!burst(SECOND, store));
    ck_assert(burst(FIRST, use_of(READS, ALWAYS, false)));
}
END_TEST

START_TEST(only_a_sample_behind_the_access_is_charged)
{
    begin();
    for (int i = 0; i < 5; i++)
        ck_assert(burst(FIRST, use_of(WRITES, ALWAYS, true)));
    struct hotline_sample elsewhere = sample_of(FIRST);
    elsewhere.ip++;
    ck_assert_uint_eq(charge(elsewhere), 0);
    ck_assert_uint_eq(charge(sample_of(SECOND)), 0);
    ck_assert_uint_eq(charge(sample_of(FIRST)), PERIOD_NS);
}
END_TEST

START_TEST(a_line_that_is_seldom_taken_costs_little)
{
    begin();
    uint64_t lost_ns = 0;
    for (int i = 0; i < 100; i++) {
        burst(FIRST, use_of(READS, i % 10 ? 0 : ALWAYS / 10, i % 10 == 0));
        lost_ns += charge(sample_of(FIRST));
    }
    ck_assert_uint_eq(lost_ns, PERIOD_NS);
}
END_TEST

START_TEST(memory_that_is_used_again_later_is_not_contended)
{
    begin();
    ck_assert(burst(FIRST, use_of(WRITES, ALWAYS, true)));
    now_ns += LATER_NS;
    ck_assert(!burst(SECOND, use_of(WRITES, 0, false)));
    ck_assert_uint_eq(charge(sample_of(FIRST)), 0);
}
END_TEST

START_TEST(a_writer_loses_what_its_reader_does)
{
    begin();
    ck_assert(burst(FIRST, use_of(READS, ALWAYS / 2, true)));
    ck_assert(burst(SECOND, use_of(WRITES, 0, false)));
    ck_assert_uint_eq(charge(sample_of(SECOND)), 0);
    ck_assert_uint_eq(charge(sample_of(FIRST)), PERIOD_NS / 2);
    ck_assert_uint_eq(charge(sample_of(SECOND)), PERIOD_NS / 2);
    ck_assert_uint_eq(charge(sample_of(SECOND)), 0);
}
END_TEST

START_TEST(a_contended_line_is_found_among_a_million_others)
{
    begin();
    struct hotline_line_use use = use_of(WRITES, 1, false);
    for (use.line_address = LINE; use.line_address < 64000000; use.line_address += 64)
        burst(SECOND, use);
    ck_assert(burst(FIRST, use_of(WRITES, ALWAYS, true)));
    ck_assert_uint_eq(charge(sample_of(FIRST)), PERIOD_NS);
}
END_TEST

/* Two threads store in turn, each with a burst in every `gap_ns`. Only the second may sleep. */
static bool is_interleaved(uint64_t gap_ns, uint32_t sleeps, uint32_t preemptions)
{
    begin();
    struct hotline_line_use use = use_of(WRITES, 0, false);
    struct hotline_burst_gap gaps[2] = {{0, 0, preemptions}, {0, sleeps, preemptions}};
    for (uint32_t i = 0; i < 10; i++) {
        struct hotline_sample sample = sample_of(FIRST + i % 2);
        sample.time_ns = now_ns = HOTLINE_NS_PER_SECOND + i * gap_ns / 2;
        hotline_contention_take_use(&contention, &sample, &gaps[i % 2], &use);
        gaps[i % 2].start_ns = sample.time_ns;
    }
    const struct hotline_sample tick = sample_of(FIRST);
    ck_assert_uint_eq(charge(tick), 0);
    return hotline_contention_is_interleaved(&contention, &tick, &use);
}

START_TEST(only_threads_that_wait_for_a_core_are_interleaved)
{
    ck_assert(is_interleaved(2 * PERIOD_NS, 0, 3));
    ck_assert(!is_interleaved(2 * PERIOD_NS, 1, 3));
    ck_assert(!is_interleaved(2 * PERIOD_NS, 0, 0));
    ck_assert(!is_interleaved(PERIOD_NS, 0, 3));
}
END_TEST

static struct hotline_line_bytes bytes;
static bool has_waited;

static bool sampled(uint32_t tid, uint64_t offset, uint64_t source)
{
    struct hotline_sample sample = sample_of(tid);
    sample.access = (struct hotline_memory_access){.address = LINE + offset, .source = source};
    return hotline_contention_take_access(&contention, &sample, false, &bytes, &has_waited);
}

#define LOAD_HIT (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(SNOOP, HIT))
#define LOAD_MODIFIED (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(SNOOP, HITM))

START_TEST(hardware_samples_of_reads_and_handovers_are_no_contention)
{
    begin();
    for (uint32_t i = 0; i < 4; i++)
        ck_assert(!sampled(FIRST + i % 2, 0, LOAD_HIT));
    for (uint32_t i = 0; i < 4; i++, now_ns += LATER_NS) {
        ck_assert(!sampled(FIRST + i % 2, 0, LOAD_MODIFIED));
        ck_assert(!sampled(FIRST + i % 2, 8, PERF_MEM_S(OP, STORE)));
    }
}
END_TEST

START_TEST(hardware_samples_of_a_line_that_goes_to_and_fro)
{
    begin();
    ck_assert(!sampled(FIRST, 0, LOAD_MODIFIED));
    ck_assert(sampled(SECOND, 8, LOAD_MODIFIED | PERF_MEM_S(LOCK, LOCKED)));
    ck_assert(has_waited && bytes.is_atomic && bytes.written == 1 << 8);
    ck_assert(sampled(FIRST, 0, LOAD_HIT));
    ck_assert(!has_waited && !bytes.written && bytes.read == 1);
}
END_TEST

START_TEST(stores_that_keep_missing_need_another_writer)
{
    const uint64_t miss = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, MISS);
    begin();
    for (int i = 0; i < 4; i++)
        ck_assert(!sampled(FIRST, 0, miss));
    ck_assert(sampled(SECOND, 8, miss));
    ck_assert(has_waited && bytes.written == 1 << 8);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF(
        "contention", threads_that_write_in_turn_lose_nothing,
        slow_reads_need_a_writer_in_the_same_process, only_a_sample_behind_the_access_is_charged,
        a_line_that_is_seldom_taken_costs_little, memory_that_is_used_again_later_is_not_contended,
        a_writer_loses_what_its_reader_does, a_contended_line_is_found_among_a_million_others,
        hardware_samples_of_reads_and_handovers_are_no_contention,
        hardware_samples_of_a_line_that_goes_to_and_fro,
        only_threads_that_wait_for_a_core_are_interleaved,
        stores_that_keep_missing_need_another_writer);
}
