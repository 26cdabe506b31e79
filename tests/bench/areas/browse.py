"""the terminal browser on 10 million samples in 1,000 threads, and on 52,000 deep stacks"""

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
from collections.abc import Iterator, Sequence
from pathlib import Path

from large_profile import SLICES, TASKS, Generator
from measure import Bench, CannotMeasure, Command, Figure

ROUNDS = 3
ROWS, COLUMNS = 50, 160
HANG_SECONDS = 60
QUIET_SECONDS = 0.01
OPEN = "open, with the first row's source"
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
    ("", BACK + "B/address\n"),
    ("group by address", "\n"),
    ("", BACK),
    ("list the threads", "t"),
    ("choose a thread", "\n"),
    ("all threads again", "t"),
]
# Four million frames, far more than a program has. These have no target.
TREE_STEPS = [
    ("next row, with its source", "j"),
    ("callers", "c"),
    ("", BACK),
    ("call tree", "T"),
    ("unfold all", "E"),
    ("next page", " "),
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


def browse_ms(bench: Bench, path: str, steps: Sequence[tuple[str, str]]) -> list[float]:
    with contextlib.closing(Session(bench, path)) as session:
        return [session.settle_ms(), *(session.press_ms(keys) for _, keys in steps)]


def medians_ms(bench: Bench, path: str, steps: Sequence[tuple[str, str]]) -> dict[str, float]:
    rounds = [browse_ms(bench, path, steps) for _ in range(ROUNDS)]
    labels = [OPEN, *(label for label, _ in steps)]
    return {label: statistics.median(times) for label, *times in zip(labels, *rounds) if label}


def run(bench: Bench) -> Iterator[Figure]:
    Generator(bench).write("threads", TASKS, SLICES)
    for label, taken in medians_ms(bench, "threads", STEPS).items():
        yield Figure(label, taken, "ms", at_most=1000 if label == OPEN else 50)
    workload: Command = [bench.compile("gcc", "many_stacks.c"), "deep"]
    bench.run([bench.hotline, "record", "-g", "-e", "page-faults", "-c", "1", "--", *workload])
    for label, taken in medians_ms(bench, "hotline.data", TREE_STEPS).items():
        yield Figure(f"deep stacks: {label}", taken, "ms")
