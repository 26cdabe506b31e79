"""What the benchmarks share: running commands, taking turns, and figures with targets."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

BENCH_DIR = Path(__file__).resolve().parent
INSTALL_HINT = "./bootstrap packages bench installs it"
PERF_OUTPUT = ("-o", "perf.data")  # or perf would write its profile into our pipe

Command = Sequence[str | Path]


class CannotMeasure(Exception):
    pass


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def has_target(self) -> bool:
        return self.at_most is not None or self.at_least is not None

    def meets_target(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        too_low = self.at_least is not None and self.value < self.at_least
        return not (too_high or too_low)


def find_program(*names: str) -> Path:
    """The first of these programs that is installed."""
    for name in names:
        if path := shutil.which(name):
            return Path(path)
    raise CannotMeasure(f"{names[-1]} is missing: {INSTALL_HINT}")


def medians(
    measure: Callable[[Command], float], contenders: Mapping[str, Command], rounds: int
) -> dict[str, float]:
    """Each contender's median. They take turns, so that a change in load hits all alike."""
    results: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, command in contenders.items():
            results[name].append(measure(command))
    return {name: statistics.median(values) for name, values in results.items()}


@dataclass(frozen=True)
class Bench:
    hotline: Path
    scratch: Path
    build: Path  # has the programs that serve as input, whichever Hotline is measured

    def run(self, command: Command, stdin: str = "") -> str:
        """Returns the output. Caches start empty, and no tool may fetch debug information."""
        scratch = str(self.scratch)
        environment = dict(os.environ, HOME=scratch, XDG_CACHE_HOME=scratch, DEBUGINFOD_URLS="")
        result = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", errors="replace",
            cwd=self.scratch, env=environment, check=False,
        )  # fmt: skip
        if result.returncode != 0:
            reason = result.stderr or result.stdout
            raise CannotMeasure(f"{' '.join(map(str, command))} failed:\n{reason}")
        return result.stdout

    def said(self, command: Command) -> str:
        """Returns the output together with standard error."""
        return self.run(["sh", "-c", '"$@" 2>&1', "sh", *command])

    def compile(self, compiler: str, source: str) -> Path:
        program = self.scratch / Path(source).stem
        flags = ["-O2", "-g", "-D_GNU_SOURCE"]
        self.run([find_program(compiler), *flags, BENCH_DIR / source, "-o", program])
        return program

    def wall_ms(self, command: Command, stdin: str = "") -> float:
        started = time.perf_counter()
        self.run(command, stdin)
        return (time.perf_counter() - started) * 1e3

    def peak_mib(self, command: Command, stdin: str = "") -> float:
        """Through GNU time, because a child of this process would inherit Python's own peak."""
        peak_kib = self.scratch / "peak"
        self.run([find_program("time"), "-f", "%M", "-o", peak_kib, *command], stdin)
        return int(peak_kib.read_text()) / 1024
