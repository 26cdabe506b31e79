"""HOTLINE_OUTPUT: an unchanged PAPI program leaves a profile."""

import fcntl
import platform
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import harness
import recording
from papi_suite import INCLUDES, LIBRARY, LINK

SOURCE = harness.WORKLOADS / "papi" / "output.c"
EXAMPLES = harness.SOURCE_DIR / "docs" / "examples"
RANK_PREFIXES = ("OMPI_", "PMI", "SLURM_", "ALPS_", "PALS_", "MV2_")


class Output(recording.Case):
    @classmethod
    def setUpClass(cls):
        """In a copy of the build folder's layout that an ordinary user can read."""
        if not recording.perf_events_allowed():
            raise unittest.SkipTest("perf_event_open is denied")
        library = Path(shutil.copy(LIBRARY, recording.tools() / ".libs"))
        cls.object, cls.program = recording.tools() / "output.o", recording.tools() / "output"
        flags = ["-O2", "-g", "-D_GNU_SOURCE", *INCLUDES]
        subprocess.run(["gcc", *flags, "-c", SOURCE, "-o", cls.object], check=True)
        link = [library, f"-Wl,-rpath,{library.parent}", "-Wl,-z,now", "-pthread", "-ldl"]
        subprocess.run(["gcc", cls.object, *link, "-o", cls.program], check=True)
        cls.program.chmod(0o755)

    def setUp(self):
        super().setUp()
        self.env = {k: v for k, v in self.env.items() if not k.startswith(RANK_PREFIXES)}
        self.env["HOTLINE_OUTPUT"] = self.profile.name

    def run_scenario(self, name, **options):
        result = self.run_command(self.program, name, **options)
        self.assertEqual(result.stderr, "")
        return result

    def faults(self, by="function", path=None):
        """The values of the rows in the workload's faulting function."""
        report = self.report(path or self.profile, "--by", by, "--function", "store")
        self.assertEqual((report["event"]["name"], report["event"]["lost"]), ("page-faults", 0))
        return sorted(row["value"] for row in report["rows"])

    def profiles(self):
        return sorted(path.name for path in self.dir.glob("*.data*"))

    def wait_for_helper(self, path):
        """It holds the file's lock until the profile is complete."""
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)

    def test_rounds_add_up_to_what_was_counted(self):
        self.run_scenario("rounds")
        self.assertEqual(self.values("function"), {"store": 1000, "[unsampled]": 5})
        self.assertEqual(self.hotline("report", self.profile).stderr, "")

    def test_an_event_with_a_handler_and_a_buffer_counts_once(self):
        self.run_scenario("handler_and_profile")
        self.assertEqual(self.faults(), [1000])

    def test_a_later_event_has_a_sample_for_each_call_of_its_handler(self):
        calls = int(self.run_scenario("later_event").stdout.split()[0])
        self.assertEqual(self.report(self.profile, "-e", "page-faults")["event"]["samples"], 100)
        report = self.report(self.profile, "-e", "task-clock")
        self.assertEqual(report["event"]["samples"], calls)
        self.assertEqual(report["rows"][0]["function"], "hot_later")

    def test_the_helper_is_not_counted_as_a_child(self):
        self.run_scenario("only_counts_children")
        self.assertEqual(self.profiles(), [])

    def test_arming_adds_no_faults_to_a_running_set(self):
        plain = {k: v for k, v in self.env.items() if k != "HOTLINE_OUTPUT"}
        for scenario in "counts_meanwhile", "counts_children_too":
            with self.subTest(scenario):
                runs = self.run_scenario(scenario, env=plain), self.run_scenario(scenario)
                without, with_output = (int(run.stdout.split()[0]) for run in runs)
                # The sender is allocated, and may reach into a new page of the heap.
                self.assertLessEqual(with_output, without + 1)
                self.assertEqual(self.faults(), [100])

    def test_threads(self):
        self.run_scenario("threads")
        self.assertEqual(self.faults("thread"), [100, 200, 300, 400])

    def test_forks_share_the_profile(self):
        self.run_scenario("forks")
        self.assertEqual(self.faults("process"), [100, 200, 300, 400])
        self.assertEqual(self.profiles(), ["hotline.data"])

    def test_the_program_after_an_exec_gets_a_file_of_its_own(self):
        result = self.run_command(self.program, "execs")
        self.assertRegex(result.stderr, r"^hotline: HOTLINE_OUTPUT: .* goes to hotline.2.data\n$")
        self.wait_for_helper(self.profile)
        self.assertEqual(self.faults(), [100])
        self.assertEqual(self.faults(path="hotline.2.data"), [1000])

    def test_exit_with_a_running_set(self):
        self.run_scenario("never_stops", status=3)
        self.assertEqual(self.faults(), [100])

    def test_a_killed_program_leaves_a_whole_profile(self):
        for scenario in "is_killed", "reaper_is_killed":
            with self.subTest(scenario):
                self.run_scenario(scenario, status=-signal.SIGKILL)
                self.wait_for_helper(self.profile)
                self.assertEqual(self.faults(), [100])
                self.assertEqual(self.hotline("report", self.profile).stderr, "")

    def test_the_program_gets_no_child_signal_thread_or_descriptor(self):
        for scenario in "notices_nothing", "reaper_notices_nothing":
            with self.subTest(scenario):
                self.run_scenario(scenario)
                self.assertEqual(self.faults(), [100])

    def test_a_program_that_only_counts_leaves_nothing(self):
        self.run_scenario("never_samples")
        self.assertEqual(self.profiles(), [])

    def test_the_name_is_relative_to_where_the_program_started(self):
        self.run_scenario("changes_folder")
        self.assertEqual(self.faults(), [100])

    def test_ranks(self):
        for rank, scenario in enumerate(("changes_folder", "rounds")):
            self.env.update(PMI_RANK=str(rank), PMI_SIZE="2")
            self.run_scenario(scenario)
        self.assertEqual(self.profiles(), ["hotline.rank0.data", "hotline.rank1.data"])
        rows = self.report(*self.profiles(), "--by", "rank", "--function", "store")["rows"]
        self.assertEqual({row["rank"]: row["value"] for row in rows}, {0: 100, 1: 1000})

    def test_an_earlier_file_is_kept(self):
        self.profile.write_text("results")
        self.run_scenario("rounds")
        self.assertEqual((self.dir / "hotline.data.old").read_text(), "results")
        self.assertEqual(self.faults(), [1000])

    def test_little_address_space(self):
        script = 'ulimit -v 200000 && exec "$0" changes_folder'
        self.assertEqual(self.run_command("sh", "-c", script, self.program).stderr, "")
        self.assertEqual(self.faults(), [100])

    def test_a_core_dump_leaves_the_rings_out(self):
        maps = self.run_command("env", f"LD_PRELOAD={LIBRARY}", "cat", "/proc/self/smaps").stdout
        flags = maps.split("/SYSV")[1].split("VmFlags:")[1].splitlines()[0]
        self.assertIn("dd", flags.split())

    def test_a_failure_is_told_once_and_the_program_goes_on(self):
        shutil.copy(self.program, self.dir / "binary")
        for name, cause in {"no/such": "No such file", "binary": "is a binary"}.items():
            with self.subTest(name):
                self.env["HOTLINE_OUTPUT"] = name
                result = self.run_command(self.program, "forks")
                self.assertRegex(result.stderr, rf"^hotline: HOTLINE_OUTPUT: .*{cause}.*\n$")
        self.assertEqual((self.dir / "binary").read_bytes(), self.program.read_bytes())

    def test_a_library_that_takes_anothers_place(self):
        for name in "first", "second":
            self.library(name)
        self.run_scenario("libraries")
        values = self.values("function")
        self.assertGreater(min(values["hot_first"], values["hot_second"]), 100e6, values)

    def test_without_perf_events_as_an_ordinary_user(self):
        self.mode = recording.TIMER
        self.env["HOTLINE_OUTPUT"] = self.profile.name
        self.run_command(
            recording.tools() / "deny_perf_events", self.program, "clock_alone",
            **recording.as_ordinary_user(),
        )  # fmt: skip
        self.assert_profile(hot_later=100)

    def test_static_library(self):
        self.env["PATH"] = f"{harness.BUILD_DIR}:{self.env['PATH']}"
        program = self.dir / "static"
        link = [harness.BUILD_DIR / "libpapi.a", "-lpfm", "-pthread", "-ldl", "-Wl,-z,now"]
        self.run_command("gcc", self.object, *link, "-o", program)
        self.run_command(program, "never_stops", status=3)
        self.assertEqual(self.faults(), [100])

    @unittest.skipUnless(platform.machine() == "x86_64", "look-ahead interprets only x86-64")
    def test_misses_through_the_probe(self):
        program = self.compile("papi/probed.c", *INCLUDES, *LINK)
        result = self.calibrated(lambda: self.run_command(program, status=None))
        self.assertEqual(result.returncode, 0, result.stderr)
        steps, in_chase, elsewhere, calls, in_buffer = map(int, result.stdout.split())
        self.assertTrue(steps / 2 < in_chase < 2 * steps, result.stdout)
        self.assertLess(elsewhere, steps / 10)
        self.assertEqual(calls, (in_chase + elsewhere) // 1000)
        self.assertGreater(in_buffer, 0.9 * in_chase / 1000)
        report = self.report(self.profile, "--by", "line")
        event, chase = report["event"], harness.WORKLOADS / "library" / "chase.h"
        self.assertEqual((event["name"], event["method"]), ("probe::llc-load-misses", "probe"))
        self.assertEqual(event["value"], in_chase + elsewhere)
        self.assertEqual(report["rows"][0]["line"], harness.line_of(chase, "the missing line"))

    def test_commands_refuse_the_probes_event_and_name_their_own_way(self):
        for command in "record", "stat":
            result = self.hotline(command, "-e", "probe::llc-load-misses", "true", status=None)
            self.assertIn("'hotline record --cache=probe'", result.stderr)

    def test_libpapi_needs_none_of_the_recorders_libraries(self):
        harness.require("readelf")
        self.assertNotRegex(
            self.run_command("readelf", "--dynamic", LIBRARY).stdout, "lib(elf|zstd|deflate|unwind)"
        )

    def test_fortran_pie_leads_to_its_line(self):
        source = EXAMPLES / "papi_overflow.f90"
        flags = "-fPIE", "-pie", *INCLUDES, *LINK
        self.run_command(self.compile(source, *flags, compiler="gfortran"))
        row = self.report(self.profile, "--by", "line")["rows"][0]
        self.assertEqual(row["file"], str(source))
        harness.require_gcc(9, "a true line for the root", compiler="gfortran")
        root = harness.line_of(source, "sqrt")
        # Uncorrected, samples may skid to the loop's own line.
        self.assertIn(row["line"], (root - 1, root) if harness.lacks("ZYDIS") else (root,))


if __name__ == "__main__":
    harness.main()
