"""However a recording ends, its status tells how, and its profile can be read."""

import contextlib
import os
import signal
import subprocess
import time

import harness
import recording
from recording import in_every_mode

FLUSH_PATIENCE_SECONDS = 30


class ProgramEnds(recording.Case):
    def check(self, way, status):
        self.record(self.workload("sudden_end.c"), way, status=status)
        self.assert_profile(hot_end=400)

    @in_every_mode
    def test_killed(self):
        self.check("kill", 128 + signal.SIGKILL)

    @in_every_mode
    def test_crash(self):
        self.check("fault", 128 + signal.SIGSEGV)

    @in_every_mode
    def test_exit_without_clean_up(self):
        self.check("_exit", 3)

    @in_every_mode
    def test_exit_status_is_passed_on(self):
        for status in 0, 1, 127, 255:
            self.record("sh", "-c", f"exit {status}", status=status, stdout="")
            self.report(self.profile)

    @in_every_mode
    def test_exit_status_when_the_caller_ignores_sigchld(self):
        def ignore_children():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        self.record("false", status=1, stdout="", preexec_fn=ignore_children)


def take_terminal_signals():
    """A test that runs as a background job has inherited these as ignored."""
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


class Interrupted(recording.Case):
    @contextlib.contextmanager
    def waiting_recorder(self, *launcher):
        """A recorder in its own process group, whose program has done its first 200 ms."""
        words, user = self.recorder()
        with subprocess.Popen(
            [*words, "--", *launcher, self.workload("await_input.c")],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            cwd=self.dir, env=self.env, encoding="utf-8",
            start_new_session=True, preexec_fn=take_terminal_signals, **user,
        ) as recorder:  # fmt: skip
            try:
                self.assertEqual(recorder.stdout.readline(), "waiting\n")
                yield recorder
            finally:
                if recorder.poll() is None:
                    os.killpg(recorder.pid, signal.SIGKILL)

    def check_stopped_by(self, send, number):
        with self.waiting_recorder() as recorder:
            send(recorder.pid, number)
            self.assertEqual(recorder.wait(harness.HANG_SECONDS), 128 + number)
            self.assertIn("hotline report", recorder.stderr.read())
        self.assert_profile(hot_before=200)

    @in_every_mode
    def test_ctrl_c(self):
        self.check_stopped_by(os.killpg, signal.SIGINT)

    @in_every_mode
    def test_recorder_terminated(self):
        self.check_stopped_by(os.kill, signal.SIGTERM)

    @in_every_mode
    def test_recording_goes_on_if_the_program_survives_ctrl_c(self):
        with self.waiting_recorder("env", "--ignore-signal=INT") as recorder:
            os.killpg(recorder.pid, signal.SIGINT)
            output, _ = recorder.communicate(timeout=harness.HANG_SECONDS)
            self.assertEqual((recorder.returncode, output), (0, "ok\n"))
        self.assert_profile(hot_before=200, hot_after=50)

    def await_flush(self):
        deadline = time.monotonic() + FLUSH_PATIENCE_SECONDS
        least_ms, _ = self.bounds_ms(200)
        while self.values("function")["hot_before"] < least_ms * recording.NS_PER_MS:
            self.assertLess(time.monotonic(), deadline, "the samples never reached the file")
            time.sleep(0.2)

    @in_every_mode
    def test_recorder_killed(self):
        with self.waiting_recorder() as recorder:
            self.await_flush()
            recorder.kill()
            recorder.wait()
            output, errors = recorder.communicate(timeout=harness.HANG_SECONDS)
            self.assertEqual(output, "ok\n", f"the program must run on unharmed: {errors}")
        self.assert_profile(hot_before=200)


if __name__ == "__main__":
    harness.main()
