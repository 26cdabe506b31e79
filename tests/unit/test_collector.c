#include "runner.h"

#include "collected.h"

static struct hotline_collector *collector;

static void add(struct hotline_change change)
{
    change.tid = change.pid;
    hotline_collector_add_change(collector, &change);
}

static void map(uint64_t time_ns, const char *path)
{
    add((struct hotline_change){HOTLINE_CHANGE_MAP, time_ns, PARENT_PID,
                                .mapping = {0x1000, 0x2000, 0x400, .path = path}});
}

static void sample(uint64_t time_ns, uint32_t pid, uint64_t weight)
{
    hotline_collector_add_sample(
        collector, &(struct hotline_sample){
                       .time_ns = time_ns, .ip = 0x1010, .weight = weight, .pid = pid, .tid = pid});
}

static void begin(void)
{
    collector = collected_begin();
    add((struct hotline_change){HOTLINE_CHANGE_EXEC, 1, PARENT_PID, .name = {"app"}});
}

START_TEST(time_and_not_arrival_decides_the_module)
{
    begin();
    sample(35, PARENT_PID, 1);
    map(30, "/b.so");
    sample(15, PARENT_PID, 2);
    sample(5, PARENT_PID, 4);
    map(10, "/a.so");
    sample(30, PARENT_PID, 8);
    ck_assert_str_eq(collected_end(collector),
                     "app /a.so+0x410 2\napp /b.so+0x410 9\napp [unknown]+0x1010 4\n");
}
END_TEST

START_TEST(what_lies_ahead_waits_for_the_next_round)
{
    begin();
    map(10, "/a.so");
    map(50, "/c.so");
    sample(15, PARENT_PID, 1);
    sample(35, PARENT_PID, 2);
    hotline_collector_advance(collector, 20);
    ck_assert_uint_eq(hotline_collector_totals(collector, 0)->samples, 1);
    map(30, "/b.so");
    ck_assert_str_eq(collected_end(collector), "app /a.so+0x410 1\napp /b.so+0x410 2\n");
}
END_TEST

START_TEST(a_late_sample_is_not_given_to_the_next_tenant)
{
    begin();
    map(10, "/a.so");
    map(30, "/b.so");
    hotline_collector_advance(collector, 40);
    sample(20, PARENT_PID, 1);
    ck_assert_str_eq(collected_end(collector), "app [unknown]+0x1010 1\n");
}
END_TEST

START_TEST(changes_of_one_nanosecond_keep_their_order)
{
    begin();
    map(10, "/b.so");
    map(10, "/a.so");
    sample(10, PARENT_PID, 1);
    ck_assert_str_eq(collected_end(collector), "app /a.so+0x410 1\n");
}
END_TEST

START_TEST(fork_copies_the_mappings_and_exec_drops_them)
{
    begin();
    sample(50, CHILD_PID, 1);
    add((struct hotline_change){HOTLINE_CHANGE_EXEC, 40, CHILD_PID, .name = {"new"}});
    sample(35, CHILD_PID, 2);
    map(30, "/b.so");
    add((struct hotline_change){HOTLINE_CHANGE_FORK, 20, CHILD_PID, .parent_pid = PARENT_PID});
    map(10, "/a.so");
    ck_assert_str_eq(collected_end(collector), "app /a.so+0x410 2\nnew [unknown]+0x1010 1\n");
}
END_TEST

START_TEST(running_totals_of_losses_count_once)
{
    begin();
    hotline_collector_account(collector, 0, 100, 3);
    hotline_collector_account(collector, 0, 200, 5);
    ck_assert_uint_eq(hotline_collector_totals(collector, 0)->lost_samples, 5);
    ck_assert_uint_eq(hotline_collector_totals(collector, 0)->counted_value, 200);
    ck_assert_str_eq(collected_end(collector), "");
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF(
        "collector", time_and_not_arrival_decides_the_module,
        what_lies_ahead_waits_for_the_next_round, a_late_sample_is_not_given_to_the_next_tenant,
        changes_of_one_nanosecond_keep_their_order, fork_copies_the_mappings_and_exec_drops_them,
        running_totals_of_losses_count_once);
}
