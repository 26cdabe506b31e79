"""record --cache=probe on workloads whose misses are planted."""

import os
import platform
import re
import subprocess
import unittest

import harness
import recording
from recording import AGENT, TIMER, in_modes

KNOWN_COUNTS = harness.WORKLOADS / "cache" / "known_counts.c"
# Several times any last-level cache that one core can use.
DATA_MIB = 256
LEVELS = harness.WORKLOADS / "cache" / "levels.c"
PROBED = "llc-load-misses", "loads"


@unittest.skipUnless(platform.machine() == "x86_64", "look-ahead interprets only x86-64")
class Probe(recording.Case):
    def probe(self, *command, flags=(), **options):
        flags = ["--cache=probe", "--overhead", "10", *flags]
        options.update(flags=flags, stdout=None, status=None)
        result = self.calibrated(lambda: self.record(*command, **options))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.printed = result.stdout
        return result.stderr

    def has_miss_events(self):
        return self.hotline("record", "--cache=hardware", "true", status=None).returncode == 0

    def planted(self, kind, percent, **options):
        """Returns the program's rows by line."""
        self.probe(self.compile(KNOWN_COUNTS), kind, DATA_MIB, percent, **options)
        rows = self.report(self.profile, "--by", "line")["rows"]
        for row in rows:
            events = {name: event["value"] for name, event in row["events"].items()}
            self.assertLessEqual(events["time-lost"], events["task-clock"], row)
            self.assertLessEqual(events["llc-load-misses"], events["loads"], row)
            self.assertLessEqual(events["llc-store-misses"], events["stores"], row)
        return {row["line"]: row for row in rows if row["file"] == str(KNOWN_COUNTS)}

    def assert_counted(self, rows, marker, most_slowdown=1):
        """Within twice the error shown, which is over three standard errors, or a factor of 2."""
        row = rows[harness.line_of(KNOWN_COUNTS, f"PLANTED {marker} ")]
        event, count = re.search(rf"(?m)^{marker} (\S+) (\d+)$", self.printed).groups()
        seen = row["events"][event]
        factor = max(1 + 2 * seen["error_percent"] / 100, 2)
        ratio = seen["value"] / int(count)
        self.assertTrue(1 / factor < ratio < factor * most_slowdown, (count, seen))
        return row

    @in_modes(AGENT, TIMER)
    def test_independent_loads(self):
        row = self.assert_counted(self.planted("gather", 40), "gather")
        self.assertGreater(row["value"], row["events"]["task-clock"]["value"] / 2)
        self.assertEqual((row["level"], row["data_kind"]), ("memory", "anonymous"))
        event = self.report(self.profile)["event"]
        self.assertEqual((event["name"], event["method"]), ("time-lost", "probe"))
        text = self.hotline("report", self.profile, "--by", "line", "--verbose").stdout
        self.assertRegex(text, r"load misses.*: [\d.]{2,3} M events.*\(estimated by probe\)")
        self.assertRegex(text, r"\d0? m?s +\d+% +(±|\+-)\d+% .* memory ")

    @in_modes(AGENT)
    def test_a_node_of_two_cache_lines(self):
        rows = self.planted("two_lines", 1)
        self.assert_counted(rows, "far_field")
        self.assert_counted(rows, "near_field")

    @in_modes(AGENT)
    def test_stores(self):
        self.assertGreater(self.assert_counted(self.planted("store", 40), "store")["percent"], 50)

    @in_modes(AGENT)
    def test_a_stream_is_counted_at_the_prefetchers_pace(self):
        """That is measured at its best, and others' use of memory can halve it for the program."""
        rows = self.planted("stream", 60, flags=["--overhead", "2"])
        self.assert_counted(rows, "stream", most_slowdown=2)

    @in_modes(AGENT)
    def test_a_prefetched_scan_loses_nothing(self):
        row = self.planted("scan", 40)[harness.line_of(KNOWN_COUNTS, "PLANTED scan ")]
        self.assertLess(row["value"], row["events"]["task-clock"]["value"] / 5)

    def chased(self, kib):
        self.probe(self.compile(LEVELS), "chase", kib, 300)
        rows = self.report(self.profile, "--by", "line")["rows"]
        return next(row for row in rows if row["line"] == harness.line_of(LEVELS, "PLANTED chase"))

    @in_modes(AGENT)
    def test_a_chase_within_the_first_level_loses_nothing(self):
        """The first burst cannot know that, and one after a switch of tasks really misses."""
        row = self.chased(16)
        self.assertLess(row["value"], row["events"]["task-clock"]["value"] / 4)

    @in_modes(AGENT)
    def test_a_chase_within_the_second_level_is_named(self):
        row = self.chased(128)
        if row["events"]["llc-load-misses"]["value"] > row["events"]["loads"]["value"] / 25:
            self.skipTest("other programs pushed the data out to memory")
        self.assertEqual(row["level"], "L2")

    @in_modes(AGENT)
    def test_misses_have_stacks(self):
        """Bursts start in the caller as well as in the callee, and pass through both."""
        self.planted("calls", 30, flags=["-g"])
        for event in "time-lost", "llc-load-misses":
            folded = self.hotline("export", self.profile, "--format", "folded", "-e", event).stdout
            stacks = re.findall(r"(?m)^.*look_up.*$", folded)
            self.assertTrue(stacks, folded)
            for stack in stacks:
                self.assertRegex(stack, r";main;calls;look_up[ ;]")

    @in_modes(AGENT, TIMER)
    def test_time_lost_stays_within_the_cpu_time_at_a_join(self):
        """The comma asks for an event alone, so that no view can limit one by the other."""
        self.probe(self.compile("cache/join.c"), flags=["-g"])

        def values(event, *flags):
            rows = self.report(self.profile, "--by=address", "-e", event + ",", *flags)["rows"]
            return {(row["module"], row["address"]): row["value"] for row in rows}

        for flags in (), ("--skid", "off"), ("--skid", "on"):
            lost, clock = values("time-lost", *flags), values("task-clock", *flags)
            self.assertGreater(max(lost.values()), max(clock.values()) / 4)
            for place, value in lost.items():
                self.assertLessEqual(value, clock.get(place, 0), (flags, place))

    def test_a_running_process_is_sampled_from_outside(self):
        if self.has_miss_events() or not recording.perf_events_allowed():
            self.skipTest("this is for perf events without counters")
        command = [self.compile(KNOWN_COUNTS), "chase", "16", "100000"]
        with subprocess.Popen(command) as running:
            try:
                self.hotline("record", "--cache", "-p", running.pid, "--duration", "0.3")
            finally:
                running.kill()
        report = self.report("--by", "line")
        self.assertEqual(report["event"]["name"], "task-clock")
        self.assertIn("no count of misses", " ".join(report["notes"]))
        self.assertEqual(report["rows"][0]["file"], str(KNOWN_COUNTS))

    @in_modes(AGENT)
    def test_rare_loads_that_hit_are_no_misses(self):
        """On a shared core they really miss after each switch: 64 lines in 2,500 loads or more.
        The bound is four times that."""
        self.probe(self.compile("cache/rare_hits.c"), 2_000_000)
        misses, loads = (self.values("function", "-e", e).get("main", 0) for e in PROBED)
        self.assertLess(misses, 0.1 * loads)

    def test_it_is_the_default_without_hardware(self):
        if self.has_miss_events():
            self.skipTest("this machine has miss events")
        self.calibrated(lambda: self.record("true", flags=["--cache"], stdout=""))
        self.assertEqual(self.report(self.profile)["event"]["method"], "probe")

    def test_a_contended_core_is_reported(self):
        harness.require("taskset")
        core = min(os.sched_getaffinity(0))
        program = self.workload("own_handlers.c")
        said = self.probe("taskset", "-c", core, "sh", "-c", '"$0" & "$0"; wait', program)
        self.assertIn("the core was contended", said)

    def test_stacks_go_with_the_clock(self):
        self.probe(self.workload("brief.c"), flags=["-g"])
        tree = self.hotline("report", self.profile, "--tree", "-e", "task-clock").stdout
        self.assertRegex(tree, r"(?s)main.*hot_brief")


if __name__ == "__main__":
    harness.main()
