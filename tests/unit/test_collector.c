/* Scripts of observations. Every sample is at the address 0x1010, and its weight tells it apart. */
#include "runner.h"

#include "base/quantity.h"
#include "channel/marks.h"
#include "collected.h"
#include "scripted_system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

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

static void fork_child(uint64_t time_ns)
{
    add((struct hotline_change){HOTLINE_CHANGE_FORK, time_ns, CHILD_PID, .parent_pid = PARENT_PID});
}

static void pass_to(uint64_t time_ns)
{
    script.now_ns = time_ns;
    hotline_collector_advance(collector, time_ns);
}

/* A sample that is collected at once. */
static void run(uint64_t time_ns, uint64_t weight)
{
    sample(time_ns, PARENT_PID, weight);
    pass_to(time_ns + 1);
}

static void begin_generating(void)
{
    begin();
    map(2, "//anon");
    script_fill_memory(0x1000, 1);
}

static void write_map(uint64_t time_ns, const char *text)
{
    script.now_ns = time_ns;
    script_write_map(PARENT_PID, text);
}

static void map_binary(void)
{
    add((struct hotline_change){
        HOTLINE_CHANGE_MAP, 2, PARENT_PID,
        .mapping = {SCRIPTED_CODE, SCRIPTED_VARIABLES, SCRIPTED_CODE, .path = SCRIPTED_BINARY}});
    script.now_ns = 2;
}

static void map_data(uint64_t start, const char *path)
{
    add((struct hotline_change){HOTLINE_CHANGE_MAP, 2, PARENT_PID,
                                .mapping = {start, start + 0x1000, .path = path, .is_data = true}});
}

