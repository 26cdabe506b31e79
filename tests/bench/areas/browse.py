"""the terminal browser on 10 million samples, in 1,000 threads and at 50,000 addresses"""

import contextlib
import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from pathlib import Path

from large_profile import SLICES, TASKS, Generator
from measure import Bench, CannotMeasure, Figure

ROUNDS = 3
ROWS, COLUMNS = 50, 160
HANG_SECONDS = 60
QUIET_SECONDS = 0.01
BACK = "\x7f"
# Keys in turn. Those without a label only lead on.
STEPS = [
    ("next row, with its source", "j"),
    ("next page", " "),
    ("last row", "G"),
    ("", "g"),
    ("a letter of a search that finds nothing", "/~"),
    ("", BACK + BACK),
    ("source", "\n"),
    ("instructions", "a"),
    ("back", BACK),
    ("", BACK + "Bj"),
    ("group by line", "\n"),
    ("", BACK),
    ("first list of threads, which reads the file again", "t"),
    ("choose a thread", "\n"),
]


class Session:
    def __init__(self, bench: Bench, path: str) -> None:
        self.terminal, child_end = pty.openpty()
        fcntl.ioctl(child_end, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        environment = dict(os.environ, TERM="xterm", DEBUGINFOD_URLS="")
        environment["XDG_CACHE_HOME"] = str(bench.scratch)
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [bench.hotline, "browse", path], stdin=child_end, stdout=child_end, stderr=child_end,
            cwd=bench.scratch, env=environment,
        )  # fmt: skip
        os.close(child_end)

    def is_asleep(self) -> bool:
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/stat")
        return all(task.read_text().rpartition(") ")[2].startswith("S") for task in tasks)

    def settle_ms(self) -> float:
        """Until the last byte that it writes before it waits for a key."""
        ended = None
        while time.perf_counter() < self.started + HANG_SECONDS and self.process.poll() is None:
            was_asleep = self.is_asleep()
            if select.select([self.terminal], [], [], QUIET_SECONDS)[0]:
                with contextlib.suppress(OSError):
                    os.read(self.terminal, 1 << 16)
                ended = time.perf_counter()
            elif ended and was_asleep:
                return (ended - self.started) * 1e3
        raise CannotMeasure("the browser ended, or did not answer a key")

    def press_ms(self, keys: str) -> float:
        self.started = time.perf_counter()
        os.write(self.terminal, keys.encode())
        return self.settle_ms()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


def browse_ms(bench: Bench, path: str) -> list[float]:
    with contextlib.closing(Session(bench, path)) as session:
        return [session.settle_ms(), *(session.press_ms(keys) for _, keys in STEPS)]


def run(bench: Bench) -> Iterator[Figure]:
    Generator(bench).write("threads", TASKS, SLICES)
    rounds = [browse_ms(bench, "threads") for _ in range(ROUNDS)]
    opening, *keys = (statistics.median(times) for times in zip(*rounds))
    yield Figure("open, with the first row's source", opening, "ms", at_most=1000)
    for (label, _), taken in zip(STEPS, keys):
        if label:
            yield Figure(label, taken, "ms", at_most=50)
