#include "runner.h"

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "base/quantity.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

START_TEST(array_keeps_its_items_as_it_grows)
{
    HOTLINE_ARRAY(uint64_t) array = {0};
    for (uint64_t i = 0; i < 1000; i++)
        ck_assert(HOTLINE_ARRAY_APPEND(&array, i * i));
    ck_assert_uint_ge(array.capacity, array.count);
    for (uint64_t i = 0; i < array.count; i++)
        ck_assert_uint_eq(array.items[i], i * i);
    free(array.items);
}
END_TEST

START_TEST(map_agrees_with_a_plain_table)
{
    enum {
        KEYS = 200,
        STEPS = 20000
    };
    static char values[STEPS];
    void *expected[KEYS] = {0};
    struct hotline_map map = {0};
    for (uint64_t step = 0; step < STEPS; step++) {
        const uint64_t dice = hotline_hash(step), key = dice % KEYS;
        ck_assert_ptr_eq(hotline_map_get(&map, key), expected[key]);
        if (dice >> 63) {
            expected[key] = &values[step];
            ck_assert(hotline_map_put(&map, key, expected[key]));
        } else {
            ck_assert_ptr_eq(hotline_map_remove(&map, key), expected[key]);
            expected[key] = NULL;
        }
    }
    size_t present = 0, visited = 0;
    for (size_t key = 0; key < KEYS; key++)
        present += expected[key] != NULL;
    for (size_t position = 0; hotline_map_next(&map, &position);)
        visited++;
    ck_assert_uint_eq(map.count, present);
    ck_assert_uint_eq(visited, present);
    hotline_map_fini(&map);
}
END_TEST

START_TEST(a_long_path_leaves_room_for_the_cause)
{
    struct hotline_error error;
    errno = ENOSPC;
    ck_assert(!hotline_fail_errno(&error, "cannot write %2000s", "x"));
    ck_assert_int_eq(error.status, HOTLINE_ERROR_SYSTEM);
    ck_assert_int_eq(error.os_errno, ENOSPC);
    ck_assert_ptr_nonnull(strstr(error.detail, strerror(ENOSPC)));
}
END_TEST

struct typed {
    const char *text;
    uint64_t number; /* 0 if it is refused */
};

START_TEST(counts_as_people_type_them)
{
    static const struct typed cases[] = {
        {" 250\r\n", 250},
        {"10k", 10000},
        {"2.5M", 2500000},
        {"4 kHz", 4000},
        {"99hz", 99},
        {"", 0},
        {"-1", 0},
        {"1.000", 0},
        {"1,000", 0},
        {"1.0001k", 0},
        {"5 apples", 0},
        {"18446744073709551615", UINT64_MAX},
        {"18446744073709551616", 0},
    };
    for (size_t i = 0; i < HOTLINE_COUNT_OF(cases); i++) {
        uint64_t count = 0;
        ck_assert_int_eq(hotline_parse_count(cases[i].text, "Hz", &count), cases[i].number != 0);
        ck_assert_uint_eq(count, cases[i].number);
    }
}
END_TEST

START_TEST(durations_need_a_unit)
{
    static const struct typed cases[] = {
        {"250us", 250000}, {"1.5 S", 1500000000}, {"2min", 120000000000},
        {"5", 0},          {"0.5ns", 0},          {"9999999999h", 0},
    };
    for (size_t i = 0; i < HOTLINE_COUNT_OF(cases); i++) {
        uint64_t ns = 0;
        ck_assert_int_eq(hotline_parse_duration(cases[i].text, &ns), cases[i].number != 0);
        ck_assert_uint_eq(ns, cases[i].number);
    }
}
END_TEST

START_TEST(numbers_as_people_read_them)
{
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    ck_assert_str_eq(hotline_count_text(999, text), "999");
    ck_assert_str_eq(hotline_count_text(UINT64_MAX, text), "18,446,744,073,709,551,615");
    ck_assert_str_eq(hotline_duration_text(999, text), "999 ns");
    ck_assert_str_eq(hotline_duration_text(12340000, text), "12.3 ms");
    ck_assert_str_eq(hotline_duration_text(2500000000, text), "2.50 s");
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("base", array_keeps_its_items_as_it_grows, map_agrees_with_a_plain_table,
                    a_long_path_leaves_room_for_the_cause, counts_as_people_type_them,
                    durations_need_a_unit, numbers_as_people_read_them);
}