/* Runs anonymous memory full of this byte, in the place of the binary's code. */
static void cover_binary(uint8_t byte)
{
    begin();
    map_binary();
    map(10, "//anon");
    script_fill_memory(SCRIPTED_CODE, byte);
    script.here = (struct hotline_mapping){SCRIPTED_CODE, SCRIPTED_VARIABLES, .path = ""};
    script.above =
        (struct hotline_mapping){SCRIPTED_VARIABLES, SCRIPTED_VARIABLES + SCRIPTED_PAGE_BYTES,
                                 SCRIPTED_VARIABLES, .path = SCRIPTED_BINARY};
    run(20, 1);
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

START_TEST(a_late_sample_is_not_given_to_the_next_library)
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
    fork_child(20);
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

START_TEST(a_child_that_is_reported_late_inherits_from_a_parent_that_has_ended)
{
    begin();
    map(10, "/a.so");
    add((struct hotline_change){HOTLINE_CHANGE_EXIT, 30, .pid = PARENT_PID});
    pass_to(40);
    ck_assert(hotline_collector_flush(collector, NULL));
    fork_child(20);
    sample(45, CHILD_PID, 1);
    ck_assert_str_eq(collected_end(collector), "app /a.so+0x410 1\n");
}
END_TEST

START_TEST(a_child_that_is_reported_late_does_not_inherit_later_code)
{
    begin();
    map(30, "/b.so");
    pass_to(40);
    fork_child(20);
    sample(45, CHILD_PID, 1);
    ck_assert_str_eq(collected_end(collector), "app [unknown]+0x1010 1\n");
}
END_TEST

START_TEST(a_reused_pid_keeps_nothing_of_the_earlier_process)
{
    begin();
    add((struct hotline_change){HOTLINE_CHANGE_EXEC, 5, CHILD_PID, .name = {"old"}});
    add((struct hotline_change){HOTLINE_CHANGE_MAP, 6, CHILD_PID,
                                .mapping = {0x1000, 0x2000, .path = "/old"}});
    sample(7, CHILD_PID, 1);
    fork_child(20);
    sample(25, CHILD_PID, 2);
    ck_assert_str_eq(collected_end(collector), "app [unknown]+0x1010 2\nold /old+0x10 1\n");
}
END_TEST

START_TEST(lost_changes_leave_no_stale_module)
{
    begin();
    map(10, "/a.so");
    add((struct hotline_change){HOTLINE_CHANGE_MAPPINGS_UNKNOWN, 20, .pid = HOTLINE_EVERY_PROCESS});
    sample(15, PARENT_PID, 1);
    sample(25, PARENT_PID, 2);
    ck_assert_str_eq(collected_end(collector), "app /a.so+0x410 1\napp [unknown]+0x1010 2\n");
}
END_TEST

START_TEST(code_that_nothing_reported_is_searched_for_once_a_round)
{
    begin();
    script.here = (struct hotline_mapping){0x8000, 0x9000, .path = "/b.so"};
    sample(10, PARENT_PID, 1);
    sample(11, PARENT_PID, 2);
    pass_to(20);
    ck_assert_uint_eq(script.searches, 1);
    script.here = (struct hotline_mapping){0x1000, 0x2000, .path = "/b.so"};
    sample(25, PARENT_PID, 4);
    pass_to(30);
    ck_assert_str_eq(collected_end(collector), "app /b.so+0x10 4\napp [unknown]+0x1010 3\n");
}
END_TEST

START_TEST(a_reused_address_has_each_function_in_its_time)
{
    begin_generating();
    write_map(10, "1000 20 one\n");
    run(20, 1);
    sample(25, PARENT_PID, 2);
    write_map(30, "1000 20 one\n1000 20 two\n");
    sample(31, PARENT_PID, 4); /* within a tick of the file's time, so it may be either's */
    run(40, 8);
    ck_assert_str_eq(
        collected_end(collector),
        "app [anonymous]+0x1010 4\napp [anonymous]+0x1010=one 3\napp [anonymous]+0x1010=two 8\n");
}
END_TEST

START_TEST(a_name_that_comes_at_exit_is_given_to_unchanged_code)
{
    begin_generating();
    run(20, 1);
    write_map(30, "1000 20 one\n");
    ck_assert_str_eq(collected_end(collector), "app [anonymous]+0x1010=one 1\n");
}
END_TEST

START_TEST(a_name_that_comes_at_exit_is_not_given_to_earlier_code)
{
    begin_generating();
    run(20, 1);
    script_fill_memory(0x1000, 2);
    write_map(30, "1000 20 two\n");
    ck_assert_str_eq(collected_end(collector), "app [anonymous]+0x1010 1\n");
}
END_TEST

START_TEST(a_map_from_before_the_process_names_nothing)
{
    begin();
    write_map(10, "1000 20 stale\n");
    add((struct hotline_change){HOTLINE_CHANGE_EXEC, HOTLINE_NS_PER_SECOND, PARENT_PID,
                                .name = {"new"}});
    map(HOTLINE_NS_PER_SECOND, "//anon");
    run(2 * HOTLINE_NS_PER_SECOND, 1);
    ck_assert_str_eq(collected_end(collector), "new [anonymous]+0x1010 1\n");
}
END_TEST

START_TEST(a_forked_child_has_the_names_of_its_parent)
{
    begin_generating();
    write_map(10, "1000 20 one\n");
    fork_child(20);
    sample(30, CHILD_PID, 1);
    pass_to(40);
    ck_assert_str_eq(collected_end(collector), "app [anonymous]+0x1010=one 1\n");
}
END_TEST

START_TEST(a_broken_line_gets_one_note)
{
    begin_generating();
    write_map(10, "1000;20;one\nand another\n");
    run(20, 1);
    ck_assert(hotline_collector_flush(collector, NULL));
    ck_assert_str_eq(collected_end(collector),
                     "app [anonymous]+0x1010 1\nnote: line 1 of /tmp/perf-100.map is\n");
}
END_TEST

START_TEST(a_copy_of_the_code_in_its_place_stays_the_binarys)
{
    cover_binary(SCRIPTED_CODE_BYTE);
    ck_assert_str_eq(collected_end(collector), "app " SCRIPTED_BINARY "+0x1010 1\n");
}
END_TEST

START_TEST(other_code_in_its_place_does_not)
{
    cover_binary(SCRIPTED_CODE_BYTE + 1);
    ck_assert_str_eq(collected_end(collector), "app [anonymous]+0x1010 1\n");
}
END_TEST

START_TEST(data_addresses_are_told_apart)
{
    collector = collected_begin_with(&(struct hotline_event_use){.has_data = true}, 1);
    map_binary();
    map_data(0x10000, "[heap]");
    map_data(0x20000, "/table");
    map_data(0x30000, "//anon"); /* a thread's stack */
    script.here = (struct hotline_mapping){0x40000, 0x41000, .path = "", .is_data = true};
    const uint64_t addresses[] = {
        SCRIPTED_VARIABLES + 8, 0x10008, 0x20008, 0x30808, 0x40008, 0x50008};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(addresses); i++)
        hotline_collector_add_sample(
            collector, &(struct hotline_sample){
                           20, 0x1010, i + 1, PARENT_PID, PARENT_PID,
                           .access = {.address = addresses[i], .stack_pointer = 0x30800}});
    ck_assert_str_eq(collected_end(collector),
                     "data of 0 at 0x1010: anonymous 5, 0 cycles in 0\n"
                     "data of 0 at 0x1010: file/table 3, 0 cycles in 0\n"
                     "data of 0 at 0x1010: global" SCRIPTED_BINARY " 1, 0 cycles in 0\n"
                     "data of 0 at 0x1010: heap 2, 0 cycles in 0\n"
                     "data of 0 at 0x1010: stack 4, 0 cycles in 0\n"
                     "data of 0 at 0x1010: unknown 6, 0 cycles in 0\n");
}
END_TEST

