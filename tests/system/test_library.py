"""libhotline as programs use it: the examples in the manual, and recording from inside."""

import os
import platform
import re
import shutil
import unittest
from pathlib import Path

import harness
import recording
from papi_suite import INCLUDES, LIBRARY as PAPI_LIBRARY
from recording import AGENT, KERNEL, TIMER, in_modes

EXAMPLES = harness.SOURCE_DIR / "docs" / "examples"
INCLUDE = harness.SOURCE_DIR / "src" / "include"
LIBRARY = harness.BUILD_DIR / ".libs" / "libhotline.so.0"
WORKLOADS = harness.WORKLOADS / "library"
SELF_RECORDING = WORKLOADS / "self_recording.c"


class Library(recording.Case):
    def build(self, source, *flags, **options):
        """Links with a copy that an ordinary user can read."""
        library = self.dir / LIBRARY.name
        shutil.copy(LIBRARY, library)
        link = ["-xnone", library, f"-Wl,-rpath,{self.dir}"]
        return self.compile(source, f"-I{INCLUDE}", *flags, *link, **options)

    def run_in_mode(self, *command, **options):
        if self.mode == TIMER:
            command = recording.tools() / "deny_perf_events", *command
            options.update(recording.as_ordinary_user())
        return self.run_command(*command, **options)

    @in_modes(KERNEL)
    def test_count_example(self):
        output = self.run_command(self.build(EXAMPLES / "count.c")).stdout
        time_ns, faults = map(int, re.findall(r"\d+", output))
        self.assertGreater(time_ns, 0)
        # The table's first page may be shared with data that is already in use.
        self.assertAlmostEqual(faults, 2**20 // os.sysconf("SC_PAGESIZE"), delta=1)

    @in_modes(KERNEL, AGENT, TIMER)
    def test_bins_example_leads_to_the_hot_line(self):
        source = EXAMPLES / "bins.c"
        program = self.build(source, "-fPIE", "-pie")
        if self.mode == AGENT:  # both sample with one signal
            address = self.record(program, stdout=None).stdout
            self.assertEqual(self.values("function").most_common(1)[0][0], "main")
        else:
            address = self.run_in_mode(program).stdout
        answer = self.hotline("symbolize", program, input=address).stdout
        self.assertIn(f"bins.c:{harness.line_of(source, 'the hot line')}", answer)

    @in_modes(KERNEL, TIMER)
    def test_regions_example(self):
        self.run_in_mode(self.build(EXAMPLES / "regions.c"))
        functions = [row["function"] for row in self.report("regions.data")["rows"]]
        self.assertEqual(functions[0], "solve")
        self.assertNotIn("prepare", functions)
        (self.dir / "regions.data").unlink()

    @in_modes(KERNEL)
    def test_regions_hold_exactly_their_faults_in_every_thread(self):
        self.run_in_mode(self.build(SELF_RECORDING), self.profile, "page-faults")
        line = harness.line_of(SELF_RECORDING, "the faulting line")
        self.assertEqual(self.values("line", "--function", "fault")[line], 321)
        threads = self.report(self.profile, "--by", "thread", "--function", "fault")["rows"]
        self.assertEqual(len(threads), 3)

    @in_modes(KERNEL, TIMER)
    def test_regions_hold_their_cpu_time(self):
        self.run_in_mode(self.build(SELF_RECORDING), self.profile, "task-clock")
        self.assert_profile(hot_inside=200)
        self.assertNotIn("hot_outside", self.values("function"))

    @in_modes(KERNEL, TIMER)
    def test_recorder_leaves_children_and_the_cache_alone(self):
        self.run_in_mode(self.build(WORKLOADS / "forking_recorder.c"), self.profile)
        self.assertEqual(list(Path(self.env["XDG_CACHE_HOME"]).rglob("*")), [])
        self.assert_profile(hot_parent=100)
        self.assertNotIn("hot_child", self.values("function"))
        self.assert_near(sum(self.values("function").values()), 100, "all rows")

    @in_modes(KERNEL, TIMER)
    def test_closed_standard_streams_stay_closed(self):
        folder = recording.tools() / ".libs"
        link = [shutil.copy(library, folder) for library in (LIBRARY, PAPI_LIBRARY)]
        flags = f"-I{INCLUDE}", *INCLUDES, *link, f"-Wl,-rpath,{folder}"
        self.run_in_mode(self.compile(WORKLOADS / "closed_streams.c", *flags), self.profile)
        self.assertEqual(list(self.values("region", "--function", "hot_unheard")), ["unheard"])
        shutil.rmtree(self.dir / "papi_hl_output")

    def test_the_libraries_open_files_in_one_way(self):
        """That of base/descriptor.h."""
        harness.require("nm")
        if " U pfm_initialize" not in self.run_command("nm", "--dynamic", LIBRARY).stdout:
            self.skipTest("libpfm4 is linked in, and its imports look like the library's")
        for library in LIBRARY, PAPI_LIBRARY, LIBRARY.with_name("libhotline-unwind.so"):
            imports = self.run_command("nm", "--dynamic", "--undefined-only", library).stdout
            self.assertNotRegex(imports, r" (f?open|opendir|creat|dup|mko?stemp|tmpfile)(64)?\b")

    def record_with_flags(self, flags):
        """Returns the folded stacks of the first event."""
        library = shutil.copy(LIBRARY, recording.tools() / ".libs")
        link = [library, f"-Wl,-rpath,{Path(library).parent}", "-ldl"]
        program = self.compile(WORKLOADS / "recorder_flags.c", f"-I{INCLUDE}", *link)
        command = program, self.profile, flags
        result = self.calibrated(lambda: self.run_in_mode(*command, status=None))
        self.assertEqual(result.stdout, "ok\n", result.stderr)
        return self.hotline("export", "--format", "folded", "-o", "-", self.profile).stdout

    @in_modes(KERNEL, TIMER)
    def test_recorder_takes_stacks(self):
        self.assertIn(";outer;hot_without_misses;burn ", self.record_with_flags("stacks"))

    @unittest.skipUnless(platform.machine() == "x86_64", "look-ahead interprets only x86-64")
    @in_modes(KERNEL)
    def test_recorder_probes(self):
        self.assertIn(";outer;chase ", self.record_with_flags("probe"))
        report = self.report(self.profile, "--by", "line")
        event, row = report["event"], report["rows"][0]
        self.assertEqual((event["name"], event["method"]), ("time-lost", "probe"))
        self.assertEqual(row["line"], harness.line_of(WORKLOADS / "chase.h", "the missing line"))
        self.assertTrue(1e6 < row["events"]["llc-load-misses"]["value"] < 4e6, row)

    def test_each_rank_records_to_its_own_file(self):
        program = self.build(WORKLOADS / "forking_recorder.c")
        for rank in "01":
            self.env["PMI_RANK"] = rank
            self.run_command(program, "job.data")
        names = sorted(path.name for path in self.dir.glob("job*"))
        self.assertEqual(names, ["job.rank0.data", "job.rank1.data"])

    @in_modes(KERNEL, TIMER)
    def test_handler_has_the_threads_stack(self):
        self.run_in_mode(self.build(WORKLOADS / "roomy_overflow.c"))

    @in_modes(KERNEL, TIMER)
    def test_own_handler_of_the_signal_keeps_its_mask_and_flags(self):
        self.run_in_mode(self.build(WORKLOADS / "own_signal.c"))

    def test_handler_in_go(self):
        harness.require("go")
        self.env.update(
            GOCACHE=os.environ.get("GOCACHE", str(self.dir / "go-cache")),
            CGO_ENABLED="1",
            CGO_CFLAGS=f"-O2 -g -I{INCLUDE}",
            CGO_LDFLAGS=f"{shutil.copy(LIBRARY, self.dir)} -Wl,-rpath,{self.dir}",
        )
        self.run_command("go", "build", "-o", "overflow", WORKLOADS / "overflow.go")
        for self.mode in None, TIMER:
            with self.subTest(self.mode):
                self.assertEqual(self.run_in_mode(self.dir / "overflow").stdout, "ok\n")

    def test_failure_is_returned_and_not_printed(self):
        result = self.run_command(self.build(SELF_RECORDING), "/dev/full", "task-clock", status=1)
        self.assertRegex(result.stderr, r"^self_recording: cannot write /dev/full: No space.*\n$")

    def test_usable_from_cxx(self):
        program = self.build(EXAMPLES / "regions.c", "-Werror", "-pedantic", compiler="g++")
        self.run_command(program)

    def test_exports_are_the_header_and_all_have_versions(self):
        harness.require("nm")
        header = (INCLUDE / "hotline" / "hotline.h").read_text()
        declared = set(re.findall(r"\b(hotline_\w+)\(", header)) - {"hotline_overflow_handler"}
        declared |= {f"{name}_" for name in re.findall(r"call (hotline_\w+)\(", header)}  # Fortran
        listing = self.run_command("nm", "--dynamic", "--defined-only", LIBRARY).stdout
        self.assertEqual(set(re.findall(r" T (\w+)@@HOTLINE_", listing)), declared)
        self.assertEqual(len(re.findall(r" [^A] ", listing)), len(declared))


if __name__ == "__main__":
    harness.main()
