"""What the agent must leave as it is, and the time and threads that are hard for it to see."""

import math

import harness
import recording
from recording import AGENT, TIMER, in_modes


class Harmless(recording.Case):
    @in_modes(AGENT, TIMER)
    def test_handlers_run_on_the_threads_stack(self):
        self.record(self.workload("handler_stacks.c"))

    @in_modes(AGENT, TIMER)
    def test_waits_with_a_mask(self):
        self.record(self.workload("masked_waits.c", "-O2", "-D_FORTIFY_SOURCE=2"))

    @in_modes(AGENT, TIMER)
    def test_no_call_is_cut_short(self):
        self.record(self.workload("whole_calls.c"))

    @in_modes(TIMER)
    def test_trapping_calls_disturbs_nothing(self):
        for case in "traced", "sandboxed", "own_sigsys", "vectors", "broadcast":
            with self.subTest(case):
                self.record(self.workload("trapped_calls.c"), case)


class PeriodicWork(recording.Case):
    mode = TIMER

    def test_shares_do_not_depend_on_the_ticks_phase(self):
        recording.require_fine_timer()
        for period_us in 1000, 4000, 20000:
            with self.subTest(period_us):
                self.record(self.workload("periodic.c"), period_us)
                rows = self.report(self.profile, "--by", "function")["rows"]
                first, second = (
                    sum(row["value"] for row in rows if row["function"] == name)
                    for name in ("hot_first", "hot_second")
                )
                # As for random samples of a millisecond, held to 4.5 standard deviations. Time
                # that is stolen may be charged to either.
                total_ms = (first + second) / recording.NS_PER_MS
                error = 4.5 * math.sqrt(0.25 * 0.75 / total_ms)
                error += self.stolen_allowance_ms(0.25 * total_ms) / total_ms
                self.assertAlmostEqual(first / (first + second), 0.25, delta=error)


class UnwrappedThreads(recording.Case):
    def run_library(self, use, *flags):
        library = self.workload("thread_starter.c", "-shared", "-fPIC", *flags, output="starter.so")
        self.record(self.workload("unwrapped_threads.c"), use, library)

    def assert_found_later(self, function):
        """The recorder looks for such a thread now and then, and must count what it missed."""
        self.assert_accounted_for(150)
        if self.mode != TIMER:
            self.assertGreater(self.values("function")[function], 0)

    @in_modes(AGENT, TIMER)
    def test_notifications(self):
        self.record(self.workload("unwrapped_threads.c"), "notifications")
        self.assert_profile(hot_notified=150)

    @in_modes(AGENT, TIMER)
    def test_deep_binding(self):
        self.run_library("deepbind", "-Wl,-z,lazy" if self.mode == TIMER else "-Wl,-z,now,-z,relro")
        self.assert_profile(hot_library=150)

    @in_modes(AGENT, TIMER)
    def test_other_namespace(self):
        self.run_library("namespace")
        self.assert_found_later("hot_library")

    @in_modes(AGENT, TIMER)
    def test_bare_clone(self):
        self.record(self.workload("unwrapped_threads.c"), "clone")
        self.assert_found_later("hot_cloned")


class TimerTotals(recording.Case):
    mode = TIMER

    def test_child_that_is_not_waited_for(self):
        self.record(self.workload("unwaited_child.c"))
        self.assert_near(sum(self.values("function").values()), 200, "all rows")

    def test_recording_that_ends_first(self):
        script = '"$0" && sleep 1.2'
        self.record("sh", "-c", script, self.workload("no_ticks.c"), flags=("--duration", "1s"))
        self.assertGreater(self.values("function")["[unsampled]"], 30 * recording.NS_PER_MS)


if __name__ == "__main__":
    harness.main()
