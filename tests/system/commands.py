"""What the tests of stat, events and doctor share: the users that they run as."""

import functools
import json
from pathlib import Path

import recording

OURSELVES, ORDINARY, FILTERED = USERS = ("ourselves", "ordinary", "filtered")
PMUS = Path("/sys/bus/event_source/devices")
HAS_PMU = any(PMUS.glob("cpu/type")) or any(PMUS.glob("*/cpus"))


def as_every_user(test):
    """Runs a test as whoever runs the suite, without root, and without root under seccomp."""

    @functools.wraps(test)
    def run(self):
        for self.user in USERS:
            with self.subTest(self.user):
                test(self)

    return run


class Case(recording.Case):
    user = OURSELVES

    def launch(self, *command, **options):
        if self.user == FILTERED:
            command = (recording.tools() / "deny_perf_events", *command)
        if self.user != OURSELVES:
            options.update(recording.as_ordinary_user())
        return self.run_command(*command, **options)

    def hotline(self, *arguments, **options):
        return self.launch(recording.tools() / "hotline", *arguments, **options)

    def may_open_events(self):
        return self.launch(recording.tools() / "probe_perf_events", status=None).returncode == 0

    def stat(self, *arguments, **options):
        return json.loads(self.hotline("stat", "--format", "json", *arguments, **options).stderr)
