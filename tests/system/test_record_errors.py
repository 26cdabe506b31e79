"""Bad input gets one clear message and the documented status, and no profile is lost."""

import harness
import recording
from recording import OWN_FAILURE, TIMER, in_every_mode, in_modes

CANNOT_RUN, NOT_FOUND = 126, 127


class EarlierProfiles(recording.Case):
    def test_the_last_one_is_kept_as_old(self):
        self.hotline("record", "--", "true")
        for _ in range(2):
            earlier = self.profile.read_bytes()
            self.hotline("record", "--", "true")
            self.assertEqual((self.dir / "hotline.data.old").read_bytes(), earlier)
            self.assertNotEqual(self.profile.read_bytes(), earlier)


class FailedStarts(recording.Case):
    def assert_refused(self, status, words, *command, flags=()):
        """The program must not have run, and the folder must be as it was."""

        def files():
            return {path: path.read_bytes() for path in self.dir.iterdir() if path.is_file()}

        self.profile.write_text("the last profile")
        self.profile.with_suffix(".data.old").write_text("the one before")
        self.profile.chmod(0o666)
        before = files()
        message = self.record(*command, flags=flags, status=status, stdout="").stderr
        self.assertEqual(files(), before)
        self.assertEqual(message.count("hotline: ") + message.count("record: "), 1, message)
        for word in words:
            self.assertIn(word, message)

    @in_every_mode
    def test_missing_program(self):
        self.env["PATH"] = "/usr/bin:/bin"  # a folder that may not be searched would make it 126
        for name in "no-such-program", "./no-such-program":
            self.assert_refused(NOT_FOUND, [name], name)

    @in_every_mode
    def test_program_that_cannot_be_run(self):
        (self.dir / "notes.txt").write_text("not a program\n")
        (self.dir / "folder").mkdir(exist_ok=True)
        for name in "./notes.txt", "./folder":
            self.assert_refused(CANNOT_RUN, [name], name)

    @in_every_mode
    def test_script_with_a_missing_interpreter(self):
        script = self.dir / "script"
        script.write_text("#!/no/such/shell\n")
        script.chmod(0o755)
        self.assert_refused(NOT_FOUND, ["script"], script)

    def test_unknown_event_suggests_near_names(self):
        for typo, meant in ("page-fualts", "page-faults"), ("taskclock", "task-clock"):
            self.assert_refused(OWN_FAILURE, [typo, meant], "echo", flags=["-e", typo])

    def test_bad_options(self):
        for flags in (
            ["-F", "fast"], ["-F", "0"], ["-F", "-5"], ["-c", "0"], ["-c", "9" * 30],
            ["--source", "magic"], ["--no-such-option"],
        ):  # fmt: skip
            with self.subTest(flags):
                self.assert_refused(OWN_FAILURE, [flags[-1]], "echo", flags=flags)

    def test_no_command(self):
        self.assert_refused(OWN_FAILURE, [])

    @in_modes(TIMER)
    def test_kernel_source_where_it_is_denied(self):
        self.assert_refused(OWN_FAILURE, ["perf_event"], "echo", flags=["--source", "kernel"])

    def test_output_in_a_missing_folder(self):
        words = ["absent/out", "No such file"]
        self.assert_refused(OWN_FAILURE, words, "echo", flags=["-o", "absent/out"])

    def test_output_is_a_folder(self):
        (self.dir / "folder").mkdir()
        self.assert_refused(OWN_FAILURE, ["folder"], "echo", flags=["-o", "folder"])
        self.assertTrue((self.dir / "folder").is_dir())

    @in_modes(TIMER)  # which runs as an ordinary user, whom permissions bind
    def test_output_in_a_read_only_folder(self):
        (self.dir / "locked").mkdir(mode=0o555)
        words = ["locked/out", "Permission denied"]
        self.assert_refused(OWN_FAILURE, words, "echo", flags=["-o", "locked/out"])


class FullDisk(recording.Case):
    FILL = "cat /dev/zero >disk/filler 2>/dev/null"

    def on_small_disk(self, script):
        """Runs a script with a tiny file system at disk/, and copies what it holds to kept/."""
        harness.require("unshare")
        (self.dir / "disk").mkdir()
        private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        mount = "mount -t tmpfs -o size=256k small disk"
        if self.run_command(*private, mount, status=None).returncode != 0:
            self.skipTest("this user may not mount a file system in a namespace")
        script = f"{mount} || exit; {script}; status=$?; cp -r disk kept; exit $status"
        result = self.run_command(*private, script, harness.HOTLINE, status=OWN_FAILURE)
        self.assertEqual(result.stderr.count("No space left"), 1, result.stderr)
        return result

    def test_at_the_start(self):
        result = self.on_small_disk(
            f'echo earlier >disk/out; {self.FILL}; "$0" record -o disk/out -- echo started'
        )
        self.assertEqual(result.stdout, "")
        self.assertEqual((self.dir / "kept/out").read_text(), "earlier\n")

    def test_midway_the_program_runs_on(self):
        # Its 2000 threads need more room in the profile than the file's last block has.
        self.workload("many_threads.c")
        result = self.on_small_disk(
            f'"$0" record --source agent -o disk/out -- sh -c "{self.FILL}; ./many_threads"'
        )
        self.assertEqual(result.stdout, "ok\n")
        self.report("kept/out")


class OtherCommands(recording.Case):
    def test_report_of_what_is_no_profile(self):
        (self.dir / "empty").touch()
        (self.dir / "text").write_text("some words\n" * 100)
        for name in "empty", "text", "absent", "/bin/sh":
            with self.subTest(name):
                result = self.hotline("report", name, status=1)
                self.assertEqual(result.stdout, "")
                (message,) = result.stderr.splitlines()
                self.assertIn(name, message)

    def test_usage(self):
        self.assertIn("recrod", self.hotline("recrod", status=2).stderr)
        self.assertIn("record", self.hotline(status=2).stderr)
        self.assertIn("record", self.hotline("--help").stdout)
        self.assertIn("--source", self.hotline("record", "--help").stdout)


if __name__ == "__main__":
    harness.main()
