"""Where commands write: nothing that was there is lost, and nothing private becomes public."""

import contextlib
import os
import pwd
import resource
import shutil
import stat

import harness
import profile_file as pf
import recording
from recording import OWN_FAILURE

VIEWS = ["html", "p.data"], ["export", "--format=folded", "p.data"]
WRITERS = *VIEWS, ["merge", "p.data"], ["bundle", "p.data"], ["record"], ["stat"]


class Case(recording.Case):
    def setUp(self):
        super().setUp()
        shutil.copy("/bin/true", self.dir / "app")
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE)
        profile.samples({16: 5})
        profile.save(self.dir / "p.data")

    def words(self, writer, output):
        return [*writer, "-o", output, *(["./app"] if len(writer) == 1 else [])]

    def write(self, writer, output, **options):
        return self.hotline(*self.words(writer, output), **options)

    def shell(self, script, *words, **options):
        return self.run_command("sh", "-c", script, "sh", harness.HOTLINE, *words, **options)

    def files(self):
        return {path.name: path.read_bytes() for path in self.dir.iterdir() if path.is_file()}

    def mode_of(self, name):
        return stat.S_IMODE((self.dir / name).stat().st_mode)


class Streams(Case):
    def test_every_name_of_a_descriptor_appends(self):
        log = self.dir / "log"
        (self.dir / "link").symlink_to("/dev/stdout")
        names = ("-", 1), ("link", 1), ("log", 1), ("/dev/fd/7", 7), ("/proc/self/fd/7", 7)
        for writer in WRITERS:
            for name, fd in names:
                with self.subTest(writer=writer, name=name):
                    script = f'{{ echo before >&{fd}; "$@"; echo after >&{fd}; }} {fd}>log'
                    self.shell(script, *self.words(writer, name))
                    self.assertRegex(log.read_bytes(), rb"(?s)\Abefore\n.+after\n\Z")
        (self.dir / "link").unlink()  # a file or not, by where this test's output goes
        self.assertEqual(sorted(self.files()), ["app", "log", "p.data"])

    def test_a_piped_recording_is_not_mixed_with_what_the_program_prints(self):
        result = self.shell('"$1" record -qo - echo hello | tee piped | "$1" report -i -')
        self.assertIn("hello\n", result.stderr)
        self.assertEqual(self.report("piped")["warnings"], [])


class Refusals(Case):
    def assert_refused(self, words, reason):
        before = self.files()
        result = self.hotline(*words, status=None)
        self.assertIn(result.returncode, (1, OWN_FAILURE), words)
        self.assertIn(reason, result.stderr)
        self.assertEqual(self.files(), before)

    def test_binaries_and_sources(self):
        (self.dir / "link").symlink_to("app")
        (self.dir / "main.c").write_text("int main;\n")
        (self.dir / "script").write_text("#!/bin/sh\n")
        cases = {"app": "binary", "link": "binary", "main.c": "source", "script": "source"}
        for writer in WRITERS:
            for name, reason in cases.items():
                self.assert_refused(self.words(writer, name), f"is a {reason}")

    def test_profiles(self):
        shutil.copy(self.dir / "p.data", self.dir / "q.data")
        for writer in *VIEWS, ["bundle", "p.data"], ["stat"]:
            self.assert_refused(self.words(writer, "q.data"), "is a profile")

    def test_the_input_of_a_command(self):
        (self.dir / "words").write_text("input\n")
        for command in "record", "stat":
            self.assert_refused([command, "-o", "words", "cat", "./words"], "is an input")


class Replacing(Case):
    def test_a_dangling_link_is_followed(self):
        (self.dir / "sub").mkdir()
        for number, writer in enumerate(WRITERS):
            link = self.dir / f"sub/link{number}"
            link.symlink_to(f"target{number}")
            self.write(writer, link)
            self.assertTrue(link.is_symlink() and link.read_bytes())

    def test_what_is_no_profile_outlasts_any_number_of_recordings(self):
        (self.dir / "notes").write_text("mine")
        for _ in range(3):
            self.write(["record"], "notes")
        self.assertEqual((self.dir / "notes.old").read_text(), "mine")

    def test_a_file_size_limit_changes_nothing(self):
        (self.dir / "out").write_text("earlier")
        before = self.files()
        for writer in WRITERS:
            result = self.write(
                writer, "out", status=None,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
            )  # fmt: skip
            self.assertIn("File too large", result.stderr)
            self.assertEqual(self.files(), before)

    def test_a_kill_leaves_nothing(self):
        try:
            os.close(os.open(self.dir, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("this file system has no unnamed files")
        before = self.files()
        self.hotline("stat", "-o", "out", "sh", "-c", "kill -KILL $PPID", status=-9)
        self.assertEqual(self.files(), before)

    def test_overlapping_recordings_each_say_where_their_profile_is(self):
        with contextlib.ExitStack() as stack:
            runs = []
            for number in range(3):
                words = "record", "-o", "same.data", "sh", "-c", f"echo {number}; cat"
                runs.append(stack.enter_context(self.started(harness.HOTLINE, *words)))
                runs[-1].stdout.readline()
                self.wait_until(lambda: len(list(self.dir.glob("same*"))) == len(runs))
            self.assertIn("another", self.write(["merge", "p.data"], "same.data", status=1).stderr)
            for number, name in enumerate(["same.data", "same.2.data", "same.3.data"]):
                self.assertIn(f"wrote {name};", runs[number].communicate("")[1])
                self.assertIn(f"echo {number}", self.hotline("report", name).stdout)

    def test_a_profile_that_the_command_deletes_comes_back(self):
        self.hotline("record", "-o", "out", "sh", "-c", "until rm out; do sleep 0.01; done")
        self.assertEqual(self.report("out")["warnings"], [])


class Privacy(Case):
    def test_a_view_is_as_private_as_its_most_private_input(self):
        shutil.copy(self.dir / "p.data", self.dir / "q.data")
        for view in VIEWS:
            for first, second in (0o644, 0o644), (0o644, 0o640), (0o600, 0o644):
                (self.dir / "p.data").chmod(first)
                (self.dir / "q.data").chmod(second)
                (self.dir / "out").write_text("earlier")
                (self.dir / "out").chmod(0o666)
                self.write([*view, "q.data"], "out")
                self.assertEqual(self.mode_of("out"), first & second)

    def test_root_keeps_out_of_the_cache_of_a_user(self):
        if os.geteuid():
            self.skipTest("only root can give a folder to another user")
        program, home = self.workload("await_input.c"), self.dir / "home"
        for path in home, self.dir / "root":
            path.mkdir()
        shutil.chown(home, "nobody")
        harness.require("unshare")
        # Root falls back on its own home, for which this puts a scratch folder.
        private = ["unshare", "--mount", "sh", "-c", 'mount --bind root "$0" && exec "$@"']
        private.append(pwd.getpwuid(0).pw_dir)
        if self.run_command(*private, harness.HOTLINE, "--version", status=None).returncode:
            self.skipTest("root's home cannot be covered in a namespace")
        del self.env["XDG_CACHE_HOME"]
        for cache in {}, {"XDG_CACHE_HOME": str(home / "cache")}:
            env = {**self.env, "HOME": str(home), **cache}
            self.run_command(*private, harness.HOTLINE, "record", program, env=env, status=None)
            self.run_command(*private, harness.HOTLINE, "report", "--by=line", env=env)
        self.assertEqual(list(home.iterdir()), [])
        self.assertTrue(list(self.dir.glob("root/.cache/hotline/binaries/*")))


if __name__ == "__main__":
    harness.main()
