"""record --fdo with look-ahead, and what look-ahead of either kind must leave undisturbed."""

import platform
import re
import signal
import unittest

import harness
import recording
from recording import AGENT, NS_PER_MS, OWN_FAILURE, TIMER, in_modes

BRANCHES, PROBE = "--fdo=lookahead", "--cache=probe"
KNOWN_BRANCHES = harness.WORKLOADS / "bursts" / "known_branches.c"
DEAREST_SIGNAL_MS = 0.1  # in a busy virtual machine


@unittest.skipUnless(platform.machine() == "x86_64", "look-ahead interprets only x86-64")
class Case(recording.Case):
    def look_ahead(self, *command, how=BRANCHES, overhead="20", flags=(), **options):
        """Records, and returns the figures of the summary with its text."""
        flags = [how, "--verbose", "--overhead", overhead, *flags]
        status, stdout = options.pop("status", 0), options.pop("stdout", "ok\n")
        options.update(flags=flags, status=None, stdout=None)
        result = self.calibrated(lambda: self.record(*command, **options))
        said = result.stderr
        self.assertEqual(result.returncode, status, said)
        if stdout is not None:
            self.assertEqual(result.stdout, stdout, said)
        figures = re.search(r"([\d,]+) instructions .* in ([\d,]+) burst.*overhead ([\d.]+)%", said)
        self.assertTrue(figures, said)
        names = "instructions", "bursts", "overhead"
        numbers = (float(n.replace(",", "")) for n in figures.groups())
        return dict(zip(names, numbers), said=said, stdout=result.stdout)


class Undisturbed(Case):
    """Each workload checks itself. One kind of burst runs on a counter and the other on a timer."""

    def check(self, source, *arguments, build=(), **options):
        program = self.compile(source, *build, compiler="g++" if ".cc" in source else "gcc")
        for self.mode, how in (AGENT, BRANCHES), (TIMER, PROBE):
            with self.subTest(how):
                seen = self.look_ahead(program, *arguments, how=how, overhead="30", **options)
                self.assertGreater(seen["instructions"], 0)

    def test_signals(self):
        for name, *arguments in [
            ["block_signals.c"], ["own_handlers.c"], ["no_eintr.c"], ["reset_signals.c", "libc"],
            ["busy_handler.c"],
        ]:  # fmt: skip
            with self.subTest(name):
                self.check(f"record/{name}", *arguments)

    def test_threads_processes_and_descriptors(self):
        for name in (
            "many_threads.c", "fork_only.c", "fork_exec.c", "exec_empty_environment.c",
            "reuse_descriptors.c",
        ):  # fmt: skip
            with self.subTest(name):
                self.check(f"record/{name}")

    def test_stacks(self):
        for name in "tiny_stack.c", "deep_recursion.c", "stack_overflow.c":
            with self.subTest(name):
                self.check(f"record/{name}", build=["-Wl,-z,now"])

    def test_code_that_comes_and_goes(self):
        self.check("record/jit.c")
        self.check("record/library_reuse.c", self.library("liba"), self.library("libb"))
        self.check("record/unwind_storm.cc", self.library("liba"))

    def test_sudden_end(self):
        self.check("record/sudden_end.c", "kill", status=128 + signal.SIGKILL)

    def test_unmapping_in_other_threads_under_the_programs_own_fault_handler(self):
        self.check("bursts/unmapping.c")

    @in_modes(AGENT, TIMER)
    def test_a_sandbox_ends_the_bursts_and_not_the_program(self):
        """On a timer the recorder is under a filter itself, as in a container."""
        sandbox = self.compile("bursts/sandbox.c")
        for command in [sandbox], [sandbox, self.workload("brief.c")]:
            said = self.look_ahead(*command)["said"]
            self.assertIn("went without look-ahead", said)
            self.assertIn("look-ahead saw nothing of", said)

    @in_modes(AGENT)
    def test_a_sandbox_may_forbid_the_clocks(self):
        said = self.look_ahead(self.compile("bursts/sandbox.c", "-DWITHOUT_CLOCKS"))["said"]
        self.assertIn("before they began", said)


