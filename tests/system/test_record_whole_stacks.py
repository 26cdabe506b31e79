"""Stacks are whole where .eh_frame or a copy of the stack is not enough, and have the kernel's
functions where those can be seen."""

import collections
import os
import platform
import re
import subprocess
import unittest
from pathlib import Path

import harness
import recording
import test_record_stacks
from recording import AGENT, KERNEL, in_modes
from test_record_stacks import CUT, EVERY_FAULT, NO_FRAME_POINTERS, StackCase

FRAME_POINTERS = "-fno-omit-frame-pointer"
ONLY_DEBUG_FRAME = "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", NO_FRAME_POINTERS
PATHS = test_record_stacks.Stacks.PATHS
IS_X86_64 = platform.machine() == "x86_64"


class OtherTables(StackCase):
    @in_modes(KERNEL, AGENT)
    def test_debug_frame(self):
        self.record(self.workload("call_paths.c", "-DSTATIC", *ONLY_DEBUG_FRAME), flags=EVERY_FAULT)
        self.assert_paths(*PATHS)

    @in_modes(KERNEL)
    def test_debug_frame_compressed_or_in_a_file_of_its_own(self):
        for method, build_id in ("zlib", "sha1"), ("zlib-gnu", "none"):
            with self.subTest(method):
                flags = "-DSTATIC", *ONLY_DEBUG_FRAME, f"-Wl,--build-id={build_id}"
                program = self.workload("call_paths.c", *flags, output=method)
                compress = f"--compress-debug-sections={method}"
                self.run_command("objcopy", "--only-keep-debug", compress, program, "apart")
                self.run_command("objcopy", "-g", "--add-gnu-debuglink=apart", program)
                self.record(program, flags=EVERY_FAULT)
                self.assert_paths(*PATHS)

    @unittest.skipUnless(IS_X86_64, "it needs a processor that runs i386")
    @in_modes(KERNEL)
    def test_i386(self):
        machine = self.run_command("gcc", "-print-multiarch").stdout.strip()
        flags = "-m32", "-DSTATIC", "-idirafter", f"/usr/include/{machine}"
        probe = ["gcc", "-m32", "-xc", "-", "-o", self.dir / "probe"]
        if subprocess.run(probe, input=b"int main(){}", capture_output=True).returncode:
            self.skipTest("gcc cannot build for i386")
        for more in [NO_FRAME_POINTERS], ["-static"], ONLY_DEBUG_FRAME:
            with self.subTest(more):
                self.record(self.workload("call_paths.c", *flags, *more), flags=EVERY_FAULT)
                self.assert_paths(*PATHS)
        self.record(self.workload("kernel_and_user.c", *flags), flags=["-g"])
        self.assertLess(self.share(lambda stack: CUT in stack), 0.05)

    @in_modes(KERNEL)
    def test_a_leaf_of_go_has_its_caller(self):
        harness.require("go")
        source = harness.WORKLOADS / "record" / "leaf.go"
        env = {**self.env, "GOCACHE": os.environ.get("GOCACHE", str(self.dir / "go"))}
        for flags in [], ["-ldflags=-s -w"]:
            with self.subTest(flags):
                self.run_command("go", "build", *flags, "-o", "leaf", source, env=env)
                self.record(self.dir / "leaf", flags=["-g", "-e", "task-clock:u"])
                in_leaf = {stack for stack in self.stacks() if stack[-1] == "main.mix"}
                path = "runtime.main", "main.main", "main.batch", "main.mix"
                self.assertEqual({stack[1:] for stack in in_leaf}, {path})
                self.assertNotIn(CUT, [stack[0] for stack in in_leaf])


