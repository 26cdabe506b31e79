/* The records are built word by word from perf_event_open(2), not from the decoder's structs. */
#include "runner.h"

#include "collected.h"
#include "record/perf_records.h"

#define CAPACITY_BYTES 8192
#define PAIR(low, high) ((uint64_t)(high) << 32 | (low))
#define TASK PAIR(PARENT_PID, PARENT_PID)
#define PUT(type, misc, ...) \
    put(type, misc, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

static struct perf_event_mmap_page control;
static uint8_t data[CAPACITY_BYTES];
static const struct hotline_perf_ring ring = {&control, data, CAPACITY_BYTES};
static const struct perf_event_attr fixed_period = {
    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME, .sample_period = 7};

static void put_bytes(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        memcpy(&data[control.data_head++ % CAPACITY_BYTES], (const uint8_t *)bytes + i, 1);
}

static void put(uint32_t type, uint16_t misc, const uint64_t *words, size_t size)
{
    const struct perf_event_header header = {type, misc, (uint16_t)(sizeof header + size)};
    put_bytes(&header, sizeof header);
    put_bytes(words, size);
}

static uint64_t word_of(const char *text)
{
    uint64_t word = 0;
    memcpy(&word, text, strnlen(text, sizeof word - 1));
    return word;
}

/* The mapping's record straddles the end of the ring. */
static struct hotline_collector *begin_with_program(void)
{
    struct hotline_collector *collector = collected_begin();
    control.data_head = control.data_tail = CAPACITY_BYTES - 64;
    PUT(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, TASK, word_of("app"), 10);
    PUT(PERF_RECORD_MMAP2, 0, TASK, 0x1000, 0x1000, 0x400, 0, 0, 0, 0, word_of("/a.so"), 20);
    ck_assert_uint_eq(hotline_perf_drain_changes(&ring, collector), 0);
    return collector;
}

START_TEST(samples_land_in_their_mapping_and_thread)
{
    struct hotline_collector *collector = begin_with_program();
    PUT(PERF_RECORD_FORK, 0, PAIR(CHILD_PID, PARENT_PID), PAIR(CHILD_PID, PARENT_PID), 30, 30);
    PUT(PERF_RECORD_COMM, 0, PAIR(CHILD_PID, CHILD_PID), word_of("child"), 40);
    hotline_perf_drain_changes(&ring, collector);
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 0x1fff, TASK, 50);
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 0x2000, TASK, 50);
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 0x1000, PAIR(CHILD_PID, CHILD_PID), 50);
    hotline_perf_drain_samples(&ring, &fixed_period, 0, collector);
    ck_assert_str_eq(collected_end(collector),
                     "app /a.so+0x13ff 7\napp [unknown]+0x2000 7\nchild /a.so+0x400 7\n");
}
END_TEST

START_TEST(kernel_samples_go_to_the_user_instruction)
{
    struct hotline_collector *collector = begin_with_program();
    struct perf_event_attr attr = fixed_period;
    attr.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER;
    attr.sample_regs_user = 1;
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, UINT64_MAX, TASK, 50, 3,
        PERF_SAMPLE_REGS_ABI_64, 0x1020);
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, UINT64_MAX, TASK, 50, 5,
        PERF_SAMPLE_REGS_ABI_NONE);
    hotline_perf_drain_samples(&ring, &attr, 0, collector);
    ck_assert_str_eq(collected_end(collector), "app /a.so+0x420 3\napp [kernel]+0x0 5\n");
}
END_TEST

START_TEST(losses_and_throttles_are_counted_and_other_records_skipped)
{
    struct hotline_collector *collector = begin_with_program();
    PUT(PERF_RECORD_LOST, 0, 99, 11);
    PUT(PERF_RECORD_THROTTLE, 0, 50, 99, 99);
    PUT(PERF_RECORD_UNTHROTTLE, 0, 51, 99, 99);
    PUT(PERF_RECORD_MAX, 0, 0x1000, TASK, 50);
    PUT(PERF_RECORD_LOST, 0, 99, 2);
    ck_assert_uint_eq(hotline_perf_drain_samples(&ring, &fixed_period, 0, collector), 13);
    ck_assert_uint_eq(hotline_collector_totals(collector, 0)->throttles, 1);
    ck_assert_uint_eq(hotline_perf_ring_free_bytes(&ring), CAPACITY_BYTES);
    ck_assert_str_eq(collected_end(collector), "");
}
END_TEST

START_TEST(a_full_ring_of_changes_makes_the_mappings_unknown)
{
    struct hotline_collector *collector = begin_with_program();
    while (hotline_perf_ring_free_bytes(&ring) > 64)
        PUT(PERF_RECORD_COMM, 0, TASK, word_of("app"), 40);
    hotline_perf_drain_changes(&ring, collector);
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 0x1000, TASK, 30);
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 0x1000, TASK, 50);
    hotline_perf_drain_samples(&ring, &fixed_period, 0, collector);
    ck_assert_str_eq(collected_end(collector), "app /a.so+0x400 7\napp [unknown]+0x1000 7\n");
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("perf records", samples_land_in_their_mapping_and_thread,
                    kernel_samples_go_to_the_user_instruction,
                    losses_and_throttles_are_counted_and_other_records_skipped,
                    a_full_ring_of_changes_makes_the_mappings_unknown);
}
