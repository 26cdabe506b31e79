"""Whatever the recorder runs short of, the program is unharmed and the loss is counted."""

import os
import re
import resource
import shutil
import signal
from pathlib import Path

import harness
import recording
from recording import AGENT, KERNEL, OWN_FAILURE, TIMER, in_every_mode, in_modes

FAULTS_PER_THREAD = 10
UNUSED_IDS = range(65000, 65534)  # reserved by Debian's policy


def limited(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


class Limits(recording.Case):
    def test_a_full_device(self):
        result = self.record("echo", flags=["-o", "/dev/full"], status=OWN_FAILURE, stdout="")
        self.assertIn("No space left", result.stderr)

    @in_every_mode
    def test_file_size(self):
        program, limit = self.workload("server.c"), limited(resource.RLIMIT_FSIZE, 600)
        result = self.record(program, 0, status=OWN_FAILURE, stdout="waiting\n1\n", **limit)
        (lost,) = re.findall(r"File too large.* up to (\d+) samples were lost", result.stderr)
        kept = sum(row["samples"] for row in self.report(self.profile)["rows"])
        least_ms, _ = self.bounds_ms(200)
        self.assertGreater(int(lost) + kept, least_ms / recording.PERIOD_MS[self.mode] / 2)

    @in_every_mode
    def test_descriptors(self):
        """Either the program never starts, or it runs as it would alone."""
        words, user = self.recorder()
        command = [*words, "sh", "-c", "exec 3<&0; ulimit -n"]
        statuses = set()
        for limit in *range(5, 12), 32 + 2 * os.cpu_count():
            options = limited(resource.RLIMIT_NOFILE, limit)
            result = self.run_command(*command, status=None, **user, **options)
            statuses.add(result.returncode)
            self.assertEqual(result.stdout, "" if result.returncode else f"{limit}\n")
            if result.returncode:
                self.assertIn("Too many open files", result.stderr)
        self.assertEqual(statuses - {OWN_FAILURE}, {0})
        self.assertEqual(list(self.dir.glob("*.data.??????")), [])

    @in_modes(KERNEL, AGENT)
    def test_no_locked_memory(self):
        """More threads than the kernel's own allowance has rings for, on a small machine."""
        words = [recording.tools() / "hotline", "record", "--source", self.mode, "-o", self.profile]
        if os.geteuid() != 0:
            self.skipTest("only root can become a user whose allowance no other process shares")
        user = {"user": UNUSED_IDS[os.getpid() % len(UNUSED_IDS)], "group": UNUSED_IDS[0]}
        options = {**user, "extra_groups": [], **limited(resource.RLIMIT_MEMLOCK, 0)}
        probe = recording.tools() / "probe_perf_events"
        if self.run_command(probe, status=None, **options).returncode:
            self.skipTest("perf_event_open is denied to ordinary users")
        program = self.workload("server.c")
        result = self.run_command(*words, "-e", "minor-faults", "-c", 1, program, 300, **options)
        self.assertEqual(result.stdout, "waiting\n301\n")
        missed = sum(map(int, re.findall(r"could not sample.*: (\d+)", result.stderr)))
        faults = self.values("function")["hot_touch"] + self.report(self.profile)["event"]["lost"]
        self.assertGreaterEqual(faults, (301 - missed) * FAULTS_PER_THREAD)


class Stalled(recording.Case):
    @in_modes(KERNEL, AGENT)
    def test_every_sample_is_kept_or_counted(self):
        if self.mode == KERNEL and int(os.uname().release.split(".")[0]) < 6:
            self.skipTest("this kernel reports a loss only with its next sample")
        script = 'echo waiting; read line; "$0" 250; read line'
        flags = ["-e", "minor-faults", "-c", "1", "--stack-size", "8k"]
        program = self.workload("steady_faults.c", "-DPAGES=200")
        with self.started(*self.recorder()[0], *flags, "sh", "-c", script, program) as recorder:
            self.assertEqual(recorder.stdout.readline(), "waiting\n")
            recorder.send_signal(signal.SIGSTOP)
            print(file=recorder.stdin, flush=True)
            self.assertEqual(recorder.stdout.readline(), "ok\n")
            recorder.send_signal(signal.SIGCONT)
            self.assertIn("were lost", recorder.communicate("\n", harness.HANG_SECONDS)[1])
        event = self.report(self.profile)["event"]
        self.assertGreaterEqual(event["samples"] + event["lost"], 250 * 200)
        # What the shell and the loader add is a few hundred, and the agent's rings as many.
        self.assertLess(event["samples"] + event["lost"], 250 * 200 + 2000)


class Late(recording.Case):
    @in_modes(KERNEL)
    def test_a_period_that_an_interrupt_skipped_is_no_lost_sample(self):
        """The samples of 200 ms fill less than half of the smallest ring."""
        self.record(self.workload("server.c"), 0, flags=["-c", "60k"], stdout="waiting\n1\n")
        self.assertEqual(self.report(self.profile)["event"]["lost"], 0)


class Privacy(recording.Case):
    def segments_of(self, pid):
        """The permissions of the shared memory that a process has created."""
        rows = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()]
        return [int(row[2], 8) & 0o777 for row in rows if row[4] == str(pid)]

    @in_modes(AGENT)
    def test_nothing_is_open_to_others_or_left_behind(self):
        os.umask(0)
        self.env["TMPDIR"] = str(self.dir)
        program = self.workload("await_input.c")
        for is_killed in True, False:
            with self.started(*self.recorder()[0], program) as recorder:
                self.assertEqual(recorder.stdout.readline(), "waiting\n")
                self.assertEqual(self.segments_of(recorder.pid), [0o600])
                if is_killed:
                    recorder.kill()
                self.assertEqual(recorder.communicate(timeout=harness.HANG_SECONDS)[0], "ok\n")
            self.wait_until(lambda: not self.segments_of(recorder.pid))
        self.assertEqual(
            sorted(os.listdir(self.dir)), ["agent.data", "agent.data.old", "await_input", "cache"]
        )
        self.assertTrue(os.listdir(self.dir / "cache/hotline/binaries"))
        for path in set(self.dir.rglob("*")) - {program}:
            self.assertEqual(path.stat().st_mode & 0o077, 0, path)

    @in_modes(KERNEL, TIMER)
    def test_setuid_programs(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a program to another user")
        program = Path(shutil.copy(shutil.which("true"), self.dir / "setuid"))
        shutil.chown(program, "daemon")
        program.chmod(0o4755)
        status = 0 if self.mode == KERNEL else OWN_FAILURE
        message = self.record(program, flags=["-F", "10"], status=status, stdout="").stderr
        self.assertRegex(message, "it is setuid.*record a plain copy")


class Scribbled(recording.Case):
    def check(self, part, *flags):
        source = harness.SOURCE_DIR / "src"
        program = self.workload("scribble.c", f"-I{source}", f"-I{source}/include")
        summary = self.record(program, part, flags=flags).stderr
        self.assertIn("the program overwrote", summary)
        return self.report(self.profile)["event"]

    @in_modes(AGENT)
    def test_no_number_is_taken_from_a_ruined_header(self):
        for part in "header", "everything":
            self.assertEqual(self.check(part)["lost"], 0)

    @in_modes(AGENT)
    def test_positions(self):
        self.check("positions")

    @in_modes(AGENT)
    def test_messages(self):
        for flags in [], ["-g"], ["--fdo"], ["-e", "page-faults"]:
            with self.subTest(flags):
                self.check("messages", *flags)


if __name__ == "__main__":
    harness.main()