class BranchRecords(Case):
    def setUp(self):
        super().setUp()
        self.program = self.compile(KNOWN_BRANCHES, "-O1", "-fno-if-conversion")

    def remark_on(self, function, marker):
        text = self.hotline("annotate", self.profile, "--all", "--function", function).stdout
        return next(line for line in text.splitlines() if marker in line)

    @in_modes(AGENT, TIMER)
    def test_odds_trips_and_targets(self):
        """A burst spans hundreds of each pattern, and errs by at most one of them at either end."""
        self.look_ahead(self.program, 100, overhead="50")
        self.assertRegex(self.remark_on("quick_step", "ONE IN FIVE"), r"branch (79:21|8[01]:\d\d)")
        self.assertIn("loop of 12 trips", self.remark_on("slow_step", "TWELVE TRIPS"))
        code = self.hotline("annotate", self.profile, "--asm", "--function", "slow_step").stdout
        self.assertRegex(code, r"up to \w+, taken 92%, loop of 12 trips")
        self.hotline("fdo", self.profile, "--binary", self.program, "--format", "llvm", "-o", "out")
        targets = dict(re.findall(r" (usual|rare):(\d+)", (self.dir / "out").read_text()))
        self.assertAlmostEqual(int(targets["usual"]) / int(targets["rare"]), 3, delta=0.15)

    @in_modes(AGENT)
    def test_slow_code_is_not_counted_more_often(self):
        """Both steps run equally often, and the slow one starts about ten times as many bursts.
        The bounds are the manual's factor of 3, and 4 standard errors of the quick one's 60."""
        self.look_ahead(self.program, 400, overhead="50")
        self.hotline("fdo", self.profile, "--binary", self.program, "--format", "llvm", "-o", "out")
        entries = dict(re.findall(r"(?m)^(\w+):\d+:(\d+)$", (self.dir / "out").read_text()))
        ratio = int(entries["slow_step"]) / int(entries["quick_step"])
        self.assertTrue(1 / 4.5 < ratio < 4.5, ratio)

    def test_a_few_bursts_are_not_called_dense(self):
        self.look_ahead(self.program, 100, overhead="2")
        options = "--binary", self.program, "--format", "gcc", "-o", "out"
        said = self.hotline("fdo", self.profile, *options).stderr
        self.assertRegex(said, r"(thin|fair); .* bursts can miss")


