"""`record -g` finds the right callers in code without frame pointers, or says that it did not."""

import collections
import math
import os
import platform
import unittest

import harness
import recording
from recording import AGENT, KERNEL, PERIOD_MS, TIMER, in_every_mode, in_modes

CUT = "[cut]"
NO_FRAME_POINTERS = "-fomit-frame-pointer"
EVERY_FAULT = ["-g", "-e", "page-faults", "-c", "1"]
FAULTS = 20
RUNS = int(os.environ.get("HOTLINE_TEST_RUNS", 1))


class StackCase(recording.Case):
    def record(self, *command, on_all_cores=False, **options):
        placement = {} if on_all_cores else recording.on_one_core()
        return super().record(*command, **placement, **options)

    def stacks(self, keeps_kernel=False):
        """The value of each stack, which is a tuple of names from the outermost."""
        flags = [] if keeps_kernel else ["--no-kernel"]
        folded = self.hotline("export", self.profile, "--format", "folded", *flags).stdout
        values = collections.Counter()
        for line in folded.splitlines():
            names, value = line.rsplit(" ", 1)
            if names not in harness.UNPLACED:
                values[tuple(names.split(";"))] += int(value)
        return values

    def share(self, is_counted):
        stacks = self.stacks()
        return sum(v for stack, v in stacks.items() if is_counted(stack)) / sum(stacks.values())

    def assert_paths(self, *paths):
        """Each path has exactly its faults in `touch`, on whole stacks, and no other has any."""
        found = collections.Counter()
        own = {name for path in paths for name in path}
        for stack, faults in self.stacks().items():
            # Entering `touch` may itself fault in a page of stack.
            if stack[-1] == "touch" and faults > 1:
                self.assertNotIn(CUT, stack)
                found[tuple(name for name in stack[:-1] if name in own)] += faults
        self.assertEqual(set(found), set(paths))
        for path in paths:
            self.assertIn(found[path], (FAULTS, FAULTS + 1), path)


