#include "runner.h"

#include "base/array.h"
#include "event/event.h"

static struct hotline_event parsed(const char *text)
{
    struct hotline_event event;
    struct hotline_error error;
    ck_assert_msg(hotline_event_parse(text, &event, &error), "%s: %s", text, error.detail);
    return event;
}

START_TEST(spellings_give_one_event)
{
    const char *const spellings[] = {"page-faults", "PAGE-FAULTS",   " page-faults\r",
                                     "faults",      "page-faults:u", "PERF_COUNT_SW_PAGE_FAULTS"};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(spellings); i++) {
        const struct hotline_event event = parsed(spellings[i]);
        ck_assert_str_eq(event.name, "page-faults");
        ck_assert_uint_eq(event.attr.type, PERF_TYPE_SOFTWARE);
        ck_assert_uint_eq(event.attr.config, PERF_COUNT_SW_PAGE_FAULTS);
        ck_assert_int_eq(event.scope, HOTLINE_SCOPE_USER);
        ck_assert(!hotline_event_is_clock(&event));
    }
}
END_TEST

START_TEST(modifiers_set_the_scope_and_the_rate)
{
    const struct hotline_event both = parsed("task-clock:KU:freq=2k");
    ck_assert_str_eq(both.name, "task-clock:uk");
    ck_assert(hotline_event_is_clock(&both) && !both.attr.exclude_user && !both.period);
    ck_assert_uint_eq(both.frequency_hz, 2000);

    const struct hotline_event kernel = parsed("page-faults:period=7:k");
    ck_assert_str_eq(kernel.name, "page-faults:k");
    ck_assert(kernel.attr.exclude_user && !kernel.attr.exclude_kernel);
    ck_assert_uint_eq(kernel.period, 7);

    ck_assert_int_eq(parsed("context-switches").scope, HOTLINE_SCOPE_USER_AND_KERNEL);
}
END_TEST

START_TEST(lists_keep_their_order)
{
    struct hotline_event_list list = {0};
    ck_assert(hotline_event_list_parse(&list, "page-faults , task-clock,\r\n", NULL));
    ck_assert(hotline_event_list_parse(&list, "cpu-clock", NULL));
    ck_assert_uint_eq(list.count, 3);
    ck_assert_str_eq(list.items[0].name, "page-faults");
    ck_assert_str_eq(list.items[1].name, "task-clock");
    ck_assert_str_eq(list.items[2].name, "cpu-clock");
}
END_TEST

START_TEST(bad_lists_name_the_cause)
{
    char too_long[3 * HOTLINE_EVENT_NAME_BYTES] = {0};
    memset(too_long, 'x', sizeof too_long - 1);
    const char *const cases[][2] = {
        {" , ", "empty"},
        {":u", "empty"},
        {"task-clok", "did you mean task-clock"},
        {"faults,page-faults", "given twice"},
        {"page-faults:period=0", "above 0"},
        {"page-faults:period=-1", "above 0"},
        {"page-faults:period=5:freq=5", "one period=N or freq=N"},
        {"page-faults:nonsense", "page-faults:nonsense"},
        {too_long, "over the limit"},
    };
    for (size_t i = 0; i < HOTLINE_COUNT_OF(cases); i++) {
        struct hotline_event_list list = {0};
        struct hotline_error error;
        ck_assert_msg(!hotline_event_list_parse(&list, cases[i][0], &error), "%s", cases[i][0]);
        ck_assert_msg(strstr(error.detail, cases[i][1]), "%s", error.detail);
    }
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("event", spellings_give_one_event, modifiers_set_the_scope_and_the_rate,
                    lists_keep_their_order, bad_lists_name_the_cause);
}