class DeepStacks(StackCase):
    def outcomes(self, leaves):
        """The value under the leaves whose outer callers are right, wrong and missing."""
        values = collections.Counter()
        for stack, value in self.stacks().items():
            for side in "ab":
                if f"{leaves}_{side}" in stack:
                    is_right = f"via_{side}" in stack and "main" in stack
                    values["cut" if CUT in stack else "right" if is_right else "wrong"] += value
        return values

    @in_modes(KERNEL, AGENT)
    def test_frame_pointers_lead_past_a_large_frame(self):
        flags = [*EVERY_FAULT, "--stack-size=2k"]  # so that the ring holds all the samples
        self.record(self.workload("deep_paths.c", FRAME_POINTERS), "large", flags=flags)
        outcomes = self.outcomes("fault")
        self.assertEqual(set(outcomes), {"right"})
        self.assertGreaterEqual(outcomes["right"], 2 * 10 * 20)

    @in_modes(KERNEL)
    def test_an_ordinary_user_has_them_too(self):
        program = self.workload("deep_paths.c", FRAME_POINTERS)
        user = recording.as_ordinary_user()
        if subprocess.run(recording.tools() / "probe_perf_events", **user).returncode:
            self.skipTest("perf_event_open is denied to ordinary users")
        record = recording.tools() / "hotline", "record", "--source=kernel", "-o", self.profile
        self.run_command(*record, *EVERY_FAULT, "--stack-size=2k", program, "large", **user)
        self.assertEqual(set(self.outcomes("fault")), {"right"})

    @in_modes(KERNEL, AGENT)
    def test_a_thread_that_stays_deep_has_all_its_callers(self):
        self.record(self.workload("deep_paths.c", NO_FRAME_POINTERS), "phases", flags=["-g"])
        outcomes = self.outcomes("hot")
        # Three rounds of up to 50 ms are cut where the phase changes, and more on a busy machine.
        self.assertGreater(outcomes["right"], 0.4 * sum(outcomes.values()), outcomes)
        self.assertEqual(outcomes["wrong"], 0, outcomes)
        whole = [stack for stack in self.stacks() if "hot_a" in stack and CUT not in stack]
        self.assertEqual({stack.count("descend") for stack in whole}, {2000})

    @in_modes(KERNEL, AGENT)
    def test_outer_callers_that_keep_changing_are_not_guessed(self):
        self.record(self.workload("deep_paths.c", NO_FRAME_POINTERS), "turns", flags=["-g"])
        outcomes = self.outcomes("hot")
        # Guessing gets half wrong. Until two snapshots differ, which takes a few rounds, so do we.
        self.assertLess(outcomes["wrong"], 0.3 * sum(outcomes.values()), outcomes)


def kernel_text():
    """The addresses of the kernel's functions by name, if this user may see them."""
    rows = (line.split() for line in Path("/proc/kallsyms").read_text().splitlines())
    return {row[2]: int(row[0], 16) for row in rows if row[1] in "tTwW" and int(row[0], 16)}


class KernelFunctions(StackCase):
    mode = KERNEL

    def record_reads(self, *flags):
        self.text = kernel_text() if recording.perf_events_allowed() else {}
        if not self.text:
            self.skipTest("the kernel's addresses are hidden from this user")
        self.record(self.workload("kernel_and_user.c"), flags=flags)
        if self.report(self.profile)["event"]["scope"] == "user":
            self.skipTest("this user may not sample the kernel")

    def assert_tables(self):
        flat = self.values("function")
        self.assert_near(flat["hot_add"], 200, flat)
        self.assert_near(sum(v for name, v in flat.items() if name and "read" in name), 300, flat)
        self.assertNotIn("[vmlinux]", self.values("module"))
        kernel = self.values("function", "--kernel")
        self.assertEqual(sum(kernel.values()), sum(flat.values()))
        self.assert_near(kernel["[user]"], 200, kernel)
        self.assert_near(sum(v for name, v in kernel.items() if name in self.text), 300, kernel)

    def test_flat_table_without_stacks_and_from_the_cache(self):
        for _ in "first", "with the cache":
            self.record_reads()
            self.assert_tables()

    def test_callees_in_stacks_also_after_a_merge(self):
        self.record_reads("-g")
        self.assert_tables()
        self.hotline("merge", self.profile, "-o", "merged.data")
        stacks = self.stacks(keeps_kernel=True)
        (self.dir / "merged.data").rename(self.profile)
        self.assertEqual(self.stacks(keeps_kernel=True), stacks)
        call = re.compile(r"read_zeros;(.*;)?\w*read;.*;ksys_read;|read_zeros;.*sys_read")
        self.assert_near(sum(v for s, v in stacks.items() if call.search(";".join(s))), 300, stacks)
        tree = self.report(self.profile, "--tree")["rows"]
        self.assertIn("[vmlinux]", [row["module"] for row in tree])

    def test_no_address_of_the_kernel_is_stored(self):
        self.record_reads("-g")
        first, last = min(self.text.values()), max(self.text.values())
        exported = self.hotline("report", self.profile, "--kernel", "--format", "json").stdout
        self.assertNotRegex(exported, "ffff[0-9a-f]{12}")
        (cache,) = Path(self.env["XDG_CACHE_HOME"]).glob("hotline/kernels/*")
        content = cache.read_bytes()
        words = memoryview(content[: len(content) // 8 * 8]).cast("Q")
        self.assertEqual([word for word in words if first <= word <= last], [])

    def test_a_profile_without_them_says_so(self):
        self.mode = None
        self.record(self.workload("brief.c"), flags=["-e", "task-clock:u"], stdout=None)
        result = self.hotline("report", self.profile, "--kernel", status=1)
        self.assertIn("only user mode was sampled", result.stderr)


if __name__ == "__main__":
    harness.main()