class Stacks(StackCase):
    PATHS = [
        ("main", *["via_recursion"] * 31),
        ("main", "via_realigned_frame"),
        ("main", "via_libc", "compare"),
        ("main", "via_signal", "handle"),
        ("via_coroutine",),
        ("via_thread",),
        ("main", "via_last_instruction", "leave"),
    ]

    @in_modes(KERNEL, AGENT)
    def test_exact_callers(self):
        libraries = [
            self.workload("calls_back.c", "-shared", "-fPIC", f"-DNAME=via_{size}",
                          f"-DFRAME_BYTES={size}", output=f"{size}.so")
            for size in (256, 1024)
        ]  # fmt: skip
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                flags = NO_FRAME_POINTERS, "-gdwarf-4", "-DFROM_INIT"
                program = self.workload("call_paths.c", *flags, compiler=compiler, output=compiler)
                self.record(program, *libraries, flags=EVERY_FAULT)
                loaded = [("main", "enter", f"via_{size}") for size in (256, 1024)]
                self.assert_paths(*self.PATHS, *loaded, ("via_init",))

    @in_modes(KERNEL)
    def test_static_program(self):
        self.record(self.workload("call_paths.c", "-static", "-DSTATIC"), flags=EVERY_FAULT)
        self.assert_paths(*self.PATHS)

    @in_modes(KERNEL)
    def test_frame_pointers_stand_in_for_tables(self):
        flags = "-fno-asynchronous-unwind-tables", "-fno-omit-frame-pointer", "-O0"
        self.record(self.workload("call_paths.c", *flags), flags=EVERY_FAULT)
        faults = [v for stack, v in self.stacks().items() if stack.count("via_recursion") == 31]
        self.assertGreaterEqual(sum(faults), FAULTS)

    @in_every_mode
    def test_real_programs_reach_main(self):
        duktape = self.workload("run_script.c", "-lduktape")
        streams = self.compile("../bench/word_count.cc", NO_FRAME_POINTERS, compiler="g++")
        for program in duktape, streams:
            with self.subTest(program.name):
                self.record(program, flags=["-g"], stdout=None)
                self.assertLess(self.share(lambda stack: CUT in stack), 0.01)
                # Only loading and leaving are outside main: allow them two samples.
                outside = 2 / self.report(self.profile)["event"]["samples"]
                self.assertGreater(self.share(lambda stack: "main" in stack), 0.99 - outside)

    @in_modes(KERNEL, AGENT)
    def test_vdso(self):
        self.record(self.workload("read_clock.c"), flags=["-g"])
        self.assertGreater(self.values("module")["[vdso]"], 0)
        self.assertLess(self.share(lambda stack: CUT in stack), 0.02)
        self.assertGreater(self.share(lambda stack: "hot_clock" in stack), 0.95)

    @unittest.skipUnless(platform.machine() == "x86_64", "the generated code is x86-64")
    @in_modes(KERNEL, AGENT)
    def test_generated_code(self):
        self.record(self.workload("jit.c"), flags=["-g"])
        self.assertGreater(self.share(lambda stack: "main" in stack), 0.98)

    @in_every_mode
    def test_deep_stacks_are_marked_and_counted(self):
        for flags, size_bytes in [(["-g"], 32768)] * RUNS + [(["--stack-size", "4k"], 4000)]:
            summary = self.record(self.workload("deep_recursion.c"), flags=["-v", *flags]).stderr
            self.assertRegex(summary, rf"(9\d|100)\.\d% .* deeper than the {size_bytes} bytes")
            self.assert_profile(hot_leaf=400)
            stack = self.stacks().most_common(1)[0][0]
            self.assertIn(CUT, stack[:2])
            # A frame of `descend` takes 32 bytes.
            self.assertAlmostEqual(stack.count("descend"), size_bytes / 32, delta=8)

    @in_every_mode
    def test_tiny_stack(self):
        for _ in range(RUNS):
            self.record(self.workload("tiny_stack.c", "-Wl,-z,now"), flags=["-g"])
            self.assert_profile(hot_tiny=400)
            stack = self.stacks().most_common(1)[0][0]
            self.assertIn("work", stack)
            if self.mode != KERNEL:  # which stops at the untouched pages above
                self.assertNotIn(CUT, stack)

    @in_every_mode
    def test_inclusive_times_in_a_storm_of_locks(self):
        program = self.workload("unwind_storm.cc", compiler="g++")
        for _ in range(RUNS):
            self.record(program, self.library("liba"), flags=["-g"], on_all_cores=True)
            stacks = self.stacks()
            steps = ["allocate", "throw_and_catch", "list_libraries", "load_library"]
            if self.report(self.profile)["event"]["scope"] == "user":
                steps.pop()  # most of its time is in the kernel
            for step in steps:
                value_ns = sum(v for s, v in stacks.items() if any(step in name for name in s))
                # The agent's timer finds a thread in the kernel by chance: a binomial count of
                # ticks, held to 4.5 standard deviations.
                ticks_ms = 4.5 * math.sqrt(150 * PERIOD_MS[TIMER]) / 2
                slack_ms = ticks_ms if self.mode == AGENT and step == "load_library" else 0
                self.assert_near(value_ns, 150, step, slack_ms=slack_ms)

    @unittest.skipUnless(platform.machine() == "x86_64", "the last steps of a throw differ")
    @in_modes(KERNEL)
    def test_exceptions_as_they_land(self):
        """Some 0.7 % of the samples come while the unwinder's return address is overwritten."""
        program = self.workload("throws.cc", compiler="g++")
        self.record(program, flags=["-g", "-F", "10000", "--stack-size=8k"])
        true_path = ["main", "via_catch", "via_cleanup", "via_throw"]
        for stack in self.stacks():
            if any(name.startswith("_Unwind_R") for name in stack):
                own = [part for name in stack for part in true_path if name.startswith(part)]
                self.assertNotIn(CUT, stack)
                self.assertEqual(own, true_path[: max(len(own), 2)], stack)
        self.assertGreater(self.share(lambda stack: "_Unwind_Resume" in stack), 0.05)

    @in_modes(AGENT)
    def test_kernel_time_interrupts_no_system_call(self):
        self.record(self.workload("no_eintr.c"), flags=["-g"])
        self.assertNotEqual(self.report(self.profile)["event"]["scope"], "user")

    def test_bad_sizes(self):
        for flag in "--stack-size=1M", "--stack-size=8", "--stack-size=big", "--call-graph=fp":
            result = self.record("true", flags=[flag], status=recording.OWN_FAILURE, stdout="")
            self.assertIn(f"'{flag.split('=')[1]}'", result.stderr)


if __name__ == "__main__":
    harness.main()
