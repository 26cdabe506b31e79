"""Long runs: a delay and a duration, rotation, and reading a profile while it is written."""

import harness
import recording
from recording import AGENT, KERNEL, OWN_FAILURE, in_every_mode, in_modes

FAULTS_PER_ROUND = 20


class Window(recording.Case):
    def test_times_and_sizes_as_people_type_them(self):
        for text, meant in (
            ("2s", "2.00 s"), ("900ms", "900.0 ms"), ("1.5", "1.50 s"), ("10m", "600.00 s"),
            (" 2 Min\r\n", "120.00 s"), ("1 hour", "3600.00 s"), ("0.5d", "43200.00 s"),
        ):  # fmt: skip
            summary = self.hotline("record", "--delay", text, "true").stderr
            self.assertIn(f"within its delay of {meant}", summary)
        for size in "4096", "500k", "1.5 MB", "1GiB", "2mib":
            self.hotline("record", "--rotate-size", size, "true")

    def test_bad_values_are_named(self):
        for flags in (
            ["--duration", "0"], ["--duration", "-1"], ["--duration", "soon"], ["--delay", "1,5"],
            ["--delay", "999999999d"], ["--rotate-time", "1ms"], ["--rotate-size", "10s"],
            ["--rotate-size", "0"], ["--keep", "0"], ["-p", "12 13"], ["-p", "-1"], ["-p", "nginx"],
            ["--rotate-time", "1s", "-o", "/dev/null"],
        ):  # fmt: skip
            message = self.hotline("record", *flags, "true", status=OWN_FAILURE).stderr
            self.assertIn(f"'{flags[-1]}'", message)
        self.assertIn("--rotate", self.hotline("record", "--keep=2", "true", status=125).stderr)

    def says(self, words):
        return self.profile.exists() and words in self.hotline("report", "-v", self.profile).stdout

    @in_every_mode
    def test_delay(self):
        words, user = self.recorder()
        with self.started(*words, "--delay=0.9", self.workload("phases.c"), **user) as recorder:
            self.wait_until(lambda: self.says("after a delay of 900.0 ms"))
            self.assertEqual(recorder.communicate("\n\n", harness.HANG_SECONDS)[0], "ok\n")
        self.assert_profile(hot_middle=100, hot_late=50)
        self.assertNotIn("hot_early", self.values("function"))

    @in_every_mode
    def test_the_program_outlives_the_duration(self):
        words, user = self.recorder()
        with self.started(*words, "--duration=0.7", self.workload("phases.c"), **user) as recorder:
            self.assertIn("waiting for", recorder.stderr.readline())
            finished = self.profile.read_bytes()
            self.assertEqual(recorder.communicate("\n\n", harness.HANG_SECONDS)[0], "ok\n")
        self.assertEqual((recorder.returncode, self.profile.read_bytes()), (7, finished))
        self.assertTrue(self.says("the program ran on"))
        self.assertEqual({"hot_early", "hot_middle"} & set(self.values("function")), {"hot_early"})


class Rotation(recording.Case):
    def rotate(self, rounds, *flags):
        """Returns the files, oldest first, and the summary."""
        flags = ["-e", "minor-faults", "-c", "1", *flags]
        summary = self.record(self.workload("steady_faults.c"), rounds, flags=flags).stderr
        return sorted(self.dir.glob(f"{self.mode}.*.data")), summary

    def check_files_add_up(self, files, rounds):
        self.assertGreater(len(files), 1)
        faults = 0
        for path in files:
            self.assertEqual(path.stat().st_mode & 0o777, 0o600)
            self.assertNotIn("Warning", self.hotline("report", path).stdout)
            report = self.report(path)
            self.assertEqual(report["event"]["samples"], sum(r["samples"] for r in report["rows"]))
            faults += sum(r["value"] for r in report["rows"] if r["function"] == "hot_touch")
        self.assertEqual(faults, rounds * FAULTS_PER_ROUND)

    @in_modes(KERNEL, AGENT)
    def test_by_time_with_stacks(self):
        files, summary = self.rotate(250, "--rotate-time", "100ms", "--stack-size", "2k")
        self.check_files_add_up(files, 250)
        self.assertIn(f"the last of {len(files)} files", summary)
        export = self.hotline("export", *files, "--format", "folded", "--no-kernel")
        folded = export.stdout.splitlines()
        stacks = [line.rsplit(" ", 1) for line in folded if "hot_touch" in line]
        self.assertEqual(sum(int(count) for _, count in stacks), 250 * FAULTS_PER_ROUND)
        self.assertTrue(all("main;" in stack for stack, _ in stacks), stacks)

    @in_modes(KERNEL)
    def test_by_size(self):
        self.check_files_add_up(self.rotate(1200, "--rotate-size", "100")[0], 1200)

    @in_modes(KERNEL)
    def test_only_the_last_are_kept(self):
        other = self.dir / "kernel.20200101-000000-000.data"
        other.write_text("from another recording")
        files, summary = self.rotate(600, "--rotate-time", "100ms", "--keep", "2")
        self.assertEqual((len(files), files[0]), (3, other))
        self.assertIn(f"wrote {files[-1]}", summary)


class ReadMeanwhile(recording.Case):
    @in_modes(KERNEL)
    def test_every_reading_is_a_part_of_the_last(self):
        words, _ = self.recorder()
        counts = [0]

        def has_samples():
            counts.append(self.values("function")["hot_touch"] if self.profile.exists() else 0)
            return counts[-1]

        command = ["sh", "-c", '"$0" 900 && cat', self.workload("steady_faults.c")]
        with self.started(*words, "-e", "minor-faults", *command) as recorder:
            self.wait_until(has_samples)
            self.assertIsNone(recorder.poll())
            recorder.communicate(timeout=harness.HANG_SECONDS)
        self.assertEqual(has_samples(), 900 * FAULTS_PER_ROUND)
        self.assertEqual(counts, sorted(counts))


if __name__ == "__main__":
    harness.main()
