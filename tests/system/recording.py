"""What the tests of `hotline record` share: the ways to record, and how to judge a profile."""

import atexit
import collections
import contextlib
import functools
import math
import os
import platform
import pwd
import random
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import harness

KERNEL, AGENT, TIMER = MODES = ("kernel", "agent", "timer")
METHODS = {KERNEL: "software", AGENT: "software", TIMER: "timer"}
OWN_FAILURE = 125
NS_PER_MS = 1e6
PATIENCE_SECONDS = 30

# CPU timers fire on the kernel's tick, whose length is the resolution of the coarse clock.
CLOCK_MONOTONIC_COARSE = 6
PERIOD_MS = {KERNEL: 1, AGENT: 1, TIMER: max(1, time.clock_getres(CLOCK_MONOTONIC_COARSE) * 1e3)}

# A workload's own clock also runs during interrupts and while a sample is taken (about 5 %), and
# stands still in a hypervisor's brief turns, which perf's clock does not (allowed 10 %).
CLOCK_DISAGREEMENT = 0.15

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@functools.cache
def tools():
    """A folder that any user can read, with a copy of Hotline and the tests' launchers."""
    folder = Path(tempfile.mkdtemp(prefix="hotline-tools-"))
    atexit.register(shutil.rmtree, folder)
    (folder / ".libs").mkdir()
    for name in "hotline", "hotline-measure":
        shutil.copy(harness.BUILD_DIR / name, folder / name)
    for library in harness.BUILD_DIR.glob(".libs/libhotline-*.so"):
        shutil.copy(library, folder / ".libs")
    for name in "deny_perf_events", "probe_perf_events":
        source = harness.WORKLOADS / "record" / f"{name}.c"
        subprocess.run(["gcc", "-D_GNU_SOURCE", source, "-o", folder / name], check=True)
    for path in folder, *folder.rglob("*"):
        path.chmod(0o755)
    return folder


@functools.cache
def perf_events_allowed():
    return subprocess.run(tools() / "probe_perf_events", check=False).returncode == 0


def require_fine_timer():
    """Skips the test where the timer method has only the kernel's ticks."""
    release = tuple(int(part) for part in re.findall(r"\d+", platform.release())[:2])
    if platform.machine() != "x86_64" or release < (5, 11):
        raise unittest.SkipTest("the kernel cannot trap system calls")


def as_ordinary_user():
    """Options for subprocess that give up root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def on_one_core():
    """Options for subprocess. If a hypervisor steals that core, the program waits along with its
    recorder. Otherwise it would run on, and copies of its stack would soon fill the ring."""
    core = random.choice(list(os.sched_getaffinity(0)))
    return {"preexec_fn": lambda: os.sched_setaffinity(0, {core})}


def in_modes(*modes):
    """Runs a test once for each way to record, which it finds in self.mode."""

    def decorate(test):
        @functools.wraps(test)
        def run(self):
            for self.mode in modes:
                with self.subTest(self.mode):
                    if self.mode != TIMER and not perf_events_allowed():
                        self.skipTest("perf_event_open is denied to this user")
                    test(self)

        return run

    return decorate


in_every_mode = in_modes(*MODES)


class Case(harness.Case):
    """In TIMER mode an ordinary user records under seccomp. With no mode, Hotline chooses."""

    mode = None

    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))
        self.dir.chmod(0o777)
        self.built = {}

    @property
    def profile(self):
        return self.dir / f"{self.mode or 'hotline'}.data"

    def workload(self, name, *flags, **options):
        """Builds tests/workloads/record/NAME, once for all modes."""
        key = (name, flags, *options.items())
        if key not in self.built:
            self.built[key] = self.compile(Path("record") / name, *flags, **options)
        return self.built[key]

    def library(self, name, *flags):
        return self.workload(
            "library.c", "-shared", "-fPIC", f"-DNAME=hot_{name}", *flags, output=f"{name}.so"
        )

    def recorder(self):
        """The words that start a recording in this mode, and the options for subprocess."""
        self.stolen_before_ms = harness.stolen_ms()
        if self.mode == TIMER:
            words = [tools() / "deny_perf_events", tools() / "hotline", "record"]
            return [*words, "-o", self.profile], as_ordinary_user()
        source = ["--source", self.mode] if self.mode else []
        return [harness.HOTLINE, "record", *source, "-o", self.profile], {}

    def record(self, *command, flags=(), stdout="ok\n", **options):
        """Records a command, and checks its exit status and its output, unless that is None."""
        words, user = self.recorder()
        result = self.run_command(*words, *flags, "--", *command, **user, **options)
        if stdout is not None:
            self.assertEqual(result.stdout, stdout, result.stderr)
        return result

    @contextlib.contextmanager
    def started(self, *command, **options):
        """A command that runs meanwhile, with pipes, in a group that ends with the block."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(
            [str(word) for word in command], cwd=self.dir, env=self.env, encoding="utf-8",
            start_new_session=True, **{**pipes, **options},
        ) as process:  # fmt: skip
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.02)

    def calibrated(self, record):
        """Calls record() until the probe's calibration succeeds, which a busy moment can spoil."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "calibration failed" in (result := record()).stderr:
            self.assertLess(time.monotonic(), deadline, result.stderr)
            time.sleep(0.5)
        return result

    def values(self, by, *flags):
        """The profile's values, summed by one field of the rows."""
        totals = collections.Counter()
        for row in self.report(self.profile, "--by", by, *flags)["rows"]:
            totals[row[by]] += row["value"]
        return totals

    def bounds_ms(self, expected_ms, in_bursts=False, slack_ms=0):
        """The least and the most sampled time of a function that spent this much.

        Sampling an unbroken stretch errs only at its two ends, by a period each, which jitter or a
        late tick can double. Bursts shorter than a period are hit at random. That adds the error of
        a Poisson count, held to 4.5 standard deviations, which chance exceeds once in 150,000 runs.
        """
        period_ms = PERIOD_MS[self.mode or TIMER]
        chance_ms = 4.5 * math.sqrt(expected_ms * period_ms) if in_bursts else 0
        error_ms = CLOCK_DISAGREEMENT * expected_ms + 4 * period_ms + chance_ms + slack_ms
        error_ms += self.stolen_allowance_ms(expected_ms)
        return expected_ms - error_ms, expected_ms + error_ms

    def assert_near(self, value_ns, expected_ms, context, **allowances):
        least_ms, most_ms = self.bounds_ms(expected_ms, **allowances)
        self.assertGreaterEqual(value_ns / NS_PER_MS, least_ms, context)
        self.assertLessEqual(value_ns / NS_PER_MS, most_ms, context)

    def assert_profile(self, in_bursts=(), **expected_ms):
        """Checks the milliseconds of each function named, and how they are labelled."""
        report = self.report(self.profile, "--by", "function")
        event = report["event"]
        self.assertEqual((event["unit"], event["lost"]), ("ns", 0))
        if self.mode:
            self.assertEqual(event["method"], METHODS[self.mode])
        for name, duration_ms in expected_ms.items():
            value_ns = sum(row["value"] for row in report["rows"] if row["function"] == name)
            context = f"{name} in {event} {report['rows'][:6]}"
            self.assert_near(value_ns, duration_ms, context, in_bursts=name in in_bursts)

    def assert_accounted_for(self, expected_ms):
        """Time that could not be sampled must at least be owned up to."""
        report = self.report(self.profile)
        total_ns = sum(row["value"] for row in report["rows"])
        least_ms, _ = self.bounds_ms(expected_ms)
        self.assertGreater(total_ns / NS_PER_MS, least_ms, report["event"])