START_TEST(each_rotated_file_defines_all_that_it_uses)
{
    begin_generating();
    hotline_collector_note(collector, "for all");
    write_map(10, "1000 20 one\n");
    sample(40, PARENT_PID, 2);
    run(20, 1);
    ck_assert_str_eq(collected_rotate(collector), "app [anonymous]+0x1010=one 1\nnote: for all\n");
    pass_to(50);
    ck_assert_str_eq(collected_end(collector), "app [anonymous]+0x1010=one 2\nnote: for all\n");
}
END_TEST

/* The thread is in no region until this tick, and from then on in "last". */
static void mark_last_region(uint64_t ticks)
{
    const uint32_t log = 1;
    const size_t size_bytes = hotline_mark_ring_offset(log + 1);
    const int fd = memfd_create("marks", MFD_ALLOW_SEALING);
    ck_assert(!ftruncate(fd, (off_t)size_bytes) && !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK));
    struct hotline_marks_header *header =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    ck_assert_ptr_ne(header, MAP_FAILED);
    header->version = HOTLINE_MARKS_VERSION;
    header->pid = PARENT_PID;
    header->tids[log] = PARENT_PID;
    header->log_count = log + 1;
    strcpy(header->names, "last");
    uint64_t *ring = (uint64_t *)header + hotline_mark_ring_offset(log) / sizeof *ring;
    ring[header->logs[log].head++] = hotline_mark_pack(0, HOTLINE_REGION_NONE);
    ring[header->logs[log].head++] = hotline_mark_pack(ticks, HOTLINE_REGION_FIRST_NAMED);
    hotline_collector_add_marks(collector, PARENT_PID, fd);
    munmap(header, size_bytes);
    close(fd);
}

START_TEST(the_last_region_does_not_get_what_a_whole_life_left_over)
{
    const uint64_t tick_ns = HOTLINE_MARK_TICK_NS;
    begin();
    pass_to(10);
    mark_last_region(100);
    struct hotline_unplaced_time time = {200 * tick_ns, 30, PARENT_PID, .tid = PARENT_PID};
    hotline_collector_count_unplaced(collector, &time, 150 * tick_ns);
    time.value = 7;
    time.accrued_since_ns = 1;
    hotline_collector_count_unplaced(collector, &time, 150 * tick_ns);
    hotline_collector_account(collector, 0, 37, 0);
    ck_assert_str_eq(collected_end(collector), "in [unknown region] 7\nin last 30\n");
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF(
        "collector", time_and_not_arrival_decides_the_module,
        what_lies_ahead_waits_for_the_next_round, a_late_sample_is_not_given_to_the_next_library,
        changes_of_one_nanosecond_keep_their_order, fork_copies_the_mappings_and_exec_drops_them,
        running_totals_of_losses_count_once,
        a_child_that_is_reported_late_inherits_from_a_parent_that_has_ended,
        a_child_that_is_reported_late_does_not_inherit_later_code,
        a_reused_pid_keeps_nothing_of_the_earlier_process, lost_changes_leave_no_stale_module,
        code_that_nothing_reported_is_searched_for_once_a_round,
        a_reused_address_has_each_function_in_its_time,
        a_name_that_comes_at_exit_is_given_to_unchanged_code,
        a_name_that_comes_at_exit_is_not_given_to_earlier_code,
        a_map_from_before_the_process_names_nothing, a_forked_child_has_the_names_of_its_parent,
        a_broken_line_gets_one_note, a_copy_of_the_code_in_its_place_stays_the_binarys,
        other_code_in_its_place_does_not, data_addresses_are_told_apart,
        each_rotated_file_defines_all_that_it_uses,
        the_last_region_does_not_get_what_a_whole_life_left_over);
}
