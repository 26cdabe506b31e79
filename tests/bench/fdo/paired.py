"""Times programs that take short turns on one core, so that a change in its speed hits all."""

import os
import select
import signal
import subprocess
from collections import deque
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass

from measure import CannotMeasure, Command

TURN_SECONDS = 0.005


@dataclass(frozen=True)
class Run:
    cpu_seconds: float
    output: str


class Runner:
    """A process that runs only during its turns. Its output must fit in a pipe."""

    def __init__(self, command: Command, core: int) -> None:
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        # Not through Popen, which would reap a process that has ended, and lose its times.
        os.kill(self._process.pid, signal.SIGSTOP)
        os.sched_setaffinity(self._process.pid, {core})
        self._ended = os.pidfd_open(self._process.pid)

    def take_turn(self) -> Run | None:
        """The result, if this was the last turn."""
        os.kill(self._process.pid, signal.SIGCONT)
        if not select.select([self._ended], [], [], TURN_SECONDS)[0]:
            os.kill(self._process.pid, signal.SIGSTOP)
            return None
        _, status, usage = os.wait4(self._process.pid, 0)
        self._process.returncode = os.waitstatus_to_exitcode(status)
        if self._process.returncode != 0:
            raise CannotMeasure(f"{self._process.args!r} ended with {self._process.returncode}")
        # Only the sum is exact: the kernel divides it between the two by timer ticks.
        return Run(usage.ru_utime + usage.ru_stime, self._process.communicate()[0])

    def close(self) -> None:
        with self._process:
            self._process.kill()
        os.close(self._ended)


def run_in_turns(commands: Mapping[str, Command], round_index: int) -> dict[str, Run]:
    """Each round starts with another command."""
    core = max(os.sched_getaffinity(0))
    runs: dict[str, Run] = {}
    with ExitStack() as cleanup:
        waiting = deque(
            (name, cleanup.enter_context(closing(Runner(command, core))))
            for name, command in commands.items()
        )
        waiting.rotate(round_index)
        while waiting:
            name, runner = waiting.popleft()
            if run := runner.take_turn():
                runs[name] = run
            else:
                waiting.append((name, runner))
    return runs
