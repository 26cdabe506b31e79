#include "runner.h"

#include "base/array.h"
#include "base/map.h"
#include "overflow/ring.h"

#include <pthread.h>
#include <time.h>

#define CAPACITY_BYTES 256
#define STRESS_MESSAGES 20000

struct note {
    struct hotline_message header;
    uint8_t text[40];
};

static struct hotline_ring_positions positions;
static uint8_t data[CAPACITY_BYTES];
static const struct hotline_ring ring = {&positions, data, CAPACITY_BYTES};

static void start_at(uint64_t position)
{
    positions.head = positions.tail = position;
}

/* Sizes and contents vary with the number, so that headers too get split at the ring's end. */
static struct note numbered(uint32_t number)
{
    struct note note = {0};
    const uint32_t length = number % (sizeof note.text + 1);
    note.header = (struct hotline_message){(uint32_t)sizeof note.header + length, number};
    for (uint32_t i = 0; i < length; i++)
        note.text[i] = (uint8_t)(number + i);
    return note;
}

static bool push(uint32_t number)
{
    const struct note note = numbered(number);
    return hotline_ring_push(&ring, &note.header);
}

static bool pops(uint32_t number)
{
    const struct note expected = numbered(number);
    struct note note = {0};
    return hotline_ring_pop(&ring, &note.header, sizeof note) == HOTLINE_POP_MESSAGE &&
           memcmp(&note, &expected, sizeof note) == 0;
}

static enum hotline_pop_result pop_any(void)
{
    struct note note;
    return hotline_ring_pop(&ring, &note.header, sizeof note);
}

START_TEST(messages_survive_the_wrap_at_every_offset)
{
    for (uint64_t offset = 0; offset < CAPACITY_BYTES; offset++) {
        start_at(UINT32_MAX - offset);
        ck_assert(push(40) && push(3));
        ck_assert(pops(40) && pops(3));
        ck_assert_int_eq(pop_any(), HOTLINE_POP_EMPTY);
    }
}
END_TEST

START_TEST(a_full_ring_refuses_and_keeps_what_it_has)
{
    const uint32_t number = 24, fitting = CAPACITY_BYTES / numbered(number).header.size_bytes;
    start_at(5);
    for (uint32_t i = 0; i < fitting; i++)
        ck_assert(push(number));
    ck_assert_uint_eq(hotline_ring_used_bytes(&ring), CAPACITY_BYTES);
    ck_assert(!push(0));
    ck_assert(pops(number));
    ck_assert(!push(number + 1));
    ck_assert(push(number));
    for (uint32_t i = 0; i < fitting; i++)
        ck_assert(pops(number));
    ck_assert_int_eq(pop_any(), HOTLINE_POP_EMPTY);
}
END_TEST

static void assert_discards_and_recovers(void)
{
    ck_assert_int_eq(pop_any(), HOTLINE_POP_CORRUPT);
    ck_assert_int_eq(pop_any(), HOTLINE_POP_EMPTY);
    ck_assert(push(7) && pops(7));
}

START_TEST(corrupt_sizes_are_discarded)
{
    const uint32_t sizes[] = {0, sizeof(struct hotline_message) - 1, sizeof(struct note) + 1,
                              UINT32_MAX};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(sizes); i++) {
        start_at(0);
        ck_assert(push(40) && push(40));
        memcpy(data, &sizes[i], sizeof sizes[i]);
        assert_discards_and_recovers();
    }
}
END_TEST

START_TEST(corrupt_heads_are_discarded)
{
    const uint64_t start = 1000;
    const uint64_t heads[] = {start - 1, start + 1, start + 20, start + CAPACITY_BYTES + 1};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(heads); i++) {
        start_at(start);
        ck_assert(push(40));
        positions.head = heads[i];
        assert_discards_and_recovers();
    }
}
END_TEST

START_TEST(any_order_of_pushes_and_pops_acts_as_a_bounded_queue)
{
    uint32_t queue[CAPACITY_BYTES], refusals = 0;
    uint64_t pushed = 0, popped = 0, used_bytes = 0;
    start_at(UINT64_MAX - 10000);
    for (uint64_t step = 0; step < STRESS_MESSAGES; step++) {
        const uint64_t random = hotline_hash(step);
        const uint32_t number = (uint32_t)(random >> 32);
        if (random % 2) {
            const uint32_t size_bytes = numbered(number).header.size_bytes;
            const bool fits = used_bytes + size_bytes <= CAPACITY_BYTES;
            ck_assert_int_eq(push(number), fits);
            refusals += !fits;
            used_bytes += fits ? size_bytes : 0;
            if (fits)
                queue[pushed++ % CAPACITY_BYTES] = number;
        } else if (popped < pushed) {
            const uint32_t oldest = queue[popped++ % CAPACITY_BYTES];
            ck_assert(pops(oldest));
            used_bytes -= numbered(oldest).header.size_bytes;
        } else {
            ck_assert_int_eq(pop_any(), HOTLINE_POP_EMPTY);
        }
        ck_assert_uint_eq(hotline_ring_used_bytes(&ring), used_bytes);
    }
    ck_assert_uint_gt(refusals, 0);
}
END_TEST

START_TEST(whatever_a_program_scribbles_the_ring_empties_and_recovers)
{
    for (uint64_t seed = 1; seed <= 2000; seed++) {
        /* Small words often pass for sizes. */
        for (size_t i = 0; i < CAPACITY_BYTES; i++)
            data[i] = i % 4 && seed % 2 ? 0 : (uint8_t)(hotline_hash(seed << 8 | i) % 64);
        start_at(hotline_hash(seed) / 4 * 4);
        positions.head += hotline_hash(~seed) % (UINT64_C(2) * CAPACITY_BYTES);
        for (size_t count = 0; pop_any() != HOTLINE_POP_EMPTY; count++)
            ck_assert_uint_le(count, CAPACITY_BYTES / sizeof(struct hotline_message));
        ck_assert(push(7) && pops(7));
    }
}
END_TEST

/* Sleeps, because on a busy machine a yield costs a whole time slice. */
static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
}

static void *produce(void *unused)
{
    for (uint32_t number = 0; number < STRESS_MESSAGES; number++)
        while (!push(number))
            pause_briefly();
    return unused;
}

START_TEST(two_threads_lose_and_reorder_nothing)
{
    start_at(0);
    pthread_t producer;
    ck_assert_int_eq(pthread_create(&producer, NULL, produce, NULL), 0);
    uint32_t intact = 0;
    for (uint32_t number = 0; number < STRESS_MESSAGES; number++) {
        while (!hotline_ring_used_bytes(&ring))
            pause_briefly();
        intact += pops(number);
    }
    pthread_join(producer, NULL);
    ck_assert_uint_eq(intact, STRESS_MESSAGES);
    ck_assert_int_eq(pop_any(), HOTLINE_POP_EMPTY);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("ring", messages_survive_the_wrap_at_every_offset,
                    a_full_ring_refuses_and_keeps_what_it_has, corrupt_sizes_are_discarded,
                    corrupt_heads_are_discarded,
                    any_order_of_pushes_and_pops_acts_as_a_bounded_queue,
                    whatever_a_program_scribbles_the_ring_empties_and_recovers,
                    two_threads_lose_and_reorder_nothing);
}
