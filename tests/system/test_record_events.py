"""Events, periods and frequencies give the numbers that they promise."""

import os

import harness
import recording
from recording import AGENT, KERNEL, TIMER, in_every_mode, in_modes

SOURCE = (harness.WORKLOADS / "record" / "page_faults.c").resolve()
SAMPLE_MESSAGE_BYTES = 40
FAULTS_BY_LINE = {harness.line_of(SOURCE, f"/* {n} faults"): n for n in (5000, 70, 1200, 300)}


class Events(recording.Case):
    def record_faults(self, *flags):
        self.record(self.workload(SOURCE.name), flags=flags)

    def broken_periods(self, samples):
        """How many of a line's periods can be shared with other code."""
        if self.mode == KERNEL:
            return len(os.sched_getaffinity(0))  # it counts on each core apart
        # The handler itself faults on two pages of stack, two of the counter's, and its ring's.
        ring_pages = 1 + samples * SAMPLE_MESSAGE_BYTES // os.sysconf("SC_PAGESIZE")
        return 1 + 4 + ring_pages

    def assert_faults(self, period, *flags):
        report = self.report(self.profile, "--by", "line", *flags)
        event = report["event"]
        self.assertEqual((event["name"], event["method"]), ("page-faults", "software"))
        self.assertEqual(event["lost"], 0)
        rows = {row["line"]: row for row in report["rows"] if row["file"] == str(SOURCE)}
        for line, faults in FAULTS_BY_LINE.items():
            row = rows.get(line, {"value": 0, "samples": 0})
            slack = (period - 1) * self.broken_periods(faults // period)
            self.assertAlmostEqual(row["value"], faults, delta=slack, msg=f"line {line}")
            self.assertEqual(row["value"], row["samples"] * period)

    @in_modes(KERNEL, AGENT)
    def test_page_faults_are_exact_at_period_one(self):
        self.record_faults("-e", "page-faults", "-c", "1")
        self.assert_faults(1)

    @in_modes(KERNEL)
    def test_kernel_takes_every_page_fault_by_default(self):
        self.record_faults("-e", "page-faults")
        self.assert_faults(1)

    @in_modes(KERNEL, AGENT)
    def test_two_events_with_their_own_periods(self):
        self.record_faults("-e", "task-clock,page-faults:period=10")
        self.assert_faults(10, "-e", "page-faults")
        self.assert_profile(hot_compute=200)

    @in_modes(KERNEL, AGENT)
    def test_first_event_is_the_main_one(self):
        self.record_faults("-e", "page-faults:period=1", "-e", "task-clock")
        self.assert_faults(1)
        functions = self.values("function", "-e", "task-clock")
        self.assert_near(functions["hot_compute"], 200, functions)

    @in_modes(TIMER)
    def test_timers_never_stand_in_for_page_faults(self):
        flags = ["-e", "page-faults"]
        result = self.record("echo", flags=flags, status=recording.OWN_FAILURE, stdout="")
        self.assertIn("page-faults", result.stderr)

    @in_modes(KERNEL, AGENT)
    def test_rate_changes_the_samples_but_not_the_time(self):
        for flags, period_ms in ([], 1), (["-F", "2000"], 0.5), (["-c", "2000000"], 2):
            with self.subTest(flags):
                self.record(self.workload("baseline.c"), flags=flags)
                hottest = self.report(self.profile)["rows"][0]
                self.assert_near(hottest["value"], 300, hottest)
                self.assert_near(hottest["samples"] * period_ms * 1e6, 300, hottest)

    @in_every_mode
    def test_summary(self):
        summary = self.record(self.workload("brief.c")).stderr
        samples = self.report(self.profile)["event"]["samples"]
        self.assertRegex(summary, rf"\b{samples} samples \({recording.METHODS[self.mode]}")
        self.assertIn(f"next: hotline report --by line {self.profile}\n", summary)
        figures = summary.splitlines()[0].removeprefix("hotline: ").partition(" (")[0]
        self.assertIn(figures, self.hotline("report", self.profile).stdout)


if __name__ == "__main__":
    harness.main()
