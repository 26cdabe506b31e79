"""Regions and pauses, from a program's calls to the report."""

import re
import resource
import shutil

import harness
import recording
from papi_suite import INCLUDES, LINK
from recording import AGENT, KERNEL, TIMER, in_every_mode, in_modes

NONE, UNKNOWN = "[no region]", "[unknown region]"
FAULTS = ["-e", "page-faults", "-c", "1"]
NESTED = {
    NONE: 3 + 3,
    "outer": 10 + 40,
    "outer/inner": 20,
    "outer/child": 7,
    "worker": 15,
    "inner": 2,
}


class Regions(recording.Case):
    def linked(self, *names):
        """Flags for copies of libraries that an ordinary user can read."""
        copies = [shutil.copy(harness.BUILD_DIR / ".libs" / name, self.dir) for name in names]
        include = harness.SOURCE_DIR / "src" / "include"
        return [f"-I{include}", *copies, f"-Wl,-rpath,{self.dir}"]

    @property
    def program(self):
        if not self.built:
            self.built["marks"] = self.compile("library/marks.c", *self.linked("libhotline.so.0"))
        return self.built["marks"]

    def faults(self):
        return dict(self.values("region", "--function", "hot_touch"))

    def faults_of(self, *command, **options):
        self.record(*command, flags=FAULTS, **options)
        return self.faults()

    @in_modes(KERNEL, AGENT)
    def test_nesting_threads_and_fork(self):
        self.assertEqual(self.faults_of(self.program, "nested"), NESTED)

    @in_modes(KERNEL)
    def test_killed_under_a_shell(self):
        script = f"{self.program} killed; echo ok"
        self.assertEqual(self.faults_of("sh", "-c", script), {"doomed": 9})

    @in_modes(KERNEL)
    def test_hot_loop_loses_nothing(self):
        self.assertEqual(self.faults_of(self.program, "hot-loop"), {"even": 100, "odd": 50})

    @in_modes(KERNEL)
    def test_what_was_overwritten_is_unknown(self):
        faults = self.faults_of(self.program, "overflow")
        self.assertEqual(faults.pop("late"), 50)
        # The recorder may have seen the first fault before it was stopped.
        self.assertIn(faults, [{UNKNOWN: 31}, {"early": 1, UNKNOWN: 30}])

    @in_modes(KERNEL)
    def test_too_deep_or_too_many_is_unknown(self):
        self.assertEqual(self.faults_of(self.program, "too-many"), {UNKNOWN: 12, "first": 2})

    @in_modes(KERNEL, AGENT)
    def test_paused_faults_are_in_no_row(self):
        self.assertEqual(self.faults_of(self.program, "paused"), {"work": 25})
        # The loader takes some, and the agent more.
        self.assertLess(sum(self.values("function").values()), 25 + 900)

    @in_every_mode
    def test_cpu_time(self):
        result = self.record(self.program, "times")
        self.assertNotIn("waited", result.stderr)
        values = self.values("region")
        self.assert_near(values["left"], 30, values)
        self.assert_near(values["right"], 60, values)
        self.assert_near(sum(values.values()), 90, values, slack_ms=10)
        self.assertNotIn("hot_left", self.values("function", "--region", "right"))

    @in_modes(KERNEL)
    def test_rotated_files_have_their_own_labels(self):
        self.record(self.program, "times", flags=["--rotate-time", "100ms"])
        parts = list(self.dir.glob("kernel*.data*"))
        self.assertGreater(len(parts), 1)
        rows = self.report(*parts, "--by", "region", "--function", "hot_right")["rows"]
        self.assertEqual([row["region"] for row in rows], ["right"])

    @in_modes(KERNEL, TIMER)
    def test_wall_time(self):
        result = self.record(self.program, "waits", flags=["--wall"])
        took_us = dict(re.findall(r"(\w+) took (\d+)", result.stderr))
        values = self.values("region")
        self.assertNotIn("paused", values)
        for name in "short", "long":
            took_ms = int(took_us[name]) / 1000
            self.assertAlmostEqual(values[name] / 1e6, took_ms, delta=took_ms / 2, msg=values)

    @in_modes(KERNEL)
    def test_attaching_within_a_region(self):
        with self.started(self.program, "await") as server:
            self.assertEqual(server.stdout.readline(), "waiting\n")
            words = [harness.HOTLINE, "record", "-o", self.profile, *FAULTS, "-p", server.pid]
            with self.started(*words) as recorder:
                self.wait_until(lambda: self.profile.exists() or recorder.poll() is not None)
                self.assertEqual(server.communicate(timeout=harness.HANG_SECONDS)[0], "ok\n")
                self.assertEqual(recorder.wait(timeout=harness.HANG_SECONDS), 0)
        self.assertEqual(self.faults(), {"serving": 11, "serving/request": 13})

    @in_modes(KERNEL, TIMER)
    def test_the_librarys_recorder(self):
        denial = [recording.tools() / "deny_perf_events"] if self.mode == TIMER else []
        self.run_command(*denial, self.program, "itself", self.profile)
        self.assertEqual(list(self.values("region", "--function", "hot_left")), ["left"])
        self.assertNotIn("no end record", self.hotline("report", self.profile).stdout)

    @in_modes(KERNEL)
    def test_papi_alone(self):
        program = self.compile("library/marks_touch.c", "-DALONE", *INCLUDES, *LINK)
        expected = {"outer": 10, "outer/inner": 20, NONE: 3}
        self.assertEqual(self.faults_of(program), expected)
        self.profile.unlink()
        self.run_command(program, "sample", env=dict(self.env, HOTLINE_OUTPUT=str(self.profile)))
        self.assertEqual(self.faults(), expected)

    @in_modes(KERNEL)
    def test_fortran_with_both_libraries(self):
        touch = self.compile("library/marks_touch.c", "-c")
        flags = self.linked("libpapi.so.7.0", "libhotline.so.0")
        touch = touch.rename(touch.with_suffix(".o"))
        program = self.compile("library/marks.f90", touch, *flags, compiler="gfortran")
        self.assertEqual(self.faults_of(program), {"outer": 10, "outer/inner": 20, NONE: 3})

    def simulated_faults(self, scene):
        """By region, from the stores of the function that takes them."""
        harness.require("valgrind")
        self.hotline("record", "--cache=sim", "-o", self.profile, "--", self.program, scene)
        flags = "--by", "region", "-e", "stores", "--function", "hot_touch"
        rows = self.report(self.profile, *flags)["rows"]
        return {row["region"]: row["value"] for row in rows if row["value"]}

    def test_the_simulator_follows_regions(self):
        self.assertEqual(self.simulated_faults("nested"), NESTED)

    def test_the_simulator_leaves_pauses_out(self):
        # A program that it runs starts afresh.
        self.assertEqual(self.simulated_faults("paused"), {"work": 25, NONE: 300})

    def test_no_harm_without_a_recorder(self):
        self.assertEqual(self.run_command(self.program, "nested").stdout, "ok\n")

        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        result = self.run_command(self.program, "waits", preexec_fn=limit_files)
        self.assertEqual(result.stdout, "ok\n")


if __name__ == "__main__":
    harness.main()
