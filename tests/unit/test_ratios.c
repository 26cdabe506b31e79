/* Scaling and ratios, on readings that pipes deliver in the counters' place. */
#include "events.h"

#include "cli/counting.h"
#include "event/cache.h"
#include "event/ratio.h"

#include <unistd.h>

static struct hotline_counting counting = {.elapsed_ns = 1000};

static struct hotline_count *named(const char *name)
{
    struct hotline_error error;
    ck_assert_msg(hotline_counting_add(&counting, name, &error), "%s", error.detail);
    return &counting.counts.items[counting.counts.count - 1];
}

static void feed(struct hotline_count *count, uint32_t term, uint64_t value, uint64_t running_ns)
{
    const struct hotline_reading reading = {value, 1000, running_ns};
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], &reading, sizeof reading), sizeof reading);
    close(ends[1]);
    ck_assert(HOTLINE_ARRAY_APPEND(&count->fds[term], ends[0]));
}

static void finish(struct hotline_count *count)
{
    ck_assert(hotline_count_read(count, NULL, NULL, NULL));
}

static void give(const char *name, uint64_t value, uint64_t running_ns)
{
    struct hotline_count *count = named(name);
    feed(count, 0, value, running_ns);
    finish(count);
}

static bool ratio_of(size_t index, struct hotline_ratio *ratio)
{
    return hotline_ratio_find(&counting.counts.items[index], counting.counts.items,
                              counting.counts.count, ratio);
}

static void assert_ratio(size_t index, const char *name, double value)
{
    struct hotline_ratio ratio;
    ck_assert(ratio_of(index, &ratio));
    ck_assert_str_eq(ratio.name, name);
    ck_assert_double_eq_tol(ratio.value, value, 1e-12);
}

static void assert_no_ratio(size_t index)
{
    struct hotline_ratio ratio;
    ck_assert(!ratio_of(index, &ratio));
}

static void assert_printed(bool as_json, const char *words)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (as_json)
        ck_assert(hotline_counting_print_json(&counting, out, NULL));
    else
        hotline_counting_print_text(&counting, out);
    fclose(out);
    ck_assert_msg(strstr(text, words), "no '%s' in %s", words, text);
    free(text);
}

START_TEST(each_dividend_finds_its_own_divisor)
{
    give("instructions", 3000, 1000);
    give("branch-misses", 10, 1000);
    give("LLC-load-misses", 30, 1000);
    give("branches", 400, 1000);
    give("LLC-loads", 120, 1000);
    give("cpu-cycles", 2000, 1000);
    assert_ratio(0, "instructions-per-cycle", 1.5);
    assert_ratio(1, "branch-miss-rate", 0.025);
    assert_ratio(2, "LLC-miss-rate", 0.25);
    assert_no_ratio(3);
    assert_printed(false, "instructions-per-cycle 1.50\n");
    assert_printed(false, "branch-miss-rate 2.50%\n");
}
END_TEST

START_TEST(the_default_cache_events_give_a_miss_rate)
{
    struct hotline_cache_events events;
    ck_assert(hotline_cache_events(HOTLINE_CACHE_L1, &events, NULL) && events.has_accesses);
    give(events.misses.name, 5, 1000);
    give(events.accesses.name, 50, 1000);
    assert_ratio(0, "L1-miss-rate", 0.1);
}
END_TEST

START_TEST(multiplexed_counts_are_scaled_and_say_so)
{
    give("instructions", 1000, 250);
    give("cycles", 2000, 1000);
    assert_ratio(0, "instructions-per-cycle", 2);
    assert_printed(false, "4,000  instructions");
    assert_printed(false, "scaled up from 25.0% of the time; instructions-per-cycle about 2.00");
    assert_printed(true, "\"value\": 4000, \"raw_value\": 1000, \"running_percent\": 25.0, "
                         "\"scaled\": true");
}
END_TEST

START_TEST(a_counter_that_never_ran_has_no_value)
{
    give("instructions", 0, 0);
    give("cycles", 2000, 1000);
    assert_no_ratio(0);
    assert_printed(false, "not counted  instructions");
    assert_printed(true, "\"value\": null");
}
END_TEST

START_TEST(nothing_is_divided_by_zero_or_by_another_scope)
{
    give("instructions", 3000, 1000);
    give("cycles", 0, 1000);
    give("cycles:uk", 6000, 1000);
    give("instructions:uk", 4500, 1000);
    assert_no_ratio(0);
    assert_ratio(3, "instructions-per-cycle", 0.75);
}
END_TEST

START_TEST(a_redefined_preset_gives_no_ratio_by_its_name)
{
    setenv("HOTLINE_PRESETS", "PAPI_TOT_INS=branches", 1);
    give("PAPI_TOT_INS", 3000, 1000);
    give("cycles", 2000, 1000);
    assert_no_ratio(0);
    assert_printed(false, "counted as branches");
}
END_TEST

START_TEST(each_term_of_a_sum_is_scaled_by_itself)
{
    setenv("HOTLINE_PRESETS", "PAPI_BR_PRC=branches - 2*branch-misses", 1);
    struct hotline_count *count = named("PAPI_BR_PRC");
    feed(count, 0, 500, 500);
    feed(count, 1, 10, 100);
    finish(count);
    ck_assert_int_eq(count->value, 1000 - 2 * 100);
    assert_printed(false, "scaled up from 10.0%");
}
END_TEST

START_TEST(kinds_of_core_add_up_without_scaling)
{
    struct hotline_count *count = named("cycles");
    feed(count, 0, 900, 300);
    feed(count, 0, 700, 700);
    finish(count);
    ck_assert_int_eq(count->value, 1600);
    ck_assert(!hotline_count_is_scaled(count));
}
END_TEST

START_TEST(a_count_on_one_kind_of_core_is_neither_scaled_nor_divided)
{
    struct hotline_count *count = named("instructions");
    count->misses_cores = true;
    feed(count, 0, 900, 300);
    finish(count);
    ck_assert_int_eq(count->value, 900);
    give("cycles", 2000, 1000);
    assert_no_ratio(0);
    assert_printed(false, "not on every kind of core");
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("ratios", each_dividend_finds_its_own_divisor,
                    the_default_cache_events_give_a_miss_rate,
                    multiplexed_counts_are_scaled_and_say_so, a_counter_that_never_ran_has_no_value,
                    nothing_is_divided_by_zero_or_by_another_scope,
                    a_redefined_preset_gives_no_ratio_by_its_name,
                    each_term_of_a_sum_is_scaled_by_itself, kinds_of_core_add_up_without_scaling,
                    a_count_on_one_kind_of_core_is_neither_scaled_nor_divided);
}
