"""record -p: every thread once, the process untouched, and its binaries wherever they are."""

import contextlib
import os
import pty
import signal
import subprocess
from pathlib import Path

import harness
import recording
from recording import KERNEL, OWN_FAILURE, TIMER, in_modes

FAULTS_PER_THREAD = 10


class Case(recording.Case):
    @contextlib.contextmanager
    def server(self, *command, **options):
        with self.started(*command, **options) as server:
            self.assertEqual(server.stdout.readline(), "waiting\n")
            yield server

    @contextlib.contextmanager
    def attached(self, pid, *flags, **options):
        """Sampling has begun once the profile has its name."""
        self.profile.unlink(missing_ok=True)
        words = [recording.tools() / "hotline", "record", "-o", self.profile, "-p", pid, *flags]
        with self.started(*words, **options) as recorder:
            self.wait_until(lambda: self.profile.exists() or recorder.poll() is not None)
            yield recorder

    def record_to_its_end(self, server, *flags, pid=None, **options):
        """Returns the server's number of threads, and the summary."""
        with self.attached(pid or server.pid, *flags, **options) as recorder:
            output, errors = server.communicate(timeout=harness.HANG_SECONDS)
            self.assertEqual(server.returncode, 0, errors)
            summary = recorder.communicate(timeout=harness.HANG_SECONDS)[1]
            self.assertEqual(recorder.returncode, 0, summary)
        return int(output), summary


class Threads(Case):
    def check_each_is_counted_once(self, *arguments):
        with self.server(self.workload("server.c"), *arguments) as server:
            threads, summary = self.record_to_its_end(server, "-e", "page-faults")
        self.assertEqual(self.values("function")["hot_touch"], threads * FAULTS_PER_THREAD, summary)

    @in_modes(KERNEL)
    def test_those_from_before_and_after(self):
        self.check_each_is_counted_once(20)

    @in_modes(KERNEL)
    def test_those_that_start_while_it_attaches(self):
        self.check_each_is_counted_once(300, "growing")

    @in_modes(KERNEL)
    def test_one_stands_for_its_process_and_has_stacks(self):
        with self.server(self.workload("server.c"), 2) as server:
            tid = max(os.listdir(f"/proc/{server.pid}/task"), key=int)
            self.record_to_its_end(server, "-g", pid=tid)
        self.assert_profile(hot_serve=200)
        folded = self.hotline("export", self.profile, "--format", "folded", "--no-kernel").stdout
        self.assertIn("main;hot_serve", folded)

    @in_modes(KERNEL)
    def test_fdo_falls_back_to_samples(self):
        with self.server(self.workload("server.c"), 0) as server:
            self.record_to_its_end(server, "--fdo")
        self.assertGreater(self.values("function")["hot_serve"], 0)


class Endings(Case):
    def state(self, pid):
        status = Path(f"/proc/{pid}/status").read_text().splitlines()
        kept = ("TracerPid", "Threads", "SigPnd", "ShdPnd", "SigIgn", "SigCgt", "Cpus_allowed")
        return [line for line in status if line.startswith(kept)], os.listdir(f"/proc/{pid}/fd")

    @in_modes(KERNEL)
    def test_the_process_is_left_as_it_was(self):
        ways = [(["--duration", "100ms"], None), (["--delay", "50ms", "--duration", ".1"], None)]
        ways += [([], number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)]
        with self.server(self.workload("server.c"), 3) as server:
            before = self.state(server.pid)
            for flags, number in ways:
                with self.attached(server.pid, *flags) as recorder:
                    if number:
                        recorder.send_signal(number)
                    status = recorder.wait(harness.HANG_SECONDS)
                self.assertEqual(status, -number if number == signal.SIGKILL else 0)
                self.assertEqual(self.state(server.pid), before)
                self.report(self.profile)
            self.assertEqual(server.communicate(timeout=harness.HANG_SECONDS), ("4\n", ""))

    @in_modes(KERNEL)
    def test_progress_shows_only_on_a_terminal(self):
        self.env["TERM"] = "xterm"
        ours, its = pty.openpty()
        self.addCleanup(os.close, ours)
        with self.server(self.workload("server.c"), 0) as server:
            with self.attached(server.pid, "--duration", "50ms", stderr=its) as recorder:
                recorder.wait(harness.HANG_SECONDS)
            os.close(its)
            shown = b""
            with contextlib.suppress(OSError):  # how a terminal tells of its end
                while text := os.read(ours, 4096):
                    shown += text
            summary = rb"\r\x1b\[Khotline: .* of CPU time, 0 samples"
            self.assertRegex(shown, rb"\rhotline: recording .*samples.*" + summary)
            piped = self.hotline("record", "-p", server.pid, "--duration", "50ms").stderr
            self.assertNotIn("recording for", piped)


