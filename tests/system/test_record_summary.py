"""record ends with at most three lines, and keeps the rest for --verbose and the profile."""

import os
import platform
import pty
import shlex
import signal

import harness
import recording
from recording import AGENT, KERNEL, TIMER, in_every_mode, in_modes

METHOD = r"\((software|hardware|timer|estimated|simulated|read from)[^()]*\)$"


class Ending(recording.Case):
    def ending(self, *flags, command=None, **options):
        """Checks the form, and that the next step can be typed. Returns the lines."""
        command = command or [self.workload("brief.c")]
        result = self.calibrated(lambda: self.record(*command, flags=flags, stdout=None, **options))
        lines = result.stderr.splitlines()
        self.assertIn(len(lines), (2, 3), result.stderr)
        self.assertRegex(lines[0], METHOD)
        self.assertNotRegex(result.stderr, r"skids|(kernel|agent) source|\d Hz")
        step = lines[-1].partition("; next: hotline ")[2]
        self.assertTrue(step, result.stderr)
        if not step.startswith("fdo"):
            self.run_command("sh", "-c", f"{shlex.quote(str(harness.HOTLINE))} {step}")
        return lines

    @in_every_mode
    def test_time(self):
        self.assertIn(" of CPU time, ", self.ending()[0])

    @in_modes(KERNEL, TIMER)
    def test_wall_time(self):
        self.assertRegex(self.ending("--wall")[0], "of wall time with .* of waiting")

    @in_modes(KERNEL, AGENT)
    def test_several_events_share_a_line(self):
        lines = self.ending("-g", "-e", "task-clock,page-faults,minor-faults")
        self.assertRegex(lines[0], r"of CPU time, [\d,]+ page-faults, [\d,]+ minor-faults, ")
        self.assertIn("report --tree", lines[-1])

    @in_modes(AGENT)
    def test_look_ahead(self):
        if platform.machine() != "x86_64":
            self.skipTest("look-ahead interprets only x86-64")
        self.assertIn("next: hotline fdo", self.ending("--fdo")[-1])
        lines = self.ending("--cache=probe")
        self.assertRegex(lines[0], "lost to cache misses, .* LLC load misses, .* of CPU time")
        self.assertNotRegex(lines[1], "--wall|task-clock:uk")
        self.assertIn("next: hotline explain", lines[-1])
        self.assertRegex(" ".join(self.report(self.profile)["notes"]), r"overhead [\d.]+%")

    @in_modes(KERNEL)
    def test_rotation_and_ranks(self):
        self.env["PMI_RANK"] = "0"
        self.assertIn("that was rank 0", self.ending("--rotate-time", "100ms")[-1])

    @in_modes(KERNEL)
    def test_all_warnings_stay(self):
        command = ["sh", "-c", "sleep 0.3; kill -USR1 $$"]
        _, warnings, _ = self.ending(command=command, status=128 + signal.SIGUSR1)
        self.assertRegex(warnings, "ended on signal .* mostly waited")

    @in_modes(KERNEL)
    def test_many_warnings_on_a_terminal_leave_their_advice_to_the_report(self):
        script = (
            "tail -f --pid=$PPID /dev/null >/dev/null 2>&1 & "
            "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; "
            "dd if=/dev/urandom of=/dev/null bs=1M count=30 status=none; kill -USR1 $$"
        )
        flags, command = ["-e", "task-clock:u"], ["sh", "-c", script]
        advice = "to see which lines"
        self.assertIn(advice, self.ending(*flags, command=command, status=128 + signal.SIGUSR1)[1])
        ours, its = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, its)
        words, user = self.recorder()
        with self.started(*words, *flags, "--", *command, stderr=its, **user) as recorder:
            self.assertEqual(recorder.wait(), 128 + signal.SIGUSR1)
        said = b""
        while b"next: " not in said:
            said += os.read(ours, 4096)
        warnings = said.decode().splitlines()[1]
        self.assertRegex(warnings, r"on signal .* in the kernel; .* \(more in the report\)$")
        self.assertNotIn(advice, warnings)
        self.assertIn("to go on sampling: hotline record -p", warnings)
        self.assertIn(advice, " ".join(self.hotline("report", self.profile).stdout.split()))

    @in_modes(TIMER)
    def test_details_wait_for_verbose_and_stay_details_when_merged(self):
        detail = "sampled with timers"
        self.assertNotIn(detail, " ".join(self.ending()))
        said = self.record(self.workload("brief.c"), flags=["--verbose"]).stderr
        for words in detail, " Hz", "% lost", "unsampled", "next: ":
            self.assertIn(words, said)
        self.hotline("merge", self.profile, "-o", "merged.data")
        self.assertIn(detail, " ".join(self.report("merged.data")["notes"]))
        exported = self.hotline("export", "merged.data", "--format", "callgrind").stdout
        self.assertNotIn(detail, exported)


if __name__ == "__main__":
    harness.main()