class Budget(Case):
    def work(self, **options):
        """Records 400 ms, and returns how many were the program's own, by its clock."""
        seen = self.look_ahead(self.workload("own_time.c"), 400, stdout=None, **options)
        cpu_us, own_us = map(int, seen["stdout"].split())
        return 400 * own_us / cpu_us, seen

    @in_modes(AGENT, TIMER)
    def test_own_time_is_within_the_budget_and_not_in_the_profile(self):
        own_ms, seen = self.work(overhead="50 %", flags=["-F", "1000"])
        # The last burst may overdraw the budget by a tenth.
        self.assertGreater(own_ms, self.bounds_ms(400 / 1.55)[0], seen)
        # Bursts have a greatest length, and a timer starts only one for each tick.
        self.assertGreater(seen["overhead"], 5 if self.mode == AGENT else 1)
        self.assert_near(400 * NS_PER_MS / (1 + seen["overhead"] / 100), own_ms, seen)
        self.assertNotRegex(seen["said"], r"saw nothing of ([5-9]\d|100)%")
        modules = self.values("module")
        self.assertFalse([name for name in modules if "lookahead" in name or "Zydis" in name])
        self.assert_near(self.report(self.profile)["event"]["sampled_value"], own_ms, modules)

    @in_modes(AGENT)
    def test_samples_that_cannot_afford_a_burst_go_without(self):
        """A burst at each of the 800 samples would take over half the time. At a rate of the
        user's own, signals are outside the budget."""
        own_ms, seen = self.work(overhead="5", flags=["-F", "2k"])
        least_ms, _ = self.bounds_ms(400 / 1.055, slack_ms=800 * DEAREST_SIGNAL_MS)
        self.assertGreater(own_ms, least_ms, seen)
        self.assertGreater(seen["instructions"], 0)

    @in_modes(AGENT)
    def test_a_stolen_core_does_not_end_the_bursts(self):
        """Paying off 100 ms would take the rest of the run, and leave the first five bursts.
        At 100 Hz the 500 ms that surely remain have fifty."""
        program = self.workload("stolen_burst.c", "-rdynamic")
        seen = self.look_ahead(program, overhead="10", flags=["-F", "100"])
        self.assertGreater(seen["overhead"], 10, "the leap fell in no burst")
        self.assertGreater(seen["bursts"], 20)

    def test_a_rate_of_the_users_own_is_kept(self):
        seen = self.look_ahead(self.workload("brief.c"), overhead="1", flags=["-F", "5k"])
        self.assertEqual(self.report(self.profile)["event"]["frequency_hz"], 5000)
        self.assertGreater(seen["instructions"], 0)

    def test_a_thread_that_never_affords_a_burst_is_owned_up_to(self):
        """Its 100 ms earn 0.1 ms, and a burst needs 0.4 to begin."""
        flags = [BRANCHES, "--overhead", "0.1", "-F", "1k"]
        said = self.record(self.workload("brief.c"), flags=flags).stderr
        self.assertIn("look-ahead saw nothing of", said)

    def test_figures_that_include_a_delay_say_so(self):
        seen = self.look_ahead(self.workload("baseline.c"), flags=["--delay", "20ms"])
        self.assertIn("figures include the delay", seen["said"])

    def test_bad_budgets(self):
        for value in "0", "-1", "101", "nan", "fast", "1,5", "":
            words = "record", "--fdo", "--overhead", value, "true"
            result = self.hotline(*words, status=OWN_FAILURE)
            self.assertIn("--overhead takes a percentage", result.stderr)
        result = self.hotline("record", "--overhead", "2", "true", status=OWN_FAILURE)
        self.assertIn("needs --fdo or --cache", result.stderr)


class Choice(Case):
    def test_it_is_the_default_without_hardware(self):
        has_hardware = not self.hotline("record", "--fdo=hardware", "true", status=None).returncode
        said = self.record(self.workload("brief.c"), flags=["--fdo"]).stderr
        # So short a run may have no burst at all, and then says that.
        self.assertEqual("; look-ahead)" in said, not has_hardware, said)

    def test_a_method_after_a_space(self):
        for option, method in ("--cache", "probe"), ("--fdo", "lookahead"):
            result = self.hotline("record", option, method, "true", status=OWN_FAILURE)
            self.assertIn(f"write {option}={method}", result.stderr)

    def test_obstacles_are_named(self):
        static, sandbox = self.workload("brief.c", "-static"), self.compile("bursts/sandbox.c")
        for launcher, words, reason in [
            ([], [static], "statically linked"),
            ([], ["--source", "kernel", "true"], "runs in the agent"),
            ([sandbox], ["true"], "seccomp filter"),
        ]:
            for how in BRANCHES, PROBE:
                command = [*launcher, harness.HOTLINE, "record", how, *words]
                self.assertIn(reason, self.run_command(*command, status=OWN_FAILURE).stderr)

    @in_modes(recording.KERNEL)
    def test_samples_take_over_for_a_static_program(self):
        said = self.hotline("record", "--fdo", self.workload("brief.c", "-static")).stderr
        self.assertRegex(said, r"branch records \(|no look-ahead: .*statically linked")


if __name__ == "__main__":
    harness.main()