class Binaries(Case):
    @in_modes(KERNEL)
    def test_deleted_and_replaced(self):
        for build_id in "sha1", "none":
            program = self.compile("record/server.c", f"-Wl,--build-id={build_id}")
            program.chmod(0o755)
            user = recording.as_ordinary_user()
            self.env["XDG_CACHE_HOME"] = str(cache := self.dir / f"cache-{build_id}")
            with self.subTest(build_id), self.server(program, 0, **user) as server:
                program.unlink()
                program.write_bytes(Path("/bin/sh").read_bytes())
                self.record_to_its_end(server, **user)
                # Only its owner reads a cache.
                for path in self.dir.glob(f"{cache.name}/**"):
                    os.chown(path, os.geteuid(), -1)
                self.assert_profile(hot_serve=200)

    @in_modes(KERNEL)
    def test_in_another_mount_namespace(self):
        harness.require("unshare")
        program, private = self.workload("server.c"), ["unshare", "--map-root-user", "--mount"]
        (self.dir / "inside").mkdir()
        (self.dir / "inside/server").write_bytes(Path("/bin/sh").read_bytes())
        mount = "mount -t tmpfs private inside"
        if self.run_command(*private, "sh", "-c", mount, status=None).returncode != 0:
            self.skipTest("this user may not mount a file system in a namespace")
        script = f'{mount} && cp "$0" inside && exec inside/server 0'
        with self.server(*private, "sh", "-c", script, program) as server:
            program.unlink()
            self.record_to_its_end(server)
        self.assert_profile(hot_serve=200)


class Refusals(Case):
    def assert_refused(self, words, *flags):
        recorder, user = self.recorder()
        message = self.run_command(*recorder, *flags, status=OWN_FAILURE, **user).stderr
        self.assertIn(words, message.splitlines()[-1])
        self.assertEqual(list(self.dir.glob("*.data*")), [])

    def test_no_such_process(self):
        self.assert_refused("no such process: 4194305", "-p", 4194305)  # above any pid_max

    def test_one_that_has_ended(self):
        with subprocess.Popen("true") as zombie:
            os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
            self.assert_refused("has ended", "-p", zombie.pid)

    @in_modes(TIMER)
    def test_another_users(self):
        if os.geteuid() != 0:
            self.skipTest("only root can start a process as another user")
        self.assert_refused("another user (root", "-p", os.getpid())

    @in_modes(TIMER)
    def test_perf_events_denied(self):
        with self.server(self.workload("server.c"), 0, **recording.as_ordinary_user()) as server:
            self.assert_refused("perf_event_open is denied", "-p", server.pid)

    def test_what_needs_a_command(self):
        for words, *flags in (
            ("agent", "--source", "agent"), ("-p", "--cache=probe"), ("-p", "--cache=sim"),
            ("-p", "--fdo=lookahead"), ("not both", "true"), ("one process", "-p", "1"),
        ):  # fmt: skip
            with self.subTest(flags):
                self.assert_refused(words, "-p", os.getpid(), *flags)


if __name__ == "__main__":
    harness.main()
