"""record --wall: every wait at its own line, as long as the program's own clock says."""

import collections
import functools
import platform
import unittest

import harness
import recording

SOURCE = harness.WORKLOADS / "record" / "waits.c"
OWN_USER, ORDINARY_USER, NO_PERF_EVENTS = LEVELS = ("own", "ordinary", "proc")
NS_PER_US = 1e3
TOLERANCE = 0.1
# Without perf events each end of a wait is known only to a poll, which a busy machine delays.
POLL_SLACK_US = 20_000


def at_levels(*levels):
    """Runs a test once with each set of rights, which it finds in self.mode."""

    def decorate(test):
        @functools.wraps(test)
        def run(self):
            for self.mode in levels:
                with self.subTest(self.mode):
                    test(self)

        return run

    return decorate


class Wall(recording.Case):
    mode = OWN_USER

    def user(self):
        return {} if self.mode == OWN_USER else recording.as_ordinary_user()

    def recorder(self):
        self.stolen_before_ms = harness.stolen_ms()
        # A recorder that is kept off the processors misses whole waits, as it does in stolen time.
        self.has_judged_time = True
        tools = recording.tools()
        deny = [tools / "deny_perf_events"] if self.mode == NO_PERF_EVENTS else []
        return [*deny, tools / "hotline", "record", "--wall", "-o", self.profile], self.user()

    def run_parts(self, *parts, flags=(), compiler_flags=()):
        """Records them, and returns the program's own times in microseconds."""
        program = self.workload("waits.c", *compiler_flags)
        result = self.record(program, *parts, flags=flags, stdout=None)
        self.summary = result.stderr
        own = collections.Counter()
        for name, value in map(str.split, result.stdout.splitlines()):
            own[name] += int(value)
        return own

    def rows(self, by, *flags, profile=None):
        return self.report(profile or self.profile, "--by", by, *flags)["rows"]

    def row_at(self, marker, **options):
        line = harness.line_of(SOURCE, f"/* {marker} */")
        rows = self.rows("line", **options)
        found = [row for row in rows if row["line"] == line and row["file"].endswith(SOURCE.name)]
        self.assertEqual(len(found), 1, f"{marker} in {rows[:8]}")
        return found[0]

    def assert_us(self, value_ns, expected_us, context, tolerance=TOLERANCE):
        is_polled = self.report(self.profile)["event"]["method"] == "polled"
        allowed_us = tolerance * expected_us + POLL_SLACK_US * is_polled
        allowed_us += self.stolen_allowance_ms(expected_us / 1e3) * 1e3
        self.assertAlmostEqual(value_ns / NS_PER_US, expected_us, delta=allowed_us, msg=context)

    def assert_wait(self, own, marker, call):
        row = self.row_at(marker)
        self.assert_us(row["value"], own[marker], row)
        self.assertRegex(row["system_call"], call)
        return row

    @at_levels(*LEVELS)
    def test_each_wait_has_its_line_length_call_and_object(self):
        own = self.run_parts("lock", "pipe", "epoll", "socket")
        self.assertRegex(self.assert_wait(own, "lock", "futex")["wait_object"], "^lock 0x")
        joined = self.assert_wait(own, "join", "futex")["wait_object"]
        self.assertEqual(joined, f"thread {own['holder']}")
        self.assertRegex(self.assert_wait(own, "pipe", "read")["wait_object"], r"^pipe:\[")
        self.assert_wait(own, "child", "nanosleep")
        self.assert_wait(own, "epoll", "epoll_p?wait")
        socket = self.assert_wait(own, "socket", "accept")
        self.assertEqual(socket["wait_object"], f"TCP 127.0.0.1:{own['port']}")
        self.assertEqual("read from /proc" in self.summary, not self.has_switches())

    def has_switches(self):
        return self.mode != NO_PERF_EVENTS and recording.perf_events_allowed()

    @at_levels(ORDINARY_USER, NO_PERF_EVENTS)
    def test_short_naps_are_not_given_to_the_longer_ones_between(self):
        own = self.run_parts("naps")
        # The program's clock also has the calls' CPU time, which has no line here. On a busy
        # machine it is partly chance which of the two lines a late wakeup goes to.
        tolerance = 2 * TOLERANCE if self.has_switches() else 3 * TOLERANCE
        for marker in "naps", "dozes":
            self.assert_us(self.row_at(marker)["value"], own[marker], marker, tolerance)
        self.assert_us(sum(self.values("state").values()), own["naps"] + own["dozes"], "in all")

    @at_levels(OWN_USER, NO_PERF_EVENTS)
    def test_waiting_for_a_processor_is_runnable_also_after_a_wakeup(self):
        own = self.run_parts("crowd")
        states = self.values("state")
        threads = self.rows("thread")
        main_ns = max(row["runnable_value"] for row in threads if row["tid"] == row["pid"])
        self.assert_us(states["runnable"] - main_ns, own["runnable"], states)

    @at_levels(OWN_USER, NO_PERF_EVENTS)
    def test_a_stop_and_an_exec_from_another_thread(self):
        own = self.run_parts("stop", "exec")
        self.assert_wait(own, "stop", r"\[stopped\]")
        self.assert_wait(own, "epoll", "epoll_p?wait")

    @unittest.skipUnless(platform.machine() == "x86_64", "frames are searched for on x86 only")
    def test_stacks_are_whole_where_only_the_frame_pointer_leads_on(self):
        for flags in ["-O0"], ["-O2", "-fno-omit-frame-pointer", "-fstack-clash-protection"]:
            self.run_parts("pipe", "array", flags=["-g"], compiler_flags=flags)
            folded = self.run_command(
                harness.HOTLINE_REPORT, "export", "--format", "folded", self.profile
            ).stdout
            stacks = [line.split(";") for line in folded.splitlines() if "[blocked in" in line]
            for path in "main;read_pipe;read;", "main;call_directly;nap_below_an_array;":
                self.assertIn(f";{path}", folded)
            self.assertEqual({stack[0] for stack in stacks}, {"_start"}, folded)

    @at_levels(*LEVELS)
    def test_attaching_finds_the_threads_that_sleep_already(self):
        with self.started(self.workload("waits.c"), "pool", "input", **self.user()) as program:
            program.stdout.readline()
            words, user = self.recorder()
            result = self.run_command(*words, "-p", program.pid, "--duration", "300ms", **user)
            self.assertEqual(program.communicate("x"), ("", ""))
        self.assertEqual(program.returncode, 0)
        if "ptrace_scope" in result.stderr:
            self.skipTest("only a parent may trace here")
        one_ns = self.row_at("input")["value"]
        self.assertGreater(one_ns / NS_PER_US, 300_000 * (1 - TOLERANCE))
        self.assert_us(self.row_at("pool")["value"] / 20, one_ns / NS_PER_US, "each of the pool")

    @at_levels(OWN_USER, NO_PERF_EVENTS)
    def test_a_long_wait_is_cut_at_the_delay_the_files_and_the_duration(self):
        flags = ["--delay", "200ms", "--rotate-time", "200ms", "--duration", "500ms"]
        self.run_parts("second", flags=flags)
        parts = sorted(self.dir.glob(f"{self.mode}*.data"))
        self.assertGreater(len(parts), 1)
        all_us = sum(self.row_at("second", profile=part)["value"] for part in parts) / NS_PER_US
        self.assertGreater(all_us, 500_000 * (1 - TOLERANCE))
        self.assertLess(all_us, 800_000)

    @at_levels(ORDINARY_USER, NO_PERF_EVENTS)
    def test_without_the_right_to_trace_it_keeps_the_states_and_says_what_to_change(self):
        own = self.run_parts("hide", "epoll")
        self.assertRegex(self.summary, "waits have no line.*(root|sysctl)")
        self.assert_us(self.values("state")["blocked"], own["epoll"], self.summary)

    def test_an_ordinary_recording_names_the_option_if_the_program_mostly_waited(self):
        lines = self.hotline("record", "sleep", "0.3").stderr.splitlines()
        self.assertEqual(len([line for line in lines if "--wall" in line]), 1, lines)
        self.assertNotIn("--wall", self.hotline("record", "--wall", "sleep", "0.3").stderr)

    def test_it_is_an_event_and_the_main_one(self):
        if not recording.perf_events_allowed():
            self.skipTest("perf_event_open is denied to this user")
        self.hotline("record", "-e", "page-faults,wall-clock:freq=500", "true")
        self.assertEqual(self.report()["event"]["name"], "wall-clock")

    def test_what_it_cannot_do_is_refused(self):
        for words, reason in (
            (["record", "--wall", "--cache"], "a recording each"),
            (["record", "--wall", "--source", "agent"], "needs no agent"),
            (["record", "-e", "wall-clock:u"], "every state"),
            (["stat", "-e", "wall-clock"], "record --wall"),
        ):
            result = self.hotline(*words, "--", "true", status=recording.OWN_FAILURE)
            self.assertIn(reason, result.stderr)


if __name__ == "__main__":
    harness.main()
