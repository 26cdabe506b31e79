"""A recording accounts for kernel time, short threads and the processes that it loses."""

import collections
import os
import re
import signal

import harness
import recording
from recording import AGENT, KERNEL, NS_PER_MS, in_modes

USER_ONLY = ["-e", "task-clock:u"]
# /proc gives a thread's kernel time in hundredths of a second.
PROC_TICK_MS = 10


def high_rate_hz():
    with open("/proc/sys/kernel/perf_event_max_sample_rate", encoding="ascii") as highest_hz:
        return min(20_000, int(highest_hz.read()) // 2)


class KernelTime(recording.Case):
    def kernel_ns_by_thread(self, *profiles):
        totals = collections.Counter()
        for name in "reader", "brief", "adder":
            rows = self.report(*profiles, "--thread", name)["rows"]
            totals[name] = sum(row["value"] for row in rows if row["function"] == "[kernel]")
        return totals

    def check_threads(self, *profiles):
        kernel_ns = self.kernel_ns_by_thread(*profiles)
        self.assert_near(kernel_ns["reader"], 200, kernel_ns, slack_ms=PROC_TICK_MS)
        # Each of the ten leaves a period unfinished, whose mode is not known.
        self.assert_near(kernel_ns["brief"], 100, kernel_ns, slack_ms=10)
        self.assertLess(kernel_ns["adder"] / NS_PER_MS, recording.CLOCK_DISAGREEMENT * 200)

    @in_modes(KERNEL)
    def test_each_thread_has_its_own(self):
        summary = self.record(self.workload("kernel_and_user.c"), flags=USER_ONLY).stderr
        self.check_threads(self.profile)
        self.assertRegex(summary, r"\d+% is in the kernel")

    @in_modes(AGENT)
    def test_the_agents_signals_are_not_the_programs_kernel_time(self):
        """At this rate they take a quarter of the time in a virtual machine."""
        self.record(self.workload("kernel_and_user.c"), flags=["-F", high_rate_hz()])
        rows = harness.placed_rows(self.report(self.profile, "--by", "thread"))
        kernel_ns = {row["thread"]: row["kernel_value"] for row in rows}
        self.assert_near(kernel_ns["reader"], 200, kernel_ns, slack_ms=PROC_TICK_MS)
        self.assert_near(kernel_ns["adder"], 0, kernel_ns, slack_ms=PROC_TICK_MS)

    @in_modes(KERNEL)
    def test_rotated_files_add_up(self):
        self.record(self.workload("kernel_and_user.c"), flags=[*USER_ONLY, "--rotate-time=200ms"])
        self.check_threads(*self.dir.glob("kernel.*.data"))

    @in_modes(KERNEL)
    def test_only_the_time_after_attaching_counts(self):
        script = "dd if=/dev/zero of=/dev/null bs=1M & echo $!; wait"
        with self.started("sh", "-c", script) as shell:
            pid = int(shell.stdout.readline())
            self.wait_until(lambda: kernel_ms_of(pid) >= 200)
            before_ms = kernel_ms_of(pid)
            words, _ = self.recorder()
            self.run_command(*words, *USER_ONLY, "-p", pid, "--delay=50ms", "--duration=300ms")
            most_ms = kernel_ms_of(pid) - before_ms + PROC_TICK_MS
        report = self.report(self.profile)
        kernel_ms = self.values("function")["[kernel]"] / NS_PER_MS
        self.assertLessEqual(kernel_ms, most_ms)
        counted_ms = report["event"]["counted"] / NS_PER_MS
        error_ms = 2 * PROC_TICK_MS + self.stolen_allowance_ms(counted_ms / 2)
        self.assertGreater(kernel_ms, counted_ms / 2 - error_ms)


def kernel_ms_of(pid):
    with open(f"/proc/{pid}/stat", encoding="ascii") as stat:
        return int(stat.read().split()[14]) * PROC_TICK_MS


class ShortThreads(recording.Case):
    def check(self):
        expected_ms = {"hot_task": 250, "hot_creator": 250, "hot_long": 300}
        self.assert_profile(in_bursts={"hot_task", "hot_creator"}, **expected_ms)

    @in_modes(KERNEL)
    def test_threads_and_their_creator(self):
        summary = self.record(self.workload("brief_tasks.c"), "threads", flags=["-v"]).stderr
        self.check()
        report = self.report(self.profile)
        # Had it kept the period that it was born with, it would have had at least 5 to the ms.
        (long_one,) = (row for row in report["rows"] if row["function"] == "hot_long")
        self.assertLess(long_one["samples"], 4 * long_one["value"] / NS_PER_MS)
        # Each task would have about 8, if all were sampled. No more than half of them are.
        (tasks,) = (row for row in report["rows"] if row["function"] == "hot_task")
        self.assertLess(tasks["samples"], 500 * 6)
        rows = harness.placed_rows(report)
        hz = 1e9 * sum(row["samples"] for row in rows) / sum(row["value"] for row in rows)
        said_hz = int(re.search(r", ([\d,]+) Hz", summary)[1].replace(",", ""))
        self.assertAlmostEqual(said_hz / hz, 1, delta=0.05)

    @in_modes(KERNEL)
    def test_processes_and_their_creator(self):
        self.record(self.workload("brief_tasks.c"), "processes", flags=USER_ONLY)
        self.check()

    @in_modes(KERNEL)
    def test_a_late_sample_is_not_taken_for_the_fine_clocks(self):
        """At this rate a timer is soon late by a whole period, at least in a virtual machine."""
        self.record(self.workload("baseline.c"), flags=["-F", high_rate_hz()])
        self.assert_profile(hot_a=300, hot_b=100)

    @in_modes(KERNEL)
    def test_a_period_that_was_given_is_every_weight(self):
        self.record(self.workload("brief_tasks.c"), "threads", flags=["-c", "1ms"])
        report = self.report(self.profile)
        for row in harness.placed_rows(report):
            self.assertEqual(row["value"], row["samples"] * NS_PER_MS, row)
        self.assert_profile(in_bursts={"hot_creator"}, hot_creator=250)
        self.assertGreater(report["event"]["counted"] / NS_PER_MS, self.bounds_ms(800)[0])


class Unseen(recording.Case):
    @recording.in_every_mode
    def test_a_process_left_running_is_named_and_not_waited_for(self):
        """On one core, the parent can end before its child has run."""
        script = "sleep 1000 >&- 2>&- & echo $!; exit 3"
        result = self.record("sh", "-c", script, stdout=None, status=3, **recording.on_one_core())
        pid = int(result.stdout)
        os.kill(pid, signal.SIGKILL)
        self.assertRegex(result.stderr, rf"still running.*hotline record -p {pid}\n")
        self.assertNotIn("still running", self.record("sh", "-c", "true & wait", stdout="").stderr)

    @in_modes(KERNEL)
    def test_a_child_that_may_not_be_sampled_keeps_its_name_and_time(self):
        """The kernel treats a program that its user cannot read as it does a setuid one."""
        program = self.workload("fork_only.c", output="secret")
        program.chmod(0o111)
        result = self.run_command(
            recording.tools() / "hotline", "record", "-v", "-o", self.profile, "--",
            "sh", "-c", f"sh -c '{program}; true'; true", **recording.as_ordinary_user(),
        )  # fmt: skip
        if "kernel source" not in result.stderr:
            self.skipTest("perf_event_open is denied to ordinary users")
        self.assertIn("lets nobody sample secret", result.stderr)
        self.assert_near(self.values("function")["[unsampled]"], 400, result.stderr)
        # It is read now and then, so what it does last, and its child's time, may come too late.
        self.assertGreater(self.values("process")["secret"] / NS_PER_MS, 50)


if __name__ == "__main__":
    harness.main()
